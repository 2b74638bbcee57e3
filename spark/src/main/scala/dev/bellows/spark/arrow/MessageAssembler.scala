package dev.bellows.spark.arrow

import java.nio.ByteBuffer

/** A column in Arrow's layout. The first buffer is its validity bitmap, which is empty when there is no NULL. */
final case class ColumnBuffers(rows: Int, nulls: Int, buffers: Seq[ByteBuffer], children: Seq[ColumnBuffers] = Nil) {

  /** This column and its members, in the order of a message. */
  def nodes: Seq[ColumnBuffers] = this +: children.flatMap(_.nodes)
}

/** Copies columns into an Arrow message, which the next call overwrites. */
final class MessageAssembler {
  private val message = new Scratch

  def assemble(rows: Int, columns: IndexedSeq[ColumnBuffers]): ByteBuffer = {
    val nodes = columns.flatMap(_.nodes)
    val buffers = nodes.flatMap(_.buffers)
    val offsets = buffers.scanLeft(0L)((offset, buffer) => offset + buffer.remaining + Layout.padding(buffer.remaining))
    val spans = buffers.zip(offsets).map { case (buffer, offset) => Span(offset, buffer.remaining) }
    val header =
      BatchHeader.write(BatchHeader(rows, nodes.map(node => FieldNode(node.rows, node.nulls)), spans), offsets.last)

    val out = message.take(Math.toIntExact(header.remaining + offsets.last)).put(header)
    for (buffer <- buffers) {
      val padding = new Array[Byte](Layout.padding(buffer.remaining))
      out.put(buffer).put(padding)
    }
    out.flip()
  }
}

package dev.bellows.spark.arrow

import java.nio.{ByteBuffer, ByteOrder}

/** A range of a message's body. */
private[arrow] final case class Span(offset: Long, length: Long)

/** A column, or a member of one. */
private[arrow] final case class FieldNode(rows: Int, nulls: Int)

/** The metadata of an Arrow IPC RecordBatch message. */
private[arrow] final case class BatchHeader(rows: Int, nodes: IndexedSeq[FieldNode], buffers: IndexedSeq[Span])

/**
 * Reads and writes the two flatbuffer tables concerned, Message and RecordBatch, directly: Spark's copy of Arrow Java
 * differs from release to release.
 */
private[arrow] object BatchHeader {
  private val Continuation = -1
  private val PrefixBytes = 8
  private val VersionV5: Short = 4
  private val RecordBatchType: Byte = 3

  /** FieldNode and Buffer are both structs of two longs. */
  private val StructBytes = 16

  /** Returns the header of a message that starts at index 0, and the index of its body. */
  def read(message: ByteBuffer): (BatchHeader, Int) = {
    def follow(at: Int): Int = at + message.getInt(at)
    def field(table: Int, index: Int): Option[Int] = {
      val vtable = table - message.getInt(table)
      val slot = 4 + 2 * index
      Option.when(slot < message.getShort(vtable))(message.getShort(vtable + slot)).filter(_ != 0).map(table + _)
    }
    def structs(vector: Option[Int]): IndexedSeq[Int] =
      vector.map(follow).toIndexedSeq.flatMap(at => (0 until message.getInt(at)).map(at + 4 + _ * StructBytes))

    val root = follow(PrefixBytes)
    require(
      message.getInt(0) == Continuation && field(root, 1).map(message.get).contains(RecordBatchType),
      "not an Arrow record batch"
    )
    val batch = follow(field(root, 2).get)
    val header = BatchHeader(
      rows = field(batch, 0).fold(0)(message.getLong(_).toInt),
      nodes = structs(field(batch, 1)).map(at => FieldNode(message.getLong(at).toInt, message.getLong(at + 8).toInt)),
      buffers = structs(field(batch, 2)).map(at => Span(message.getLong(at), message.getLong(at + 8)))
    )
    (header, PrefixBytes + message.getInt(4))
  }

  /** Returns all of a message but its body. The comments give positions in the flatbuffer. */
  def write(header: BatchHeader, bodyBytes: Long): ByteBuffer = {
    val buffersAt = 76 + StructBytes * header.nodes.size
    val size = buffersAt + 4 + StructBytes * header.buffers.size
    val out = ByteBuffer.allocate(PrefixBytes + size).order(ByteOrder.LITTLE_ENDIAN)
    def shorts(values: Short*): Unit = values.foreach(out.putShort)

    out.putInt(Continuation).putInt(size)
    out.putInt(16) // 0: where Message is
    shorts(12, 20, 16, 18, 4, 8) // 4: its vtable, with version, header_type, header and bodyLength
    out.putInt(16 - 4).putInt(48 - 20).putLong(bodyBytes).putShort(VersionV5).put(RecordBatchType).put(0: Byte) // 16
    shorts(10, 20, 8, 4, 16, 0) // 36: RecordBatch's vtable, with length, nodes and buffers
    out.putInt(48 - 36).putInt(68 - 52).putLong(header.rows.toLong).putInt(buffersAt - 64) // 48
    out.putInt(header.nodes.size) // 68
    header.nodes.foreach(node => out.putLong(node.rows.toLong).putLong(node.nulls.toLong))
    out.putInt(0).putInt(header.buffers.size)
    header.buffers.foreach(span => out.putLong(span.offset).putLong(span.length))
    out.flip()
  }
}

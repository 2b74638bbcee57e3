package dev.bellows.spark.arrow

import java.nio.ByteBuffer

import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}

object BatchReader {

  /** Shows an Arrow message to Spark without copying it. `message` is little-endian and starts its array. */
  def read(message: ByteBuffer, types: Seq[DataType]): ColumnarBatch = {
    val (rows, columns) = buffers(message, types)
    val vectors = types.zip(columns).map { case (dataType, column) => new ArrowColumn(dataType, message, column) }
    new ArrowBatch(vectors.toArray, rows, message)
  }

  /** A message's number of rows, and its columns as views of it. */
  def buffers(message: ByteBuffer, types: Seq[DataType]): (Int, Seq[ColumnBuffers]) = {
    val (header, body) = BatchHeader.read(message)
    val nodes = header.nodes.iterator
    val views = header.buffers.iterator.map { span =>
      message.slice(Math.toIntExact(body + span.offset), span.length.toInt).order(message.order)
    }
    def column(dataType: DataType): ColumnBuffers = {
      val (layout, node) = (Layout.of(dataType), nodes.next())
      ColumnBuffers(node.rows, node.nulls, List.fill(layout.buffers)(views.next()), layout.members.toList.map(column))
    }
    val columns = types.toList.map(column)
    require(!views.hasNext, s"the batch does not hold ${types.mkString(", ")}")
    (header.rows, columns)
  }
}

/** A batch that can go to another fragment as it is. */
final class ArrowBatch private[arrow] (vectors: Array[ColumnVector], rows: Int, bytes: ByteBuffer)
    extends ColumnarBatch(vectors, rows) {
  def message: ByteBuffer = bytes.duplicate()
}

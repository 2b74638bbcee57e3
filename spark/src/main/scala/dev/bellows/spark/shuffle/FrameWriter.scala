package dev.bellows.spark.shuffle

import java.nio.{ByteBuffer, ByteOrder}
import java.util.Arrays

import dev.bellows.spark.arrow.{BatchReader, BatchWriter, ColumnBuffers, Layout, Scratch}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.types.DataType

/**
 * Encodes frames on the driver, and in a task that has no working engine. It leaves compactness to LZ4: integers keep
 * their width, and their base is the least value of that width. Columns beyond `types` are left out.
 */
final class FrameWriter(types: Seq[DataType]) {
  import FrameWriter._

  private val arrow = new BatchWriter(types, FrameRows)
  private val raw = new Scratch

  def write(rows: Iterator[InternalRow]): Iterator[Array[Byte]] = arrow.writeAll(rows).map { message =>
    val (count, columns) = BatchReader.buffers(message, types)
    val body = raw.take(message.remaining + MostColumnPrefix * columns.map(_.nodes.size).sum)
    types.zip(columns).foreach { case (dataType, column) => put(body, dataType, column) }
    frame(body.flip(), count)
  }

  private def put(out: ByteBuffer, dataType: DataType, column: ColumnBuffers): Unit = if (column.rows > 0) {
    val layout = Layout.of(dataType)
    val wide = layout == Layout.WideDecimals
    out.put(((if (column.nulls > 0) Frame.HasNulls else 0) | (if (wide) Frame.IsWide else 0)).toByte)
    out.put(column.buffers.head)
    layout match {
      case Layout.Integers(width)                               => putIntegers(out, column.buffers(1), width)
      case Layout.Bits | Layout.Floats(_) | Layout.WideDecimals => out.put(column.buffers(1))
      case Layout.Text                                          => putLengths(out, column).put(column.buffers.last)
      case Layout.ListOf(_)                                     => putLengths(out, column)
      case Layout.StructOf(_)                                   =>
    }
    layout.members.lazyZip(column.children).foreach(put(out, _, _))
  }

  private def putLengths(out: ByteBuffer, column: ColumnBuffers): ByteBuffer = {
    val offsets = column.buffers(1)
    out.put(4: Byte).put(0: Byte)
    for (row <- 0 until column.rows) out.putInt(offsets.getInt(4 * row + 4) - offsets.getInt(4 * row))
    out
  }

  /** The base's zigzag form is all ones, and a value's distance from it is the value with its sign bit flipped. */
  private def putIntegers(out: ByteBuffer, values: ByteBuffer, width: Int): Unit = {
    out.put(width.toByte)
    for (bits <- 8 * width until 0 by -7) out.put((if (bits > 7) 0xff else (1 << bits) - 1).toByte)
    val start = out.position()
    out.put(values)
    for (at <- start + width - 1 until out.position() by width) out.put(at, (out.get(at) ^ 0x80).toByte)
  }

  private def frame(body: ByteBuffer, rows: Int): Array[Byte] = {
    val compressed = Frame.lz4.fastCompressor.compress(body.array, 0, body.limit)
    val stored = if (compressed.length < body.limit) compressed else Arrays.copyOf(body.array, body.limit)
    val out = ByteBuffer.allocate(Frame.HeaderSize + stored.length).order(ByteOrder.LITTLE_ENDIAN)
    out.putInt(stored.length).putInt(body.limit).putInt(rows).putInt(0).put(stored)
    out.putInt(Frame.ChecksumAt, Frame.checksum(out)).array
  }
}

private object FrameWriter {
  private val FrameRows = 4096

  /** Flags, a width and a varint. */
  private val MostColumnPrefix = 12
}

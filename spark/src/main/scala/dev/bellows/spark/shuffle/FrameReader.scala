package dev.bellows.spark.shuffle

import java.io.IOException
import java.nio.{ByteBuffer, ByteOrder}

import dev.bellows.spark.arrow.{BatchReader, ColumnAppender, ColumnBuffers, Layout, MessageAssembler, Scratch}
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

/** Decodes frames for Spark's own operators, without the engine. */
final class FrameReader(types: Seq[DataType]) {
  private val raw = new Scratch
  private val columns = types.toIndexedSeq.map(new Column(_))
  private val assembler = new MessageAssembler

  /** A batch for each frame, valid until the next is asked for. */
  def read(frames: ByteBuffer): Iterator[ColumnarBatch] = Frame.split(frames).map { frame =>
    if (frame.getInt(Frame.ChecksumAt) != Frame.checksum(frame)) throw new IOException("a frame of rows is corrupt")
    val (rows, in) = (frame.getInt(Frame.RowsAt), body(frame))
    val decoded = columns.map(_.read(in, rows))
    BatchReader.read(assembler.assemble(rows, decoded), types)
  }

  private def body(frame: ByteBuffer): ByteBuffer = {
    val stored = frame.slice(Frame.HeaderSize, frame.limit - Frame.HeaderSize).order(ByteOrder.LITTLE_ENDIAN)
    if (stored.limit == frame.getInt(Frame.RawSizeAt)) {
      stored
    } else {
      val out = raw.take(frame.getInt(Frame.RawSizeAt))
      Frame.lz4.safeDecompressor.decompress(stored, 0, stored.limit, out, 0, out.limit)
      out
    }
  }

  /** Reads one column, or one member of a column. */
  private final class Column(dataType: DataType) {
    private val layout = Layout.of(dataType)
    private val members = layout.members.map(new Column(_))
    private val memory = new Scratch
    private lazy val empty = new ColumnAppender(dataType)

    def read(in: ByteBuffer, rows: Int): ColumnBuffers = if (rows == 0) empty.finish() else readSome(in, rows)

    private def readSome(in: ByteBuffer, rows: Int): ColumnBuffers = {
      val flags = in.get()
      val hasNulls = (flags & Frame.HasNulls) != 0
      val validity = take(in, if (hasNulls) Layout.bitmapBytes(rows) else 0)
      val values = layout match {
        case Layout.Bits                      => Seq(take(in, Layout.bitmapBytes(rows)))
        case Layout.Floats(width)             => Seq(take(in, width * rows))
        case _ if (flags & Frame.IsWide) != 0 => Seq(take(in, 16 * rows))
        case Layout.WideDecimals              => Seq(integers(in, rows, memory.take(16 * rows + 8), 16))
        case Layout.Integers(width)           => Seq(integers(in, rows, memory.take(width * rows + 8), width))
        case Layout.ListOf(_)                 => Seq(offsets(in, rows))
        case Layout.StructOf(_)               => Nil
        case Layout.Text =>
          val ends = offsets(in, rows)
          Seq(ends, take(in, ends.getInt(4 * rows)))
      }
      val children = members.toList.map(_.read(in, values.headOption.fold(rows)(_.getInt(4 * rows))))
      ColumnBuffers(rows, if (hasNulls) countNulls(validity, rows) else 0, validity +: values, children)
    }

    private def offsets(in: ByteBuffer, rows: Int): ByteBuffer = {
      val out = memory.take(4 * (rows + 1) + 8)
      integers(in, rows, out.putInt(0), 4).position(0)
      for (row <- 1 to rows) out.putInt(4 * row, out.getInt(4 * row) + out.getInt(4 * row - 4))
      out
    }
  }

  private def countNulls(validity: ByteBuffer, rows: Int): Int =
    rows - java.util.BitSet.valueOf(validity).get(0, rows).cardinality

  /** Stores values of `width` bytes from the position of `out`, which needs 8 bytes to spare. */
  private def integers(in: ByteBuffer, rows: Int, out: ByteBuffer, width: Int): ByteBuffer = {
    val storedWidth = in.get()
    val base = zigzagVarint(in)
    var at = out.position()
    val end = at + width * rows
    while (at < end) {
      val value = base + (storedWidth match {
        case 0 => 0L
        case 1 => in.get() & 0xffL
        case 2 => in.getShort() & 0xffffL
        case 4 => in.getInt() & 0xffffffffL
        case _ => in.getLong()
      })
      out.putLong(at, value)
      if (width == 16) out.putLong(at + 8, value >> 63)
      at += width
    }
    out.limit(end)
  }

  private def zigzagVarint(in: ByteBuffer): Long = {
    var zigzag = 0L
    var shift = 0
    var more = true
    while (more) {
      val byte = in.get()
      zigzag |= (byte & 0x7fL) << shift
      shift += 7
      more = byte < 0
    }
    zigzag >>> 1 ^ -(zigzag & 1)
  }

  private def take(in: ByteBuffer, size: Int): ByteBuffer = {
    in.position(in.position() + size)
    in.slice(in.position() - size, size)
  }
}

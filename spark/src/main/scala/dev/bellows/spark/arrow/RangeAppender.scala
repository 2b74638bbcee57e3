package dev.bellows.spark.arrow

import java.nio.ByteBuffer
import java.util.{Arrays, BitSet}

import org.apache.spark.sql.types.{DataType, DecimalType, NullType}

/** Builds a column from ranges of others. Under a NULL it leaves zeros, no elements and NULL fields, as Spark does. */
final class RangeAppender(dataType: DataType) {
  private val layout = Layout.of(dataType)
  private val members = layout.members.map(new RangeAppender(_)).toIndexedSeq
  private val values, text = new GrowingBuffer
  private val valid, truths = new BitSet
  private val hasOffsets = layout == Layout.Text || layout.isInstanceOf[Layout.ListOf]
  private val width = layout match {
    case Layout.Integers(bytes) => bytes
    case Layout.Floats(bytes)   => bytes
    case Layout.WideDecimals    => 16
    case _                      => 0
  }
  private var rows, nulls = 0
  clear()

  def append(column: ColumnBuffers, from: Int, until: Int): Unit = {
    var row = from
    while (row < until) {
      val end = if (column.nulls == 0) until else runEnd(column.buffers.head, row, until)
      if (column.nulls == 0 || bit(column.buffers.head, row)) appendValues(column, row, end) else appendNulls(end - row)
      row = end
    }
  }

  /** What Spark's limit on a batch's bytes would count, were this range appended too. */
  def sizeWith(column: ColumnBuffers, from: Int, until: Int, textOffsetBytes: Int): Long = {
    val total = rows.toLong + until - from
    val bitmap = (total + 7) / 8
    def offset(row: Int) = if (from == until) 0 else column.buffers(1).getInt(4 * row)
    def ofMembers(from: Int, until: Int) =
      members.lazyZip(column.children).map(_.sizeWith(_, from, until, textOffsetBytes)).sum
    if (total == 0 || dataType == NullType) 0
    else
      bitmap + (layout match {
        case Layout.Bits        => bitmap
        case Layout.Text        => textOffsetBytes * (total + 1) + text.size + offset(until) - offset(from)
        case Layout.ListOf(_)   => 4 * (total + 1) + ofMembers(offset(from), offset(until))
        case Layout.StructOf(_) => ofMembers(from, until)
        case _                  => total * (if (dataType.isInstanceOf[DecimalType]) 16 else width)
      })
  }

  /** Returns the rows so far and starts again. Appending overwrites them. */
  def finish(): ColumnBuffers = {
    val data = if (layout == Layout.Bits) bitmap(truths, rows) else values.written
    val buffers = Seq(bitmap(valid, if (nulls == 0) 0 else rows), data, text.written)
    val column = ColumnBuffers(rows, nulls, buffers.take(layout.buffers), members.map(_.finish()))
    clear()
    column
  }

  private def clear(): Unit = {
    Seq(values, text).foreach(_.clear())
    Seq(valid, truths).foreach(_.clear())
    rows = 0
    nulls = 0
    if (hasOffsets) values.room(4).putInt(0)
  }

  private def appendValues(column: ColumnBuffers, from: Int, until: Int): Unit = {
    layout match {
      case Layout.StructOf(_) => for (i <- members.indices) members(i).append(column.children(i), from, until)
      case Layout.Bits        => appendTruths(column.buffers(1), from, until)
      case _ if hasOffsets =>
        val offsets = column.buffers(1)
        val first = offsets.getInt(4 * from)
        val last = offsets.getInt(4 * until)
        appendOffsets(offsets, from, until, nextOffset - first)
        if (members.isEmpty) copy(column.buffers(2), first, last - first, text)
        else members(0).append(column.children.head, first, last)
      case _ => copy(column.buffers(1), width * from, width * (until - from), values)
    }
    valid.set(rows, rows + until - from)
    rows += until - from
  }

  private def appendNulls(count: Int): Unit = {
    if (hasOffsets) for (_ <- 0 until count) values.room(4).putInt(nextOffset)
    else members.foreach(_.appendNulls(count))
    Arrays.fill(values.room(width * count).array, values.size, values.size + width * count, 0: Byte)
    values.skip(width * count)
    nulls += count
    rows += count
  }

  private def appendTruths(bits: ByteBuffer, from: Int, until: Int): Unit = {
    var row = from
    while (row < until) {
      if (bit(bits, row)) truths.set(rows + row - from)
      row += 1
    }
  }

  private def appendOffsets(offsets: ByteBuffer, from: Int, until: Int, shift: Int): Unit = {
    val out = values.room(4 * (until - from))
    var row = from
    while (row < until) {
      row += 1
      out.putInt(offsets.getInt(4 * row) + shift)
    }
  }

  private def nextOffset: Int = if (members.isEmpty) text.size else members(0).rows

  private def copy(source: ByteBuffer, at: Int, bytes: Int, to: GrowingBuffer): Unit = {
    to.room(bytes).put(to.size, source, at, bytes)
    to.skip(bytes)
  }

  private def bitmap(bits: BitSet, count: Int): ByteBuffer =
    ByteBuffer.wrap(Arrays.copyOf(bits.toByteArray, Layout.bitmapBytes(count)))

  private def bit(bits: ByteBuffer, row: Int): Boolean = (bits.get(row >> 3) >> (row & 7) & 1) != 0

  /** The first row whose bit differs from that of `from`. */
  private def runEnd(bits: ByteBuffer, from: Int, until: Int): Int = {
    val first = bit(bits, from)
    var row = from + 1
    while (row < until && bit(bits, row) == first) row += 1
    row
  }
}

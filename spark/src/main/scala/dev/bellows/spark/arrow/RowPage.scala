package dev.bellows.spark.arrow

import java.util.Arrays

import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{UnsafeProjection, UnsafeRow}
import org.apache.spark.sql.types.DataType
import org.apache.spark.unsafe.Platform

/** Rows side by side in UnsafeRow's layout, so that a column can be read in one loop with no virtual call. */
private final class RowPage(types: Seq[DataType], maxRows: Int) {
  private val fields = types.size
  private val nullBytes = UnsafeRow.calculateBitSetWidthInBytes(fields)
  private lazy val toUnsafe = UnsafeProjection.create(types.toArray)
  private val starts = new Array[Int](maxRows + 1)
  private val view = new UnsafeRow(fields)
  var bytes: Array[Byte] = Array.emptyByteArray
  var rows = 0

  /** What the input threw after the rows of this page. A limit may end the query before it comes to that. */
  private var failure: Option[Throwable] = None

  def fill(from: Iterator[InternalRow]): Unit = {
    failure.foreach(throw _)
    rows = 0
    try copyRows(from)
    catch { case NonFatal(error) if rows > 0 => failure = Some(error) }
  }

  private def copyRows(from: Iterator[InternalRow]): Unit = {
    var used = 0
    while (rows < maxRows && used < RowPage.MostBytes && from.hasNext) {
      val row = from.next() match {
        case unsafe: UnsafeRow if unsafe.numFields == fields => unsafe
        case other                                           => toUnsafe(other)
      }
      val end = Math.addExact(used, row.getSizeInBytes)
      if (end > bytes.length) bytes = Arrays.copyOf(bytes, end.max(2 * bytes.length))
      row.writeToMemory(bytes, Platform.BYTE_ARRAY_OFFSET.toLong + used)
      used = end
      rows += 1
      starts(rows) = end
    }
  }

  /** Valid until the next call. */
  def row(index: Int): UnsafeRow = {
    view.pointTo(bytes, Platform.BYTE_ARRAY_OFFSET.toLong + starts(index), starts(index + 1) - starts(index))
    view
  }

  def isNull(row: Int, field: Int): Boolean = (bytes(starts(row) + (field >> 3)) >> (field & 7) & 1) != 0

  /** A value of up to 8 bytes, in the low ones. */
  def slot(row: Int, field: Int): Long =
    Platform.getLong(bytes, Platform.BYTE_ARRAY_OFFSET.toLong + starts(row) + nullBytes + 8 * field)

  /** The length of a string or a wide decimal. */
  def length(row: Int, field: Int): Int = if (isNull(row, field)) 0 else slot(row, field).toInt

  /** Where in `bytes` a string or a wide decimal is. */
  def offset(row: Int, field: Int): Int = starts(row) + (slot(row, field) >> 32).toInt
}

private object RowPage {

  /** Long rows end a batch early, so that it fits the engine's smallest budget. */
  private val MostBytes = 4 << 20
}

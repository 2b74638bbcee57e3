package dev.bellows.spark.arrow

import java.math.{BigDecimal => JavaDecimal, BigInteger}
import java.nio.ByteBuffer

import org.apache.spark.sql.types.{DataType, Decimal}
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarArray, ColumnarMap}
import org.apache.spark.unsafe.types.UTF8String

/** A column whose buffers are views of `bytes`. */
private final class ArrowColumn(kind: DataType, bytes: ByteBuffer, column: ColumnBuffers) extends ColumnVector(kind) {
  private val nulls = column.nulls
  private val validity = column.buffers.head.arrayOffset
  private val offsets = column.buffers.take(2).last.arrayOffset
  private val values = column.buffers.last.arrayOffset
  private val children =
    Layout.of(kind).members.lazyZip(column.children).map(new ArrowColumn(_, bytes, _)).toArray

  override def hasNull: Boolean = nulls > 0
  override def numNulls: Int = nulls
  override def isNullAt(row: Int): Boolean = nulls > 0 && !bit(validity, row)

  override def getBoolean(row: Int): Boolean = bit(values, row)
  override def getByte(row: Int): Byte = bytes.get(values + row)
  override def getShort(row: Int): Short = bytes.getShort(values + 2 * row)
  override def getInt(row: Int): Int = bytes.getInt(values + 4 * row)
  override def getLong(row: Int): Long = bytes.getLong(values + 8 * row)
  override def getFloat(row: Int): Float = bytes.getFloat(values + 4 * row)
  override def getDouble(row: Int): Double = bytes.getDouble(values + 8 * row)

  override def getDecimal(row: Int, precision: Int, scale: Int): Decimal =
    if (isNullAt(row)) null
    else if (precision <= Decimal.MAX_LONG_DIGITS) Decimal.createUnsafe(getLong(row), precision, scale)
    else Decimal(new JavaDecimal(int128(low = getLong(2 * row), high = getLong(2 * row + 1)), scale), precision, scale)

  override def getUTF8String(row: Int): UTF8String =
    if (isNullAt(row)) {
      null
    } else {
      UTF8String.fromBytes(bytes.array, values + start(row), length(row))
    }

  override def getBinary(row: Int): Array[Byte] = if (isNullAt(row)) null else getUTF8String(row).getBytes

  override def getArray(row: Int): ColumnarArray =
    if (isNullAt(row)) null else new ColumnarArray(children(0), start(row), length(row))

  override def getMap(row: Int): ColumnarMap =
    if (isNullAt(row)) null
    else new ColumnarMap(children(0).getChild(0), children(0).getChild(1), start(row), length(row))

  override def getChild(ordinal: Int): ColumnVector = children(ordinal)

  override def close(): Unit = ()

  private def start(row: Int): Int = bytes.getInt(offsets + 4 * row)

  private def length(row: Int): Int = start(row + 1) - start(row)

  private def bit(bitmap: Int, row: Int): Boolean = (bytes.get(bitmap + (row >> 3)) >> (row & 7) & 1) != 0

  private def int128(low: Long, high: Long): BigInteger =
    if (high == low >> 63) BigInteger.valueOf(low)
    else new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array)
}

package dev.bellows.spark.orc

import java.util.{GregorianCalendar, TimeZone}

import scala.collection.concurrent.TrieMap
import scala.collection.mutable

import org.apache.hadoop.hive.ql.exec.vector.{DateColumnVector, TimestampColumnVector}
import org.apache.orc.impl.SerializationUtils
import org.apache.spark.sql.catalyst.expressions.{Expression, Literal, UnsafeArrayData}
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke
import org.apache.spark.sql.catalyst.util.{ArrayData, DateTimeUtils, RebaseDateTime}
import org.apache.spark.sql.types.{ArrayType, BooleanType, DataType, LongType, StringType}
import org.apache.spark.unsafe.types.UTF8String

/**
 * What engine/orc/calendar.go asks for. ORC goes by java.util.TimeZone, whose names and rules are not quite those of
 * java.time, and by the default zone of the JVM that reads.
 */
object OrcCalendar {
  // These two are in engine/orc/zone.go as well, less a margin.
  private val FirstSecond = -2208900000L
  private val LastSecond = 7251000000L
  private val Day = 24 * 60 * 60

  private val offsets = TrieMap.empty[String, Array[Long]]

  private[orc] def zoneCall: Expression = call("zone", ArrayType(LongType), StringType)
  private[orc] def timestampCall: Expression = call("timestamp", LongType, LongType, StringType, BooleanType)
  private[orc] def dateCall: Expression = call("date", LongType, LongType)

  private def call(method: String, result: DataType, operands: DataType*): Expression =
    StaticInvoke(getClass, result, method, operands.map(Literal(null, _)))

  def zone(name: UTF8String): ArrayData = UnsafeArrayData.fromPrimitiveArray(rules(TimeZone.getTimeZone(name.toString)))

  /** Takes a whole second, as the writer's zone counts it. */
  def timestamp(second: Long, zone: UTF8String, proleptic: Boolean): Long = {
    val (writer, reader, millis) = (TimeZone.getTimeZone(zone.toString), TimeZone.getDefault, second * 1000)
    val column = new TimestampColumnVector(1)
    column.changeCalendar(proleptic, false)
    column.time(0) = millis
    if (!writer.hasSameRules(reader))
      column.time(0) += SerializationUtils.convertBetweenTimezones(writer, reader, millis)
    column.changeCalendar(false, true)
    DateTimeUtils.fromJavaTimestamp(column.asScratchTimestamp(0))
  }

  /** Takes a day of a file in the proleptic Gregorian calendar. */
  def date(day: Long): Long = {
    val column = new DateColumnVector(1)
    column.changeCalendar(true, false)
    column.vector(0) = day
    column.changeCalendar(false, true)
    RebaseDateTime.rebaseJulianToGregorianDays(column.vector(0).toInt).toLong
  }

  /** In the form that the engine's orc.DecodeZone reads. */
  private[orc] def rules(zone: TimeZone): Array[Long] = {
    val epoch = new GregorianCalendar(zone)
    epoch.clear()
    epoch.set(2015, 0, 1)
    val isLocal = if (zone.hasSameRules(TimeZone.getDefault)) 1L else 0L
    Array(epoch.getTimeInMillis / 1000, isLocal) ++ offsets.getOrElseUpdate(zone.getID, findOffsets(zone))
  }

  /** A TimeZone does not list its changes. None is undone within a day. */
  private def findOffsets(zone: TimeZone): Array[Long] = {
    def offsetAt(second: Long): Long = zone.getOffset(second * 1000) / 1000L
    val found = mutable.ArrayBuffer(offsetAt(FirstSecond))
    var (second, step) = (FirstSecond, Day)
    while (second < LastSecond) {
      if (offsetAt(second + step) == found.last) second += step
      else if (step > 1) step /= 2
      else {
        second += 1
        found ++= Seq(second, offsetAt(second))
        step = Day
      }
    }
    found.toArray
  }
}

package dev.bellows.spark.translate

import java.nio.ByteBuffer
import java.time.ZoneId
import java.time.zone.ZoneOffsetTransitionRule
import java.time.zone.ZoneOffsetTransitionRule.TimeDefinition

import scala.collection.concurrent.TrieMap
import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.Literal
import org.apache.spark.sql.types.BinaryType

/** This JVM's rules of time zones, in the form that the engine's calendar.DecodeZone reads. */
object Zones {
  private val literals = TrieMap.empty[ZoneId, Literal]

  def literal(zone: ZoneId): Literal = literals.getOrElseUpdate(zone, Literal(encode(zone), BinaryType))

  def encode(zone: ZoneId): Array[Byte] = {
    val rules = zone.getRules
    val changes = rules.getTransitions.asScala.toSeq
    val numbers = Seq[Long](rules.getOffset(java.time.Instant.MIN).getTotalSeconds, changes.size) ++
      changes.flatMap(change => Seq[Long](change.toEpochSecond, change.getOffsetAfter.getTotalSeconds)) ++
      rules.getTransitionRules.asScala.flatMap(yearly)
    numbers.foldLeft(ByteBuffer.allocate(8 * numbers.size))(_.putLong(_)).array
  }

  private def yearly(rule: ZoneOffsetTransitionRule): Seq[Long] = {
    val clockOffset = rule.getTimeDefinition match {
      case TimeDefinition.UTC      => 0
      case TimeDefinition.STANDARD => rule.getStandardOffset.getTotalSeconds
      case TimeDefinition.WALL     => rule.getOffsetBefore.getTotalSeconds
    }
    val second = if (rule.isMidnightEndOfDay) 24 * 60 * 60 else rule.getLocalTime.toSecondOfDay
    val weekday = Option(rule.getDayOfWeek).fold(0)(_.getValue)
    Seq(
      rule.getMonth.getValue,
      rule.getDayOfMonthIndicator,
      weekday,
      second - clockOffset,
      rule.getOffsetAfter.getTotalSeconds
    )
      .map(_.toLong)
  }
}

package dev.bellows.spark.translate

import org.apache.spark.sql.catalyst.expressions.{Expression, Literal, Sequence}
import org.apache.spark.sql.catalyst.util.DateTimeConstants.MICROS_PER_DAY
import org.apache.spark.sql.types._

/** Matches a sequence of integers or of whole days, and gives its start, its stop and any step. */
private object Sequences {
  def unapply(e: Sequence): Option[Seq[Expression]] = Some((e.start.dataType, e.stepOpt)).collect {
    case (ByteType | ShortType | IntegerType | LongType, _) | (DateType, None) => e.children
    case (DateType, Some(Literal(micros: Long, _: DayTimeIntervalType)))
        if micros != 0 && micros % MICROS_PER_DAY == 0 =>
      Seq(e.start, e.stop, Literal(micros / MICROS_PER_DAY))
  }
}

package dev.bellows.spark.translate

import dev.bellows.spark.translate.NativeCall.{ansiIf, of, raising}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types.{DayTimeIntervalType, YearMonthIntervalType}

/** Intervals of months or of microseconds overflow as errors, with or without ANSI. */
private object IntervalFunctions {
  val lookup: PartialFunction[Expression, NativeCall] = {
    case e: Add if isInterval(e)        => raising("add", e.children: _*)
    case e: Subtract if isInterval(e)   => raising("subtract", e.children: _*)
    case e: UnaryMinus if isInterval(e) => raising("negate", e.child)
    case e: Abs if isInterval(e)        => raising("abs", e.child)

    case e @ (_: MultiplyYMInterval | _: MultiplyDTInterval) => raising("multiply_interval", e.children: _*)
    case e @ (_: DivideYMInterval | _: DivideDTInterval)     => raising("divide_interval", e.children: _*)

    case e: MakeYMInterval => raising("make_ym_interval", e.children: _*)
    case e: MakeDTInterval => raising("make_dt_interval", e.children: _*)
    case e: MakeInterval   => NativeCall("make_interval", e.children, ansiIf(e.failOnError))

    case ExtractANSIIntervalYears(interval)   => of("interval_years", interval)
    case ExtractANSIIntervalMonths(interval)  => of("interval_months", interval)
    case ExtractANSIIntervalDays(interval)    => of("interval_days", interval)
    case ExtractANSIIntervalHours(interval)   => of("interval_hours", interval)
    case ExtractANSIIntervalMinutes(interval) => of("interval_minutes", interval)
    case ExtractANSIIntervalSeconds(interval) => of("interval_seconds", interval)
  }

  private def isInterval(e: Expression): Boolean =
    e.dataType.isInstanceOf[DayTimeIntervalType] || e.dataType.isInstanceOf[YearMonthIntervalType]
}

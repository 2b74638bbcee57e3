package dev.bellows.spark.translate

import org.apache.spark.sql.catalyst.expressions._

/** Dates, timestamps and intervals. */
private object TimeFunctions {
  val lookup: PartialFunction[Expression, NativeCall] = {
    case DateAdd(date, days)  => NativeCall.of("date_add", date, days)
    case DateSub(date, days)  => NativeCall.of("date_sub", date, days)
    case DateDiff(end, start) => NativeCall.of("date_diff", end, start)
    case Year(date)           => NativeCall.of("year", date)
    case Month(date)          => NativeCall.of("month", date)
    case DayOfMonth(date)     => NativeCall.of("day", date)
  }
}

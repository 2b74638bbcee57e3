package dev.bellows.spark.translate

import org.apache.spark.sql.catalyst.expressions._

/** Regular expressions. */
private object PatternFunctions {
  val lookup: PartialFunction[Expression, NativeCall] = PartialFunction.empty
}

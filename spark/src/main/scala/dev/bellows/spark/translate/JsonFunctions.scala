package dev.bellows.spark.translate

import org.apache.spark.sql.catalyst.expressions._

/** JSON. */
private object JsonFunctions {
  val lookup: PartialFunction[Expression, NativeCall] = PartialFunction.empty
}

package dev.bellows.spark.translate

import org.apache.spark.sql.catalyst.expressions._

/** Arrays, maps and structs. */
private object CollectionFunctions {
  val lookup: PartialFunction[Expression, NativeCall] = PartialFunction.empty
}

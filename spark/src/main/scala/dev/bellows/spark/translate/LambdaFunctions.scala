package dev.bellows.spark.translate

import org.apache.spark.sql.catalyst.expressions._

/** The functions that take a lambda. */
private object LambdaFunctions {
  val lookup: PartialFunction[Expression, NativeCall] = PartialFunction.empty
}

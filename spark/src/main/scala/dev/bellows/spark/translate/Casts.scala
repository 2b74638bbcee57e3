package dev.bellows.spark.translate

import org.apache.spark.sql.catalyst.expressions.{Cast, EvalMode, Expression}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

/** Which casts the engine computes exactly. */
private object Casts {

  /**
   * Spark rounds a double's printed digits, and before version 19 Java does not always print the shortest. Every
   * version agrees on this many places, and on numbers of this many whole digits.
   */
  val AgreedPlaces = 14
  private val AgreedWholeDigits = 15

  val lookup: PartialFunction[Expression, NativeCall] = {
    case cast: Cast if isNative(cast) => NativeCall("cast", cast.children, NativeCall.modeOf(cast.evalMode))
  }

  private def isNative(cast: Cast): Boolean = (cast.child.dataType, cast.dataType) match {
    case (FloatType, _) | (_, FloatType) => false
    // Spark checks the range of these through a double, which may round a longer fraction up to the next integer.
    case (from: DecimalType, ByteType | ShortType | IntegerType) =>
      cast.evalMode == EvalMode.LEGACY || from.precision <= 15 || from.scale <= 6
    case (DoubleType, to: DecimalType) => to.scale <= AgreedPlaces && to.precision - to.scale <= AgreedWholeDigits
    case (BooleanType, _: DecimalType) => false
    case (_: NumericType | BooleanType, _: NumericType | BooleanType) => true

    // Without ANSI, a number that starts with more zeros is printed with an exponent.
    case (from: DecimalType, StringType)                                           => from.scale <= 6
    case (ByteType | ShortType | IntegerType | LongType | BooleanType, StringType) => true
    case (DateType, StringType) => SQLConf.get.legacyTimeParserPolicy.toString != "LEGACY"
    case (StringType, DateType) => true
    case _                      => false
  }
}

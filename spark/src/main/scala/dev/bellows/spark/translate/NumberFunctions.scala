package dev.bellows.spark.translate

import dev.bellows.spark.translate.NativeCall.{ansiIf, modeOf}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

/** The functions of numbers, and hashes. */
private object NumberFunctions {
  val lookup: PartialFunction[Expression, NativeCall] = {
    case a: Add if Keys.isBasic(a.dataType)      => NativeCall("add", a.children, modeOf(a.evalMode))
    case a: Subtract if Keys.isBasic(a.dataType) => NativeCall("subtract", a.children, modeOf(a.evalMode))
    case a: Multiply if Keys.isBasic(a.dataType) => NativeCall("multiply", a.children, modeOf(a.evalMode))
    case a: Divide                               => NativeCall("divide", a.children, modeOf(a.evalMode))
    case a: Remainder if Keys.isBasic(a.dataType) && !a.dataType.isInstanceOf[DecimalType] =>
      NativeCall("remainder", a.children, modeOf(a.evalMode))
    case a: UnaryMinus if negatesExactly(a.dataType) => NativeCall("negate", a.children, ansiIf(a.failOnError))
    case a: Abs if negatesExactly(a.dataType)        => NativeCall("abs", a.children, ansiIf(a.failOnError))

    case UnscaledValue(x)                  => NativeCall.of("unscaled_value", x)
    case d: MakeDecimal                    => NativeCall("make_decimal", d.children, ansiIf(!d.nullOnOverflow))
    case d: CheckOverflowInSum             => NativeCall("check_overflow_in_sum", d.children, ansiIf(!d.nullOnOverflow))
    case d: DecimalDivideWithOverflowCheck => NativeCall("divide_checked", d.children, ansiIf(!d.nullOnOverflow))

    case BitwiseAnd(x, y)          => NativeCall.of("bit_and", x, y)
    case BitwiseOr(x, y)           => NativeCall.of("bit_or", x, y)
    case BitwiseXor(x, y)          => NativeCall.of("bit_xor", x, y)
    case BitwiseNot(x)             => NativeCall.of("bit_xor", x, Cast(Literal(-1), x.dataType, None, EvalMode.LEGACY))
    case ShiftLeft(x, by)          => NativeCall.of("shift_left", x, by)
    case ShiftRight(x, by)         => NativeCall.of("shift_right", x, by)
    case ShiftRightUnsigned(x, by) => NativeCall.of("shift_right_unsigned", x, by)
    case Sqrt(x)                   => NativeCall.of("sqrt", x)

    // The result's type has the places, and room for a carry.
    case Round(x, IntegerLiteral(places), _) if places >= 0 && x.dataType != DoubleType && x.dataType != FloatType => NativeCall.of("cast", x)
    case e @ Round(x, IntegerLiteral(places), _) if x.dataType == DoubleType && places >= 0 && places <= Casts.AgreedPlaces =>
      NativeCall.of("round", e.children: _*)

    case Murmur3Hash(values, 42) if values.forall(v => Keys.hashesAsInSpark(v.dataType)) => NativeCall.of("hash", values: _*)
    case XxHash64(values, 42L) if values.forall(v => Keys.hashesAsInSpark(v.dataType)) => NativeCall.of("xxhash64", values: _*)
  }

  /** Spark rounds a negated decimal to 34 digits. */
  private def negatesExactly(number: DataType): Boolean = number match {
    case t: DecimalType => t.precision <= 34
    case _              => Keys.isBasic(number)
  }
}

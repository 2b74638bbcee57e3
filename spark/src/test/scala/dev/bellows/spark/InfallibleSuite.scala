package dev.bellows.spark

import scala.util.Try

import dev.bellows.spark.translate.Infallible
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.GenericArrayData
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String
import org.scalatest.funsuite.AnyFunSuite

/** Spark's own expressions, with ANSI on as by default, judge each proof on the extremes of its operands. */
class InfallibleSuite extends AnyFunSuite {
  private val integers = Seq(ByteType, ShortType, IntegerType, LongType)
  private val decimals =
    Seq((1, 0), (7, 2), (10, 0), (18, 18), (19, 0), (27, 2), (37, 0), (38, 0), (38, 6), (38, 37)).map {
      case (precision, scale) => DecimalType(precision, scale)
    }
  private val numbers = integers ++ decimals :+ DoubleType

  private def extremes(dataType: DataType): Seq[Any] = dataType match {
    case t: DecimalType =>
      val largest = BigInt(10).pow(t.precision) - 1
      Seq[BigInt](largest, -largest, 1, 0).map(n =>
        Decimal(new java.math.BigDecimal(n.bigInteger, t.scale), t.precision, t.scale)
      )
    case ByteType                                                  => Seq[Byte](Byte.MinValue, Byte.MaxValue, -1, 0)
    case ShortType                                                 => Seq[Short](Short.MinValue, Short.MaxValue, -1, 0)
    case IntegerType                                               => Seq(Int.MinValue, Int.MaxValue, -1, 0)
    case LongType                                                  => Seq(Long.MinValue, Long.MaxValue, -1L, 0L)
    case FloatType                                                 => Seq(Float.MaxValue, Float.NaN, 0f)
    case BooleanType                                               => Seq(true, false)
    case StringType                                                => Seq("", "x", "1e400").map(UTF8String.fromString)
    case DateType | _: YearMonthIntervalType                       => extremes(IntegerType)
    case TimestampType | TimestampNTZType | _: DayTimeIntervalType => extremes(LongType)
    case ArrayType(element, _)                                     => Seq(new GenericArrayData(extremes(element)))
    case _                                                         => Seq(Double.MaxValue, Double.NaN, 0.0, -0.0)
  }

  private def arithmetic(a: Expression, b: Expression): Seq[Expression] =
    Seq(Add(a, b), Subtract(a, b), Multiply(a, b), Divide(a, b), Remainder(a, b), Pmod(a, b), IntegralDivide(a, b))
      .filter(
        _.checkInputDataTypes().isSuccess
      )

  test("what is proven never fails") {
    val proofs = for {
      left <- numbers
      right <- numbers
      (a, b) = (BoundReference(0, left, nullable = false), BoundReference(1, right, nullable = false))
      widened = Some(Cast(a, right)).filter(Infallible(_)).toSeq.flatMap(cast => arithmetic(cast, cast))
      constants = extremes(right).flatMap(value => arithmetic(a, Literal(value, right)))
      proven <- (Cast(a, right) +: arithmetic(a, b) ++: widened ++: constants).filter(Infallible(_))
    } yield {
      for (x <- extremes(left); y <- extremes(right); _ <- Try(proven.eval(InternalRow(x, y))).failed)
        fail(s"$proven on $x, $y")
      proven.prettyName
    }
    assert(proofs.distinct.size == 8)
  }

  test("a cast that is proven never fails, whatever its types") {
    val scalars = numbers ++ Seq(FloatType, BooleanType, StringType, DateType, TimestampType, TimestampNTZType) ++
      Seq(DayTimeIntervalType(), DayTimeIntervalType(0), YearMonthIntervalType())
    val types = scalars ++ scalars.map(ArrayType(_))
    val casts =
      for (from <- types; to <- types) yield Cast(BoundReference(0, from, nullable = true), to, Some("Asia/Tokyo"))
    val proven = casts.filter(cast => cast.resolved && Infallible(cast))
    for (cast <- proven; x <- extremes(cast.child.dataType); _ <- Try(cast.eval(InternalRow(x))).failed)
      fail(s"$cast on $x")
    assert(proven.count(_.dataType == StringType) == types.size)
  }

  test("the usual arithmetic of reports is proven") {
    def column(dataType: DataType) = BoundReference(0, dataType, nullable = true)
    assert(Infallible(Multiply(column(DecimalType(32, 6)), column(DecimalType(7, 2)))))
    assert(Infallible(Divide(column(DecimalType(38, 6)), Literal(Decimal(3)))))
    assert(Infallible(Add(Cast(column(IntegerType), LongType), Literal(1L))))
    assert(!Infallible(Add(column(IntegerType), Literal(1))))
  }
}

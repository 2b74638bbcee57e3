package dev.bellows.spark.translate

import scala.util.Try

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.util.{ArrayData, GenericArrayData}
import org.apache.spark.sql.types._

/** The aggregate functions that keep their values. The engine holds those in an array, and Spark in a binary. */
private object CollectingAggregates {
  import Aggregates.{maySkip, notNative}

  val lookup: PartialFunction[AggregateFunction, NativeAggregate] = {
    case f: CollectList => collecting(f, "list", f.child, f.dataType, "list")(identity)

    case f: CollectSet =>
      // Spark's set has every NaN that came, unless they are one object.
      if (f.child.foldable && isFloating(f.child.dataType)) throw notNative("collect_set of a constant")
      collecting(f, "set", f.child, f.dataType, if (f.child.dataType == BinaryType) "byte_lists" else "list")(identity)

    case f: ListAgg => listAgg(f)

    case f: Percentile =>
      if (constant(f.frequencyExpression) != Some(1L)) throw notNative("percentile with a frequency")
      percentile(f, "percentile_cont")
    case f: PercentileDisc if !f.legacyCalculation => percentile(f, "percentile_disc")

    case Mode(_, _, _, None) => throw Unsupported("mode breaks ties by the order of Spark's hash table")
    // Spark's counts of binaries go by their identity, and those of the other types tie in an order that shows.
    case f @ Mode(value, _, _, Some(least))
        if !Keys.contains(value.dataType)(t => isFloating(t) || t == BinaryType) && !Keys.isCollated(value.dataType) &&
          Values.typeOf(value.dataType).getMembersCount == 0 =>
      counting(f, value)(counts => Step("most_frequent", f.dataType, Seq(counts, Literal(least))))
  }

  /** The percentages of a percentile, as an array. */
  def shares(percentages: Expression): Literal = {
    val values = constant(percentages) match {
      case Some(one: Double)     => Array(one)
      case Some(many: ArrayData) => many.toDoubleArray()
      case _                     => throw notNative(s"a percentile at ${percentages.sql}")
    }
    if (values.exists(_.isNaN)) throw notNative("a percentile at NaN")
    Literal(new GenericArrayData(values), ArrayType(DoubleType))
  }

  def constant(e: Expression): Option[Any] = Option.when(e.foldable)(Try(e.eval()).toOption).flatten

  private def isFloating(t: DataType): Boolean = t == FloatType || t == DoubleType

  private def collecting(f: AggregateFunction, name: String, value: Expression, state: DataType, format: String)(
      result: Expression => Expression
  ) = {
    if (Keys.contains(state)(Set(CalendarIntervalType, VariantType)))
      throw notNative(s"${f.prettyName} of ${value.dataType.sql}")
    NativeAggregate(
      Seq(Accumulator(name, Seq(value), Seq(state))),
      states => result(states.head),
      toBuffer = states => Seq(Step(s"serialize_$format", BinaryType, states)),
      fromBuffer = buffer => Seq(Step(s"deserialize_$format", state, buffer))
    )
  }

  private def counting(f: AggregateFunction, value: Expression)(result: Expression => Expression) = {
    val state = ArrayType(new StructType().add("value", value.dataType).add("count", LongType))
    collecting(f, "frequencies", value, state, "counts")(result)
  }

  private def percentile(f: PercentileBase, function: String) = {
    val settings = Seq(shares(f.percentageExpression), Literal(f.reverse))
    counting(f, f.child)(counts => Step(function, f.dataType, counts +: settings))
  }

  private def listAgg(f: ListAgg) = {
    val keys = f.orderExpressions.map(_.child)
    if (keys.exists(key => Keys.isCollated(key.dataType))) throw notNative("listagg in the order of a collation")
    maySkip(f, keys.filter(_ => f.needSaveOrderValue))
    val delimiter = constant(f.delimiter) match {
      case Some(null)  => Literal("")
      case Some(value) => Literal(value, f.delimiter.dataType)
      case None        => throw notNative(s"listagg by ${f.delimiter.sql}")
    }
    val orders = f.orderExpressions.zipWithIndex.map { case (order, i) =>
      InternalRow(
        if (f.needSaveOrderValue) i + 1 else -1,
        order.direction == Descending,
        order.nullOrdering == NullsLast
      )
    }
    val order = new StructType().add("field", IntegerType).add("descending", BooleanType).add("nullsLast", BooleanType)
    val element = if (f.needSaveOrderValue) CreateStruct.create(f.child +: keys) else f.child
    val list = collecting(f, "list", element, ArrayType(element.dataType), "list") { elements =>
      Step("listagg", f.dataType, Seq(elements, delimiter, Literal(new GenericArrayData(orders), ArrayType(order))))
    }
    list.copy(accumulators = list.accumulators.map(_.copy(filter = Some(IsNotNull(f.child)))))
  }
}

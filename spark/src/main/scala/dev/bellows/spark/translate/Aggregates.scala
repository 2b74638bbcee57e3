package dev.bellows.spark.translate

import scala.jdk.CollectionConverters._

import dev.bellows.proto.AggregateCall
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.types.{DataType, DecimalType}

/** Aggregate functions, whose states are Spark's buffers. engine/expr/aggregate.go lists them. */
object Aggregates {

  def calls(aggregates: Seq[AggregateExpression], input: Seq[Attribute], translator: Translator): Seq[AggregateCall] = {
    // The states to merge are the input's last columns. Their ids may be stale, so Spark too finds them by position.
    val stateCount = aggregates.filter(merges).map(_.aggregateFunction.aggBufferAttributes.size).sum
    val states = input.indices.takeRight(stateCount).iterator

    aggregates.map { aggregate =>
      val function = aggregate.aggregateFunction
      val (call, arguments) = lookup(function, translator)
      if (merges(aggregate)) {
        call.setMerge(true)
        for (state <- function.aggBufferAttributes)
          call.addArgs(translator.expression(state, Seq(state), states.next()))
      } else {
        call.addAllArgs(translator.expressions(arguments, input))
        aggregate.filter.foreach(condition => call.setFilter(translator.expression(condition, input)))
      }
      call.addAllState(function.aggBufferAttributes.map(state => Values.typeOf(state.dataType)).asJava).build()
    }
  }

  /** A function's result, from its buffer attributes. */
  def result(function: AggregateFunction): Expression = function match {
    case declared: DeclarativeAggregate => declared.evaluateExpression
    case _                              => BloomFilters.finished(function.aggBufferAttributes.head)
  }

  private def merges(aggregate: AggregateExpression): Boolean =
    aggregate.mode == PartialMerge || aggregate.mode == Final

  private def lookup(function: AggregateFunction, translator: Translator): (AggregateCall.Builder, Seq[Expression]) = {
    def call(name: String) = AggregateCall.newBuilder.setFunction(name)
    Unsupported.when(
      !function.isInstanceOf[Count] && !function.children.forall(arg => Keys.isBasic(arg.dataType)),
      s"${function.prettyName} of ${function.children.map(_.dataType.sql).mkString(", ")} is not native"
    )
    function match {
      case Min(value)   => (call("min"), Seq(value))
      case Max(value)   => (call("max"), Seq(value))
      case count: Count => (call("count"), countedArguments(count))
      case sum: Sum =>
        Unsupported.when(sum.evalContext.evalMode == EvalMode.TRY, "try_sum is not native")
        val native = call("sum").setMode(NativeCall.modeOf(sum.evalContext.evalMode))
        sum.mergeExpressions.head.collectFirst { case add: Add => native.setId(translator.register(add)) }
        (native, Seq(widen(sum.child, sum.dataType)))
      case average: Average =>
        Unsupported.when(average.evalMode == EvalMode.TRY, "try_avg is not native")
        (call("avg").setMode(NativeCall.modeOf(average.evalMode)), Seq(widen(average.child, average.sumDataType)))
      case _: StddevSamp | _: StddevPop | _: VarianceSamp | _: VariancePop => (call("moments"), function.children)
      case First(value, ignoreNulls) =>
        Unsupported.when(Functions.canRaise(value), "first may skip an argument that can raise an error")
        pick(call("first"), value, ignoreNulls)
      case Last(value, ignoreNulls)    => pick(call("last"), value, ignoreNulls)
      case bloom: BloomFilterAggregate => (call("bloom"), BloomFilters.arguments(bloom))
      case _ => throw Unsupported(s"the aggregate function ${function.prettyName} is not native")
    }
  }

  /** The engine leaves out NULL values, but not NULL states. */
  private def pick(call: AggregateCall.Builder, value: Expression, ignoreNulls: Boolean) =
    if (ignoreNulls) (call, Seq(value)) else (call.setMerge(true), Seq(value, Literal.TrueLiteral))

  /** Spark evaluates only the arguments that may be NULL, and stops at the first that is. */
  private def countedArguments(count: Count): Seq[Expression] = {
    val nullable = count.children.filter(_.nullable)
    Unsupported.when(nullable.drop(1).exists(Functions.canRaise), "count may skip an argument that can raise an error")
    if (nullable.isEmpty) Seq(Literal(1)) else nullable
  }

  private def widen(value: Expression, state: DataType): Expression =
    if (state.isInstanceOf[DecimalType]) value else Cast(value, state, None, EvalMode.LEGACY)
}

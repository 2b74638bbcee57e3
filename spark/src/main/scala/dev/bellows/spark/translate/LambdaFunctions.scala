package dev.bellows.spark.translate

import dev.bellows.proto.{EvalMode => Mode}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types.BooleanType

/** Functions that take a lambda. */
private object LambdaFunctions {

  val lookup: PartialFunction[Expression, NativeCall] = {
    case e: ArrayTransform  => applying("transform", e)
    case e: ArrayFilter     => applying("filter", e)
    case e: MapFilter       => applying("filter", e)
    case e: ArrayExists     => applying(if (e.followThreeValuedLogic) "exists" else "exists_two_valued", e)
    case e: ArrayForAll     => applying("forall", e)
    case e: ArrayAggregate  => applying("aggregate", e)
    case e: ZipWith         => applying("zip_with", e)
    case e: TransformValues => applying("transform_values", e)

    case e: MapZipWith if !Keys.isCollated(e.keyType) => applying("map_zip_with", e)

    case e: TransformKeys =>
      val call = applying("transform_keys", e)
      val fails = call.mode == Mode.EVAL_MODE_ANSI || e.function.nullable
      MapFunctions.making(call.name, e, call.args, fails).copy(lambdas = call.lambdas)

    case ArraySort(array, Comparators(ascending, nullsFirst), _) =>
      val place = Literal(nullsFirst.getOrElse(null), BooleanType)
      NativeCall.of("sort_array", array, Literal(ascending), place, Literal(false))
  }

  private def applying(name: String, e: HigherOrderFunction): NativeCall = {
    val lambdas = e.functions.map {
      case lambda: LambdaFunction => lambda
      case _                      => throw Unsupported(s"${e.prettyName} has no lambda")
    }
    Unsupported.when(lambdas.exists(_.exists(CollectionFunctions.differsWhenInterpreted)), "Spark interprets a lambda")
    val mode = NativeCall.ansiIf(lambdas.exists(lambda => Functions.canRaise(lambda.function)))
    NativeCall(name, e.arguments, mode, lambdas, anyCollation = true)
  }
}

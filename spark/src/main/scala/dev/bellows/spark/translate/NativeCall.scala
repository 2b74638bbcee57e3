package dev.bellows.spark.translate

import dev.bellows.proto.{EvalMode => Mode}
import org.apache.spark.sql.catalyst.expressions.{EvalMode, Expression, LambdaFunction, Unevaluable}
import org.apache.spark.sql.types.DataType

/**
 * A function of the engine, with its arguments. Each is a subtree of Spark's expression, a literal or a Step.
 *
 * @param mode
 *   ANSI for every call that can raise an error
 * @param lambdas
 *   the columns that they capture become further arguments
 * @param anyCollation
 *   it is right for the collations of these arguments, and not only for UTF8_BINARY
 */
private[translate] final case class NativeCall(
    name: String,
    args: Seq[Expression],
    mode: Mode,
    lambdas: Seq[LambdaFunction] = Nil,
    anyCollation: Boolean = false
)

private[translate] object NativeCall {

  /** A call that cannot fail. */
  def of(name: String, args: Expression*): NativeCall = NativeCall(name, args, Mode.EVAL_MODE_LEGACY)

  /** A call that can. */
  def raising(name: String, args: Expression*): NativeCall = NativeCall(name, args, Mode.EVAL_MODE_ANSI)

  def modeOf(mode: EvalMode.Value): Mode =
    if (mode == EvalMode.TRY) Mode.EVAL_MODE_TRY else ansiIf(mode == EvalMode.ANSI)

  def ansiIf(fails: Boolean): Mode = if (fails) Mode.EVAL_MODE_ANSI else Mode.EVAL_MODE_LEGACY
}

/** A call that Spark has no expression for. So neither it nor the call that takes it may fail or ask Spark. */
private[translate] final case class Step(name: String, dataType: DataType, children: Seq[Expression])
    extends Expression
    with Unevaluable {
  override def nullable: Boolean = true
  override protected def withNewChildrenInternal(args: IndexedSeq[Expression]): Step = copy(children = args)
}

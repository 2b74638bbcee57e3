package dev.bellows.spark.translate

import dev.bellows.proto.{EvalMode => Mode}
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.types.DataType

/**
 * One of the engine's aggregate functions. engine/expr/aggregate.go lists them.
 *
 * @param argsAreStates
 *   each row is merged as if it were a state, which lets NULL values in
 * @param overflow
 *   the addition whose error an overflow raises
 */
private[translate] final case class Accumulator(
    name: String,
    args: Seq[Expression],
    state: Seq[DataType],
    argsAreStates: Boolean = false,
    filter: Option[Expression] = None,
    mode: Mode = Mode.EVAL_MODE_LEGACY,
    overflow: Option[Expression] = None
)

/**
 * How the engine computes one of Spark's aggregate functions. "States" are the columns of all its accumulators.
 *
 * @param result
 *   from the states
 * @param toBuffer
 *   from the states to Spark's buffer, bit for bit
 */
private[translate] final case class NativeAggregate(
    accumulators: Seq[Accumulator],
    result: Seq[Expression] => Expression,
    toBuffer: Seq[Expression] => Seq[Expression] = identity,
    fromBuffer: Seq[Expression] => Seq[Expression] = identity
)

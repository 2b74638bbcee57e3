package dev.bellows.spark.translate

import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression}
import org.apache.spark.sql.types.DataType

/** Spark's own version of one of the engine's calls, over a row of the call's operands. */
final case class SparkCall(expression: Expression, operands: Seq[DataType])

private object SparkCall {

  /** Nothing if `e` reads a column other than through the operands. */
  def over(operands: Seq[Expression], e: Expression): Option[SparkCall] = {
    def bind(part: Expression): Expression =
      operands.indexWhere(operand => operand.eq(part) || operand.deterministic && operand == part) match {
        case -1    => part.mapChildren(bind)
        case index => BoundReference(index, part.dataType, nullable = true)
      }
    Some(e.mapChildren(bind)).filter(_.references.isEmpty).map(SparkCall(_, operands.map(_.dataType)))
  }
}

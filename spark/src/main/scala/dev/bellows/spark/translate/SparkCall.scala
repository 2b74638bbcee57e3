package dev.bellows.spark.translate

import scala.util.Try

import org.apache.spark.sql.catalyst.analysis.FunctionRegistry
import org.apache.spark.sql.catalyst.expressions.{Attribute, BoundReference, Expression}
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext
import org.apache.spark.sql.catalyst.trees.TreeNode
import org.apache.spark.sql.types.{DataType, StringType}

/** Spark's own version of one of the engine's calls, over a row of the call's operands. */
final case class SparkCall(expression: Expression, operands: Seq[DataType]) {

  /**
   * Errors quote where an expression is in the query, and its name there. Spark writes those into generated code on the
   * driver, and an expression loses them when it is serialized.
   */
  private val marks = expression.collect { case e => (e.origin, e.getTagValue(FunctionRegistry.FUNC_ALIAS)) }

  /** Spark rejects some texts, such as an unknown zone, as it generates code, and so even where no row needs them. */
  private[translate] def checkConstants(): Unit =
    if (expression.children.exists(child => child.foldable && child.dataType.isInstanceOf[StringType])) {
      val generated = Try(expression.freshCopyIfContainsStatefulExpression().genCode(new CodegenContext))
      Unsupported.when(generated.isFailure, s"Spark rejects a constant in ${expression.prettyName}")
    }

  /** The expression as a task must compile it. */
  def withMarks: Expression = {
    for ((e, (origin, alias)) <- expression.collect { case e => e }.zip(marks)) {
      SparkCall.OriginField.set(e, origin)
      alias.foreach(e.setTagValue(FunctionRegistry.FUNC_ALIAS, _))
    }
    expression
  }
}

private object SparkCall {
  private val OriginField = classOf[TreeNode[_]].getDeclaredField("origin")
  OriginField.setAccessible(true)

  /** Nothing if `e` reads a column other than through the operands. */
  def over(operands: Seq[Expression], e: Expression): Option[SparkCall] = {
    // The quirks of Spark's generated code depend on which inputs can be NULL.
    val hasQuirks = e.exists(CollectionFunctions.differsWhenInterpreted)
    def bind(part: Expression): Expression =
      operands.indexWhere(isSame(_, part)) match {
        case -1    => part.mapChildren(bind)
        case index => BoundReference(index, part.dataType, nullable = part.nullable || !hasQuirks)
      }
    Some(e.mapChildren(bind)).filter(_.references.isEmpty).map(SparkCall(_, operands.map(_.dataType)))
  }

  /** A lambda captures a column once, however its body spells it. */
  private def isSame(operand: Expression, part: Expression): Boolean = (operand, part) match {
    case (column: Attribute, other: Attribute) => column.exprId == other.exprId
    case _                                     => operand.eq(part) || operand.deterministic && operand == part
  }
}

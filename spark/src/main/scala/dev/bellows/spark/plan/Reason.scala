package dev.bellows.spark.plan

import dev.bellows.spark.translate.Unsupported
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.SparkPlan

/** Why an operator stays in Spark. It travels with the operator, as a tag. */
object Reason {
  private val Tag = TreeNodeTag[(String, Option[String])]("bellows.reason")

  def of(operator: SparkPlan): Option[String] = operator.getTagValue(Tag).map(_._1)

  /** The expression that the reason is about, as the plan prints it. */
  def expressionOf(operator: SparkPlan): Option[String] = operator.getTagValue(Tag).flatMap(_._2)

  private[plan] def give(operator: SparkPlan, cause: Unsupported): SparkPlan = {
    operator.setTagValue(Tag, (cause.reason, cause.expression.map(_.toString)))
    operator
  }

  private[plan] def clear(operator: SparkPlan): Unit = operator.unsetTagValue(Tag)
}

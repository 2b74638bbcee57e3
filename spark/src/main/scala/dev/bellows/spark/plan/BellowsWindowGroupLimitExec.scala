package dev.bellows.spark.plan

import dev.bellows.proto.{Node, WindowGroupLimit}
import dev.bellows.spark.fragment.{FragmentBuilder, Metrics}
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.{Distribution, Partitioning}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.execution.window.{WindowGroupLimitExec, WindowGroupLimitMode}

final case class BellowsWindowGroupLimitExec(
    partitionSpec: Seq[Expression],
    orderSpec: Seq[SortOrder],
    rankLikeFunction: Expression,
    limit: Int,
    mode: WindowGroupLimitMode,
    child: SparkPlan
) extends BellowsUnaryExec {

  override lazy val metrics: Map[String, SQLMetric] = Metrics.ofOperator(sparkContext)

  override def output: Seq[Attribute] = child.output
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def requiredChildDistribution: Seq[Distribution] = inSparkOver(child).requiredChildDistribution
  override def requiredChildOrdering: Seq[Seq[SortOrder]] = inSparkOver(child).requiredChildOrdering

  override protected def translateOver(input: Node, fragment: FragmentBuilder): Node = {
    val groups = WindowGroupLimit.newBuilder
      .setInput(input)
      .addAllPartitionKeys(fragment.translator.keys(partitionSpec, child.output))
      .addAllOrderKeys(fragment.translator.keys(orderSpec.map(_.child), child.output))
      .setRanking(rankLikeFunction.prettyName)
      .setLimit(limit)
    fragment.node(metrics).setWindowGroupLimit(groups).build()
  }

  override protected def inSparkOver(input: SparkPlan): SparkPlan =
    WindowGroupLimitExec(partitionSpec, orderSpec, rankLikeFunction, limit, mode, input)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

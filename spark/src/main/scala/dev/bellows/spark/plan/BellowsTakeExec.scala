package dev.bellows.spark.plan

import dev.bellows.proto.{Limit, Node, Sort}
import dev.bellows.spark.fragment.{FragmentBuilder, Metrics, RowSource}
import dev.bellows.spark.translate.Orders
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, NamedExpression, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.{Partitioning, SinglePartition}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.metric.SQLMetric

/**
 * The first rows of all partitions. The engine finds each partition's, and Spark's own operator combines those few: at
 * the top of a query it does so on the driver, which saves a stage.
 */
sealed trait BellowsTakeExec extends BellowsExec with UnaryExecNode {
  def limit: Int
  def sortOrder: Seq[SortOrder]

  protected def combining(firstRows: SparkPlan): SparkPlan

  override lazy val metrics: Map[String, SQLMetric] = Metrics.ofSpilling(sparkContext)

  @transient private lazy val firstRows = session.withActive(FirstRowsExec(limit, sortOrder, metrics, child))
  @transient private lazy val combined = session.withActive(combining(ColumnarToRowExec(firstRows)))

  override def outputPartitioning: Partitioning = SinglePartition

  /** This keeps a conversion to rows from hiding `executeCollect`. */
  override def supportsRowBased: Boolean = true

  override def executeCollect(): Array[InternalRow] = executeQuery(combined.executeCollect())

  override protected def doExecute(): RDD[InternalRow] = combined.execute()

  override def check(): Unit = {
    firstRows.check()
    BellowsExec.placeholder(this)
  }

  override protected def translate(fragment: FragmentBuilder): Node =
    fragment.batchInput(RowSource(execute(), output.map(_.dataType)))

  override private[spark] def inSpark: SparkPlan = this
}

final case class BellowsTakeOrderedAndProjectExec(
    limit: Int,
    offset: Int,
    sortOrder: Seq[SortOrder],
    projectList: Seq[NamedExpression],
    child: SparkPlan
) extends BellowsTakeExec
    with OrderPreservingUnaryExecNode {

  override def output: Seq[Attribute] = projectList.map(_.toAttribute)
  override protected def outputExpressions: Seq[NamedExpression] = projectList
  override protected def orderingExpressions: Seq[SortOrder] = sortOrder

  override protected def combining(firstRows: SparkPlan): SparkPlan =
    TakeOrderedAndProjectExec(limit, sortOrder, projectList, firstRows, offset)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

final case class BellowsCollectLimitExec(limit: Int, offset: Int, child: SparkPlan) extends BellowsTakeExec {
  override def output: Seq[Attribute] = child.output
  override def sortOrder: Seq[SortOrder] = Nil

  override protected def combining(firstRows: SparkPlan): SparkPlan = CollectLimitExec(limit, firstRows, offset)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

/** Each partition's share of a BellowsTakeExec. It appears in no plan, and counts in its owner's metrics. */
private[spark] final case class FirstRowsExec(
    limit: Int,
    sortOrder: Seq[SortOrder],
    override val metrics: Map[String, SQLMetric],
    child: SparkPlan
) extends BellowsUnaryExec {
  override def nodeName: String = if (sortOrder.isEmpty) "BellowsCollectLimit" else "BellowsTakeOrderedAndProject"
  override protected def stringArgs: Iterator[Any] = Iterator(limit, sortOrder)

  def sorted: Boolean = SortOrder.orderingSatisfies(child.outputOrdering, sortOrder)

  override def output: Seq[Attribute] = child.output
  override def outputOrdering: Seq[SortOrder] = sortOrder

  override protected def translateOver(input: Node, fragment: FragmentBuilder): Node =
    if (sorted) {
      val rows = Limit.newBuilder.setInput(input)
      fragment.node(metrics).setLimit(if (limit >= 0) rows.setCount(limit) else rows).build()
    } else {
      val orders = Orders.translate(sortOrder, child.output, fragment.translator)
      fragment.node(metrics).setSort(Sort.newBuilder.setInput(input).addAllOrders(orders).setLimit(limit)).build()
    }

  /** What combines the partitions applies the limit to each. */
  override protected def inSparkOver(input: SparkPlan): SparkPlan =
    if (sorted) input else SortExec(sortOrder, global = false, input)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

package dev.bellows.spark.plan

import dev.bellows.proto.{Node, Scan}
import dev.bellows.spark.fragment.{FragmentBuilder, Metrics}
import dev.bellows.spark.tables.{IcebergScan, IcebergSource}
import dev.bellows.spark.translate.{Translator, Unsupported}
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, PlanExpression, PredicateHelper}
import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{ColumnarToRowExec, FilterExec, LeafExecNode, SparkPlan}
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.apache.spark.sql.execution.metric.SQLMetric

/** A scan of an Iceberg table. `runtimeFilters` are those of `planned`, here so that Spark's rules reach their subqueries. */
final case class BellowsIcebergScanExec(
    planned: BatchScanExec,
    runtimeFilters: Seq[Expression],
    dataFilters: Seq[Expression]
) extends LeafExecNode
    with BellowsFilesExec {

  /** A copy would plan its tasks again. */
  @transient private lazy val stock: BatchScanExec =
    if (runtimeFilters.corresponds(planned.runtimeFilters)(_ eq _)) planned
    else session.withActive(planned.copy(runtimeFilters = runtimeFilters))

  override def output: Seq[Attribute] = planned.output

  override def outputPartitioning: Partitioning = stock.outputPartitioning

  /** Iceberg's own count what it planned. */
  override lazy val metrics: Map[String, SQLMetric] =
    Metrics.ofScan(sparkContext) ++ (stock.customMetrics -- Seq("numSplits", "numDeletes"))

  override def check(): Unit = {
    new IcebergScan(planned).check()
    scan(new Translator(subqueriesDone = false))
  }

  override protected def translate(fragment: FragmentBuilder): Node = {
    val source = IcebergSource(stock.inputRDD, output.map(_.dataType), stock.readerFactory, remoteReading(metrics))
    fragment.leaf(source, metrics).setScan(scan(fragment.translator)).build()
  }

  private def scan(translator: Translator): Scan.Builder = {
    val scan = new IcebergScan(planned).plan
    addPruning(scan, translator, output)
    scan
  }

  override private[spark] def inSpark: SparkPlan = if (stock.supportsColumnar) ColumnarToRowExec(stock) else stock

  override def simpleString(maxFields: Int): String =
    stock.simpleString(maxFields).replaceFirst("^BatchScan", nodeName)

  override def verboseStringWithOperatorId(): String = withDetailsOf(stock)

  override protected def doCanonicalize(): SparkPlan = {
    val canonical = stock.doCanonicalize()
    BellowsIcebergScanExec(canonical, canonical.runtimeFilters, QueryPlan.normalizePredicates(dataFilters, output))
  }
}

private[spark] object BellowsIcebergScanExec extends PredicateHelper {
  def replacing(scan: BatchScanExec): BellowsIcebergScanExec = BellowsIcebergScanExec(scan, scan.runtimeFilters, Nil)

  /** Iceberg keeps the conditions that it was offered in a form of its own, so the scan takes them from its filter. */
  def withPruning(operator: SparkPlan): SparkPlan = operator match {
    // The two readers skip different rows, and each row moves a random sequence on.
    case FilterExec(condition, scan: BellowsIcebergScanExec) if !condition.deterministic =>
      operator.withNewChildren(Seq(Reason.give(scan.planned, Unsupported("its filter is non-deterministic"))))
    case FilterExec(condition, scan: BellowsIcebergScanExec) =>
      val conditions = splitConjunctivePredicates(condition).filterNot(_.exists(_.isInstanceOf[PlanExpression[_]]))
      val pruned = scan.copy(dataFilters = conditions)
      pruned.copyTagsFrom(scan)
      operator.withNewChildren(Seq(pruned))
    case _ => operator
  }
}

package dev.bellows.spark.plan

import dev.bellows.spark.Settings
import dev.bellows.spark.fragment.BatchSink
import org.apache.spark.TaskContext
import org.apache.spark.bellows.Internals
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.plans.physical.{Partitioning, UnknownPartitioning}
import org.apache.spark.sql.execution.{SparkPlan, UnionExec}
import org.apache.spark.sql.vectorized.ColumnarBatch

/** Hands on its children's batches as they are. Only the rows of a child in Spark are converted. */
final case class BellowsUnionExec(children: Seq[SparkPlan]) extends BellowsBoundaryExec {
  override lazy val output: Seq[Attribute] = UnionExec(children).output
  override def outputPartitioning: Partitioning = session.withActive(UnionExec(children).outputPartitioning)

  override protected def batches: RDD[ColumnarBatch] = outputPartitioning match {
    case _: UnknownPartitioning => sparkContext.union(children.map(batchesOf))
    // Spark has left out an exchange above, because each partition unites the same partition of every child.
    case shared => Internals.unitePartitions(sparkContext, children.map(batchesOf), shared.numPartitions)
  }

  private def batchesOf(child: SparkPlan): RDD[ColumnarBatch] =
    if (BellowsExec.isNative(child)) {
      child.executeColumnar()
    } else {
      val sink = BatchSink(output.map(_.dataType))
      val batchRows = Settings.BatchSize.from(Settings.propertiesOf(conf))
      child.execute().mapPartitions(sink.fromSpark(_, TaskContext.get(), batchRows))
    }

  override protected def withNewChildrenInternal(newChildren: IndexedSeq[SparkPlan]): SparkPlan = copy(newChildren)
}

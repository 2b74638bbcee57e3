package dev.bellows.spark.fragment

import scala.reflect.ClassTag

import dev.bellows.spark.engine.Engine
import dev.bellows.spark.verify.{Verification, Verifier}
import org.apache.spark.{NarrowDependency, OneToOneDependency, Partition, SparkEnv, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.metric.SQLMetric

/**
 * Runs a fragment on each partition of its sources.
 *
 * @param inSpark
 *   the same work by Spark's own operators, for a task that has no working engine
 */
final class FragmentRDD[T: ClassTag](
    fragment: Fragment,
    sink: Sink[T],
    inSpark: RDD[InternalRow],
    tasksInSpark: SQLMetric,
    verification: Option[Verification]
) extends RDD[T](inSpark.context, FragmentRDD.inputs(fragment).values.map(new OneToOneDependency(_)).toSeq) {

  (inSpark +: checked).foreach(fixLineage)

  private def checked: Seq[RDD[_]] = verification.toSeq.flatMap(_.rdds)

  override protected def getPartitions: Array[Partition] = {
    val inputs = FragmentRDD.inputs(fragment)
    val counts = (inputs.values.toSeq :+ inSpark).map(_.getNumPartitions)
    require(counts.distinct.size == 1, s"a fragment cannot zip inputs of ${counts.mkString(", ")} partitions")
    Array.tabulate(counts.head) { index =>
      val ofSources = inputs.map { case (id, rdd) => (id, rdd.partitions(index)) }
      FragmentPartition(
        index,
        ofSources,
        inSpark.partitions(index),
        checked.map(rdd => (rdd.id, rdd.partitions(index))).toMap
      )
    }
  }

  override def compute(split: Partition, task: TaskContext): Iterator[T] = {
    val partition = split.asInstanceOf[FragmentPartition]
    Engine.current.filterNot(_ => isLastRetry(task)).flatMap(_.connect(task)) match {
      case Some(connection) =>
        val output = new Conversation(fragment, partition, task, connection).flatMap((sink.fromEngine _).tupled)
        verification.flatMap(Verifier.of(_, partition.ofChecks, task)).fold(output)(_.watch(output, sink.watcher()))
      case None =>
        tasksInSpark.add(1)
        sink.fromSpark(inSpark.iterator(partition.inSpark, task), task, fragment.start.getBatchRows)
    }
  }

  /** A task that crashes one executor's engine after another reaches no executor's limit. */
  private def isLastRetry(task: TaskContext): Boolean =
    task.attemptNumber() > 0 && task.attemptNumber() >= SparkEnv.get.conf.getInt("spark.task.maxFailures", 4) - 1

  /** An RDD is serialized with its parents only once they have been asked for, and no scheduler walks `inSpark`. */
  private def fixLineage(rdd: RDD[_]): Unit =
    if (!dependencies.exists(_.rdd eq rdd)) {
      rdd.dependencies.collect { case narrow: NarrowDependency[_] => narrow.rdd }.foreach(fixLineage)
    }
}

private object FragmentRDD {
  private def inputs(fragment: Fragment): Map[Int, RDD[_]] =
    fragment.sources.collect { case (id, source: PartitionedSource) => (id, source.rdd) }
}

/** `ofSources` goes by the ids of the leaves, and `ofChecks` by those of RDDs. */
private final case class FragmentPartition(
    index: Int,
    ofSources: Map[Int, Partition],
    inSpark: Partition,
    ofChecks: Map[Int, Partition]
) extends Partition

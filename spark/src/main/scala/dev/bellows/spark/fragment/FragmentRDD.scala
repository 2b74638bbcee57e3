package dev.bellows.spark.fragment

import scala.collection.mutable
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
) extends RDD[T](inSpark.context, Source.inputs(fragment.sources).values.map(new OneToOneDependency(_)).toSeq) {

  (inSpark +: checked).foreach(fixLineage)

  // Bytes of their own would repeat an earlier fragment, and so double the task's size with each one.
  private val fallback = if (followsFragment) Left(inSpark) else Right(new Deferred(inSpark))

  private def rowsInSpark: RDD[InternalRow] = fallback.fold(identity, _.value)

  private def followsFragment: Boolean = {
    val seen = mutable.Set.empty[Int]
    def reaches(rdd: RDD[_]): Boolean =
      rdd.isInstanceOf[FragmentRDD[_]] || seen.add(rdd.id) && narrowParents(rdd).exists(reaches)
    narrowParents(this).exists(reaches)
  }

  private def narrowParents(rdd: RDD[_]): Seq[RDD[_]] =
    rdd.dependencies.collect { case narrow: NarrowDependency[_] => narrow.rdd }

  private def checked: Seq[RDD[_]] = verification.toSeq.flatMap(_.rdds)

  override protected def getPartitions: Array[Partition] = {
    val inputs = Source.inputs(fragment.sources)
    Array.tabulate(Source.partitionCount(inputs, rowsInSpark)) { index =>
      FragmentPartition(
        index,
        Source.partitionsAt(inputs, index),
        rowsInSpark.partitions(index),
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
        sink.fromSpark(rowsInSpark.iterator(partition.inSpark, task), task, fragment.start.getBatchRows)
    }
  }

  /** A task that crashes one executor's engine after another reaches no executor's limit. */
  private def isLastRetry(task: TaskContext): Boolean =
    task.attemptNumber() > 0 && task.attemptNumber() >= SparkEnv.get.conf.getInt("spark.task.maxFailures", 4) - 1

  /** An RDD is serialized with its parents only once they have been asked for, and no scheduler walks `inSpark`. */
  private def fixLineage(rdd: RDD[_]): Unit =
    if (!dependencies.exists(_.rdd eq rdd)) narrowParents(rdd).foreach(fixLineage)
}

/** `ofSources` goes by the ids of the leaves, and `ofChecks` by those of RDDs. */
private final case class FragmentPartition(
    index: Int,
    ofSources: Map[Int, Partition],
    inSpark: Partition,
    ofChecks: Map[Int, Partition]
) extends Partition

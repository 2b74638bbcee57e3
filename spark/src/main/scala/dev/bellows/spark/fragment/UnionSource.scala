package dev.bellows.spark.fragment

import dev.bellows.proto.Node
import org.apache.spark.{Dependency, Partition, RangeDependency, SparkContext, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.types.DataType

/** A plan that can stand in for a leaf, and the sources of its own leaves. */
final case class Branch(encodedPlan: Array[Byte], sources: Map[Int, Source]) {
  def plan: Node = Node.parseFrom(Fragment.reader(encodedPlan))
}

/** The children of a union. Each task has a partition of one, whose plan takes the leaf's place. */
final class UnionSource(@transient private val spark: SparkContext, val types: Seq[DataType], branches: Seq[Branch])
    extends PartitionedSource {

  override val rdd: RDD[_] = new UnionSource.Partitions(spark, branches.map(branch => Source.inputs(branch.sources)))

  /** The branch that a partition belongs to, and the partitions of that branch's sources. */
  def choose(partition: Partition): (Branch, Map[Int, Partition]) = {
    val chosen = partition.asInstanceOf[UnionSource.OfBranch]
    (branches(chosen.branch), chosen.ofSources)
  }

  override def open(partition: Partition, task: TaskContext, batchRows: Int): Feed =
    throw new IllegalStateException("a union is read through its branches")
}

private object UnionSource {
  private final case class OfBranch(index: Int, branch: Int, ofSources: Map[Int, Partition]) extends Partition

  /** It only tells the scheduler what each task depends on. */
  private final class Partitions(spark: SparkContext, inputs: Seq[Map[Int, RDD[_]]]) extends RDD[Unit](spark, Nil) {
    private def sizes: Seq[Int] = inputs.map(Source.partitionCount(_))

    override protected def getDependencies: Seq[Dependency[_]] =
      for ((branch, start) <- inputs.zip(sizes.scanLeft(0)(_ + _)); input <- branch.values)
        yield new RangeDependency(input, 0, start, input.getNumPartitions)

    override protected def getPartitions: Array[Partition] = {
      val places = for ((size, branch) <- sizes.zipWithIndex; within <- 0 until size) yield (branch, within)
      places.zipWithIndex.map { case ((branch, within), index) =>
        OfBranch(index, branch, Source.partitionsAt(inputs(branch), within))
      }.toArray
    }

    override def compute(split: Partition, task: TaskContext): Iterator[Unit] = Iterator.empty
  }
}

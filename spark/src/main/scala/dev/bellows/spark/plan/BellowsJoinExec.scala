package dev.bellows.spark.plan

import scala.jdk.CollectionConverters._

import dev.bellows.proto.{Join, JoinType => Emitted, Node}
import dev.bellows.spark.fragment.{FragmentBuilder, Metrics}
import dev.bellows.spark.plan.JoinAlgorithm._
import dev.bellows.spark.translate.Unsupported
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, Expression, SortOrder}
import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight, BuildSide}
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.joins.BaseJoinExec
import org.apache.spark.sql.execution.metric.SQLMetric

/**
 * Any join. It claims the partitioning and the order that Spark's own would, since the plan above counts on them.
 *
 * @param kept
 *   the positions, among the columns of Spark's join, of those that the parent uses, if not all
 */
final case class BellowsJoinExec(
    algorithm: JoinAlgorithm,
    leftKeys: Seq[Expression],
    rightKeys: Seq[Expression],
    joinType: JoinType,
    buildSide: BuildSide,
    condition: Option[Expression],
    left: SparkPlan,
    right: SparkPlan,
    kept: Option[Seq[Int]] = None
) extends BellowsBinaryExec
    with BaseJoinExec {

  @transient private lazy val stock = algorithm.stock(this, left, right)

  override def nodeName: String = algorithm.nodeName

  override lazy val metrics: Map[String, SQLMetric] = Metrics.ofJoin(sparkContext)

  override lazy val output: Seq[Attribute] = kept.fold(stock.output)(_.map(stock.output))
  override def outputPartitioning: Partitioning = stock.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = stock.outputOrdering

  override protected def stringArgs: Iterator[Any] = Iterator(leftKeys, rightKeys, joinType, buildSide, condition)

  private[plan] def keeping(used: AttributeSet): BellowsJoinExec = {
    val pruned = copy(kept = Some(stock.output.zipWithIndex.collect { case (column, i) if used.contains(column) => i }))
    pruned.copyTagsFrom(this)
    pruned
  }

  /** Turns left and right into probe and build, and back. */
  private[plan] def oriented[T](first: T, second: T): (T, T) =
    if (buildSide == BuildRight) (first, second) else (second, first)

  private[plan] def probe: SparkPlan = oriented(left, right)._1
  private[plan] def build: SparkPlan = oriented(left, right)._2

  /** Whether a build row's fate depends on all the probe rows. */
  private[plan] def tracksBuildRows: Boolean = (joinType, buildSide) match {
    case (FullOuter, _) | (RightOuter, BuildRight) | (LeftOuter | LeftExistence(_), BuildLeft) => true
    case _                                                                                     => false
  }

  /** Whether its partitions are not those of its inputs. */
  private[spark] def regroupsInputs: Boolean = algorithm == Cartesian || algorithm.broadcasts && tracksBuildRows

  override protected def translate(fragment: FragmentBuilder): Node = {
    val (leftInput, rightInput) = (oriented[Node] _).tupled(JoinInputs.inEngine(this, fragment))
    val node = translateOver(leftInput, rightInput, fragment).toBuilder
    if (algorithm.broadcasts && !tracksBuildRows) {
      node.getJoinBuilder.setBroadcastId(BellowsBroadcastExchangeExec.framesOf(build).name)
    }
    node.build()
  }

  override protected def translateOver(leftInput: Node, rightInput: Node, fragment: FragmentBuilder): Node = {
    val (probeInput, buildInput) = oriented(leftInput, rightInput)
    val (probeKeys, buildKeys) = oriented(leftKeys, rightKeys)
    val merges = algorithm.isInstanceOf[SortMerge]
    val join = Join.newBuilder
      .setType(emitted)
      .setProbe(probeInput)
      .setBuild(buildInput)
      .addAllProbeKeys(fragment.translator.keys(probeKeys, probe.output))
      .addAllBuildKeys(fragment.translator.keys(buildKeys, build.output))
      .addAllOutput(emittedColumns.map(Int.box).asJava)
      .setSortMerge(merges)
      .setKeepOrder(!merges && outputOrdering.nonEmpty)
    condition.foreach(test => join.setCondition(fragment.translator.expression(test, probe.output ++ build.output)))
    fragment.node(metrics).setJoin(join).build()
  }

  private def emitted: Emitted = joinType match {
    case _ if algorithm == BroadcastHash(nullAware = true) => Emitted.JOIN_TYPE_NULL_AWARE_ANTI
    case _: InnerLike                                      => Emitted.JOIN_TYPE_INNER
    case FullOuter                                         => Emitted.JOIN_TYPE_FULL_OUTER
    case LeftOuter        => oriented(Emitted.JOIN_TYPE_PROBE_OUTER, Emitted.JOIN_TYPE_BUILD_OUTER)._1
    case RightOuter       => oriented(Emitted.JOIN_TYPE_PROBE_OUTER, Emitted.JOIN_TYPE_BUILD_OUTER)._2
    case LeftSemi         => oriented(Emitted.JOIN_TYPE_PROBE_SEMI, Emitted.JOIN_TYPE_BUILD_SEMI)._1
    case LeftAnti         => oriented(Emitted.JOIN_TYPE_PROBE_ANTI, Emitted.JOIN_TYPE_BUILD_ANTI)._1
    case _: ExistenceJoin => oriented(Emitted.JOIN_TYPE_PROBE_EXISTENCE, Emitted.JOIN_TYPE_BUILD_EXISTENCE)._1
    case _                => throw Unsupported(s"a ${joinType.sql} join is not native")
  }

  /** Spark has the left columns first, and the engine the probe's. */
  private def emittedColumns: Seq[Int] = {
    val columns = kept.getOrElse(stock.output.indices)
    if (buildSide == BuildRight || LeftExistence.unapply(joinType).isDefined) columns
    else columns.map(column => (column + right.output.size) % stock.output.size)
  }

  override private[spark] def inSpark: SparkPlan =
    (inSparkOver _).tupled((oriented[SparkPlan] _).tupled(JoinInputs.inSpark(this)))

  override protected def inSparkOver(leftInput: SparkPlan, rightInput: SparkPlan): SparkPlan = {
    val join = algorithm.inOneTask(this, leftInput, rightInput)
    if (kept.isEmpty) join else ProjectExec(output, join)
  }

  override protected def withNewChildrenInternal(newLeft: SparkPlan, newRight: SparkPlan): SparkPlan =
    copy(left = newLeft, right = newRight)
}

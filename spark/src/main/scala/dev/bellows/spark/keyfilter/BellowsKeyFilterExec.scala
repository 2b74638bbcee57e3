package dev.bellows.spark.keyfilter

import scala.jdk.CollectionConverters._

import dev.bellows.proto.{Join, JoinType, Node}
import dev.bellows.spark.Settings
import dev.bellows.spark.broadcast.FinishedBroadcastExec
import dev.bellows.spark.fragment.{FragmentBuilder, Metrics}
import dev.bellows.spark.plan.BellowsUnaryExec
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, SortOrder}
import org.apache.spark.sql.catalyst.optimizer.BuildRight
import org.apache.spark.sql.catalyst.plans.LeftSemi
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec
import org.apache.spark.sql.execution.metric.SQLMetric

/** Drops, before a shuffle, the rows that the join above it would drop. Without keys it passes every row on. */
final case class BellowsKeyFilterExec(keys: Seq[Expression], from: KeyOrigin, child: SparkPlan)
    extends BellowsUnaryExec {

  override lazy val metrics: Map[String, SQLMetric] = Metrics.ofJoin(sparkContext)

  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering

  @transient private[keyfilter] val keyWait = new KeyWait(this)

  @transient @volatile private var wanted: Option[KeyBroadcast] = None

  /** The exchange above calls this once, before it starts. */
  private[spark] def awaitKeys(): Unit =
    wanted =
      for (source <- keyWait.source(); guess <- RowGuess.of(child); found <- KeyBroadcast.of(source, guess.rows))
        yield found

  override protected def translateOver(input: Node, fragment: FragmentBuilder): Node = {
    val probeKeys = fragment.translator.keys(keys, child.output)
    wanted.fold(passing(input, fragment)) { case KeyBroadcast(columns, frames) =>
      val join = Join.newBuilder
        .setType(JoinType.JOIN_TYPE_PROBE_SEMI)
        .setProbe(input)
        .setBuild(fragment.frameInput(frames))
        .setBroadcastId(frames.name)
        .addAllProbeKeys(probeKeys)
        .addAllBuildKeys(fragment.translator.keys(columns, columns))
        .addAllOutput(output.indices.map(Int.box).asJava)
        .setKeepOrder(outputOrdering.nonEmpty)
      fragment.node(metrics).setJoin(join).build()
    }
  }

  private def passing(input: Node, fragment: FragmentBuilder): Node = {
    val node = fragment.node(metrics)
    node.getFilterBuilder.setInput(input)
    node.build()
  }

  /** A task without an engine is spared the table of keys, since the join above drops the same rows. */
  override protected def inSparkOver(input: SparkPlan): SparkPlan =
    wanted.filter(_ => Settings.Verify.from(Settings.propertiesOf(conf)) > 0).fold(input) {
      case KeyBroadcast(columns, frames) =>
        BroadcastHashJoinExec(keys, columns, LeftSemi, BuildRight, None, input, FinishedBroadcastExec(columns, frames))
    }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

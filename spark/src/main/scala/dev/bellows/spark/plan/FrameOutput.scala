package dev.bellows.spark.plan

import java.nio.ByteBuffer

import dev.bellows.proto.Node
import dev.bellows.spark.fragment.{FragmentBuilder, FragmentRDD, Metrics}
import dev.bellows.spark.shuffle.{FrameSink, Placement}
import dev.bellows.spark.verify.Verification
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.SparkPlan

/** Fragments that end in frames. `exchange` shows their metrics, and has at least those of Metrics.ofOperator. */
private[spark] object FrameOutput {

  /** All of a plan's output, in arrays of whole frames. */
  def chunks(child: SparkPlan, exchange: SparkPlan): RDD[Array[Byte]] =
    partitioned(child, exchange, Placement.Single).map { case (_, frames) =>
      val copy = new Array[Byte](frames.remaining)
      frames.get(copy)
      copy
    }

  def partitioned(child: SparkPlan, exchange: SparkPlan, placement: Placement): RDD[(Int, ByteBuffer)] =
    exchange.session.withActive {
      over(
        exchange,
        placement,
        BellowsExec.input(child, _),
        BellowsExec.inputInSpark(child).execute(),
        Verification.of(exchange, child)
      )
    }

  private[plan] def over(
      exchange: SparkPlan,
      placement: Placement,
      input: FragmentBuilder => Node,
      inSpark: => RDD[InternalRow],
      verification: => Option[Verification] = None
  ): RDD[(Int, ByteBuffer)] = {
    val builder = new FragmentBuilder(subqueriesDone = true)
    val write = placement.translate(builder.translator).setInput(input(builder))
    val fragment = builder.build(builder.node(exchange.metrics).setShuffleWrite(write).build(), exchange.conf)
    val sink = FrameSink(exchange.output.map(_.dataType), placement, exchange.metrics)
    new FragmentRDD(fragment, sink, inSpark, exchange.longMetric(Metrics.TasksInSpark), verification)
  }
}

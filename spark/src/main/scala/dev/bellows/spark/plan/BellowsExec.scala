package dev.bellows.spark.plan

import scala.annotation.tailrec
import scala.jdk.CollectionConverters._

import dev.bellows.proto.{Input, Node}
import dev.bellows.spark.fragment._
import dev.bellows.spark.translate.{Unsupported, Values}
import dev.bellows.spark.verify.Verification
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.{BinaryExecNode, ColumnarToRowExec, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, ExchangeQueryStageExec}
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec
import org.apache.spark.sql.vectorized.ColumnarBatch

/** A native operator. Spark executes only the topmost of adjacent ones, which runs them all as one fragment. */
trait BellowsExec extends SparkPlan {

  /** Throws Unsupported unless the engine can run this operator. It executes nothing. */
  def check(): Unit

  /** This operator and the native ones below it, as the engine's plan. */
  protected def translate(fragment: FragmentBuilder): Node

  /** The same operators as Spark's own, producing rows without whole-stage code generation. */
  private[spark] def inSpark: SparkPlan

  private[spark] final def addTo(fragment: FragmentBuilder): Node = executeQuery(translate(fragment))

  override def supportsColumnar: Boolean = true

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] = session.withActive(run(Verification.of(this, this)))

  /** This operator as the top of a fragment, for a verification to run again. */
  private[spark] final def unverifiedRows: RDD[InternalRow] = executeQuery(run(None)).flatMap(_.rowIterator.asScala)

  private def run(verification: => Option[Verification]): RDD[ColumnarBatch] = {
    val builder = new FragmentBuilder(subqueriesDone = true)
    val fragment = builder.build(translate(builder), conf)
    new FragmentRDD(
      fragment,
      BatchSink(output.map(_.dataType)),
      inSpark.execute(),
      longMetric(Metrics.TasksInSpark),
      verification
    )
  }

  override protected def doExecute(): RDD[InternalRow] = session.withActive(ColumnarToRowExec(this).execute())
}

object BellowsExec {

  /** Whether a plan's output comes from the engine, if only through the wrappers of an exchange. */
  @tailrec def isNative(plan: SparkPlan): Boolean = plan match {
    case read: AQEShuffleReadExec      => isNative(read.child)
    case stage: ExchangeQueryStageExec => isNative(stage.plan)
    case reused: ReusedExchangeExec    => isNative(reused.child)
    case _                             => plan.isInstanceOf[BellowsExec]
  }

  /** Adds any child to a fragment: its operators if they can join, else a leaf that reads its output. */
  private[spark] def input(child: SparkPlan, fragment: FragmentBuilder): Node = child match {
    case native: BellowsExec  => native.addTo(fragment)
    case _ if isNative(child) => columnarLeaf(child, fragment)
    case _                    => fragment.batchInput(RowSource(child.execute(), child.output.map(_.dataType)))
  }

  /** The counterpart of `input` among Spark's own operators. */
  private[spark] def inputInSpark(child: SparkPlan): SparkPlan = child match {
    case native: BellowsExec  => native.inSpark
    case _ if isNative(child) => ColumnarToRowExec(child)
    case _                    => child
  }

  /** A child's output as rows, which the engine computes if the child is native. */
  private[spark] def rows(child: SparkPlan): RDD[InternalRow] =
    if (isNative(child)) ColumnarToRowExec(child).execute() else child.execute()

  /** Stands for a child in `check`, and throws Unsupported unless all its types are native. */
  private[spark] def placeholder(child: SparkPlan): Node = {
    val types = child.output.map(column => Unsupported.within(column)(Values.typeOf(column.dataType)))
    Node.newBuilder.setInput(Input.newBuilder.addAllColumns(types.asJava)).build()
  }

  private[spark] def columnarLeaf(plan: SparkPlan, fragment: FragmentBuilder): Node = {
    val types = plan.output.map(_.dataType)
    plan.executeColumnar() match {
      case framed: FramedRDD => fragment.frameInput(FrameSource(framed, types), framed.shownBy)
      case batches           => fragment.batchInput(BatchSource(batches, types))
    }
  }
}

/** A native operator whose child is either native or a Spark operator that produces rows. */
trait BellowsUnaryExec extends BellowsExec with UnaryExecNode {
  protected def translateOver(input: Node, fragment: FragmentBuilder): Node

  protected def inSparkOver(input: SparkPlan): SparkPlan

  override final def check(): Unit =
    translateOver(BellowsExec.placeholder(child), new FragmentBuilder(subqueriesDone = false))

  override protected final def translate(fragment: FragmentBuilder): Node =
    translateOver(BellowsExec.input(child, fragment), fragment)

  override private[spark] final def inSpark: SparkPlan = inSparkOver(BellowsExec.inputInSpark(child))
}

/** The same for two children, whose partitions are zipped. */
trait BellowsBinaryExec extends BellowsExec with BinaryExecNode {
  protected def translateOver(leftInput: Node, rightInput: Node, fragment: FragmentBuilder): Node

  protected def inSparkOver(leftInput: SparkPlan, rightInput: SparkPlan): SparkPlan

  override def check(): Unit =
    translateOver(
      BellowsExec.placeholder(left),
      BellowsExec.placeholder(right),
      new FragmentBuilder(subqueriesDone = false)
    )

  override protected def translate(fragment: FragmentBuilder): Node =
    translateOver(BellowsExec.input(left, fragment), BellowsExec.input(right, fragment), fragment)

  override private[spark] def inSpark: SparkPlan =
    inSparkOver(BellowsExec.inputInSpark(left), BellowsExec.inputInSpark(right))
}

/** A native operator that rearranges partitions, so that fragments end below it and start above it. */
trait BellowsBoundaryExec extends BellowsExec {
  protected def batches: RDD[ColumnarBatch]

  override def check(): Unit = BellowsExec.placeholder(this)

  override protected final def doExecuteColumnar(): RDD[ColumnarBatch] = session.withActive(batches)

  override protected def translate(fragment: FragmentBuilder): Node = BellowsExec.columnarLeaf(this, fragment)

  override private[spark] def inSpark: SparkPlan = ColumnarToRowExec(this)
}

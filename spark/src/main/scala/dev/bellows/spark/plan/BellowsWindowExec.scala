package dev.bellows.spark.plan

import scala.jdk.CollectionConverters._

import dev.bellows.proto.{Node, Project, Window}
import dev.bellows.spark.fragment.{FragmentBuilder, Metrics}
import dev.bellows.spark.translate.{Functions, NativeWindowCall, Translator, Unsupported, Windows}
import org.apache.spark.sql.catalyst.expressions.{
  AttributeReference,
  Expression,
  NamedExpression,
  SortOrder,
  WindowExpression
}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.execution.window.{WindowExec, WindowExecBase}

final case class BellowsWindowExec(
    windowExpression: Seq[NamedExpression],
    partitionSpec: Seq[Expression],
    orderSpec: Seq[SortOrder],
    child: SparkPlan
) extends BellowsUnaryExec
    with WindowExecBase {

  override lazy val metrics: Map[String, SQLMetric] = Metrics.ofSpilling(sparkContext)

  /** Whether some row could raise an error. */
  def canRaise: Boolean =
    calls(new Translator(subqueriesDone = false)).exists(_._2.canRaise) ||
      results(window => AttributeReference("value", window.dataType)()).exists(Functions.canRaise)

  private def calls(translator: Translator): Seq[(WindowExpression, NativeWindowCall)] = {
    val windows = new Windows(orderSpec, child.output, translator)
    windowExpression
      .flatMap(_.collect { case window: WindowExpression => window })
      .distinct
      .map(w => (w, Unsupported.within(w)(windows.translate(w))))
  }

  private def results(valueOf: WindowExpression => Expression): Seq[Expression] =
    windowExpression.map(_.transform { case window: WindowExpression => valueOf(window) })

  override protected def translateOver(input: Node, fragment: FragmentBuilder): Node = {
    val translator = fragment.translator
    val functions = calls(translator)
    val window = Window.newBuilder
      .setInput(input)
      .addAllPartitionKeys(translator.keys(partitionSpec, child.output))
      .addAllOrderKeys(translator.keys(orderSpec.map(_.child), child.output))
      .addAllFunctions(functions.map(_._2.call).asJava)
    val states = fragment.node(metrics).setWindow(window)
    val values = functions.map { case (expression, call) => (expression, call.result) }.toMap
    val columns =
      translator.expressions(child.output ++ results(values), child.output ++ functions.flatMap(_._2.columns))
    fragment
      .node(Map(Metrics.Time -> metrics(Metrics.Time)))
      .setProject(Project.newBuilder.setInput(states).addAllColumns(columns))
      .build()
  }

  override protected def inSparkOver(input: SparkPlan): SparkPlan =
    WindowExec(windowExpression, partitionSpec, orderSpec, input)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

package dev.bellows.spark.plan

import dev.bellows.proto.{Generate, Node}
import dev.bellows.spark.fragment.{FragmentBuilder, Metrics}
import dev.bellows.spark.translate.Generators
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, Generator}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{GenerateExec, SparkPlan}
import org.apache.spark.sql.execution.metric.SQLMetric

final case class BellowsGenerateExec(
    generator: Generator,
    requiredChildOutput: Seq[Attribute],
    outer: Boolean,
    generatorOutput: Seq[Attribute],
    child: SparkPlan
) extends BellowsUnaryExec {

  override lazy val metrics: Map[String, SQLMetric] = Metrics.ofOperator(sparkContext)

  override def output: Seq[Attribute] = requiredChildOutput ++ generatorOutput
  override def producedAttributes: AttributeSet = AttributeSet(generatorOutput)
  override def outputPartitioning: Partitioning = child.outputPartitioning

  override protected def translateOver(input: Node, fragment: FragmentBuilder): Node = {
    val spec = Generators.translate(generator, requiredChildOutput, child.output, fragment.translator).setOuter(outer)
    fragment.node(metrics).setGenerate(Generate.newBuilder.setInput(input).setSpec(spec)).build()
  }

  override protected def inSparkOver(input: SparkPlan): SparkPlan =
    GenerateExec(generator, requiredChildOutput, outer, generatorOutput, input)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

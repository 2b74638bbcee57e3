package dev.bellows.spark.translate

import dev.bellows.proto.GenerateSpec
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.types._

/** Each of Spark's generators as the one that the engine has: a row for each element of an array, or a number of rows. */
object Generators {

  /** `columns` is the generator's output, over `carried`, the position and the element. */
  private final case class Shape(source: Expression, carried: Seq[Expression] = Nil)(
      val columns: (Seq[Attribute], Attribute, Attribute) => Seq[Expression]
  )

  /** Each row that `stack` makes is an expression. */
  private val TallestStack = 1000

  /** Whether some row could make a generator raise an error. */
  def canRaise(generator: Generator): Boolean = {
    val shape = shapeOf(generator)
    (shape.source +: shape.carried).exists(Functions.canRaise)
  }

  /** The output is `kept` and then the generator's own. */
  def translate(
      generator: Generator,
      kept: Seq[Attribute],
      input: Seq[Attribute],
      translator: Translator
  ): GenerateSpec.Builder = {
    val shape = shapeOf(generator)
    val carried = (kept ++ shape.carried).map(e => AttributeReference("carried", e.dataType)())
    val position = AttributeReference("position", IntegerType)()
    val element = AttributeReference("element", elementOf(shape.source.dataType))()
    val columns = carried.take(kept.size) ++ shape.columns(carried.drop(kept.size), position, element)
    GenerateSpec.newBuilder
      .setSource(translator.expression(shape.source, input))
      .addAllCarried(translator.expressions(kept ++ shape.carried, input))
      .addAllColumns(translator.expressions(columns, carried :+ position :+ element))
  }

  private def shapeOf(generator: Generator): Shape = generator match {
    case explode: ExplodeBase =>
      val shape = exploding(explode.child)
      Shape(shape.source, shape.carried) { (carried, position, element) =>
        Option.when(explode.position)(position).toSeq ++ shape.columns(carried, position, element)
      }

    case Inline(structs)     => inlining(structs)
    case JsonTuple(children) => inlining(CreateArray(Seq(JsonFields(children))))

    case stack: Stack =>
      val (height, types) = (stack.children.head.eval().asInstanceOf[Int], stack.elementSchema.map(_.dataType))
      Unsupported.when(height > TallestStack, s"a stack of more than $TallestStack rows is not native")
      val values = stack.children.tail.lift
      inlining(CreateArray(Seq.tabulate(height) { row =>
        CreateNamedStruct(types.zipWithIndex.flatMap { case (dataType, column) =>
          Seq(Literal(s"col$column"), values(row * types.size + column).getOrElse(Literal(null, dataType)))
        })
      }))

    case ReplicateRows(count +: values) if values.forall(_.isInstanceOf[Attribute]) =>
      Shape(count, values)((carried, _, _) => carried)

    case _ => throw Unsupported(s"the generator ${generator.prettyName} is not native", Some(generator))
  }

  private def exploding(values: Expression): Shape = values match {
    // It is never built, so it may be longer than memory allows.
    case Sequences(bounds) if values.deterministic =>
      Shape(Size(values, legacySizeOfNull = false), bounds) { (carried, position, _) =>
        Seq(Step("sequence_element", bounds.head.dataType, position +: carried))
      }
    case _ if values.dataType.isInstanceOf[MapType] => inlining(values)
    case _                                          => Shape(values)((_, _, element) => Seq(element))
  }

  private def inlining(structs: Expression): Shape = Shape(structs) { (_, _, element) =>
    element.dataType.asInstanceOf[StructType].indices.map(GetStructField(element, _))
  }

  private def elementOf(source: DataType): DataType = source match {
    case ArrayType(element, _)  => element
    case MapType(key, value, _) => new StructType().add("key", key).add("value", value)
    case _                      => NullType
  }
}

/** The one row of `json_tuple`, as a struct. */
private[translate] final case class JsonFields(children: Seq[Expression]) extends Expression with CodegenFallback {
  @transient private lazy val generator = JsonTuple(children)

  override def dataType: DataType = generator.elementSchema
  override def nullable: Boolean = false
  override def prettyName: String = generator.prettyName
  override def eval(input: InternalRow): Any = generator.eval(input).iterator.next()
  override protected def withNewChildrenInternal(args: IndexedSeq[Expression]): JsonFields = copy(children = args)
}

package dev.bellows.spark.translate

import scala.collection.mutable
import scala.jdk.CollectionConverters._

import dev.bellows.proto.{Call, EvalMode => Mode, Expr, Lambda}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction

/**
 * Translates the expressions of one fragment, or throws Unsupported.
 *
 * @param subqueriesDone
 *   false while planning, when only the fact that an expression translates matters
 */
final class Translator(subqueriesDone: Boolean) {
  private val calls = mutable.ArrayBuffer.empty[SparkCall]
  private val firstIds = mutable.Map.empty[Expression, Int]
  private val seen = mutable.ArrayBuffer.empty[(Expression, Boolean)]

  /** Spark's own version of each call that can fail or ask for it, by the call's id. */
  def sparkCalls: Map[Int, SparkCall] = calls.zipWithIndex.map { case (call, i) => (i + 1, call) }.toMap

  /** The expressions so far that became calls, each with whether it needs the callback. */
  def translated: Seq[(Expression, Boolean)] = seen.toSeq

  /** `input` names the columns of the operator's input, from `firstColumn` on. */
  def expression(root: Expression, input: AttributeSeq, firstColumn: Int = 0): Expr = {
    Unsupported.when(root.height > Translator.Deepest, s"an expression is nested more than ${Translator.Deepest} deep")
    translate(Subqueries.substitute(root, subqueriesDone), input, firstColumn)
  }

  def expressions(all: Seq[Expression], input: Seq[Attribute]): java.util.List[Expr] = {
    val columns = AttributeSeq(input)
    all.map(expression(_, columns)).asJava
  }

  /** The same for what an operator compares or sorts by. */
  def keys(all: Seq[Expression], input: Seq[Attribute]): java.util.List[Expr] = expressions(all.map(Keys.of), input)

  /** Returns the id under which the engine can have Spark compute `e` from these subtrees of it. */
  def register(e: Expression, operands: Seq[Expression]): Int =
    add(SparkCall.over(operands, e).getOrElse(throw Unsupported(s"${e.prettyName} is not native")))

  /** The same with each child as an operand. */
  def register(e: Expression): Int = {
    val operands = e.children.zipWithIndex.map { case (child, i) => BoundReference(i, child.dataType, nullable = true) }
    add(SparkCall(e.withNewChildren(operands), operands.map(_.dataType)))
  }

  private def add(call: SparkCall): Int = {
    calls += call
    calls.size
  }

  private def translate(e: Expression, input: AttributeSeq, firstColumn: Int): Expr =
    Unsupported.within(e)(translateTop(e, input, firstColumn))

  private def translateTop(e: Expression, input: AttributeSeq, firstColumn: Int): Expr = e match {
    case Translator.Transparent(inner) => translate(inner, input, firstColumn)
    case l: Literal                    => typed(l).setLiteral(Values.encode(l.value, l.dataType)).build()
    case a: Attribute =>
      val column = input.indexOf(a.exprId)
      Unsupported.when(column < 0, s"the column ${a.name} is not in its input")
      typed(a).setColumn(firstColumn + column).build()
    case _ =>
      val out = typed(e)
      val native = Functions.lookup(e).filter(call => !Callbacks.maySkipEffects(e) && call.args.forall(hasNativeType))
      if (native.isEmpty) Callbacks.check(e)
      seen += e -> native.isEmpty
      val call = native.getOrElse(NativeCall.raising("spark", Callbacks.operands(e): _*))
      out.setCall(translateCall(e, call, input, firstColumn)).build()
  }

  private def translateCall(e: Expression, native: NativeCall, input: AttributeSeq, firstColumn: Int): Call.Builder = {
    val captured = native.lambdas.flatMap(_.references.toSeq).distinctBy(_.exprId)
    val args = native.args ++ captured
    val translated = args.map(translate(_, input, firstColumn))
    val call = Call.newBuilder.setFunction(native.name).setMode(native.mode).addAllArgs(translated.asJava)
    // Only the captured columns can be referred to. The other arguments hold their places.
    val places = native.args.map(arg => AttributeReference("argument", arg.dataType)()) ++ captured
    native.lambdas.foreach(lambda => call.addLambdas(translateLambda(lambda, places)))

    if (native.mode == Mode.EVAL_MODE_ANSI || !Functions.logic.isDefinedAt(e)) {
      val operands = args.zip(translated).collect { case (arg, expr) if !expr.hasLiteral => arg }
      val inSpark = SparkCall.over(operands, e)
      Unsupported.when(inSpark.isEmpty && native.mode == Mode.EVAL_MODE_ANSI, s"${e.prettyName} is not native")
      for (version <- inSpark) {
        if (!subqueriesDone) version.checkConstants()
        val id = add(version)
        call.setId(id).setSameAs(if (e.deterministic) firstIds.getOrElseUpdate(version.expression, id) else id)
      }
    }
    call
  }

  private def translateLambda(lambda: LambdaFunction, arguments: Seq[Attribute]): Lambda = {
    val parameters = lambda.arguments.map(_.toAttribute)
    val body = lambda.function.transformUp { case variable: NamedLambdaVariable =>
      parameters.find(_.exprId == variable.exprId).getOrElse(variable)
    }
    Lambda.newBuilder
      .addAllParameters(parameters.map(parameter => Values.typeOf(parameter.dataType)).asJava)
      .setBody(translate(body, parameters ++ arguments, firstColumn = 0))
      .build()
  }

  private def hasNativeType(e: Expression): Boolean = Unsupported.attempt(Values.typeOf(e.dataType)).isRight

  private def typed(e: Expression): Expr.Builder = Expr.newBuilder.setType(Values.typeOf(e.dataType))
}

private[spark] object Translator {

  /** Tasks deserialize expressions recursively, where Spark would send them only generated code. */
  private val Deepest = 200

  /** Matches an expression that has the value of a simpler one. */
  object Transparent {
    def unapply(e: Expression): Option[Expression] = Some(e).collect {
      case Alias(child, _)           => child
      case tagged: TaggingExpression => tagged.child
      // Adaptive execution puts these in place of the empty side of an outer join.
      case Cast(Literal(null, _), to, _, _)          => Literal(null, to)
      case c: Cast if c.child.dataType == c.dataType => c.child
    }
  }

  /** Whether an expression computes nothing on a row by itself. */
  def isStructural(e: Expression): Boolean = e match {
    case Transparent(_) | _: Literal | _: LambdaFunction | _: NamedLambdaVariable => true
    case _: Unevaluable | _: AggregateFunction                                    => true
    case _                                                                        => false
  }
}

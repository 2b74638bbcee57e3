package dev.bellows.spark.translate

import scala.util.control.NoStackTrace

import org.apache.spark.sql.catalyst.expressions.Expression

/** Ends the translation of an operator, which then stays in Spark. Users read the reason, and the expression to blame. */
final case class Unsupported(reason: String, expression: Option[Expression] = None)
    extends RuntimeException(reason)
    with NoStackTrace

object Unsupported {
  def when(condition: Boolean, reason: => String): Unit = if (condition) throw Unsupported(reason)

  /** Blames the innermost part, of the first of these expressions, that can raise an error. */
  def whenAnyCanRaise(expressions: Iterable[Expression], reason: String): Unit =
    for (raising <- expressions.find(Functions.canRaise)) {
      throw Unsupported(reason, Iterator.unfold(Option(raising))(_.map(inwards)).toSeq.lastOption)
    }

  private def inwards(e: Expression): (Expression, Option[Expression]) = (e, e.children.find(Functions.canRaise))

  /** Blames `expression` for whatever is unsupported in it, unless a part of it has the blame. */
  def within[T](expression: Expression)(translation: => T): T =
    try translation
    catch { case Unsupported(reason, None) => throw Unsupported(reason, Some(expression)) }

  def attempt[T](translation: => T): Either[Unsupported, T] =
    try Right(translation)
    catch { case unsupported: Unsupported => Left(unsupported) }
}

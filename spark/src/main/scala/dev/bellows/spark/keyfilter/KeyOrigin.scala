package dev.bellows.spark.keyfilter

import org.apache.spark.sql.catalyst.expressions.{BindReferences, Expression}
import org.apache.spark.sql.execution.SparkPlan

/**
 * Where a filter's keys come from. Two filters are equal only if they would drop the same rows, since Spark runs equal
 * shuffles once. It is no case class, so that Spark's rules leave it alone.
 *
 * @param keys
 *   on the output of the source's shuffle
 */
final class KeyOrigin private (
    @transient private[keyfilter] val keys: Seq[Expression],
    @transient private[keyfilter] val side: SparkPlan,
    @transient private val places: Seq[Expression]
) extends Serializable {
  override def equals(other: Any): Boolean = other match {
    case origin: KeyOrigin => (this eq origin) || places == origin.places && side == origin.side
    case _                 => false
  }

  override def hashCode: Int = java.util.Objects.hashCode(places)

  override def toString: String = Option(keys).fold("")(_.mkString("[", ", ", "]"))
}

private object KeyOrigin {
  def of(route: KeyRoute): KeyOrigin = {
    val Keyed(source, keys) = route.source
    val columns = route.side.collect { case operator => operator.output }.flatten ++ source.output
    new KeyOrigin(keys, route.side.canonicalized, BindReferences.bindReferences(keys, columns).map(_.canonicalized))
  }
}

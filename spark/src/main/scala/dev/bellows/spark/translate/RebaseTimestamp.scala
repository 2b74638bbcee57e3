package dev.bellows.spark.translate

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{BinaryExpression, Expression, Literal}
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.catalyst.util.RebaseDateTime
import org.apache.spark.sql.types.{DataType, LongType, StringType}

/** What a scan asks Spark for: microseconds of the legacy calendar as Spark's own. A NULL zone is the JVM's. */
final case class RebaseTimestamp(left: Expression, right: Expression) extends BinaryExpression with CodegenFallback {
  override def dataType: DataType = LongType

  override def eval(row: InternalRow): Any = {
    val micros = left.eval(row).asInstanceOf[Long]
    Option(right.eval(row)) match {
      case Some(zone) => RebaseDateTime.rebaseJulianToGregorianMicros(zone.toString, micros)
      case None       => RebaseDateTime.rebaseJulianToGregorianMicros(micros)
    }
  }

  override protected def withNewChildrenInternal(micros: Expression, zone: Expression): Expression = copy(micros, zone)
}

object RebaseTimestamp {
  val prototype: Expression = RebaseTimestamp(Literal(null, LongType), Literal(null, StringType))
}

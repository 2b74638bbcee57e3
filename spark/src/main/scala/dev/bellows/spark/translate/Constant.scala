package dev.bellows.spark.translate

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions.Expression

/** Matches an expression that always has one value, other than NULL, whether or not the optimizer has folded it. */
private object Constant {
  def unapply(e: Expression): Option[Any] = if (e.foldable) Try(e.eval()).toOption.flatMap(Option(_)) else None
}

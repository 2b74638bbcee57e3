package dev.bellows.spark.translate

import scala.jdk.CollectionConverters._

import dev.bellows.proto
import org.apache.spark.sql.catalyst.expressions.{Attribute, Descending, NullsLast, SortOrder}

object Orders {
  def translate(
      orders: Seq[SortOrder],
      input: Seq[Attribute],
      translator: Translator
  ): java.util.List[proto.SortOrder] =
    orders.map { order =>
      proto.SortOrder.newBuilder
        .setKey(translator.expression(Keys.of(order.child), input))
        .setDescending(order.direction == Descending)
        .setNullsLast(order.nullOrdering == NullsLast)
        .build()
    }.asJava
}

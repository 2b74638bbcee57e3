package dev.bellows.spark.translate

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.BloomFilterAggregate
import org.apache.spark.sql.types.{BinaryType, BooleanType, LongType}

/** The filters that Spark builds from one side of a join, to thin the other before its shuffle. */
private object BloomFilters {
  private val Unknown = Literal(null, BooleanType)

  val lookup: PartialFunction[Expression, NativeCall] = { case BloomFilterMightContain(Literal(filter, _), value) =>
    Unsupported.when(Functions.canRaise(value), "might_contain may skip an argument that can raise an error")
    // A NULL also stands for a subquery while planning, so the value is translated either way.
    if (filter == null) NativeCall.of("case_when", IsNull(value), Unknown, Unknown)
    else NativeCall.of("might_contain", value, Literal(filter, BinaryType))
  }

  /** The value, and the header of the filter that Spark would make, which says its version and size. */
  def arguments(aggregate: BloomFilterAggregate): Seq[Expression] = {
    Unsupported.when(aggregate.child.dataType != LongType, "a bloom filter of other values than BIGINT is not native")
    val empty = aggregate.createAggregationBuffer()
    val bytes = aggregate.serialize(empty)
    Seq(aggregate.child, Literal(bytes.dropRight((empty.bitSize / 8).toInt)))
  }

  /** What BloomFilterAggregate makes of its state. */
  def finished(state: Expression): Expression = Step("bloom_filter_or_null", BinaryType, Seq(state))
}

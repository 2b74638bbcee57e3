package dev.bellows.spark.translate

import java.nio.{ByteBuffer, ByteOrder}

import org.apache.spark.sql.catalyst.expressions.Literal
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.util.HyperLogLogPlusPlusHelper._
import org.apache.spark.sql.types.{BinaryType, DecimalType, LongType}

/** The aggregate functions that keep a summary of their values. The engine's is Spark's, so the estimates agree. */
private object Sketches {
  import Aggregates.notNative

  def lookup(keyed: Boolean): PartialFunction[AggregateFunction, NativeAggregate] = {
    case f: HyperLogLogPlusPlus =>
      val words = f.aggBufferAttributes.size
      val registers = Integer.highestOneBit(words * REGISTERS_PER_WORD)
      // Every word is a column, of which a batch of groups would have too many.
      if (registers > (if (keyed) 1 << 12 else 1 << 14)) throw notNative(s"${f.prettyName} within ${f.relativeSD}")
      NativeAggregate(
        Seq(Accumulator("hyperloglog", Seq(Keys.hashed(f.child)), Seq.fill(words)(LongType))),
        states => Step("hyperloglog_estimate", LongType, estimationTables(registers) ++ states)
      )

    case f: ApproximatePercentile =>
      Unsupported.when(keyed, s"with keys, ${f.prettyName} depends on when Spark turns from hashing to sorting")
      if (f.child.dataType.isInstanceOf[DecimalType]) throw notNative(s"${f.prettyName} of decimals")
      val error = Literal(f.createAggregationBuffer().quantileSummaries.relativeError)
      val shares = CollectingAggregates.shares(f.percentageExpression)
      NativeAggregate(
        Seq(Accumulator("digest", Seq(f.child, error), Seq(BinaryType))),
        states => Step("percentile_of_digest", f.dataType, states :+ shares)
      )

    case f: BloomFilterAggregate =>
      NativeAggregate(
        Seq(Accumulator("bloom", BloomFilters.arguments(f), Seq(BinaryType))),
        states => BloomFilters.finished(states.head)
      )
  }

  /** See cardinalityTables in engine/function. */
  private def estimationTables(registers: Int): Seq[Literal] = {
    val row = Integer.numberOfTrailingZeros(registers) - 4
    val linear = THRESHOLDS(row) +: (1 to registers).map(empty => registers * Math.log(registers / empty.toDouble))
    Seq(linear.toArray, RAW_ESTIMATE_DATA(row), BIAS_DATA(row)).map { table =>
      val bytes = ByteBuffer.allocate(8 * table.length).order(ByteOrder.LITTLE_ENDIAN)
      bytes.asDoubleBuffer.put(table)
      Literal(bytes.array)
    }
  }
}

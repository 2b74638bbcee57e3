package dev.bellows.spark

import java.util.TimeZone

import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.catalyst.expressions.{UnsafeProjection, XXH64}

/** A suite that compares rows by a digest, since ORC files of a few bytes can have millions. */
abstract class OrcDigests extends SparkSuite {

  /** Its one row has the count and the sum of the hashes of the rows' bytes, which show zeros' signs and maps' order. */
  private def digest(query: DataFrame): Outcome = {
    val (schema, execution) = (query.schema, query.queryExecution)
    val parts = execution.toRdd.mapPartitions { rows =>
      val bytes = UnsafeProjection.create(schema)
      Iterator.single(rows.map(bytes(_)).foldLeft((0L, 0L)) { case ((count, sum), row) =>
        (count + 1, sum + XXH64.hashUnsafeBytes(row.getBaseObject, row.getBaseOffset, row.getSizeInBytes, 0))
      })
    }
    val (counts, sums) = parts.collect().unzip
    Outcome(Seq(s"${counts.sum} rows, ${sums.sum}"), None, execution.executedPlan.collect { case operator => operator })
  }

  protected def digestWith(engine: Boolean)(query: => DataFrame): Outcome =
    withSettings(Settings.Enabled.key -> engine.toString)(digest(query))

  protected def inZone[T](zone: String)(body: => T): T = {
    val before = TimeZone.getDefault
    TimeZone.setDefault(TimeZone.getTimeZone(zone))
    try body
    finally TimeZone.setDefault(before)
  }

  protected def isNative(outcome: Outcome): Boolean =
    outcome.leftToSpark.isEmpty && outcome.total("nativeTime") > 0 &&
      outcome.total("splitsReadBySpark") + outcome.total("tasksRunBySpark") == 0
}

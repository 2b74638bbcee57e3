package dev.bellows.spark

import scala.util.Try

import org.apache.commons.lang3.exception.ExceptionUtils

/** The functions of numbers that no SELECT names. */
class NumberSuite extends SparkSuite {
  private def numbers =
    spark.range(12).selectExpr("id", "nullif(id % 2, 0) AS l", "sqrt(id % 3 - 1) AS d", "array(id) AS a")

  test("dropping rows counts NaN as missing") {
    for (wanted <- 3 to 4) {
      val actual = native(numbers.na.drop(wanted))
      assertSame(stock(numbers.na.drop(wanted)), actual)
      assertAllNative(actual)
      assert(actual.total("callbackRows") == 0)
    }
  }

  test("an overflow in an insert names the column") {
    spark.sql("CREATE TABLE narrow (tiny TINYINT) USING parquet")
    try {
      def insert(rows: Int, inEngine: Boolean) = withSettings(Settings.Enabled.key -> inEngine.toString) {
        val error = Try(spark.sql(s"INSERT INTO narrow SELECT id FROM range(0, $rows, 1, 1) WHERE id % 2 = 0")).failed
        // Spark 3 wraps it in TASK_WRITE_FAILED.
        Outcome(Nil, error.toOption.map(e => if (SparkSuite.IsSpark3) ExceptionUtils.getRootCause(e) else e), Nil)
      }
      val (expected, actual) = (insert(200, inEngine = false), insert(200, inEngine = true))
      assert(expected.condition.contains("CAST_OVERFLOW_IN_TABLE_INSERT") && actual.raisedByEngine)
      assertSame(expected, actual)
      assert(insert(128, inEngine = true).error.isEmpty && spark.table("narrow").count() == 64)
    } finally spark.sql("DROP TABLE narrow").collect(): Unit
  }
}

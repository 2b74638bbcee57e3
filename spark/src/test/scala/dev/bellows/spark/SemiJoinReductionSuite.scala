package dev.bellows.spark

import dev.bellows.spark.plan.{BellowsShuffleExchangeExec, SemiJoinReduction}

/** A filtered dimension thins out a fact table before it is shuffled, wherever that cannot show in the answer. */
class SemiJoinReductionSuite extends SparkSuite {
  private val Sales = 20000
  private val SalesOfTheMonth = 1800

  override protected def settings: Map[String, String] = Map("spark.sql.autoBroadcastJoinThreshold" -> "4k")

  override protected def beforeAll(): Unit = {
    def table(name: String, rows: Int, columns: String*): Unit =
      spark.read.parquet(write(name, spark.range(0, rows, 1, 1).selectExpr(columns: _*))).createTempView(name)
    table("sales", Sales, "id", "id * 7 % 15000 AS buyer", "CAST(nullif(id % 100, 0) AS INT) AS day")
    table("buyers", 10000, "id AS buyer", "id % 9 AS region")
    // Each day is there twice, so that the join above has rows to multiply.
    table("days", 200, "id % 100 AS day", "id % 100 DIV 10 AS month")
    table("months", 10, "id AS month", "id % 10 AS rank")
  }

  private def shuffledSales(outcome: Outcome): Long = outcome.operators.collect {
    case exchange: BellowsShuffleExchangeExec if exchange.output.exists(_.name == "id") =>
      exchange.metrics("numOutputRows").value
  }.max

  private def query(sales: String, days: String = "month = 0") =
    spark.sql(s"SELECT id FROM ($sales) s JOIN days ON s.day = days.day WHERE $days")

  private val Joined = "SELECT id, day FROM sales JOIN buyers USING (buyer)"
  private val Correlated = "SELECT * FROM buyers WHERE buyers.buyer = sales.buyer"

  for (adaptive <- Seq("true", "false")) test(s"only the month's sales are shuffled, with adaptive=$adaptive") {
    withSettings("spark.sql.adaptive.enabled" -> adaptive) {
      for (
        sales <- Seq(
          Joined,
          "SELECT id, day FROM buyers JOIN sales USING (buyer)",
          "SELECT id + region * 0D AS id, day FROM sales LEFT JOIN buyers USING (buyer) WHERE region IS NULL OR id > 9",
          "SELECT id, day FROM buyers RIGHT JOIN sales USING (buyer)",
          "SELECT id, day FROM sales WHERE buyer IN (SELECT buyer FROM buyers)",
          s"SELECT id, day FROM sales WHERE EXISTS ($Correlated)",
          s"SELECT id, day FROM sales WHERE NOT EXISTS ($Correlated)"
        )
      ) withClue(sales) {
        val outcome = agreed(query(sales))
        assertAllNative(outcome)
        assert(outcome.rows.nonEmpty && shuffledSales(outcome) == SalesOfTheMonth)
      }
    }
  }

  test("a filter on a dimension's own dimension reaches the facts") {
    val outcome = agreed(
      spark.sql(s"SELECT id FROM ($Joined) s JOIN days USING (day) JOIN months USING (month) WHERE rank = 0")
    )
    assertAllNative(outcome)
    assert(outcome.rows.nonEmpty && shuffledSales(outcome) == SalesOfTheMonth)
  }

  test("a side that an outer join pads with NULLs keeps all its rows") {
    for (kind <- Seq("LEFT", "FULL")) {
      val outcome = agreed(
        spark.sql(
          s"SELECT id, region FROM buyers $kind JOIN sales USING (buyer) JOIN days ON coalesce(sales.day, 3) = days.day WHERE month = 0"
        )
      )
      assertAllNative(outcome)
      assert(shuffledSales(outcome) == Sales)
    }
  }

  test("an error in another month's row is still raised") {
    // Only sales 52 to 60 can divide by zero, and 57 does.
    def failing = query(s"$Joined WHERE 1 / (id + region - 60) <> 0")
    val (expected, actual) = (stock(failing), native(failing))
    assert(actual.condition.contains("DIVIDE_BY_ZERO") && actual.raisedByEngine)
    assertSame(expected, actual)
  }

  test("a dimension that is unfiltered, or not the same twice, is read once") {
    for (days <- Seq("true", "month = 0 AND days.day IN (SELECT day FROM days WHERE rand() < 1.5)")) {
      assert(shuffledSales(agreed(query(Joined, days))) > SalesOfTheMonth)
    }
  }

  test("it is off with the engine, and can be excluded") {
    assert(!stock(query(Joined)).operators.exists(_.simpleString(9).contains("LeftSemi")))
    withSettings("spark.sql.optimizer.excludedRules" -> classOf[SemiJoinReduction].getName) {
      assert(shuffledSales(agreed(query(Joined))) > SalesOfTheMonth)
    }
  }
}

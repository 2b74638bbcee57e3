package dev.bellows.spark

import java.util.concurrent.{CountDownLatch, TimeUnit}

import scala.concurrent.{Await, Future}
import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration._
import scala.jdk.CollectionConverters._
import scala.util.Random

import dev.bellows.spark.keyfilter.{BellowsKeyFilterExec, KeyFilterExec}
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec
import org.scalatest.concurrent.Eventually._
import org.scalatest.time.{Seconds, Span}

/** A large shuffle drops the rows whose keys the join's other side lacks, wherever that cannot show in the answer. */
class KeyFilterSuite extends SparkSuite {
  private val Lines = 40000

  /** A hundred orders are urgent, and each has four lines but order 0, whose lines have no key. */
  private val UrgentLines = 396

  override protected def settings: Map[String, String] =
    Map("spark.sql.autoBroadcastJoinThreshold" -> "1", Settings.KeyFilterRows.key -> "0")

  override protected def beforeAll(): Unit = {
    def table(name: String, rows: Int, columns: String*): Unit =
      spark.read.parquet(write(name, spark.range(0, rows, 1, 2).selectExpr(columns: _*))).createTempView(name)
    val key = "nullif(id * 7 % 10000, 0)"
    table("lines", Lines, "id", s"$key AS k", s"concat('#', $key) AS name", "CAST(id / 8 AS DECIMAL(12, 3)) AS price")
    table("orders", 10000, "id AS o", "concat('#', id) AS label", "id % 100 AS urgency", "id % 7 AS buyer")
  }

  private val Urgent = "(SELECT * FROM orders WHERE urgency = 0)"

  private def passed(outcome: Outcome): Seq[Long] = outcome.operators.collect { case filter: BellowsKeyFilterExec =>
    filter.metrics("numOutputRows").value
  }

  private def filtered(sql: String): Seq[Long] = {
    val outcome = agreed(spark.sql(sql))
    assertAllNative(outcome)
    assert(outcome.rows.nonEmpty)
    passed(outcome)
  }

  test("only the lines that can match are shuffled") {
    for (
      sql <- Seq(
        s"SELECT id, buyer FROM lines JOIN $Urgent ON k = o",
        s"SELECT id, buyer FROM $Urgent JOIN lines ON name = label",
        s"SELECT id, buyer FROM $Urgent JOIN lines ON name = label AND k = o AND id > buyer * 5000",
        s"SELECT id, o FROM $Urgent LEFT JOIN lines ON k = o",
        s"SELECT id, o FROM lines RIGHT JOIN $Urgent ON k = o",
        s"SELECT id FROM lines SEMI JOIN $Urgent ON k = o",
        s"SELECT o FROM $Urgent SEMI JOIN lines ON k = o",
        s"SELECT o FROM $Urgent ANTI JOIN lines ON k = o",
        s"SELECT o FROM $Urgent WHERE buyer = 3 OR EXISTS (SELECT * FROM lines WHERE k = o AND id > buyer)",
        s"SELECT * FROM $Urgent JOIN (SELECT k, avg(price), sum(price), count(*) FROM lines GROUP BY k) ON k = o"
      )
    ) withClue(sql)(assert(filtered(sql) == Seq(UrgentLines)))
  }

  test("NULL keys stay for a null-safe join") {
    val sql = s"SELECT id FROM lines JOIN $Urgent ON k <=> nullif(o, 0)"
    assert(filtered(sql) == Seq(UrgentLines + 4))
  }

  test("rows that the join keeps without a match are all shuffled") {
    for (kind <- Seq("LEFT", "FULL", "ANTI")) {
      assert(filtered(s"SELECT id FROM lines $kind JOIN $Urgent ON k = o").isEmpty, kind)
    }
  }

  test("a key that an aggregate computes filters its groups, and not its rows") {
    val sql = s"SELECT * FROM $Urgent JOIN (SELECT min(id) AS first, count(*) FROM lines GROUP BY name) ON first = o"
    assert(filtered(sql) == Seq(100))
  }

  test("an error in a line without a match is still raised") {
    for (
      lines <- Seq(
        "SELECT k, sum(1 / (id - 57)) AS v FROM lines GROUP BY k",
        "SELECT k, 1 / (min(id) - 57) AS v FROM lines GROUP BY k",
        "SELECT k, sum(IF(k = 7, 9223372036854775807, 0)) AS v FROM lines GROUP BY k",
        "SELECT k, 1 / (id - 57) AS v FROM lines"
      )
    ) withClue(lines) {
      def failing = spark.sql(s"SELECT v FROM $Urgent JOIN ($lines) ON k = o")
      val (expected, actual) = (stock(failing), native(failing))
      assert(actual.condition.nonEmpty && actual.raisedByEngine)
      assert(actual.condition == expected.condition)
    }
  }

  test("an error on the other side is still raised when no line matches") {
    val orders = s"SELECT label, 1 / (max(buyer) - 3) AS v FROM $Urgent GROUP BY label"
    def failing = spark.sql(s"SELECT v FROM ($orders) JOIN (SELECT concat(name, 'x') AS n FROM lines) ON n = label")
    for (outcome <- Seq(stock(failing), native(failing))) assert(outcome.condition.contains("DIVIDE_BY_ZERO"))
  }

  test("keys that are too large or too late fail no query") {
    val plain = s"SELECT id FROM $Urgent JOIN lines ON o = k"
    val hashed = s"SELECT id FROM $Urgent JOIN lines ON sha2(string(o), 512) = sha2(string(k), 512)"
    for ((limit, sql) <- Seq("100" -> plain, "10000" -> hashed)) {
      assert(withSettings("spark.sql.maxBroadcastTableSize" -> limit)(filtered(sql)) == Seq(Lines - 4), sql)
    }
    assert(withSettings("spark.sql.broadcastTimeout" -> "0")(filtered(plain)).size == 1)
  }

  test("without keys nothing matches") {
    val sql = "SELECT count(id), count(*) FROM (SELECT * FROM orders WHERE urgency % 2 = 2) LEFT JOIN lines ON k = o"
    assert(agreed(spark.sql(sql)).rows == Seq("[0,0]"))
  }

  test("a shuffle that two joins share keeps the rows of both") {
    def joined(urgency: Int) = s"SELECT id FROM lines JOIN orders ON k = o WHERE urgency = $urgency"
    val differing = agreed(spark.sql(s"${joined(0)} UNION ALL ${joined(1)}"))
    assert(passed(differing).isEmpty && differing.operators.exists(_.isInstanceOf[ReusedExchangeExec]))
    val equal = agreed(spark.sql(s"${joined(0)} UNION ALL ${joined(0)}"))
    assert(passed(equal) == Seq(UrgentLines) && equal.operators.exists(_.isInstanceOf[ReusedExchangeExec]))
  }

  test("chains of joins of every kind") {
    val random = new Random(9)
    def pick(choices: String*) = choices(random.nextInt(choices.size))
    def table(depth: Int): String =
      if (depth == 0) {
        pick(
          s"SELECT o AS k, buyer AS v FROM orders WHERE urgency = ${random.nextInt(2)}",
          "SELECT o AS k, buyer AS v FROM orders WHERE urgency = 0",
          "SELECT k, id % 10000 AS v FROM lines",
          "SELECT k, max(id) % 10000 AS v FROM lines GROUP BY k"
        )
      } else {
        val kind = pick("INNER", "INNER", "LEFT", "RIGHT", "SEMI", "ANTI")
        val last = if (Set("SEMI", "ANTI")(kind)) "a" else pick("a", "b")
        s"SELECT $last.k, a.v FROM (${table(depth - 1)}) a $kind JOIN (${table(random.nextInt(depth))}) b " +
          s"ON a.${pick("k", "k", "v")} = b.k"
      }
    val filters = for (sql <- Seq.fill(16)(table(3))) yield withClue(sql) {
      passed(agreed(spark.sql(s"SELECT count(*), sum(hash(k, v)) FROM ($sql)"))).count(_ < Lines / 10)
    }
    assert(filters.sum >= 4)
  }

  private def urgentLines: DataFrame = spark.sql(s"SELECT id FROM lines JOIN $Urgent ON k = o")

  test("verification checks the filter too") {
    withSettings(Settings.Verify.key -> "1", Settings.FailOnMismatch.key -> "true") {
      assert(passed(agreed(urgentLines)) == Seq(UrgentLines))
    }
  }

  test("settings turn it off") {
    for (
      setting <- Seq(
        Settings.KeyFilterRows.key -> "off",
        Settings.KeyFilterRows.key -> "1000000",
        "spark.sql.autoBroadcastJoinThreshold" -> "-1",
        "spark.sql.adaptive.enabled" -> "false"
      )
    ) assert(withSettings(setting)(passed(agreed(urgentLines))).isEmpty, setting)
    assert(!stock(urgentLines).operators.exists(_.isInstanceOf[KeyFilterExec]))
  }

  test("a query that fails or is cancelled leaves no shuffle waiting") {
    def anyThreadIn(name: String) = Thread.getAllStackTraces.values.asScala.exists(_.exists(_.getClassName == name))
    def waiting = anyThreadIn("dev.bellows.spark.keyfilter.KeyWait")
    spark.udf.register("held", (o: Long) => Gate.pass() && 1 / o >= 0)
    val endings = Seq[(() => Unit, String)](
      (() => Gate.opened.countDown(), "FAILED_EXECUTE_UDF"),
      (() => spark.sparkContext.cancelJobGroup("held"), "SPARK_JOB_CANCELLED")
    )
    for ((end, condition) <- endings) {
      Gate.opened = new CountDownLatch(1)
      val running = Future {
        spark.sparkContext.setJobGroup("held", "", interruptOnCancel = true)
        native(spark.sql("SELECT id FROM lines JOIN orders ON k = o WHERE urgency = 0 AND held(o)"))
      }
      try {
        eventually(timeout(Span(60, Seconds)))(assert(waiting && anyThreadIn(Gate.getClass.getName)))
        end()
        assert(Await.result(running, 60.seconds).condition.contains(condition))
        eventually(timeout(Span(30, Seconds)))(assert(!waiting && !anyThreadIn(Gate.getClass.getName)))
      } finally Gate.opened.countDown()
    }
  }

  test("without an engine, Spark's operators give the same answer") {
    restartEngine(Settings.EnginePath.key -> folder.resolve("absent").toString)
    val outcome = agreed(urgentLines)
    assert(passed(outcome).nonEmpty && outcome.total("tasksRunBySpark") > 0 && outcome.total("nativeTime") == 0)
  }
}

private object Gate {
  @volatile var opened = new CountDownLatch(0)

  def pass(): Boolean = opened.await(60, TimeUnit.SECONDS)
}

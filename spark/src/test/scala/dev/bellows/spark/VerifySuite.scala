package dev.bellows.spark

import java.nio.file.Files

import com.fasterxml.jackson.databind.JsonNode
import dev.bellows.spark.Site.{Json, cells}
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.{col, udf}

/** The wrong engine adds one to an addition whose result is 424242, and to a plain sum that has that number in it. */
class VerifySuite extends SparkSuite("local[2,4]") {
  override protected def settings: Map[String, String] =
    Site.Settings ++ Map(Settings.Enabled.key -> "true", Settings.Verify.key -> "1", Settings.MemoryMiB.key -> "128m")

  private lazy val site = {
    val columns = Seq(
      "id + 400000 AS id",
      "id % 97 AS k",
      "id * 0.37D AS d",
      "string(id % 1001) AS s",
      "IF(id % 5 = 0, NULL, id % 7) AS n"
    )
    spark.read.parquet(write("t", spark.range(0, 40000, 1, 2).selectExpr(columns: _*))).createTempView("t")
    Site.of(spark.sparkContext)
  }

  private def verified(query: => DataFrame): (Outcome, JsonNode) = {
    site.overview
    val outcome = Outcome.of(query)
    (outcome, latest)
  }

  private def latest: JsonNode =
    site.execution(site.overview.all("executions").last.get("id").asLong).get("verification")

  private def withWrongEngine[T](body: => T): T = {
    site.overview
    restartEngine(Settings.EnginePath.key -> dist.resolve("test/wrong-executor").toString)
    try body
    finally restartEngine()
  }

  private def blamed(report: JsonNode): Seq[(String, String)] =
    report.all("firstMismatches").map(found => ((found / "operator").takeWhile(_.isLetter), found / "column")).distinct

  for (
    (sql, operator, column) <- Seq(
      ("SELECT k, id + 2 AS later FROM t WHERE k < 95", "BellowsProject", "later"),
      (
        "SELECT k, max(later) FROM (SELECT k, id + 2 AS later, id + 2 + k FROM t) GROUP BY k, later",
        "BellowsProject",
        "later"
      ),
      ("SELECT count(*) FROM t WHERE id + k * 0 + 2 = 424242", "BellowsFilter", "null"),
      (
        "SELECT int(id) FROM (SELECT * FROM range(424238, 424244, 1, 1) ORDER BY id + 2 DESC, id)",
        "BellowsSort",
        "null"
      ),
      (
        "SELECT sum(double(id + 2 - 424242)) FROM t GROUP BY id",
        "BellowsHashAggregate",
        "sum(cast(((id# + 2) - 424242) as double))"
      ),
      ("SELECT sum(id) FROM t", "BellowsHashAggregate", "sum(id#)"),
      ("SELECT /*+ REPARTITION(3, k) */ k, id + 2 AS later FROM t", "BellowsProject", "later"),
      ("SELECT later, rand() FROM (SELECT id + 2 AS later FROM t SORT BY later)", "BellowsProject", "later")
    )
  ) test(s"a planted kernel is caught in $sql") {
    assert(verified(spark.sql(sql))._2 / "mismatches" == "0")
    val (outcome, report) = withWrongEngine(verified(spark.sql(sql)))
    assertEngineRan(outcome)
    assert(blamed(report).map(found => (found._1, found._2.replaceAll("#\\d+L?", "#"))) == Seq((operator, column)))
  }

  test("the first rows of a long input are compared, and no more are read") {
    withSettings("spark.sql.ansi.enabled" -> "false") {
      def first = spark.sql("SELECT id + 2 AS later FROM range(424238, 999999999999, 1, 1) LIMIT 5")
      assert(blamed(verified(first)._2).isEmpty)
      assert(blamed(withWrongEngine(verified(first))._2) == Seq(("BellowsCollectLimit", "later")))
    }
  }

  test("the tab shows a mismatch, and none of the values") {
    withWrongEngine(verified(spark.sql("SELECT id + 2 AS later FROM t")))
    val page = site.page("/bellows/")
    val Seq(execution, _, _, operator, "later", "the values differ") = cells(page, "mismatches").last: @unchecked
    assert(operator.startsWith("BellowsProject [(id#") && cells(page, "executions").head(2) == "SucceededMismatch")
    assert((site.overview / "summary").matches("\\d+ MISMATCH.*"))
    val details = site.page(s"/bellows/execution/?id=$execution")
    assert(cells(details, "mismatches").size == 1 && !details.text.contains("42424"))
  }

  test("a mismatch can fail the job, though a retry would run in Spark, and nothing is written") {
    withSettings(Settings.FailOnMismatch.key -> "true") {
      val (query, target) = (() => spark.sql("SELECT id + 2 AS later FROM t"), folder.resolve("written"))
      assert(verified(query())._1.rows.size == 40000)
      withWrongEngine {
        assert(verified(query())._1.error.exists(_.getMessage.contains("on the column later of BellowsProject")))
        assert(
          intercept[Exception](query().write.parquet(target.toString)).getMessage.contains("Bellows and Spark disagree")
        )
      }
      assert(!Files.exists(target) || target.toFile.list().forall(!_.contains("part-")))
    }
  }

  test("a fraction of the tasks is verified") {
    for ((fraction, expected) <- Seq("0" -> 0, "0.25" -> 10, "1" -> 40))
      withSettings(Settings.Verify.key -> fraction) {
        assert(verified(spark.range(0, 400, 1, 40).selectExpr("id * 2"))._2.get("compared").asInt == expected)
      }
    val refusal = withSettings(Settings.Verify.key -> "5%")(Outcome.of(spark.range(3).selectExpr("id * 2")))
    assert(refusal.message.exists(_.contains("use a fraction of tasks from 0 to 1")))
  }

  test("non-deterministic work is skipped, and said to be") {
    val calls = spark.sparkContext.longAccumulator
    val counting = udf((id: Long) => { calls.add(1); id }).asNondeterministic()
    val (_, report) = verified(spark.table("t").select(counting(col("id"))))
    assert(
      report.all("reasons").map(_.asText) == Seq(
        "BellowsProject is non-deterministic: it has scalaudf"
      ) && calls.value == 40000
    )

    val rows = spark.sparkContext.range(0, 100, 1, 2).map(id => { calls.add(1); Tuple1(id) })
    val (_, fromRdd) = verified(spark.createDataFrame(rows).sortWithinPartitions("_1"))
    assert(fromRdd / "skipped" == "2" && fromRdd / "compared" == "0" && calls.value == 40100)
    assert(fromRdd.all("reasons").exists(_.asText.endsWith("may not give the same rows twice")))
    assert(
      site.text(s"/bellows/execution/?id=${site.overview.all("executions").last / "id"}").contains("Not compared: ")
    )
  }

  test("what runs outside an SQL execution counts for the application") {
    def compared = site.overview.at("/verification/compared").asInt
    val before = compared
    assert(spark.table("t").selectExpr("id * 2").rdd.count() == 40000 && compared == before + 2)
  }

  test("verifying changes no operator's counts") {
    def rows(fraction: String) = withSettings(Settings.Verify.key -> fraction) {
      val (outcome, _) = verified(spark.sql("SELECT k, count(*) FROM t WHERE n > 2 GROUP BY k"))
      (
        outcome.rows.sorted,
        outcome.operators.flatMap(_.metrics.view.filterKeys(Set("numOutputRows", "recordsRead")).values.map(_.value))
      )
    }
    assert(rows("1") == rows("0"))
  }

  for (
    (sql, isWhole) <- Seq(
      "SELECT k, sum(d), avg(d), stddev(d), sum(d - 7400), collect_set(n), collect_list(s), count(DISTINCT s) FROM t GROUP BY k" -> true,
      "SELECT /*+ SHUFFLE_HASH(b) */ sum(a.d * 1234.567 - b.d * 1234.567) FROM t a JOIN t b USING (k) WHERE a.id < 403000 AND b.id < 403000" -> true,
      "SELECT /*+ BROADCAST(b) */ count(*) FROM range(0, 1000, 1, 16) a JOIN range(10) b USING (id)" -> true,
      "SELECT hash(a.id) FROM range(0, 999999999999, 1, 1) a JOIN range(10) b ON a.id % 10 = b.id LIMIT 3" -> false,
      "SELECT aes_encrypt(s, '0123456789abcdef'), id * 2 FROM t" -> false,
      "SELECT make_interval(int(k), 1, 2), parse_json(s) FROM t" -> true,
      "SELECT * FROM (SELECT *, rank() OVER (PARTITION BY k ORDER BY s) AS r FROM t) WHERE r <= 3" -> false,
      "SELECT DISTINCT k, s FROM t WHERE id > 410000 ORDER BY s DESC, k" -> true,
      "SELECT a.id, b.s, array(a.n, b.n), map(a.k, struct(b.d)) FROM t a LEFT JOIN t b ON a.id = b.id + 5 AND a.n = b.n" -> true,
      "SELECT /*+ MERGE(a) */ count(b.s) FROM t a FULL JOIN t b ON a.id = b.k" -> true,
      "SELECT /*+ SHUFFLE_REPLICATE_NL(a) */ count(*) FROM t a JOIN t b WHERE a.id < 400009 AND b.k = 3" -> true,
      "SELECT k, s, sum(n) FROM (SELECT * FROM t UNION ALL SELECT * FROM t WHERE k = 1) GROUP BY ROLLUP(k, s)" -> true,
      "SELECT rank() OVER w, sum(d) OVER w, explode(array(n, k)) FROM t WINDOW w AS (PARTITION BY k ORDER BY n)" -> true,
      "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY n) AS r FROM t) WHERE r = 1" -> false,
      "SELECT k, first(s), max_by(id, n), round(sum(d), 9) FROM t GROUP BY k HAVING sum(d) > 3" -> false,
      "SELECT s, k FROM (SELECT s, k, count(*) FROM t GROUP BY s, k) ORDER BY k LIMIT 7" -> false,
      "SELECT count(*) FROM (SELECT DISTINCT s, k FROM t LIMIT 500) TABLESAMPLE (50 PERCENT)" -> false,
      "SELECT collate(IF(n > 3, 'a', 'A'), 'UTF8_LCASE') AS c, count(*) FROM t GROUP BY c" -> false
    )
  ) test(s"no false alarm in $sql") {
    val (outcome, report) = verified(spark.sql(sql))
    assertAllNative(outcome)
    assert(report.all("firstMismatches").isEmpty && report.get("compared").asInt > 0)
    assert(report.all("reasons").isEmpty == isWhole, report)
  }
}

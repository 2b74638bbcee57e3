package dev.bellows.spark

import java.net.InetSocketAddress
import java.util.concurrent.{ConcurrentLinkedQueue, CountDownLatch}

import scala.concurrent.{Await, ExecutionContext, Future}
import scala.concurrent.duration._
import scala.jdk.CollectionConverters._

import com.fasterxml.jackson.databind.JsonNode
import com.sun.net.httpserver.HttpServer
import dev.bellows.spark.Site.{Json, byId, cells}
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.{col, udf}

class TabSuite extends SparkSuite {
  private val Adaptive = "spark.sql.adaptive.enabled"
  private val Retained = 30

  override protected def settings: Map[String, String] = Site.Settings ++
    Map(
      Settings.Enabled.key -> "true",
      "spark.sql.ui.retainedExecutions" -> Retained.toString,
      "spark.app.name" -> "Daily sales"
    )

  private lazy val site = {
    val rows = spark.range(0, 200000, 1, 4)
    spark.read
      .parquet(write("sales", rows.selectExpr("id", "id % 50 AS store", "id % 977 AS price", "string(id) AS code")))
      .createTempView("sales")
    spark.read
      .parquet(write("stores", spark.range(50).selectExpr("id AS store", "id % 5 AS region")))
      .createTempView("stores")
    Site.of(spark.sparkContext)
  }

  private val ByRegion =
    "SELECT region, sum(price) FROM sales JOIN stores USING (store) GROUP BY region ORDER BY region"
  private val Histogram = "SELECT region, histogram_numeric(total, 3) FROM (SELECT id, region, sum(price) AS total " +
    "FROM sales JOIN stores USING (store) WHERE price > 10 GROUP BY id, region) GROUP BY region"

  private def named(name: String)(work: => Any): JsonNode = {
    val ui = site
    spark.sparkContext.setJobDescription(name)
    try work
    finally spark.sparkContext.setJobDescription(null)
    ui.execution(ui.idOf(name))
  }

  private def run(name: String, query: => DataFrame): JsonNode = named(name)(Outcome.of(query))
  private def latest(report: JsonNode) = report.all("snapshots").last.all("operators")
  private def having(status: String, report: JsonNode) = latest(report).filter(_ / "status" == status).map(_ / "name")
  private def pageOf(report: JsonNode) = s"/bellows/execution/?id=${report / "execution/id"}"

  test("adaptive execution gives a snapshot for each step, and the list counts the last") {
    val report = run("by region", spark.sql(ByRegion))
    val natives = report.all("snapshots").map(_.all("operators").count(_ / "status" == "Native"))
    assert(natives.size == 4 && natives.head > 0 && natives == natives.sorted && natives.distinct == natives)
    val times = report.all("snapshots").map(_.get("time").asLong)
    assert(times == times.sorted && times.head >= report.at("/execution/submitted").asLong)
    assert(having("Other Spark", report).isEmpty && having("Wrapper", report).contains("AQEShuffleRead"))
    val row = cells(site.page("/bellows/"), "executions").head
    assert(
      row.slice(1, 3) == Seq("by region", "Succeeded") && row.drop(5) == Seq(natives.last, 0, natives.size).map(
        _.toString
      )
    )

    val first = site.page(pageOf(report) + "&snapshot=1")
    assert(cells(first, "operators").count(_(1) == "Native") == natives.head)
    assert(cells(first, "operators").exists(_.take(2) == Seq("Sort", "Other Spark")))
    assert(byId(first, "plan").text.startsWith("AdaptiveSparkPlan\n+- Sort [region"))
    assert(site.text(byId(first, "sql") \@ "href").contains("Details for Query"))
  }

  test("metrics are Spark's, and stages say where they ran") {
    val report = run("metrics", spark.sql(ByRegion))
    val scans = latest(report).filter(_ / "name" == "BellowsScan")
    assert(scans.map(_ / "metrics/number of output rows").sorted == Seq("200,000", "50"))
    val exchange = latest(report).find(_ / "name" == "BellowsExchange").get
    assert((exchange / "metrics/shuffle bytes written").matches("(?s)total.*\\n[\\d.]+ B .*"))
    assert(cells(site.page(pageOf(report)), "operators").exists(_(3).contains("peak memory: ")))

    val stages = report.all("stages")
    assert(stages.forall(stage => stage / "device" == "CPU" && stage / "why" == "its tasks have no GPU"))
    assert(
      stages.head.all("operators").map(_.asText) == Seq("BellowsScan", "BellowsFilter", "BellowsBroadcastExchange")
    )
    assert(stages(1).all("operators").last.asText == "BellowsExchange" && stages(1).at("/bytes/input").asLong > 10000)
    assert(
      stages(1) / "bytes/shuffleWritten" == stages(2) / "bytes/shuffleRead" && stages(2)
        .at("/bytes/shuffleRead")
        .asLong > 0
    )
  }

  test("a fallback has its reason, its expression, its cost and a way out") {
    val report = run("Histogram of totals by region", spark.sql(Histogram))
    val fallbacks = report.all("fallbacks")
    assert(fallbacks.map(_ / "operator") == Seq.fill(2)("ObjectHashAggregate") && report / "execution/fallback" == "2")
    assert(fallbacks.forall(_ / "reason" == "the aggregate function histogram_numeric is not native"))
    assert(
      (fallbacks.head / "expression").startsWith("histogram_numeric(total#") && (fallbacks.head / "advice").contains(
        "support table"
      )
    )
    val inSpark = report.all("stages").filter(_.all("operators").exists(_.asText == "ObjectHashAggregate"))
    val expected = inSpark.map(stage => stage.get("taskMillis").asLong - stage.get("engineMillis").asLong)
    assert(fallbacks.map(_.get("millis").asLong) == expected.sorted.reverse)
    assert(site.overview.all("fallbacks").exists(cost => cost / "execution" == report / "execution/id"))

    val colours = (byId(site.page(pageOf(report)), "graph") \\ "rect").map(_ \@ "class")
    assert(colours.count(_ == "on-Spark") == 2 && colours.count(_ == "on-CPU") == having("Native", report).size)
  }

  test("operators over a range that went back to Spark keep their reasons") {
    val report = run("range", spark.sql("SELECT histogram_numeric(id, 3) FROM range(100)"))
    assert(having("Fallback", report) == Seq("Range", "ObjectHashAggregate", "ObjectHashAggregate"))
    assert(report.all("fallbacks").filter(_ / "operator" == "Range").map(_ / "millis") == Seq("0"))
  }

  test("the blame goes to the part of an expression that can fail") {
    val direct = run("limit", spark.sql("SELECT id FROM sales WHERE upper(code) = '7' OR price DIV store > 3 LIMIT 1"))
    assert(direct.all("fallbacks").exists(found => (found / "expression").matches("\\(price#\\d+L div store#\\d+L\\)")))
    assert(direct.all("fallbacks").exists(found => (found / "advice").contains("try_divide")))
  }

  for (adaptive <- Seq("true", "false")) test(s"a shared node counts once, with adaptive execution $adaptive") {
    withSettings(Adaptive -> adaptive, "spark.sql.autoBroadcastJoinThreshold" -> "-1") {
      val twice =
        "WITH t AS (SELECT store, max(price) AS top FROM sales GROUP BY store) SELECT a.top + b.top FROM t a JOIN t b USING (store)"
      val report = run("shared", spark.sql(twice))
      assert(having("Wrapper", report).contains("ReusedExchange"))
      assert(
        having("Native", report).count(_ == "BellowsScan") == 1 && having("Native", report).count(
          _ == "BellowsExchange"
        ) == 1
      )
      assert((report.all("snapshots").size > 1) == adaptive.toBoolean)
    }
  }

  test("the stages that found a relation empty are still shown") {
    val report = run("empty", spark.sql("SELECT * FROM sales JOIN stores USING (store) WHERE region % 9 = 7"))
    assert(having("Wrapper", report).contains("EmptyRelation") && having("Native", report).contains("BellowsFilter"))
  }

  test("a plan that was converted earlier has the settings of that time") {
    val query =
      withSettings(Settings.BatchSize.key -> "77", Adaptive -> "false", "spark.sql.my.password" -> "hunter2") {
        site.overview
        val planned = spark.sql(ByRegion)
        planned.queryExecution.executedPlan
        planned
      }
    for (name <- Seq("once", "again")) {
      val Seq(snapshot) = run(name, query).all("snapshots"): @unchecked
      assert(snapshot / "settings/spark.bellows.batchSize" == "77" && snapshot / s"settings/$Adaptive" == "false")
      assert(!snapshot.toString.contains("hunter2"))
    }
  }

  test("an execution without a snapshot is not one without native operators") {
    for (off <- Seq(Settings.Enabled, Settings.Ui)) {
      val report = withSettings(off.key -> "false")(run("off", spark.sql(ByRegion)))
      assert(report.at("/execution/native").isNull && report.all("snapshots").isEmpty)
      assert(cells(site.page("/bellows/"), "executions").head.drop(5) == Seq.fill(3)("Not available"))
      assert(byId(site.page(pageOf(report)), "snapshot").text.startsWith("Not available"))
    }
    assert(run("constant", spark.sql("VALUES 1")) / "execution/native" == "0")
  }

  for (adaptive <- Seq("true", "false")) test(s"a cached plan counts when it runs, with adaptive execution $adaptive") {
    withSettings(Adaptive -> adaptive) {
      site.overview
      val cached =
        spark.sql("SELECT region, histogram_numeric(store, 3), sum(store) AS total FROM stores GROUP BY 1").cache()
      def sum = cached.selectExpr("sum(total)")
      try {
        assert(having("Fallback", run("fills", sum)) == Seq.fill(2)("ObjectHashAggregate"))
        val reads = run("reads", sum)
        assert(having("Fallback", reads).isEmpty && having("Other Spark", reads) == Seq("InMemoryTableScan"))
        assert(withSettings(Settings.Enabled.key -> "false")(run("off", sum)).all("snapshots").isEmpty)
      } finally cached.unpersist()
    }
  }

  test("a failure is told from a success") {
    val report = run("fails", spark.sql("SELECT sum(price DIV store) FROM sales"))
    assert(report / "execution/status" == "FAILED" && having("Native", report).nonEmpty)
    assert(cells(site.page("/bellows/"), "executions").head(2) == "Failed")
    assert(report.all("stages").map(_ / "device") == Seq("Unknown"))
  }

  test("secrets are redacted before a text is cut, and no result is kept") {
    withSettings("spark.sql.redaction.string.regex" -> "key-\\w+", "spark.sql.debug.maxToStringFields" -> "1000") {
      val long = "x" * 8170 + " key-abcdefghijklmnopqrstuvwxyz0123456789 " + "y" * 70000
      val report = run(
        "secret",
        spark.sql(s"SELECT histogram_numeric(length(concat(store, '$long')), 2), max(store * 1000003) FROM stores")
      )
      assert(report.all("fallbacks").map(_ / "expression").map(_.length).max == 8192)
      assert(
        report.all("snapshots").map(_ / "plan").forall(plan => plan.length == 65536 && plan.contains("(redacted)"))
      )
      for (text <- Seq(report.toString, site.text(pageOf(report))))
        assert(!text.contains("key-") && !text.contains("49000147"))
    }
  }

  test("the latest 20 snapshots are kept") {
    val report = run(
      "long",
      (1 to 24).foldLeft(spark.table("stores"))((rows, i) =>
        rows.repartition(2 + i % 2, col("store") + i).sortWithinPartitions("store").limit(99).filter("rand(1) < 2")
      )
    )
    val numbers = report.all("snapshots").map(_.get("number").asInt)
    assert(numbers.head > 1 && numbers == (numbers.last - 19 to numbers.last) && report / "execution/snapshots" == "20")
  }

  test("clean-up follows Spark's, and spares what is running") {
    site.overview
    val waits = udf((id: Long) => { TabSuite.entered.countDown(); TabSuite.release.await(); id })
    val slow =
      Future(run("slow", spark.table("stores").coalesce(1).select(waits(col("store")))))(ExecutionContext.global)
    try {
      TabSuite.entered.await()
      val first = run("quick", spark.table("stores").where("store > 3")).at("/execution/id").asLong
      (1 to Retained).foreach(_ => spark.table("stores").where("store > 3").collect())
      val rows = site.overview.all("executions")
      assert(rows.size == Retained && rows.forall(_.get("native").asInt > 0))
      assert(rows.head / "description" == "slow" && rows.head / "status" == "RUNNING")
      assert(site.text(s"/bellows/execution/?id=$first").contains("Spark has no execution"))
      val store = org.apache.spark.bellows.Listening.store(spark.sparkContext)
      for (kind <- Seq(classOf[diagnostics.ExecutionEntry], classOf[diagnostics.SnapshotEntry]))
        assert(store.count(kind) == Retained)
      assert(store.count(classOf[diagnostics.StageEntry]) == Retained - 1)
    } finally TabSuite.release.countDown()
    assert(Await.result(slow, 1.minute) / "execution/status" == "COMPLETED")
  }

  test("the list is paged and sorted") {
    (1 to 5).foreach(i => run(s"page ${i * 7 % 5}", spark.table("stores").where("store > 3")))
    def column(query: String, place: Int) = cells(site.page(s"/bellows/?$query"), "executions").map(_(place))
    val ids = column("", 0).map(_.toLong)
    assert(
      ids == ids.sorted.reverse && column("executions.pageSize=2&executions.page=2", 0).map(_.toLong) == ids.slice(2, 4)
    )
    assert(column("executions.sort=Description", 1) == column("", 1).sorted)
    assert(
      column("executions.sort=Native&executions.desc=true", 5).head.toInt == column("", 5).flatMap(_.toIntOption).max
    )
    for (size <- Seq(0, -1, Int.MaxValue)) assert(column(s"executions.pageSize=$size&executions.page=999", 0).nonEmpty)
    val bad = Seq(
      "/bellows/?executions.sort=None",
      "/bellows/?executions.page=x",
      "/bellows/execution/",
      "/bellows/execution/json/?id=x"
    )
    assert(bad.map(site.get(_).statusCode).forall(_ == 400))
  }

  test("the first page has the build and the executors") {
    while (site.overview.all("executors").isEmpty) Thread.sleep(50)
    val page = site.page("/bellows/")
    assert(byId(page, "build").text.contains(s"on Spark ${spark.version}, Scala 2.13"))
    val Seq(Seq("driver", _, engine, simd, "None")) = cells(page, "executors"): @unchecked
    assert(engine.contains("go1.") && Set("avx512", "avx2", "neon", "portable")(simd))
  }

  test("EXPLAIN gives the reasons before the query runs, and after") {
    site.overview
    def explained(query: DataFrame) =
      query.queryExecution.explainString(org.apache.spark.sql.execution.ExtendedMode).split("\\(Bellows\\) ==\n").last
    withSettings("spark.sql.extendedExplainProviders" -> classOf[Explain].getName) {
      val reason =
        "ObjectHashAggregate: the aggregate function histogram_numeric is not native\n    in histogram_numeric(total#"
      val before = spark.sql(s"EXPLAIN $Histogram").head().getString(0)
      assert(before.contains("Fallbacks: 2. This is a forecast") && before.contains(reason))
      val query = spark.sql(Histogram)
      explained(query)
      val native = run("explained", query) / "execution/native"
      assert(explained(query).startsWith(s"Native operators: $native. Fallbacks: 2.\n$reason"))
      assert(
        withSettings(Settings.Enabled.key -> "false")(explained(spark.sql(Histogram)))
          .startsWith("spark.bellows.enabled is not true")
      )
    }
  }

  test("in a browser behind a proxy, users' text stays text") {
    val planted = "<script>document.title='taken'</script><img src=x onerror=alert(1)>]]></title>&lt;"
    val report =
      run(planted, spark.sql(s"""SELECT histogram_numeric(length(concat(code, "$planted")), 2) FROM sales"""))
    val answers = new ConcurrentLinkedQueue[(String, Int)]
    val proxy = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0)
    proxy.createContext(
      "/",
      exchange => {
        val path = exchange.getRequestURI.toString
        val response = Option.when(path.startsWith("/team/a/"))(
          site.get(path.stripPrefix("/team/a"), "X-Forwarded-Context" -> "/team/a")
        )
        answers.add((path, response.fold(404)(_.statusCode)))
        response.foreach(
          _.headers.firstValue("Content-Type").ifPresent(exchange.getResponseHeaders.add("Content-Type", _))
        )
        exchange.sendResponseHeaders(response.fold(404)(_.statusCode), 0)
        response.foreach(answer => exchange.getResponseBody.write(answer.body.getBytes("UTF-8")))
        exchange.close()
      }
    )
    proxy.start()
    try {
      val outside = new Site(s"http://127.0.0.1:${proxy.getAddress.getPort}")
      for ((path, name) <- Seq("/bellows/" -> "planted-list", pageOf(report) -> "planted")) {
        val document = outside.inBrowser(dist, "/team/a" + path, name)
        assert(
          document.contains("<title>Daily sales - Bellows") && document.contains(
            "&lt;script&gt;document.title"
          ) && !document.contains("<img src=\"x\"")
        )
        val links = (outside.page("/team/a" + path) \\ "a")
          .map(_ \@ "href")
          .filterNot(_.startsWith("#"))
          .map(_.takeWhile(_ != '#'))
          .distinct
        assert(links.size > 8)
        links.filter(_.contains("bellows")).foreach(outside.get(_))
        assert(links.forall(_.startsWith("/team/a/")))
      }
      assert(answers.asScala.exists(_._1.endsWith("webui.css")) && answers.asScala.filter(_._2 != 200).isEmpty)
    } finally proxy.stop(0)
  }

  test("the pages in a browser") {
    val report = run("Histogram of totals by region", spark.sql(Histogram))
    assert(site.inBrowser(dist, pageOf(report), "execution").contains("<rect class=\"on-Spark\""))
    assert(
      site
        .inBrowser(dist, "/bellows/?executions.pageSize=10", "overview")
        .contains("costliest fallback: ObjectHashAggregate")
    )
  }
}

private object TabSuite {
  val (entered, release) = (new CountDownLatch(1), new CountDownLatch(1))
}

class NoTabSuite extends SparkSuite {
  override protected def settings: Map[String, String] = Site.Settings + (Settings.Ui.key -> "false")

  test("the tab can be turned off") {
    assertEngineRan(agreed(spark.range(10).selectExpr("sum(id)")))
    assert(!Site.of(spark.sparkContext).text("/jobs/").contains("/bellows/"))
    assert(org.apache.spark.bellows.Listening.store(spark.sparkContext).count(classOf[diagnostics.Totals]) == 0)
  }
}

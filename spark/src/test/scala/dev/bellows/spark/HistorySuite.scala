package dev.bellows.spark

import java.net.{InetAddress, ServerSocket}
import java.nio.file.{Files, Path, Paths}

import scala.collection.mutable
import scala.io.Source
import scala.jdk.CollectionConverters._
import scala.util.{Try, Using}

import com.fasterxml.jackson.databind.{JsonNode, ObjectMapper}
import com.fasterxml.jackson.databind.node.ObjectNode
import com.github.luben.zstd.ZstdInputStream
import dev.bellows.spark.Site.{Json, byId, cells}
import org.apache.commons.io.FileUtils
import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.FileSystem
import org.apache.spark.SparkConf
import org.apache.spark.deploy.history.{EventLogFileCompactor, EventLogFileReader}

/** Runs an application, and then opens its log on real History Servers, with and without the jar. */
class HistorySuite extends SparkSuite {
  private lazy val logs = Files.createDirectory(folder.resolve("logs"))
  private val servers = mutable.Buffer.empty[Process]

  override protected def settings: Map[String, String] = Site.Settings ++ Map(
    Settings.Enabled.key -> "true",
    "spark.eventLog.enabled" -> "true",
    "spark.eventLog.dir" -> logs.toString,
    "spark.eventLog.compression.codec" -> "zstd",
    "spark.eventLog.rolling.enabled" -> "true",
    "spark.eventLog.rolling.maxFileSize" -> "2m"
  )

  override protected def afterAll(): Unit =
    try servers.foreach(_.destroyForcibly().waitFor())
    finally super.afterAll()

  private def stored(name: String): Seq[String] =
    Using.resource(
      Source.fromInputStream(new ZstdInputStream(getClass.getResourceAsStream(s"/event-logs/$name.zst")), "UTF-8")
    )(_.getLines().toVector)

  /** The application's id, and what its tab showed of each execution but the last, which ran just before it stopped. */
  private lazy val (application, live) = {
    val grouped =
      "SELECT k, histogram_numeric(n, 3) FROM (SELECT id % 9 AS k, id % 100, count(*) AS n FROM range(9999) GROUP BY 1, 2) GROUP BY k"
    val site = Site.of(spark.sparkContext)
    while (logs.toFile.listFiles.head.list().count(_.startsWith("events_")) < 3) {
      assertEngineRan(Outcome.of(spark.sql(grouped + " ORDER BY k")))
      site.overview
    }
    val reports = site.overview.all("executions").map(row => site.execution(row.get("id").asLong))
    val id = spark.sparkContext.applicationId
    spark.sql(grouped).collect()
    spark.stop()

    val lines = stored("version-1")
    def save(name: String, events: Seq[String]) =
      Files.write(logs.resolve(name), events.map(_.replace("version-1", name)).asJava)
    save("version-1", lines)
    save("stock", lines.filterNot(_.contains("BellowsEvent")))
    save(
      "later",
      lines.map(
        _.replace("\"kind\":\"stage\"", "\"kind\":\"new\"")
          .replace("\"kind\":\"snapshot\"", "\"kind\":\"snapshot\",\"more\":[1]")
      ) ++
        lines.filter(_.contains("\"kind\":\"ended\"")).take(1).map(_.replace("\"version\":1", "\"version\":2"))
    )
    (id, reports)
  }

  private def serve(jars: Seq[Path], properties: String*): String => Site = {
    val port = Using.resource(new ServerSocket(0, 1, InetAddress.getLoopbackAddress))(_.getLocalPort)
    val classPath = (jars :+ Paths.get(sys.env("SPARK_HOME"), "jars/*")).mkString(":")
    val options = (properties ++ Seq(s"ui.port=$port", s"fs.logDirectory=$logs")).map("-Dspark.history." + _)
    val command = Seq(s"${sys.props("java.home")}/bin/java", "-XX:TieredStopAtLevel=1", "-cp", classPath) ++ options
    val builder = new ProcessBuilder(command :+ "org.apache.spark.deploy.history.HistoryServer": _*)
    builder.environment.put("SPARK_LOCAL_IP", "127.0.0.1")
    val (log, root) = (folder.resolve(s"server-$port.log"), s"http://127.0.0.1:$port")
    assert(live.nonEmpty)
    servers += builder.redirectErrorStream(true).redirectOutput(log.toFile).start()
    val deadline = System.nanoTime() + 300e9.toLong
    while (!Try(new Site(root).json("/api/v1/applications").size == 4).getOrElse(false)) {
      assert(servers.last.isAlive && System.nanoTime() < deadline, Files.readString(log))
      Thread.sleep(200)
    }
    id => new Site(s"$root/history/$id")
  }

  /** Its store is on disk, so every entry has to be serialized. */
  private lazy val withJar =
    serve(Seq(dist.resolve("jars/bellows-spark.jar")), s"store.path=${Files.createDirectory(folder.resolve("store"))}")

  /** Spark logs no update of a metric that a task left alone, so its own replay lacks zeros, and has another spread. */
  private def withTotals(report: JsonNode): JsonNode = {
    for (
      metrics <- report.findValues("metrics").asScala;
      (name, value) <- metrics.properties.asScala.toSeq.map(m => (m.getKey, m.getValue.asText))
    ) {
      val (total, all) = (value.linesIterator.toSeq.last.takeWhile(_ != '(').trim, metrics.asInstanceOf[ObjectNode])
      if (Set("0", "0.0 B", "0 ms")(total)) all.remove(name) else all.put(name, total)
    }
    report
  }

  test("a rolled and compressed log gives the tab that the application had") {
    val site = withJar(application)
    for (report <- live)
      assert(withTotals(site.execution(report.at("/execution/id").asLong)) == withTotals(report))
    assert(
      site.overview.all("executions").last / "fallback" == "2" && (site.overview / "summary").contains(
        s"in ${live.size + 1} queries"
      )
    )
    assert(site.overview / "build/bellows" != "" && cells(site.page("/bellows/"), "executors").size == 1)
  }

  test("its pages work in a browser") {
    val (site, id) = (withJar(application), live.head / "execution/id")
    assert(
      site
        .inBrowser(dist, "/bellows/", "history")
        .contains(s"""href="/history/$application/bellows/execution/?id=$id"""")
    )
    assert(
      site
        .inBrowser(dist, s"/bellows/execution/?id=$id", "history-execution")
        .contains(s"/history/$application/SQL/execution/?id=$id")
    )
  }

  test("a log of version 1 opens whole") {
    val (site, shown) = (withJar("version-1"), new ObjectMapper().readTree(stored("version-1.json").mkString))
    // Later releases may add fields, and word their advice anew.
    def assertHas(actual: JsonNode, expected: JsonNode): Unit =
      if (expected.isObject)
        expected.properties.asScala
          .filter(_.getKey != "advice")
          .foreach(field => assertHas(actual.path(field.getKey), field.getValue))
      else if (expected.isArray && expected.size == actual.size)
        expected.asScala.zip(actual.asScala).foreach(pair => assertHas(pair._2, pair._1))
      else assert(actual == expected)
    assertHas(site.overview, shown.get("overview"))
    for (report <- shown.all("executions"))
      assertHas(withTotals(site.execution(report.at("/execution/id").asLong)), withTotals(report))
    assert(cells(site.page("/bellows/"), "mismatches").map(_(4)) == Seq("later"))
  }

  test("a later release's log shows what is understood, and says what is not") {
    val (site, unknown) = (withJar("later"), stored("version-1").count(_.contains("\"kind\":\"stage\"")) + 1)
    assert(site.text("/bellows/").contains(s"$unknown events are from a later Bellows"))
    assert(site.overview.get("executions") == withJar("version-1").overview.get("executions"))
  }

  test("a log without our events has no tab") {
    assert(!withJar("stock").text("/SQL/").contains("/bellows/"))
  }

  test("our log opens on a server without the jar, with the native operators in Spark's SQL tab") {
    val site = serve(Nil)(application)
    val page = site.text(s"/SQL/execution/?id=${live.head / "execution/id"}")
    assert(page.contains("BellowsHashAggregate") && page.contains("time in the engine") && !page.contains("/bellows/"))
    assert(byId(withJar(application).page("/bellows/"), "summary").text.nonEmpty)
  }

  test("compaction drops our events with their executions") {
    val copy = folder.resolve(s"eventlog_v2_$application")
    FileUtils.copyDirectory(logs.resolve(copy.getFileName).toFile, copy.toFile)
    val (hadoop, files) = (new Configuration, FileSystem.getLocal(new Configuration))
    def parts = EventLogFileReader(files, new org.apache.hadoop.fs.Path(copy.toString)).get.listEventLogFiles
    new EventLogFileCompactor(new SparkConf, hadoop, files, 1, 0).compact(parts)
    val kept = Using.resource(
      Source.fromInputStream(EventLogFileReader.openEventLog(parts.head.getPath, files), "UTF-8")
    )(_.mkString)
    assert(parts.head.getPath.getName.endsWith(".compact") && kept.contains("\"kind\":\"build\""))
    assert(!kept.contains(s"BellowsEvent\",\"execution\":${live.head / "execution/id"},"))
  }
}

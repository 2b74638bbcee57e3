package dev.bellows.spark

import java.nio.file.{Files, Path, Paths}

import dev.bellows.spark.engine.Engine
import dev.bellows.spark.translate.Unsettled
import org.apache.spark.{SPARK_VERSION, SparkConf}
import org.apache.spark.network.util.JavaUtils
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.scalatest.BeforeAndAfterAll
import org.scalatest.funsuite.AnyFunSuite

/** A suite with a Spark of its own, which has the plugin, and the engine that `make executor` built. */
abstract class SparkSuite(master: String = "local[2]") extends AnyFunSuite with BeforeAndAfterAll {
  protected val dist: Path = Paths.get(sys.props("bellows.dist")).normalize()
  protected lazy val folder: Path = Files.createTempDirectory("bellows-test-")

  /** On any other release, a suite asks for the same answers as its Spark's, but not for the reference's plans. */
  protected val isReference: Boolean = SPARK_VERSION == Unsettled.Reference

  protected def settings: Map[String, String] = Map.empty

  protected lazy val spark: SparkSession = {
    val conf = new SparkConf()
      .setMaster(master)
      .set("spark.plugins", classOf[BellowsPlugin].getName)
      .set(Settings.EnginePath.key, sys.env.getOrElse("OTHER_ENGINE", s"$dist/bin/bellows-executor"))
      .set("spark.driver.host", "127.0.0.1")
      .set("spark.ui.enabled", "false")
      .set("spark.sql.ansi.enabled", "true")
      .set("spark.sql.shuffle.partitions", "2")
      .set("spark.sql.datetime.java8API.enabled", "true")
      .set("spark.sql.warehouse.dir", folder.resolve("warehouse").toString)
    // With VERIFY set, any suite shows that verifying raises no false alarm.
    if (sys.env.contains("VERIFY")) conf.set(Settings.Verify.key, "1").set(Settings.FailOnMismatch.key, "true")
    SparkSession.builder().config(conf.setAll(settings)).getOrCreate()
  }

  override protected def afterAll(): Unit =
    try spark.stop()
    finally JavaUtils.deleteRecursively(folder.toFile)

  /** Replaces the engine of a local master. */
  protected def restartEngine(changes: (String, String)*): Unit =
    Engine.install(Some(Engine.configuredBy(spark.sparkContext.getConf.setAll(changes).getOption)))

  protected def withSettings[T](changes: (String, String)*)(body: => T): T = {
    val before = spark.conf.getAll
    changes.foreach { case (key, value) => spark.conf.set(key, value) }
    try body
    finally for ((key, _) <- changes) before.get(key).fold(spark.conf.unset(key))(spark.conf.set(key, _))
  }

  protected def stock(query: => DataFrame): Outcome = withSettings(Settings.Enabled.key -> "false")(Outcome.of(query))

  protected def native(query: => DataFrame): Outcome = withSettings(Settings.Enabled.key -> "true")(Outcome.of(query))

  /** Runs a query that must succeed both ways, with the same answer. */
  protected def agreed(query: => DataFrame): Outcome = {
    val (expected, actual) = (stock(query), native(query))
    expected.error.orElse(actual.error).foreach(throw _)
    assertSame(expected, actual)
    actual
  }

  protected def assertSame(expected: Outcome, actual: Outcome, ordered: Boolean = false): Unit = {
    assert(actual.message == expected.message)
    val (want, got) = if (ordered) (expected.rows, actual.rows) else (expected.rows.sorted, actual.rows.sorted)
    if (want != got) {
      fail(
        s"Spark has ${want.size} rows and Bellows ${got.size}.\nOnly in Spark:\n${want.diff(got).take(5).mkString("\n")}" +
          s"\nOnly in Bellows:\n${got.diff(want).take(5).mkString("\n")}"
      )
    }
  }

  /** Every scan, filter, projection and aggregate was the engine's, and the engine did run them. */
  protected def assertAllNative(outcome: Outcome): Unit = {
    assert(outcome.leftToSpark.isEmpty)
    assertEngineRan(outcome)
  }

  protected def assertEngineRan(outcome: Outcome): Unit = {
    assert(outcome.total("nativeTime") > 0, s"in ${outcome.operators.map(_.nodeName)}")
    assert(outcome.total("tasksRunBySpark") == 0)
  }

  /** Writes a Parquet table with stock Spark. */
  protected def write(name: String, rows: DataFrame, options: (String, String)*): String = {
    val path = folder.resolve(name).toString
    withSettings(Settings.Enabled.key -> "false")(rows.write.options(options.toMap).parquet(path))
    path
  }
}

object SparkSuite {
  val IsSpark3: Boolean = SPARK_VERSION.startsWith("3.")

  /** Spark would otherwise compute expressions of constants itself, while it plans. */
  def withoutConstantFolding(otherRules: String*): Map[String, String] = {
    val rules = Seq("ConstantFolding", "ConvertToLocalRelation") ++ otherRules
    Map("spark.sql.optimizer.excludedRules" -> rules.map("org.apache.spark.sql.catalyst.optimizer." + _).mkString(","))
  }
}

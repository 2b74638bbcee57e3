package dev.bellows.spark

import java.io.StringWriter
import java.net.URI

import dev.bellows.spark.plan.{BellowsExec, BellowsScanExec, NativeRule}
import org.apache.hadoop.fs.RawLocalFileSystem
import org.apache.logging.log4j.{Level, LogManager}
import org.apache.logging.log4j.core.Logger
import org.apache.logging.log4j.core.appender.WriterAppender
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec
import org.apache.spark.sql.functions.{col, sum}
import org.apache.spark.sql.types.{LongType, MetadataBuilder, StructType}

/** Local files under a scheme that only Hadoop knows. */
class FarFileSystem extends RawLocalFileSystem {
  override def getUri: URI = URI.create("far:///")
  override def getScheme: String = "far"
}

/** How native operators live with the rest of Spark. */
class PlanSuite extends SparkSuite {
  override protected def settings: Map[String, String] = Map(
    "spark.hadoop.fs.far.impl" -> classOf[FarFileSystem].getName
  )

  private lazy val path = write("numbers", spark.range(0, 10000, 1, 2).selectExpr("id", "id % 10 AS k"))
  private def numbers: DataFrame = spark.read.parquet(path)
  private def sums(rows: DataFrame): DataFrame = rows.where("id >= 5000").groupBy("k").agg(sum("id").as("total"))

  test("each operator keeps its node and counts its rows") {
    val outcome = agreed(sums(numbers))
    val counts = outcome.operators.collect { case node: BellowsExec =>
      (node.nodeName, node.metrics("numOutputRows").value)
    }
    assert(
      counts == Seq(
        "BellowsHashAggregate" -> 10,
        "BellowsExchange" -> 10,
        "BellowsHashAggregate" -> 10,
        "BellowsFilter" -> 5000,
        "BellowsScan" -> 5000
      )
    )
    assert(outcome.total("numFiles") == 2 && outcome.total("rowGroupsPruned") == 1 && outcome.total("bytesRead") > 0)
    assert(!outcome.operators.exists(_.nodeName == "RowToColumnar"))
  }

  test("a deeply nested condition runs natively") {
    val outcome = agreed(numbers.where((1 to 190).map(n => col("id") === n && col("k") === 3).reduce(_ || _)))
    assertAllNative(outcome)
    assert(outcome.rows.size == 19)
  }

  test("switched off, the plan is Spark's") {
    assert(!stock(sums(numbers)).operators.exists(_.isInstanceOf[BellowsExec]))
  }

  test("the driver's log says why an operator stays in Spark") {
    val text = new StringWriter
    val appender = WriterAppender.createAppender(null, null, text, "reasons", false, true)
    val logger = LogManager.getLogger(classOf[NativeRule]).asInstanceOf[Logger]
    appender.start()
    logger.addAppender(appender)
    logger.setLevel(Level.INFO)
    try agreed(numbers.selectExpr("size(histogram_numeric(k, 2))"))
    finally logger.removeAppender(appender)
    assert(
      text.toString.contains("HashAggregate stays in Spark: the aggregate function histogram_numeric is not native")
    )
  }

  test("a bad setting fails the query and names the setting") {
    val outcome = withSettings(Settings.BatchSize.key -> "many")(native(sums(numbers)))
    assert(outcome.message.exists(_.contains("""spark.bellows.batchSize is "many"; use a number""")))
  }

  for (adaptive <- Seq("true", "false")) {
    test(s"equal subplans share an exchange, and unequal ones do not (adaptive: $adaptive)") {
      def reused(other: DataFrame => DataFrame) = withSettings("spark.sql.adaptive.enabled" -> adaptive) {
        agreed(sums(numbers).union(other(numbers))).operators.count(_.isInstanceOf[ReusedExchangeExec])
      }
      assert(reused(sums) == 1)
      assert(reused(rows => sums(rows.where("k > 3"))) == 0)
      assert(reused(_.where("id >= 5000").groupBy("k").agg(sum("k"))) == 0)
    }

    test(s"dynamic partition pruning skips files (adaptive: $adaptive)") {
      val facts = folder.resolve(s"facts-$adaptive").toString
      numbers.coalesce(1).write.partitionBy("k").parquet(facts)
      val outcome = withSettings("spark.sql.adaptive.enabled" -> adaptive) {
        agreed(
          spark.read
            .parquet(facts)
            .join(numbers.where("id < 2").selectExpr("CAST(k AS INT) AS k").hint("broadcast"), "k")
        )
      }
      val scan = outcome.operators.collectFirst {
        case scan: BellowsScanExec if scan.partitionFilters.nonEmpty => scan
      }.get
      assert(scan.metrics("numFiles").value == 2 && scan.metrics("numOutputRows").value == 2000)
    }
  }

  test("a deeply nested expression runs natively, up to a limit") {
    def nested(depth: Int) = agreed(numbers.selectExpr(Seq.fill(depth)("k").mkString("max(", " - ", ")")))
    assertAllNative(nested(190))
    assert(nested(210).leftToSpark.exists(_.contains("nested more than 200 deep")))
  }

  test("remote files are read through Hadoop") {
    val outcome = agreed(sums(spark.read.parquet(s"far://$path")))
    assertAllNative(outcome)
    assert(outcome.total("rowGroupsRead") == 1 && outcome.total("splitsReadBySpark") == 0)
  }

  test("one task can run a fragment for several partitions") {
    val outcome = agreed(numbers.where("k = 1").coalesce(1).groupBy("k").count())
    assertAllNative(outcome)
    assert(outcome.total("rowGroupsRead") == 2)
  }

  test("native plans can be cached, written and explained") {
    val copy = folder.resolve("copy").toString
    withSettings(Settings.Enabled.key -> "true") {
      sums(numbers).write.partitionBy("k").parquet(copy)
      val cached = sums(numbers).cache()
      try assertEngineRan(agreed(cached.groupBy(col("k") % 2).sum("total")))
      finally cached.unpersist()
      val query = sums(numbers)
      query.collect()
      assert(query.queryExecution.explainString(org.apache.spark.sql.execution.FormattedMode).contains("BellowsScan"))
    }
    assertSame(stock(sums(numbers)), stock(spark.read.parquet(copy).select("k", "total")))
  }

  test("columns matched by field id are native") {
    def schema(name: String) =
      new StructType().add(name, LongType, true, new MetadataBuilder().putLong("parquet.field.id", 1).build())
    val ids = write("ids", spark.range(3).select(col("id").as("old", schema("old").head.metadata)))
    val outcome = withSettings("spark.sql.parquet.fieldId.read.enabled" -> "true") {
      agreed(spark.read.schema(schema("new")).parquet(ids))
    }
    assert(outcome.rows.sorted == Seq("[0]", "[1]", "[2]") && outcome.leftToSpark.isEmpty)
  }

  test("an aggregate larger than the engine's memory spills") {
    val wide = write("wide", spark.range(0, 1500000, 1, 2).selectExpr("lpad(id % 1400000, 100, 'x') AS key", "id"))
    restartEngine(Settings.MemoryMiB.key -> "128m")
    try {
      val outcome = agreed(
        spark.read.parquet(wide).groupBy("key").agg(sum("id").as("total")).selectExpr("count(key)", "max(total)")
      )
      assertAllNative(outcome)
      assert(outcome.total("spillSize") > 0)
    } finally restartEngine()
  }
}

package dev.bellows.spark

import java.nio.file.Files

import scala.jdk.CollectionConverters._

import dev.bellows.spark.Site.{Json, byId}

class GpuSuite extends SparkSuite("local-cluster[1,2,1024]") with EmulatedGpus {
  override protected def executorGpus: Int = 2

  override protected def settings: Map[String, String] =
    super.settings ++ Site.Settings + (Settings.GpuMemoryMiB.key -> "8m")

  private lazy val path =
    write(
      "sales",
      spark.range(0, 20000, 1, 4).selectExpr("id % 50 AS quantity", "CAST(id / 7 AS DECIMAL(15,2)) AS price")
    )

  private def revenue(mode: String): Outcome = withSettings(Settings.Gpu.key -> mode) {
    val outcome = agreed(spark.read.parquet(path).where("quantity < 24").selectExpr("sum(price * price)", "count(*)"))
    assertAllNative(outcome)
    outcome
  }

  test("each task runs on its own GPU") {
    val outcome = revenue("always")
    assert(outcome.total("gpuLaunches") > 0 && outcome.total("gpuFallbacks") == 0)
    assert(folder.resolve("kernels").toFile.list().nonEmpty)
    assert(Files.readAllLines(launches).asScala.map(_.split(' ')(1)).toSet == gpus.tail.toSet)
  }

  test("the tab has the executor's GPUs, and each stage's device and the reason") {
    val site = Site.of(spark.sparkContext)
    def stage(mode: String) = withSettings(Settings.Verify.key -> "1") {
      revenue(mode)
      site.execution(site.overview.all("executions").last.get("id").asLong).all("stages").head
    }
    assert(stage("off") / "why" == "spark.bellows.gpu.mode is off")
    assert((stage("auto") / "why").startsWith("tasks on the CPU: small input ("))
    val onGpu = stage("always")
    assert(onGpu / "device" == "GPU" && (onGpu / "why").endsWith("spark.bellows.gpu.mode is always"))
    assert(onGpu.at("/bytes/toGpu").asLong > 20000 && onGpu.at("/bytes/fromGpu").asLong > 0)

    val overview = site.overview
    val page = site.page(s"/bellows/execution/?id=${overview.all("executions").last / "id"}")
    assert((byId(page, "graph") \\ "rect").exists(_ \@ "class" == "on-GPU"))
    val named = overview.all("executors").flatMap(_.all("gpus")).map(_.asText)
    assert(named.map(_.replaceAll(".*\\((.*)\\)", "$1")).sorted == gpus.tail)
    assert((overview / "summary").contains("on a GPU") && overview / "verification/mismatches" == "0")
    assert(overview.at("/verification/compared").asInt >= 6)
  }

  test("LIKE and substring run on the GPU") {
    val names = write("names", spark.range(0, 2000, 1, 1).selectExpr("concat(id % 13, '€_', id) AS name"))
    withSettings(Settings.Gpu.key -> "always") {
      val matching = spark.read.parquet(names).where("name LIKE '1_!_%7%' ESCAPE '!'")
      val outcome = agreed(matching.selectExpr("substring(name, 2, 3) AS part").groupBy("part").count())
      assert(outcome.total("gpuLaunches") > 0 && outcome.total("gpuFallbacks") == 0)
    }
  }

  test("the GPU can be switched off between queries") {
    assert(revenue("off").total("gpuLaunches") == 0)
  }

  test("auto leaves a small input on the CPU, and says so") {
    val outcome = revenue("auto")
    assert(outcome.total("gpuLaunches") == 0 && outcome.total("gpuTasks") == 0 && outcome.total("cpuTasksSmall") > 0)
  }

  test("an expression that the GPU lacks splits its stage") {
    withSettings(Settings.Gpu.key -> "always") {
      val labelled = spark.read.parquet(path).where("upper(CAST(quantity AS STRING)) > '3'")
      val outcome = agreed(labelled.groupBy("quantity").sum("price"))
      def tasks(node: String, metric: String) =
        outcome.copy(operators = outcome.operators.filter(_.nodeName.startsWith(node))).total(metric)
      assert(tasks("BellowsFilter", "cpuTasksUnsupported") > 0 && tasks("BellowsFilter", "gpuTasks") == 0)
      assert(tasks("BellowsScan", "gpuLaunches") > 0 && tasks("BellowsHashAggregate", "gpuLaunches") > 0)
      assert(outcome.total("gpuFallbacks") == 0)
    }
  }

  test("the GPU partitions rows as Spark does") {
    withSettings(Settings.Gpu.key -> "always", "spark.sql.adaptive.enabled" -> "false") {
      val rows =
        spark.read.parquet(path).selectExpr("*", "CAST(price AS DECIMAL(30,2)) AS wide", "nullif(quantity, 7) AS few")
      val outcome = agreed(
        rows.repartition(7, rows("price"), rows("wide"), rows("few")).selectExpr("price", "spark_partition_id()")
      )
      val exchanges = outcome.operators.filter(_.nodeName.contains("Exchange"))
      assert(outcome.copy(operators = exchanges).total("gpuLaunches") > 0 && outcome.total("gpuFallbacks") == 0)
    }
  }

  test("the GPU decodes the LZ4 that Spark writes") {
    // The dictionary is a page of several blocks, which Hadoop ends in an empty frame.
    val rows = spark.range(0, 30000, 1, 1).selectExpr("id", "lpad(id % 10000, 40, 'a long row') AS name")
    for (codec <- Seq("lz4", "lz4_raw")) withSettings(Settings.Gpu.key -> "always") {
      val file = write(codec, rows, "compression" -> codec)
      val outcome = agreed(spark.read.parquet(file))
      assert(
        outcome.total("gpuLaunches") > 0 && outcome.total("gpuFallbacks") + outcome.total("splitsReadBySpark") == 0
      )
    }
  }

  test("an error in rows that were read ahead is raised only if they are needed") {
    withSettings(Settings.Gpu.key -> "always") {
      val risky = spark.range(0, 20000, 1, 1).selectExpr("IF(id < 15000, id % 50, raise_error('too far')) AS quantity")
      def joined = risky.join(spark.read.parquet(path).where("price < 7").hint("broadcast"), "quantity")
      assert(agreed(joined.limit(3)).total("gpuLaunches") > 0)
      val (expected, actual) = (stock(joined), native(joined))
      assert(expected.condition.contains("USER_RAISED_EXCEPTION"))
      assertSame(expected, actual)
    }
  }

  test("a table beyond gpu.memory is joined on the CPU") {
    val keys = write("keys", spark.range(0, 600000, 1, 1).toDF("quantity"))
    withSettings(Settings.Gpu.key -> "always") {
      val outcome = agreed(spark.read.parquet(path).join(spark.read.parquet(keys).hint("broadcast"), "quantity"))
      assert(outcome.total("gpuFallbacks") > 0)
    }
  }
}

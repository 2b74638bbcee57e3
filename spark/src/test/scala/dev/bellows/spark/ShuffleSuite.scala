package dev.bellows.spark

import java.nio.file.Files
import java.util.concurrent.atomic.AtomicInteger

import scala.sys.process.Process

import dev.bellows.spark.plan.Reason
import org.apache.spark.SparkEnv
import org.apache.spark.sql.{Column, DataFrame}
import org.apache.spark.sql.functions.{col, udf}
import org.scalatest.BeforeAndAfterEach

private object ShuffleSuite {
  val killsLeft = new AtomicInteger

  def killEngineAt(row: Long): Long = {
    if (row == 90000 && killsLeft.getAndDecrement() > 0) FaultSuite.engine.destroyForcibly()
    row
  }

  def failAt(row: Long): Long = if (row == 90000) throw new IllegalStateException("a row fails") else row
}

/** Where rows land, who writes and reads the files, and what faults leave behind. */
class ShuffleSuite extends SparkSuite("local[2,4]") with BeforeAndAfterEach {
  private lazy val local = Files.createDirectory(folder.resolve("local"))

  override protected def settings: Map[String, String] =
    Map("spark.local.dir" -> local.toString, "spark.cleaner.referenceTracking" -> "false")

  override protected def beforeEach(): Unit = restartEngine()

  private lazy val everyType: DataFrame = {
    val values = Seq(
      "id % 3 = 0",
      "CAST(id % 256 - 128 AS TINYINT)",
      "CAST(id * 21 - 32768 AS SMALLINT)",
      "hash(id)",
      "xxhash64(id)",
      "element_at(array(0D, -0D, double('NaN'), double('-Infinity'), id / 7), CAST(id % 5 + 1 AS INT))",
      "CAST((id - 1500) / 3 AS DECIMAL(12,2))",
      "CAST(id - 1500 AS DECIMAL(30,2))",
      "CAST(xxhash64(id) AS DECIMAL(19,0)) * CAST(hash(id) AS DECIMAL(10,0))",
      "date_add(DATE '1970-01-01', CAST(id - 1500 AS INT))",
      "repeat(concat('é', id % 40), CAST(id % 4 AS INT))"
    ).zipWithIndex.map { case (value, i) => s"IF(id % 13 = $i, NULL, $value) AS c$i" }
    spark.read.parquet(write("types", spark.range(0, 3000, 1, 2).selectExpr("id" +: values: _*)))
  }

  /** Each row with its partition. */
  private def placed(rows: DataFrame): DataFrame = rows.selectExpr("spark_partition_id()", "*")

  private def withoutEngine[T](body: => T): T = {
    restartEngine(Settings.EnginePath.key -> folder.resolve("absent").toString)
    try body
    finally restartEngine()
  }

  test("hash partitioning puts a key of each type where Spark does") {
    for (keys <- everyType.columns.map(Array(_)) :+ everyType.columns) {
      Exchanges.assertNative(agreed(placed(everyType.repartition(7, keys.toSeq.map(col): _*))))
    }
  }

  test("round-robin and single partitioning put rows where Spark does") {
    for (count <- Seq(1, 5)) Exchanges.assertNative(agreed(placed(everyType.repartition(count))))
  }

  test("a single partition keeps the order of its rows") {
    def query = everyType.repartition(1)
    assertSame(stock(query), native(query), ordered = true)
  }

  test("range partitioning puts rows where Spark does") {
    val orders: Seq[Seq[Column]] = Seq(
      Seq(col("c5").desc, col("c0").asc_nulls_last, col("c1")),
      Seq(col("c10").desc_nulls_first, col("c9")),
      Seq(col("c8")),
      Seq(col("c7").desc),
      Seq(col("id") % 2)
    )
    // With every row in the sample, the bounds do not depend on its seed.
    withSettings("spark.sql.execution.rangeExchange.sampleSizePerPartition" -> "5000") {
      for (order <- orders) Exchanges.assertNative(agreed(placed(everyType.repartitionByRange(6, order: _*))))
    }
  }

  test("2,000 partitions") {
    withSettings("spark.sql.shuffle.partitions" -> "2000") {
      val outcome = agreed(everyType.groupBy(everyType.columns.toSeq.map(col): _*).count())
      Exchanges.assertNative(outcome)
      assert(outcome.total("numPartitions") == 2000)
      assert(outcome.total("shuffleRecordsWritten") == 3000 && outcome.total("recordsRead") == 3000)
    }
  }

  test("tasks without an engine write the same partitions") {
    withSettings("spark.sql.execution.rangeExchange.sampleSizePerPartition" -> "5000") {
      val shuffles = Seq[DataFrame => DataFrame](
        _.repartition(7, col("c10"), col("c8")),
        _.repartition(5),
        _.repartition(1),
        _.repartitionByRange(6, col("c5").desc, col("id"))
      )
      for (shuffle <- shuffles) {
        val outcome = withoutEngine(agreed(placed(shuffle(everyType))))
        assert(outcome.total("tasksRunBySpark") > 0 && outcome.total("shuffleRecordsWritten") == 3000)
      }
    }
  }

  test("the engine and Spark read each other's frames and aggregate states") {
    def query = everyType
      .where("id < 50")
      .groupBy(everyType.columns.toSeq.tail.map(col): _*)
      .agg("id" -> "avg", "c7" -> "avg", "c8" -> "avg", "c8" -> "sum", "c3" -> "stddev_pop")
    val expected = stock(query).rows.sorted
    withSettings(Settings.Enabled.key -> "true", "spark.sql.adaptive.enabled" -> "false") {
      for (writtenBySpark <- Seq(true, false)) {
        val same = query
        // A second run finds the map output of the first.
        def run(inSpark: Boolean) = if (inSpark) withoutEngine(Outcome.of(same)) else Outcome.of(same)
        val (first, second) = (run(writtenBySpark), run(!writtenBySpark))
        assert(first.rows.sorted == expected && second.rows.sorted == expected)
        assert(
          (second.total("nativeTime") > 0) == writtenBySpark && (second.total("tasksRunBySpark") == 0) == writtenBySpark
        )
        assert(second.total("shuffleRecordsWritten") == 0 && second.total("recordsRead") == 50)
      }
    }
  }

  test("a damaged block is a fetch failure, and its map task runs again") {
    withSettings(Settings.Enabled.key -> "true", "spark.sql.adaptive.enabled" -> "false") {
      val query = everyType.repartition(2, col("id")).where("c3 > 0").groupBy("id").count()
      val first = Outcome.of(query)
      assert(Outcome.of(query).total("shuffleRecordsWritten") == 0)
      val file =
        Exchanges.files(local, s"shuffle_${Exchanges.of(first).head.shuffleId}_").find(_.getName.endsWith(".data")).get
      val bytes = Files.readAllBytes(file.toPath)
      bytes(100) = (bytes(100) ^ 1).toByte
      Files.write(file.toPath, bytes)

      val second = Outcome.of(query)
      assertSame(first, second)
      assert(second.total("shuffleRecordsWritten") > 0)
    }
  }

  test("the shuffle manager removes the files, checksums included") {
    val id = Exchanges.of(native(everyType.repartition(2, col("id")))).head.shuffleId
    assert(
      Exchanges.files(local, s"shuffle_${id}_").map(_.getName.split('.').last).toSet == Set("data", "index", "ADLER32")
    )
    SparkEnv.get.shuffleManager.unregisterShuffle(id)
    assert(Exchanges.files(local, s"shuffle_${id}_").isEmpty)
  }

  test("a killed engine and a failed task leave no file") {
    def query(step: Long => Long) =
      spark.range(0, 100000, 1, 1).select(udf(step).apply(col("id")).as("n")).repartition(1)
    ShuffleSuite.killsLeft.set(1)
    val retried = native(query(ShuffleSuite.killEngineAt))
    assert(retried.rows.size == 100000 && ShuffleSuite.killsLeft.get < 0)
    val before = Exchanges.files(local, "shuffle_")
    assert(native(query(ShuffleSuite.failAt)).condition.contains("FAILED_EXECUTE_UDF"))
    assert(Exchanges.files(local, "shuffle_").toSet == before.toSet && !before.exists(_.getName.contains("-")))
  }

  test("a disk that takes no more fails the task, names the file and leaves none") {
    def limitFiles(bytes: String) = Process(s"prlimit --pid ${ProcessHandle.current.pid} --fsize=$bytes:").!!
    // The engine would inherit the limit, so it starts first.
    assertEngineRan(native(everyType.repartition(2)))
    val before = Exchanges.files(local, "shuffle_").toSet
    limitFiles((4 << 20).toString)
    val outcome =
      try native(spark.range(0, 1000000, 1, 1).selectExpr("xxhash64(id)").repartition(2))
      finally limitFiles("unlimited")
    assert(outcome.error.exists(_.getMessage.contains(s"Could not write the shuffle file $local")))
    assert(Exchanges.files(local, "shuffle_").toSet == before)
  }

  test("Spark shuffles what the engine cannot, and says why") {
    def reasons(outcome: Outcome) = outcome.operators.filter(_.nodeName == "Exchange").flatMap(Reason.of)
    val setting = "spark.sql.shuffle.orderIndependentChecksum.enabled"
    assert(withSettings(setting -> "true")(reasons(agreed(everyType.repartition(2)))) == Seq(s"$setting is set"))
    val foreign = agreed(spark.range(100).select(Foreign.of(col("id"))).repartition(2))
    assert(reasons(foreign) == Seq("the type Foreign is not native"))
  }
}

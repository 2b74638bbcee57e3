package dev.bellows.spark

import java.io.{FilterOutputStream, IOException, OutputStream}
import java.net.URI
import java.nio.file.{Files, Path}
import java.util.concurrent.atomic.AtomicInteger

import scala.concurrent.{Await, Future, Promise}
import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration.DurationInt
import scala.jdk.CollectionConverters._
import scala.util.Try

import dev.bellows.spark.engine.Engine
import dev.bellows.spark.plan.Reason
import org.apache.hadoop.fs.{Path => HadoopPath, RawLocalFileSystem}
import org.apache.hadoop.fs.permission.FsPermission
import org.apache.spark.TaskContext
import org.apache.spark.sql.{DataFrame, DataFrameWriter, Row}
import org.apache.spark.sql.execution.QueryExecution
import org.apache.spark.sql.execution.command.DataWritingCommandExec
import org.apache.spark.sql.functions.{col, lit, struct, udf}
import org.apache.spark.sql.types.MetadataBuilder
import org.apache.spark.sql.util.QueryExecutionListener
import org.scalatest.concurrent.Eventually._
import org.scalatest.time.{Seconds, Span}

/** Local files under another scheme. A folder named `full` has no room. */
final class CrampedFileSystem extends RawLocalFileSystem {
  override def getUri: URI = URI.create("cramped:///")

  override protected def createOutputStreamWithMode(
      path: HadoopPath,
      append: Boolean,
      mode: FsPermission
  ): OutputStream =
    new FilterOutputStream(super.createOutputStreamWithMode(path, append, mode)) {
      override def write(bytes: Array[Byte], start: Int, length: Int): Unit =
        if (path.toString.contains("/full/")) throw new IOException("no room") else out.write(bytes, start, length)
    }
}

private object WriteSuite {
  val faultsLeft = new AtomicInteger

  /** Runs in a task, by when the engine has ended several files and is in the middle of one. */
  def withFault(fault: String)(row: Long): Long = {
    if (row == 30000 && faultsLeft.getAndDecrement() > 0) fault match {
      case "crash" => ProcessHandle.of(Engine.current.get.pid.get).get.destroyForcibly()
      case "hang"  => while (!TaskContext.get().isInterrupted()) Thread.sleep(10)
      case _       => throw new IllegalStateException(fault)
    }
    row
  }

  private def pick(values: String*) = s"element_at(array(${values.mkString(", ")}), int(id % ${values.size}) + 1)"

  val Columns: Seq[String] = Seq(
    "id",
    s"${pick("true", "false", "NULL")} AS flag",
    s"${pick("-128Y", "127Y", "0Y", "NULL")} AS tiny",
    "smallint(id - 300) AS small",
    s"${pick("-2147483648", "2147483647", "NULL", "int(id)", "7")} AS plain",
    "xxhash64(id) AS big",
    s"${pick("0F", "1.1F", "float('inf')", "NULL")} AS single",
    s"${pick("-0D", "-1e300", "-double(id)", "NULL")} AS negative",
    s"${pick("0D", "-0D", "double('nan')", "1.5D", "NULL")} AS nan",
    s"${pick("float('nan')", "-2F")} AS single_nan",
    "CAST(id * 7 - 999 AS DECIMAL(9,2)) AS d9",
    "CAST(xxhash64(id) / 100000 AS DECIMAL(18,3)) AS d18",
    "CAST(xxhash64(id) AS DECIMAL(19,0)) AS d19",
    s"CAST(${pick("'-" + "9" * 32 + "'", "'" + "9" * 32 + "'", "'-0.5'", "NULL")} AS DECIMAL(38,6)) AS d38",
    s"${pick("''", "'é'", "repeat('語', 40)", "NULL", "repeat('x', 70) || id")} AS text",
    "md5(string(id)) AS unique",
    "repeat('long', 2000) || id % 2 AS long",
    "collate(if(id % 2 = 0, 'a', 'B'), 'UTF8_LCASE') AS collated",
    s"${pick("X''", "X'FF00'", "unhex(repeat('FF', 80))", "NULL")} AS bytes",
    s"${pick("DATE'0001-01-01'", "DATE'1582-10-10'", "DATE'2024-02-29'", "NULL")} AS day",
    s"${pick("TIMESTAMP'1500-01-01 01:02:03.456789'", "timestamp_micros(-id)", "TIMESTAMP'9999-12-31 00:00:00'", "NULL")} AS at",
    "CAST(timestamp_micros(id * 999) AS TIMESTAMP_NTZ) AS wall",
    "make_ym_interval(int(id), 1) AS months",
    "make_dt_interval(int(-id), 1) AS micros",
    "CAST(NULL AS STRING) AS nothing",
    s"${pick("array(1, NULL, int(id))", "array()", "NULL", "array(NULL)")} AS list",
    "sequence(0, id % 3) AS dense",
    s"${pick("map('a', array(1D, NULL), 'b', NULL)", "map()", "NULL", "map(string(id), array())")} AS entries",
    s"${pick("named_struct('a', id, 'b', named_struct('c', 'x'))", "NULL", "named_struct('a', NULL, 'b', NULL)")} AS record",
    s"${pick("array(array(named_struct('t', timestamp_seconds(id)), NULL), array(), NULL)", "array()", "NULL")} AS deep",
    "map(named_struct('k', id), map(1, id % 2 = 0)) AS keyed"
  )
}

/** Each write is made by Spark and by the engine, and the two folders compared. */
class WriteSuite extends SparkSuite("local[2,3]") {
  import WriteSuite._

  override protected def settings: Map[String, String] =
    Map("spark.sql.session.timeZone" -> "America/Los_Angeles", "spark.sql.timeType.enabled" -> "true")

  private lazy val everything = spark.range(0, 600, 1, 2).selectExpr(Columns: _*).localCheckpoint()
  private lazy val numbers = spark.read.parquet(
    write("numbers", spark.range(0, 3000, 1, 2).selectExpr("id", "int(id % 3) AS k", "string(hash(id) % 50) AS s"))
  )

  private def fresh(): Path = Files.createTempDirectory(folder, "write").resolve("table")

  /** The operators of a write. */
  private def run(enabled: Boolean)(write: => Unit): Outcome = {
    val (earlier, ran) = (spark.emptyDataFrame.queryExecution.id, Promise[Outcome]())
    val listener = new QueryExecutionListener {
      override def onSuccess(action: String, query: QueryExecution, nanos: Long): Unit = {
        val operators = Outcome.collect(query.executedPlan) { case operator => operator }
        if (query.id > earlier && operators.exists(_.nodeName.endsWith("WriteFiles")))
          ran.trySuccess(Outcome(Nil, None, operators))
      }
      override def onFailure(action: String, query: QueryExecution, error: Exception): Unit = ()
    }
    spark.listenerManager.register(listener)
    try {
      val error = Try(withSettings(Settings.Enabled.key -> enabled.toString)(write)).failed.toOption
      if (error.isEmpty) Await.result(ran.future, 60.seconds) else Outcome(Nil, error, Nil)
    } finally spark.listenerManager.unregister(listener)
  }

  private def read(files: WrittenFiles): DataFrame =
    spark.read.option("parquet.page.verify-checksum.enabled", "true").parquet(files.root.toString)

  private def counts(outcome: Outcome): Seq[Long] = outcome.operators.collect { case command: DataWritingCommandExec =>
    Seq("numFiles", "numParts", "numOutputRows").map(command.metrics(_).value)
  }.flatten

  /** Returns Spark's files and the engine's, once they have the same names, footers, and rows in the same order. */
  private def agreedFiles(save: String => Unit): (WrittenFiles, WrittenFiles) = {
    val (expected, actual) = (WrittenFiles(fresh()), WrittenFiles(fresh()))
    val (bySpark, byEngine) =
      (run(enabled = false)(save(expected.root.toString)), run(enabled = true)(save(actual.root.toString)))
    bySpark.error.orElse(byEngine.error).foreach(throw _)
    assert(byEngine.total("tasksRunBySpark") == 0)
    val node = byEngine.operators.find(_.nodeName == "BellowsWriteFiles").getOrElse(fail(reason(byEngine)))
    assert(counts(byEngine) == counts(bySpark) && node.metrics("numOutputRows").value == counts(bySpark).last)
    assert(node.metrics("rowGroupsWritten").value == actual.footers.values.map(_.getBlocks.size).sum)
    assert(actual.all.keySet == expected.all.keySet)
    assert(actual.descriptions == expected.descriptions)
    def rows(files: WrittenFiles) = stock(read(files).select(col("*"), col("_metadata.row_index")))
    val want = rows(expected)
    want.error.foreach(throw _)
    assertSame(want, rows(actual))
    (expected, actual)
  }

  private def reason(outcome: Outcome): String =
    outcome.operators.filter(_.nodeName == "WriteFiles").flatMap(Reason.of).mkString

  private def assertSameStatistics(files: (WrittenFiles, WrittenFiles)): Unit = {
    val (expected, actual) = (files._1.statistics, files._2.statistics)
    assert(expected.nonEmpty && expected.size == actual.size)
    for ((want, got) <- expected.zip(actual) if !want.contains("no stats")) assert(got == want)
  }

  private def assertSameInDuckDB(files: (WrittenFiles, WrittenFiles), rows: Int): Unit =
    assert(WrittenFiles.compareInDuckDB(dist.getParent, files._1, files._2) == rows.toString)

  test("every type has Spark's schema and statistics, and Spark and DuckDB read it back") {
    val files = agreedFiles(everything.write.parquet)
    assertSameStatistics(files)
    assertSameInDuckDB(files, 600)
    assertSame(stock(read(files._1)), native(read(files._2)))
    assertSameStatistics(
      agreedFiles(spark.sql("SELECT NULL AS void, array(NULL) AS voids, TIME'01:02:03.456789' AS t").write.parquet)
    )
  }

  test("small pages and row groups, whose indexes and dictionaries lose no row to a filter") {
    val sizes = Map("page.row.count.limit" -> "7", "block.row.count.limit" -> "130", "dictionary.page.size" -> "300")
    val files = agreedFiles(everything.write.options(sizes.map { case (key, size) => s"parquet.$key" -> size }).parquet)
    assert(files._2.footers.values.forall(_.getBlocks.asScala.map(_.getRowCount) == Seq(130, 130, 40)))
    assertSameInDuckDB(files, 600)
    def assertKeepsRows(filters: String*) = {
      def matches(from: DataFrame) = stock(filters.map(f => from.where(f).select(lit(f), col("id"))).reduce(_ union _))
      assertSame(matches(everything), matches(read(files._2)))
    }
    assertKeepsRows("id IN (6, 7, 599)", "nan > 2", "single <= 0", "d38 < -1", "plain = 298", "record.a IS NULL")
    assertKeepsRows(s"text > '${"x" * 70}5'", "text = repeat('語', 40)", "bytes > X'FF01'", "long > 'long'")
    // Spark's filter on dictionaries takes -0.0 to be less than 0.0, whoever wrote the file.
    withSettings("parquet.filter.dictionary.enabled" -> "false")(assertKeepsRows("nan = 0", "negative >= 0"))
  }

  test("each codec") {
    for (codec <- Seq("none", "gzip", "zstd", "lz4_raw"))
      assertSameStatistics(agreedFiles(numbers.where("k > 0").write.option("compression", codec).parquet))
  }

  test("each type of timestamp, in both calendars") {
    for (
      (unit, dates, int96) <- Seq(
        ("INT96", "CORRECTED", "LEGACY"),
        ("TIMESTAMP_MICROS", "CORRECTED", "EXCEPTION"),
        ("TIMESTAMP_MILLIS", "LEGACY", "CORRECTED")
      )
    )
      withSettings(
        "spark.sql.parquet.outputTimestampType" -> unit,
        "spark.sql.parquet.datetimeRebaseModeInWrite" -> dates,
        "spark.sql.parquet.int96RebaseModeInWrite" -> int96
      )(assertSameStatistics(agreedFiles(everything.select("day", "at", "wall", "deep").write.parquet)))
  }

  test("an old date or timestamp is refused with Spark's error") {
    for ((mode, column) <- Seq("datetime" -> "day", "int96" -> "at"))
      withSettings(s"spark.sql.parquet.${mode}RebaseModeInWrite" -> "EXCEPTION") {
        def failure(enabled: Boolean) =
          run(enabled)(everything.select(column).coalesce(1).write.parquet(fresh().toString))
        val (expected, actual) = (failure(enabled = false), failure(enabled = true))
        assert(actual.raisedByEngine && actual.condition.nonEmpty && actual.condition == expected.condition)
        assert(actual.error.get.getCause.getMessage == expected.error.get.getCause.getMessage)
      }
  }

  test("field ids") {
    def id(n: Long) = new MetadataBuilder().putLong("parquet.field.id", n).build()
    val rows = numbers.select(col("id").as("a", id(1)), struct(col("s").as("c", id(3))).as("b", id(2)))
    for (enabled <- Seq(true, false))
      withSettings(
        "spark.sql.parquet.fieldId.write.enabled" -> enabled.toString,
        "spark.sql.parquet.fieldId.read.ignoreMissing" -> "true"
      )(assert(agreedFiles(rows.write.parquet)._2.descriptions.toString.contains("(STRING) = 3") == enabled))
  }

  test("partitions are escaped, and files end at maxRecordsPerFile") {
    val rows = spark
      .range(0, 60, 1, 1)
      .selectExpr(
        "id",
        s"${pick("'a/b=c%'", "''", "NULL")} AS s",
        "if(id % 2 = 0, TIMESTAMP'2020-01-01 10:00:00.5', NULL) AS t",
        "1.50 AS d",
        "double('nan') AS n",
        "id < 30 AS b"
      )
    agreedFiles(rows.write.option("maxRecordsPerFile", 6).partitionBy("s", "t", "d", "n", "b").parquet)
    agreedFiles(numbers.where("k <> 1").write.option("maxRecordsPerFile", 500).parquet)
  }

  test("sorted buckets within partitions") {
    val tables = Iterator.from(1).map(n => s"bucketed$n")
    agreedFiles(path =>
      numbers.write.partitionBy("k").bucketBy(3, "s").sortBy("id").option("path", path).saveAsTable(tables.next())
    )
  }

  test("empty outputs") {
    for (
      rows <- Seq(numbers.where("id < 0"), numbers.where("false"), numbers.where("id = 5"), numbers.where("id = 2999"))
    )
      agreedFiles(rows.write.parquet)
    val partitioned = WrittenFiles(fresh())
    assertEngineRan(
      run(enabled = true)(numbers.where("id < 0").write.partitionBy("k").parquet(partitioned.root.toString))
    )
    assert(partitioned.footers.isEmpty && partitioned.all.contains("_SUCCESS"))
  }

  test("a dynamic overwrite replaces only its partitions") {
    val files = WrittenFiles(fresh())
    for (rows <- Seq(numbers, numbers.where("k = 1 AND id < 10"))) {
      val writer = rows.write.mode("overwrite").option("partitionOverwriteMode", "dynamic").partitionBy("k")
      assertEngineRan(run(enabled = true)(writer.parquet(files.root.toString)))
    }
    assertSame(stock(numbers.where("k <> 1 OR id < 10")), stock(read(files).select("id", "k", "s")))
  }

  test("a partition with a location of its own") {
    val elsewhere = fresh()
    numbers.createOrReplaceTempView("numbers")
    spark.sql("CREATE TABLE located (id BIGINT, k INT) USING parquet PARTITIONED BY (k)")
    spark.sql(s"ALTER TABLE located ADD PARTITION (k = 1) LOCATION '$elsewhere'")
    assertEngineRan(run(enabled = true)(spark.sql("INSERT INTO located SELECT id, k FROM numbers")))
    assert(read(WrittenFiles(elsewhere)).count() == 1000 && spark.table("located").count() == 3000)
  }

  test("what the engine does not honour stays in Spark") {
    def assertStays(expected: String, writer: => DataFrameWriter[Row]) = {
      val outcome = run(enabled = true)(writer.save(fresh().toString))
      assert(outcome.error.isEmpty && reason(outcome).contains(expected))
    }
    assertStays("ORC", numbers.write.format("orc"))
    assertStays("lz4", numbers.write.option("compression", "lz4"))
    assertStays("VARIANT", numbers.selectExpr("parse_json(s) AS v").write)
    for ((key, value) <- Seq("parquet.bloom.filter.enabled#s" -> "true", "parquet.writer.version" -> "v2"))
      assertStays(key, numbers.write.option(key, value))
    for (
      (key, value) <- Seq(
        "spark.sql.parquet.writeLegacyFormat" -> "true",
        "spark.sql.maxConcurrentOutputFileWriters" -> "2"
      )
    )
      withSettings(key -> value)(assertStays(key, numbers.write.partitionBy("k")))
  }

  private def writeWith(fault: String, times: Int, to: Path): Outcome = {
    restartEngine()
    faultsLeft.set(times)
    val rows = spark.range(0, 50000, 1, 1).select(udf(withFault(fault) _).asNondeterministic()(col("id")).as("n"))
    run(enabled = true) {
      rows.write.option("maxRecordsPerFile", 10000).option("parquet.block.row.count.limit", 1000).parquet(to.toString)
    }
  }

  test("a task that fails or loses its engine leaves nothing, and its retry writes each row once") {
    val failed = WrittenFiles(fresh())
    assert(writeWith("broken", times = 3, failed.root).message.exists(_.contains("FAILED_EXECUTE_UDF")))
    assert(failed.all.isEmpty)
    for (fault <- Seq("broken", "crash")) {
      val retried = WrittenFiles(fresh())
      assertEngineRan(writeWith(fault, times = 1, retried.root))
      assert(faultsLeft.get < 0 && retried.footers.size == 5)
      assertSame(stock(spark.range(50000).toDF()), stock(read(retried)))
    }
  }

  test("another file system takes the bytes, and its failure is Spark's") {
    withSettings("fs.cramped.impl" -> classOf[CrampedFileSystem].getName) {
      agreedFiles(path => numbers.write.parquet(s"cramped://$path"))
      val files = WrittenFiles(fresh().resolve("full"))
      val rows = spark.range(0, 20000, 1, 1).selectExpr("xxhash64(id) AS n")
      assert(
        run(enabled = true)(rows.write.parquet(s"cramped://${files.root}")).condition.contains("TASK_WRITE_FAILED")
      )
      assert(files.all.isEmpty)
    }
  }

  test("a killed task leaves nothing") {
    val root = fresh()
    val running = Future {
      spark.sparkContext.setJobGroup("write", "")
      writeWith("hang", times = 1, root)
    }
    eventually(timeout(Span(60, Seconds)))(assert(faultsLeft.get == 0 && WrittenFiles(root).all.size > 2))
    spark.sparkContext.cancelJobGroup("write")
    assert(Await.result(running, 60.seconds).condition.contains("SPARK_JOB_CANCELLED"))
    eventually(timeout(Span(30, Seconds))) {
      assert(
        spark.sparkContext.statusTracker.getExecutorInfos.forall(_.numRunningTasks == 0) && WrittenFiles(
          root
        ).all.isEmpty
      )
    }
  }

  test("a task with no engine writes with Spark's writer") {
    val (rows, files) = (numbers.where("id > 5"), WrittenFiles(fresh()))
    restartEngine(Settings.EnginePath.key -> folder.resolve("absent").toString)
    try {
      val outcome = run(enabled = true)(rows.write.partitionBy("k").parquet(files.root.toString))
      assert(outcome.total("tasksRunBySpark") > 0 && counts(outcome).last == 2994)
      assertSame(stock(rows), stock(read(files).select("id", "k", "s")))
    } finally restartEngine()
  }
}

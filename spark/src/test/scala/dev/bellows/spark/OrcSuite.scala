package dev.bellows.spark

import java.nio.file.{Files, Path, Paths}

import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.spark.sql.DataFrame

/** ORC files that Spark writes. sql/orc.sql has their types and schemas. */
class OrcSuite extends OrcDigests {
  override protected def settings: Map[String, String] = Map(
    "spark.hadoop.fs.far.impl" -> classOf[FarFileSystem].getName
  )

  private def writeOrc(name: String, rows: DataFrame, options: (String, String)*): String = {
    val path = folder.resolve(name).toString
    withSettings(Settings.Enabled.key -> "false")(rows.write.options(options.toMap).orc(path))
    path
  }

  private def sameNatively(query: => DataFrame): Outcome = {
    val actual = digestWith(engine = true)(query)
    assert(actual.rows == digestWith(engine = false)(query).rows)
    assert(isNative(actual), actual.leftToSpark)
    actual
  }

  /** Every column but the first has NULLs, and the numbers need each kind of run. */
  private def mixed(rows: Long): DataFrame = spark
    .range(0, rows, 1, 1)
    .selectExpr(
      "id" +: Seq(
        "hash(id) % 2 = 0",
        "CAST(hash(id DIV 5) % 128 AS TINYINT)",
        "CAST(hash(id) % 30000 AS SMALLINT)",
        "IF(id % 97 = 0, hash(id), hash(id) % 50)",
        "shiftright(xxhash64(id), CAST(id DIV 150 % 64 AS INT))",
        "-id * id",
        "CAST(id / 7 AS FLOAT)",
        "id / 3D",
        "CAST(hash(id) / 100 AS DECIMAL(12, 2))",
        "CAST(xxhash64(id) AS DECIMAL(38, 10)) * (id % 3)",
        "concat('word ', id % 11)",
        "repeat(hex(hash(id)), CAST(id % 4 AS INT))",
        "CAST(string(id) AS BINARY)",
        "date_from_unix_date(CAST(id AS INT))",
        "timestamp_micros(id * 86400123456)",
        "array_repeat(named_struct('n', nullif(id % 3, 1), 's', string(id)), CAST(id % 4 AS INT))",
        "map(id, array(id % 2 = 0, NULL), -1, NULL)",
        "named_struct('b', IF(id % 3 = 0, NULL, id % 2 = 0), 'inner', IF(id % 5 = 0, NULL, named_struct('s', nullif(string(id % 9), '4'))))"
      ).zipWithIndex.map { case (value, i) =>
        s"IF(pmod(hash(id, $i), 8) = 0 OR id DIV 1500 % 19 = $i, NULL, $value) AS c$i"
      }: _*
    )

  /** Stripes of 5120, 5120 and 4760 rows, which are 17 row groups, in chunks that end within runs. */
  private val smallParts =
    Seq("orc.stripe.row.count" -> "5000", "orc.row.index.stride" -> "1000", "orc.compress.size" -> "1000")
  private lazy val source = writeOrc("source", mixed(15000))
  private lazy val table = writeOrc("table", spark.read.orc(source), smallParts: _*)

  private val layouts = Seq("none", "zlib", "snappy", "lzo", "lz4", "zstd").map("compression" -> _) :+
    ("orc.write.format" -> "0.11")

  for (layout <- layouts) test(s"${layout._2}: whole, and from row group to row group") {
    val path = writeOrc(layout._2, spark.read.orc(source), smallParts :+ layout: _*)
    assert(sameNatively(spark.read.orc(path)).total("stripesRead") == 3)
    val some =
      sameNatively(spark.read.orc(path).where("id IN (1500, 3999, 4000, 11900, 13500) OR id BETWEEN 1990 AND 2010"))
    assert(some.total("stripesPruned") == 1 && some.total("rowGroupsRead") == 6 && some.total("rowGroupsPruned") == 11)
  }

  test("each stripe is read by one split, of a local or a remote file") {
    for (scheme <- Seq("file", "far")) withSettings("spark.sql.files.maxPartitionBytes" -> "100k") {
      assert(sameNatively(spark.read.orc(s"$scheme://$table")).total("stripesRead") == 3)
      assert(sameNatively(spark.read.orc(s"$scheme://$table").where("id > 12500")).total("rowGroupsPruned") > 0)
    }
  }

  test("spark.sql.orc.filterPushdown turns pruning off") {
    withSettings("spark.sql.orc.filterPushdown" -> "false") {
      assert(sameNatively(spark.read.orc(table).where("id = 7")).total("rowGroupsPruned") == 0)
    }
  }

  test("orc.batchSize follows batchSize, and changes between queries") {
    def firstBatch(changes: (String, String)*): Int = withSettings(changes :+ (Settings.Enabled.key -> "true"): _*) {
      val scan = spark.read.orc(source).select("id").queryExecution.executedPlan.collectLeaves().head
      scan.executeColumnar().map(_.numRows).first()
    }
    assert(firstBatch() == 4096)
    assert(firstBatch(Settings.BatchSize.key -> "70") == 70)
    assert(firstBatch(Settings.BatchSize.key -> "70", Settings.OrcBatchSize.key -> "9000") == 9000)
    assert(firstBatch(Settings.OrcBatchSize.key -> "1") == 1)
    val refused = intercept[IllegalArgumentException](firstBatch(Settings.OrcBatchSize.key -> "0"))
    assert(refused.getMessage.contains(Settings.OrcBatchSize.key))
  }

  test("other operators take batches that are larger than their own") {
    spark.read.orc(source).createOrReplaceTempView("t")
    withSettings(Settings.BatchSize.key -> "50", Settings.OrcBatchSize.key -> "32768") {
      assertAllNative(agreed(spark.sql("""
        SELECT a.c10, sum(b.c3), max(a.place) FROM (SELECT *, rank() OVER (PARTITION BY c10 ORDER BY id) AS place FROM t) a
        JOIN t b ON a.id = b.id GROUP BY ROLLUP (a.c10)""")))
    }
  }

  test("timestamps and dates are Spark's between any zones and calendars") {
    val times = spark
      .range(0, 6000, 1, 1)
      .selectExpr(
        """timestamp_micros(CASE id % 4 WHEN 0 THEN xxhash64(id) % 90000000000000000 WHEN 1 THEN xxhash64(id) % 8000000000000000
         WHEN 2 THEN (id - 3000) * 499 * (id % 7) ELSE 1615600000000000 + id * 1200000000 END) AS t""",
        "date_from_unix_date(CAST(IF(id < 30, id - 141445, hash(id) % 800000) AS INT)) AS d"
      )
    for (writer <- Seq("UTC", "PST", "Australia/Lord_Howe"); proleptic <- Seq("false", "true")) {
      val path = inZone(writer)(writeOrc(s"times/$writer-$proleptic", times, "orc.proleptic.gregorian" -> proleptic))
      for (reader <- Seq(writer, "Europe/Amsterdam")) inZone(reader)(sameNatively(spark.read.orc(path)))
    }
  }

  private def only(table: String): Path =
    Using.resource(Files.newDirectoryStream(Paths.get(table), "*.orc"))(_.iterator.asScala.next())

  private def assertNamed(file: Path, location: String): Unit = {
    val outcome = native(spark.read.schema("id BIGINT, c11 STRING").orc(location))
    assert(outcome.condition.exists(_.startsWith("FAILED_READ_FILE")) && outcome.message.get.contains(file.toString))
    assert(outcome.raisedByEngine)
  }

  test("a damaged file fails with its name, unless corrupt files are ignored") {
    val intact = Files.readAllBytes(only(source))
    val damaged = Seq(
      intact.take(intact.length / 2),
      "id\n1\n2\n3\n4\n5\n6\n".getBytes,
      intact.take(100) ++ intact.takeRight(2000),
      intact.patch(3, Array.fill(intact.length - 3000)(-1: Byte), intact.length - 3000)
    )
    for ((bytes, i) <- damaged.zipWithIndex) {
      val file = Files.write(folder.resolve(s"damaged-$i.orc"), bytes)
      for (scheme <- Seq("file", "far")) assertNamed(file, s"$scheme://$file")
      agreed(spark.read.schema("id BIGINT").option("ignoreCorruptFiles", "true").orc(file.toString, source))
    }
  }

  test("one flipped bit, which only Hadoop's checksum shows") {
    val path = writeOrc("flipped", spark.range(0, 9000, 1, 1).selectExpr("xxhash64(id) AS id"), "compression" -> "none")
    val (file, bytes) = (only(path), Files.readAllBytes(only(path)))
    Files.write(file, bytes.updated(2000, (bytes(2000) ^ 1).toByte))
    assertNamed(file, path)
  }
}

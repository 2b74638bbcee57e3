package dev.bellows.spark

import java.nio.file.Files

import scala.jdk.CollectionConverters._
import scala.util.{Failure, Success, Try, Using}

import org.apache.hadoop.fs.Path
import org.apache.parquet.example.data.Group
import org.apache.parquet.example.data.simple.{NanoTime, SimpleGroup}
import org.apache.parquet.hadoop.example.ExampleParquetWriter
import org.apache.parquet.schema.MessageTypeParser
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.types._

/** Files that Spark's SQL cannot make, and the settings that bear on reading them. */
class ParquetSuite extends SparkSuite {
  override protected def settings: Map[String, String] = Map(
    "spark.hadoop.fs.far.impl" -> classOf[FarFileSystem].getName
  )

  private def isNative(outcome: Outcome): Boolean =
    outcome.leftToSpark.isEmpty && outcome.total("nativeTime") > 0 &&
      outcome.total("splitsReadBySpark") + outcome.total("tasksRunBySpark") == 0

  private def natively(query: => DataFrame): Outcome = {
    val outcome = agreed(query)
    assert(isNative(outcome), outcome.leftToSpark)
    outcome
  }

  private def failsAlike(query: => DataFrame): Unit = {
    val expected = stock(query)
    assert(expected.error.isDefined)
    assertSame(expected, native(query))
  }

  /** Writes a file that has none of Spark's marks. */
  private def foreign(name: String, columns: String)(rows: (Group => Any)*): String = {
    val (path, schema) = (folder.resolve(name).toString, MessageTypeParser.parseMessageType(s"message m { $columns }"))
    Using.resource(ExampleParquetWriter.builder(new Path(path)).withType(schema).build()) { writer =>
      for (fill <- rows) {
        val row = new SimpleGroup(schema)
        fill(row)
        writer.write(row)
      }
    }
    path
  }

  test("the files of parquet-testing give Spark's rows, or its error") {
    val data = dist.getParent.resolveSibling("shared/data/parquet-testing")
    assume(Files.isDirectory(data), s"$data is absent")
    val files = Using.resource(Files.list(data))(_.toList).asScala.toSeq.filter(_.toString.endsWith(".parquet")).sorted
    val compared = for {
      file <- files
      schema <- Try(spark.read.parquet(file.toString).schema).toOption
    } yield (file.getFileName, Try(compare(spark.read.schema(schema).parquet(file.toString))))
    val failures = compared.collect { case (name, Failure(cause)) => s"$name: ${cause.getMessage}" }
    if (failures.nonEmpty) fail(failures.mkString("\n"))
    val read = compared.collect { case (name, Success(Some(outcome))) => (name, isNative(outcome)) }
    val (own, bySpark) = read.partition(_._2)
    info(
      s"Spark's two readers read ${read.size} of ${files.size} files, and the engine ${100 * own.size / read.size}% of those"
    )
    bySpark.foreach { case (name, _) => info(s"left to Spark: $name") }
    assert(own.size >= 0.85 * read.size)
  }

  /** Where Spark's vectorized reader fails, its other reader gets a try. */
  private def compare(query: => DataFrame): Option[Outcome] = Iterator(true, false)
    .map { vectorized =>
      withSettings("spark.sql.parquet.enableVectorizedReader" -> vectorized.toString) {
        val (expected, actual) = (stock(query), native(query))
        assertSame(expected, actual, ordered = true)
        actual
      }
    }
    .find(_.error.isEmpty)

  test("lists of two levels, and repeated fields") {
    val file = foreign(
      "lists",
      """optional group ints (LIST) { repeated int32 element; }
        |optional group pairs (LIST) { repeated group element { required int32 a; optional int32 b; } }
        |optional group singles (LIST) { repeated group singles_tuple { optional int32 a; } }
        |repeated group bare { repeated int32 a; }""".stripMargin
    )(
      _ => (),
      row => Seq("ints", "pairs", "singles", "bare").foreach(row.addGroup),
      { row =>
        row.addGroup("ints").append("element", 1).append("element", 2)
        row.addGroup("pairs").addGroup("element").append("a", 3)
        row.addGroup("singles").addGroup("singles_tuple").append("a", 4)
        row.addGroup("bare").append("a", 5).append("a", 6)
        row.addGroup("bare")
      }
    )
    assert(natively(spark.read.parquet(file)).rows.size == 3)
  }

  test("the rebase modes decide for a file that Spark did not write") {
    val columns = "optional int32 day (DATE); optional int64 at (TIMESTAMP(MILLIS,true)); optional int96 hive;"
    def file(day: Int) = foreign(s"day$day", columns)(
      _.append("day", day).append("at", day * 86400000L).append("hive", new NanoTime(2440588 + day, 1234))
    )
    val (old, recent) = (file(-200000), file(20000))
    def read(path: String, mode: String) =
      spark.read.option("datetimeRebaseMode", mode).option("int96RebaseMode", mode).parquet(path)
    assert(natively(read(old, "LEGACY")).rows != natively(read(old, "CORRECTED")).rows)
    natively(read(recent, "EXCEPTION"))
    for (column <- Seq("day", "at", "hive")) failsAlike(read(old, "EXCEPTION").select(column))
  }

  test("names that differ in case, and field ids") {
    val file = foreign(
      "ids",
      "optional int32 twin = 1; optional int64 TWIN = 2; optional group s = 3 { optional int32 x = 4; }"
    )(
      _.append("twin", 1).append("TWIN", 2L).addGroup("s").append("x", 3)
    )
    failsAlike(spark.read.schema("twin INT").parquet(file))
    withSettings("spark.sql.caseSensitive" -> "true")(natively(spark.read.schema("TWIN BIGINT, S INT").parquet(file)))

    def field(name: String, dataType: DataType, id: Long) =
      StructField(name, dataType, metadata = new MetadataBuilder().putLong("parquet.field.id", id).build())
    val inner = StructType(Seq(field("y", IntegerType, 4), field("z", IntegerType, 9)))
    val schema = StructType(Seq(field("renamed", LongType, 2), field("t", inner, 3), field("twin2", IntegerType, 8)))
    val plain = foreign("no-ids", "optional int64 renamed;")(_.append("renamed", 1L))
    withSettings("spark.sql.parquet.fieldId.read.enabled" -> "true") {
      assert(natively(spark.read.schema(schema).parquet(file)).rows == Seq("[2,[3,null],null]"))
      failsAlike(spark.read.schema(schema).parquet(plain))
      withSettings("spark.sql.parquet.fieldId.read.ignoreMissing" -> "true")(
        natively(spark.read.schema(schema).parquet(plain))
      )
    }
  }

  test("bloom filters and page indexes prune") {
    val rows = spark
      .range(0, 3000, 1, 1)
      .selectExpr("id", "id * 2 AS even", "CAST(id * 2 AS STRING) AS text", "IF(id = 7, -0.0D, id - 1000.5D) AS d")
      .selectExpr("*", "CAST(even AS DECIMAL(30,2)) AS m", "CAST(even AS FLOAT) AS f", "CAST(even AS INT) AS i")
    val options = Seq("bloom.filter.enabled" -> "true", "enable.dictionary" -> "false", "page.row.count.limit" -> "200")
    val table = write("pruned", rows, options.map { case (key, value) => s"parquet.$key" -> value }: _*)
    def where(condition: String) = spark.read.parquet(table).where(condition)
    val absent = natively(where("even IN (101, 103) OR text = '101' OR m = 101 OR f = 101 OR i = 101 OR d = 3"))
    assert(absent.total("rowGroupsPrunedByBloomFilter") == 1 && absent.total("rowGroupsRead") == 0)
    val present = natively(where("even = 2000 AND text = '2000' AND m = 2000 AND f = 2000 AND i = 2000 AND d = -0.5"))
    assert(present.rows.size == 1 && present.total("pagesPruned") == 14 * 7)
    // Spark's own reader hashes the one zero, and so misses the other.
    assert(native(where("d = 0").select("id")).rows == Seq("[7]"))
  }

  for (scheme <- Seq("file", "far")) test(s"ignoreCorruptFiles and ignoreMissingFiles, on $scheme:") {
    val options = Seq("compression" -> "none", "parquet.block.size" -> "20000", "parquet.page.size" -> "4000")
    val intact =
      Files.readAllBytes(ParquetFiles.only(write(s"intact-$scheme", spark.range(0, 10000, 1, 1).toDF(), options: _*)))
    val table = Files.createDirectory(folder.resolve(s"damaged-$scheme"))
    def place(name: String, bytes: Array[Byte]) = Files.write(table.resolve(name), bytes)
    def read(option: String) = spark.read.schema("id BIGINT").option(option, "true").parquet(s"$scheme://$table")

    place("intact", intact)
    val gone = place("gone", intact)
    val listed = Seq.fill(2)(read("ignoreMissingFiles")).iterator
    Files.delete(gone)
    assert(agreed(listed.next()).rows.size == 10000)

    place("truncated", intact.take(500))
    place("bad-middle", intact.patch(40000, Array.fill(9000)(-1: Byte), 9000))
    val outcome = agreed(read("ignoreCorruptFiles"))
    assert(outcome.rows.size > 10000 && outcome.rows.size < 20000)
    assert(outcome.total("splitsReadBySpark") == 2 && outcome.total("rowGroupsRead") > 0)
    assert(native(read("ignoreMissingFiles")).condition.exists(_.startsWith("FAILED_READ_FILE")))
  }
}

package dev.bellows.spark

import java.nio.file.{Files, Path}

import scala.jdk.CollectionConverters._
import scala.util.{Try, Using}

import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.col
import org.apache.spark.sql.types.TimestampType

/** The example files of Apache ORC, which many writers and versions made. */
class OrcExamplesSuite extends OrcDigests {
  private val examples = dist.getParent.resolveSibling("shared/data/orc-examples")

  private def files: Seq[Path] = {
    assume(Files.isDirectory(examples), s"the public test data is absent: $examples")
    Using.resource(Files.newDirectoryStream(examples, "*.orc"))(_.asScala.toSeq.sorted)
  }

  private def read(file: Path): DataFrame = spark.read.orc(file.toString)

  /** Nothing if Spark cannot read it. */
  private def compare(file: Path, query: => DataFrame): Option[Outcome] =
    Try(digestWith(engine = false)(query)).toOption.map { expected =>
      val actual = digestWith(engine = true)(query)
      assert(actual.rows == expected.rows, file)
      actual
    }

  test("every file that Spark reads gives its rows, at least 85% of them natively") {
    val readable = files.flatMap(file => compare(file, read(file)).map(file.getFileName -> isNative(_)))
    val (native, others) = readable.partition(_._2)
    info(
      s"Spark reads ${readable.size} of ${files.size} files, and the engine ${native.size} of those: ${100 * native.size / readable.size}%"
    )
    others.foreach(file => info(s"left to Spark: ${file._1}"))
    assert(100 * native.size >= 85 * readable.size)
  }

  test("their timestamps are Spark's in a zone with daylight saving") {
    val compared = inZone("Europe/Berlin") {
      for {
        file <- files
        columns <- Try(read(file).schema.filter(_.dataType == TimestampType)).toOption if columns.nonEmpty
        outcome <- compare(file, read(file).select(columns.map(column => col(column.name)): _*))
      } yield outcome
    }
    assert(compared.size >= 5 && compared.forall(isNative))
  }

  private val filters = Seq(
    "TestOrcFile.testPredicatePushdown.orc" -> "int1 BETWEEN 300000 AND 599999",
    "TestOrcFile.testStripeLevelStats.orc" -> "string1 = 'two'",
    "TestStringDictionary.testRowIndex.orc" -> "str >= 'row 031000'",
    "demo-12-zlib.orc" -> "_col0 IN (5, 25000, 1000001, 1920800)",
    "orc_split_elim_new.orc" -> "userid = 5"
  )

  for ((name, filter) <- filters) test(s"$name WHERE $filter") {
    val file = files.find(_.endsWith(name)).get
    val outcome = compare(file, read(file).where(filter)).get
    assert(isNative(outcome) && outcome.total("rowGroupsPruned") > 0)
  }
}

package dev.bellows.spark

import java.nio.file.{Files, Path}

import scala.jdk.CollectionConverters._
import scala.sys.process.Process
import scala.util.Using

import org.apache.parquet.hadoop.ParquetFileReader
import org.apache.parquet.hadoop.metadata.ParquetMetadata
import org.apache.parquet.io.LocalInputFile
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT96

/** The files under a table's folder, by their names without the id of the job. */
final case class WrittenFiles(root: Path) {
  lazy val all: Map[String, Path] =
    if (!Files.exists(root)) Map.empty
    else {
      val paths = Using.resource(Files.walk(root))(_.toList).asScala.filter(Files.isRegularFile(_))
      paths.map(path => root.relativize(path).toString.replaceAll("-[0-9a-f]{8}-[-0-9a-f]{27}", "") -> path).toMap
    }

  lazy val footers: Map[String, ParquetMetadata] = all.collect {
    case (name, path) if name.endsWith(".parquet") =>
      name -> Using.resource(ParquetFileReader.open(new LocalInputFile(path)))(_.getFooter)
  }

  /** All that a footer should say, whoever wrote it. */
  def descriptions: Map[String, Any] = footers.map { case (name, footer) =>
    val (file, groups) = (footer.getFileMetaData, footer.getBlocks.asScala)
    val counts = groups.flatMap(_.getColumns.asScala).groupMapReduce(_.getPath)(_.getValueCount)(_ + _)
    name -> ((file.getSchema.toString, file.getKeyValueMetaData, groups.map(_.getRowCount).sum, counts))
  }

  def statistics: Seq[String] =
    for {
      (name, footer) <- footers.toSeq.sortBy(_._1)
      chunk <- footer.getBlocks.asScala.flatMap(_.getColumns.asScala)
      if chunk.getPrimitiveType.getPrimitiveTypeName != INT96
    } yield s"$name ${chunk.getPath} ${chunk.getCodec} ${chunk.getStatistics}"
}

object WrittenFiles {
  private val Compare =
    """import sys, duckdb
      |database = duckdb.connect()
      |def rows(folder):
      |    table = database.read_parquet(folder + "/**/*.parquet").project("COLUMNS(*)::VARCHAR")
      |    return sorted(map(repr, table.fetchall()))
      |expected, actual = map(rows, sys.argv[1:])
      |print(len(actual) if actual == expected else next(pair for pair in zip(expected, actual) if pair[0] != pair[1]))
      |""".stripMargin

  /** The number of rows if DuckDB reads the same from both, and else the first that differ. */
  def compareInDuckDB(project: Path, expected: WrittenFiles, actual: WrittenFiles): String = {
    val packages = Process(Seq(project.resolve("tools/fetch").toString, "duckdb")).!!.trim
    val command = Seq("python3", "-c", Compare, expected.root.toString, actual.root.toString)
    Process(command, None, "PYTHONPATH" -> packages).!!.trim
  }
}

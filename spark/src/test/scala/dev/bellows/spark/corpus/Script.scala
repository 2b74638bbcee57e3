package dev.bellows.spark.corpus

import java.nio.file.{Files, Path}

import scala.jdk.CollectionConverters._

/** One of Spark's own SQL test files, with those that it imports. */
final case class Script(name: String, settings: Seq[(String, String)], statements: Seq[String])

object Script {
  private val Block = "(?s)--QUERY-DELIMITER-START(.*?)--QUERY-DELIMITER-END".r

  /** The settings with which Spark runs a folder's files. */
  private val FolderSettings = Map(
    "nonansi" -> ("spark.sql.ansi.enabled" -> "false"),
    "postgreSQL" -> ("spark.sql.legacy.interval.enabled" -> "true"),
    "timestampNTZ" -> ("spark.sql.timestampType" -> "TIMESTAMP_NTZ")
  )

  def read(root: Path, name: String): Script = {
    val text = Files.readString(root.resolve(name))
    val imported = text.linesIterator
      .collect { case s"--IMPORT $other" => root.resolve(other.trim) }
      .filter(Files.exists(_))
      .map(Files.readString)
    val settings = for {
      case s"--SET $list" <- text.linesIterator.toSeq
      case s"$key=$value" <- list.split(',').toSeq
    } yield key.trim -> value.trim
    Script(name, name.split('/').toSeq.flatMap(FolderSettings.get) ++ settings, (imported.toSeq :+ text).flatMap(split))
  }

  def namesIn(root: Path): Seq[String] =
    Files.walk(root).toList.asScala.toSeq.map(root.relativize(_).toString).filter(_.endsWith(".sql")).sorted

  private def split(text: String): Seq[String] = Block.findFirstMatchIn(text) match {
    case Some(block) =>
      (split(block.before.toString) :+ block.group(1).trim.stripSuffix(";")) ++ split(block.after.toString)
    case None =>
      val code = text.linesIterator.filterNot(_.trim.startsWith("--")).mkString("", "\n", "\n")
      code.split(""";[ \t]*(--.*)?\n""").toSeq.map(_.trim).filter(_.nonEmpty)
  }
}

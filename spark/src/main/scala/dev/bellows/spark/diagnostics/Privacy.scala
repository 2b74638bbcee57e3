package dev.bellows.spark.diagnostics

import scala.util.matching.Regex

import org.apache.spark.bellows.Internals
import org.apache.spark.sql.internal.SQLConf

/** Prepares users' text to be stored. It redacts first, since a cut could leave half a secret that no longer matches. */
final case class Privacy(patterns: Seq[Regex]) {
  def reason(text: String): String = Privacy.cut(redact(text), Privacy.LongestReason)

  def redact(text: String): String = patterns.foldLeft(text)((left, pattern) => Internals.redact(pattern, left))

  def ++(other: Privacy): Privacy = Privacy((patterns ++ other.patterns).distinctBy(_.regex))
}

object Privacy {
  val LongestPlan = 65536
  val LongestReason = 8192

  def of(conf: SQLConf): Privacy = Privacy(conf.stringRedactionPattern.toSeq)

  /** At most `limit` characters, of which the last marks a cut. */
  def cut(text: String, limit: Int): String =
    if (text.length <= limit) text
    else text.take(if (limit > 1 && text(limit - 2).isHighSurrogate) limit - 2 else limit - 1) + "…"
}

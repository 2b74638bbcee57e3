package dev.bellows.spark.diagnostics

import scala.util.matching.Regex

import org.apache.spark.bellows.Internals

/** Prepares users' text to be stored. It redacts first, since a cut could leave half a secret that no longer matches. */
final case class Privacy(pattern: Option[Regex]) {
  def reason(text: String): String = Privacy.cut(redact(text), Privacy.LongestReason)

  def redact(text: String): String = Internals.redact(pattern, text)
}

object Privacy {
  val LongestPlan = 65536
  val LongestReason = 8192

  /** At most `limit` characters, of which the last marks a cut. */
  def cut(text: String, limit: Int): String =
    if (text.length <= limit) text
    else text.take(if (limit > 1 && text(limit - 2).isHighSurrogate) limit - 2 else limit - 1) + "…"
}

package dev.bellows.spark.ui

import scala.xml.{Node, NodeSeq, Text, Unparsed}

/** What both pages share. Text enters only as XML nodes, which escape it. The units are Spark's. */
final class Html(root: String, val date: Long => String, val duration: Long => String, val size: Long => String) {
  def overview: String = s"$root/bellows/"
  def execution(id: Long): String = s"$root/bellows/execution/?id=$id"
  def executionJson(id: Long): String = s"$root/bellows/execution/json/?id=$id"
  def sql(id: Long): String = s"$root/SQL/execution/?id=$id"
  def stage(id: Int, attempt: Int): String = s"$root/stages/stage/?id=$id&attempt=$attempt"

  def link(execution: Long): Node = <a href={this.execution(execution)}>{execution}</a>

  def fallbacks(all: Seq[FallbackReport], withExecution: Boolean): Seq[Node] =
    Html.table(
      "fallbacks",
      Seq("Operator", "Cost", "Reason", "What you can change") ++ Option.when(withExecution)("Costliest in"),
      all
    ) { fallback =>
      Seq[Any](
        Html.unbroken(fallback.operator),
        Html.unbroken(duration(fallback.millis)),
        Html.reason(fallback.reason, fallback.expression),
        fallback.advice
      ) ++
        Option.when(withExecution)(link(fallback.execution))
    }

  def verification(report: VerificationReport): Seq[Node] =
    Html.section("Verification", report.compared + report.skipped + report.mismatches > 0) {
      val mismatches = Html.table(
        "mismatches",
        Seq("Execution", "Stage", "Partition", "Operator", "Column", "Difference"),
        report.firstMismatches
      ) { found =>
        Seq(
          found.execution.map(link).toSeq,
          found.stage,
          found.partition,
          <code>{found.operator}</code>,
          found.column.mkString,
          found.difference
        )
      }
      <p id="verification" class={if (report.mismatches > 0) "alert alert-danger" else ""}>
        Fragments compared with Spark: {report.compared}. Skipped: {report.skipped}. Mismatches: {report.mismatches}.
      </p> ++ mismatches ++ report.reasons.map(reason => <p class="text-muted mb-1">Not compared: {reason}.</p>)
    }
}

object Html {
  val TableClass = "table table-bordered table-sm table-striped bellows"
  val NotAvailable: Node = <span class="text-muted">Not available</span>

  val Style: Node = <style>{
    Unparsed("""
    table.bellows td { overflow-wrap: anywhere; }
    table.bellows code { color: #333; }
    .bellows-graph { overflow: auto; max-height: 900px; margin-bottom: 1em; }
    .bellows-graph path { fill: none; stroke: #888; }
    .bellows-graph text { font-size: 12px; text-anchor: middle; fill: #111; }
    .bellows-graph rect { stroke: #666; }
    .on-GPU { fill: #9bdc7e; background: #9bdc7e; }
    .on-CPU { fill: #a8d4f7; background: #a8d4f7; }
    .on-Spark { fill: #fbc98e; background: #fbc98e; }
    .bellows-chip { padding: 1px 6px; border-radius: 4px; white-space: nowrap; }
    tr:target { outline: 2px solid #0088cc; }
    """)
  }</style>

  def section(title: String, shown: Boolean = true)(content: => Seq[Node]): Seq[Node] =
    if (shown) <h4 class="mt-4">{title}</h4> ++ content else NodeSeq.Empty

  /** Nothing, if there are no rows. */
  def table[T](id: String, headings: Seq[String], rows: Seq[T])(cells: T => Seq[Any]): Seq[Node] =
    if (rows.isEmpty) NodeSeq.Empty
    else
      <table id={id} class={TableClass}>
        <thead><tr>{headings.map(heading => <th class="text-nowrap">{heading}</th>)}</tr></thead>
        <tbody>{rows.map(row => <tr>{cells(row).map(cell => <td>{cell}</td>)}</tr>)}</tbody>
      </table>

  def unbroken(text: String): Node = <span class="text-nowrap">{text}</span>

  def chip(runsOn: String, text: String): Node = <span class={s"bellows-chip on-$runsOn"}>{text}</span>

  def reason(text: String, expression: Option[String]): Seq[Node] =
    Text(text) +: expression.map(blamed => <div><code>{blamed}</code></div>).toSeq

  def status(name: String): Node = name match {
    case "COMPLETED" => <span class="badge badge-success">Succeeded</span>
    case "FAILED"    => <span class="badge badge-danger">Failed</span>
    case _           => <span class="badge badge-info">Running</span>
  }
}

package dev.bellows.spark.ui

import scala.xml.{Node, NodeSeq}

/** The tab's first page. */
final class OverviewPage(overview: Overview, html: Html) {
  import Html._

  def render(executions: Seq[Node]): Seq[Node] =
    <p id="summary">{overview.summary.getOrElse("No query has been offered to the engine")}. <a href={
      html.overview + "json/"
    }>JSON</a></p> ++
      unreadable ++ html.verification(overview.verification) ++
      section("Costliest fallbacks", overview.fallbacks.nonEmpty)(
        html.fallbacks(overview.fallbacks, withExecution = true)
      ) ++
      section("SQL executions")(executions) ++ section("Build and executors")(build ++ executors)

  private def unreadable: Seq[Node] =
    if (overview.unreadableEvents == 0) NodeSeq.Empty
    else
      <p class="alert alert-warning">{
        overview.unreadableEvents
      } events are from a later Bellows. Upgrade this server's jar to see them.</p>

  private def build: Seq[Node] = overview.build.toSeq.map { build =>
    <p id="build">Bellows {build.bellows} on Spark {build.spark}, Scala {build.scala} and Java {build.java}.</p>
  }

  private def executors: Seq[Node] =
    table("executors", Seq("Executor", "Host", "Engine", "SIMD level", "GPUs"), overview.executors) { executor =>
      Seq(
        executor.id,
        executor.host,
        executor.problem.fold[Any](executor.engine.mkString)(problem => <span class="text-danger">{problem}</span>),
        executor.simd.getOrElse[Any](NotAvailable),
        if (executor.gpus.isEmpty) "None" else executor.gpus.map(gpu => <div>{gpu}</div>)
      )
    }
}

/** A column of the list of executions. */
final case class ExecutionColumn(heading: String, order: Ordering[ExecutionRow], cell: ExecutionRow => Any)

object ExecutionColumn {
  def all(html: Html): Seq[ExecutionColumn] = {
    def count(heading: String, of: ExecutionRow => Option[Int]) =
      ExecutionColumn(heading, Ordering.by(of), of(_).getOrElse[Any](Html.NotAvailable))
    def outcome(row: ExecutionRow) =
      Html.status(row.status) +: Option
        .when(row.mismatches > 0)(<span class="badge badge-danger ml-1">Mismatch</span>)
        .toSeq
    Seq(
      ExecutionColumn("ID", Ordering.by(_.id), row => html.link(row.id)),
      ExecutionColumn(
        "Description",
        Ordering.by(_.description),
        row => <a href={html.execution(row.id)}>{row.description}</a>
      ),
      ExecutionColumn("Status", Ordering.by(row => (row.mismatches > 0, row.status)), outcome),
      ExecutionColumn("Submitted", Ordering.by(_.submitted), row => Html.unbroken(html.date(row.submitted))),
      ExecutionColumn(
        "Duration",
        Ordering.by(_.durationMillis),
        row => Html.unbroken(row.durationMillis.map(html.duration).mkString)
      ),
      count("Native", _.native),
      count("Fallback", _.fallback),
      count("Snapshots", _.snapshots)
    )
  }
}

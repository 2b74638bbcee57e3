package dev.bellows.spark.ui

import scala.xml.{Node, NodeSeq}

import dev.bellows.spark.diagnostics.Status

/** One execution, with the snapshot that was asked for if that is still kept, and otherwise the latest. */
final class ExecutionPage(report: ExecutionReport, asked: Option[Long], html: Html) {
  import Html._

  private val id = report.execution.id
  private val shown =
    report.snapshots.find(snapshot => asked.contains(snapshot.number.toLong)).orElse(report.snapshots.lastOption)

  def render: Seq[Node] = heading ++ html.verification(report.verification) ++
    section("Fallbacks, by cost", report.fallbacks.nonEmpty)(html.fallbacks(report.fallbacks, withExecution = false)) ++
    shown.fold[Seq[Node]](<p id="snapshot">{NotAvailable}: no plan of this execution was offered to the engine.</p>)(
      details
    )

  private def heading: Seq[Node] = {
    val execution = report.execution
    <p id="execution">
      {status(execution.status)} Submitted {html.date(execution.submitted)}{
      execution.durationMillis.map(", took " + html.duration(_)).mkString
    }.
      <a id="sql" href={html.sql(id)}>Spark's SQL page</a> · <a href={html.executionJson(id)}>JSON</a>
    </p>
    <p><code class="text-body">{execution.description}</code></p>
  }

  private def details(snapshot: SnapshotReport): Seq[Node] =
    section("Plan")(choice(snapshot) ++ PlanGraph.render(snapshot.operators)) ++
      section("Stages", report.stages.nonEmpty)(stages) ++
      section("Operators")(operators(snapshot)) ++
      section("Settings")(
        table("settings", Seq("Setting", "Value"), snapshot.settings.toSeq.sorted)(_.productIterator.toSeq)
      ) ++
      section("Physical plan")(<pre id="plan">{snapshot.plan}</pre>)

  private def choice(snapshot: SnapshotReport): Seq[Node] = {
    def count(status: String) = snapshot.operators.count(_.status == status)
    val links = report.snapshots.map { other =>
      <li class={if (other eq snapshot) "page-item active" else "page-item"}>
        <a class="page-link" href={s"${html.execution(id)}&snapshot=${other.number}#snapshot"} title={
        html.date(other.time)
      }>{other.number}</a>
      </li>
    }
    <p id="snapshot">
      Snapshot {snapshot.number}, of {html.date(snapshot.time)}: {count(Status.Native)} native, {
      count(Status.Fallback)
    } fallback
      and {count(Status.OtherSpark)} other Spark operators.
      {chip("GPU", "GPU")} {chip("CPU", "Native CPU")} {chip("Spark", "Spark")}
    </p>
    <ul id="snapshots" class="pagination pagination-sm">{links}</ul>
  }

  private def stages: Seq[Node] =
    table(
      "stages",
      Seq("Stage", "Operators", "Device", "Why", "Tasks", "Task time", "In the engine", "Bytes moved"),
      report.stages
    ) { stage =>
      import stage.bytes._
      val moved = Seq(
        "input" -> input,
        "shuffle read" -> shuffleRead,
        "shuffle written" -> shuffleWritten,
        "to the GPU" -> toGpu,
        "from the GPU" -> fromGpu
      )
      Seq(
        <a href={html.stage(stage.id, stage.attempt)}>{stage.id}{
          if (stage.attempt > 0) s" (retry ${stage.attempt})" else ""
        }</a>,
        stage.operators.mkString(" → "),
        chip(stage.device.takeWhile(_ != ' '), stage.device),
        stage.why,
        stage.tasks,
        unbroken(html.duration(stage.taskMillis)),
        unbroken(html.duration(stage.engineMillis)),
        moved.collect { case (what, bytes) if bytes > 0 => <div class="text-nowrap">{html.size(bytes)} {what}</div> }
      )
    }

  private def operators(snapshot: SnapshotReport): Seq[Node] =
    table("operators", Seq("Operator", "Status", "Details", "Metrics"), snapshot.operators.reverse) { operator =>
      Seq(
        <span id={PlanGraph.anchor(operator)} class="text-nowrap">{operator.name}</span>,
        operator.runsOn
          .fold[Node](<span class="text-muted text-nowrap">{operator.status}</span>)(chip(_, operator.status)),
        <div><code>{operator.description}</code></div> ++
          operator.reason.fold[Seq[Node]](NodeSeq.Empty)(text =>
            <div class="font-weight-bold">{reason(text, operator.expression)}</div>
          ),
        operator.metrics.toSeq.sorted.map { case (name, value) => (name, value, ExecutionPage.total(value)) }.collect {
          case (name, value, total) if name.contains("output rows") || !ExecutionPage.Nothing(total) =>
            <div class="text-nowrap" title={value}>{name}: {total}</div>
        }
      )
    }
}

object ExecutionPage {
  private val Nothing = Set("0", "0.0 B")

  def missing(id: Long): Seq[Node] =
    <p>Spark has no execution {id}. It keeps as many as spark.sql.ui.retainedExecutions says.</p>

  /** Spark's text has a legend on one line, and on the next the total before the spread over tasks. */
  private def total(value: String): String = {
    val figures = value.substring(value.lastIndexOf('\n') + 1)
    if (value.startsWith("total")) figures.takeWhile(_ != '(').trim else figures
  }
}

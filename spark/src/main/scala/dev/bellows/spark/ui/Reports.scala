package dev.bellows.spark.ui

import dev.bellows.spark.diagnostics._
import org.apache.spark.sql.execution.ui.{SQLAppStatusStore, SQLExecutionUIData}

// The pages show these, and their fields are the JSON routes'.

final case class Overview(
    summary: Option[String],
    build: Option[Build],
    executors: Seq[Executor],
    verification: VerificationReport,
    fallbacks: Seq[FallbackReport],
    executions: Seq[ExecutionRow],
    unreadableEvents: Int
)

/** The counts are of the latest snapshot, and absent where there is none. */
final case class ExecutionRow(
    id: Long,
    description: String,
    status: String,
    submitted: Long,
    durationMillis: Option[Long],
    native: Option[Int],
    fallback: Option[Int],
    snapshots: Option[Int],
    mismatches: Int
)

final case class ExecutionReport(
    execution: ExecutionRow,
    verification: VerificationReport,
    fallbacks: Seq[FallbackReport],
    stages: Seq[StageReport],
    snapshots: Seq[SnapshotReport]
)

final case class VerificationReport(
    compared: Int,
    skipped: Int,
    reasons: Seq[String],
    mismatches: Int,
    firstMismatches: Seq[MismatchReport]
)

final case class MismatchReport(
    execution: Option[Long],
    stage: Int,
    partition: Int,
    operator: String,
    column: Option[String],
    difference: String
)

final case class FallbackReport(
    execution: Long,
    operator: String,
    reason: String,
    expression: Option[String],
    millis: Long,
    advice: String
)

final case class StageReport(
    id: Int,
    attempt: Int,
    operators: Seq[String],
    device: String,
    why: String,
    tasks: Int,
    taskMillis: Long,
    engineMillis: Long,
    bytes: Bytes
)

final case class SnapshotReport(
    number: Int,
    time: Long,
    settings: Map[String, String],
    plan: String,
    operators: Seq[OperatorReport]
)

/** `runsOn` is GPU, CPU or Spark, and absent for a wrapper. */
final case class OperatorReport(
    id: Int,
    name: String,
    description: String,
    status: String,
    runsOn: Option[String],
    reason: Option[String],
    expression: Option[String],
    children: Seq[Int],
    metrics: Map[String, String]
)

/** Joins what Bellows has stored to what Spark has. Spark's store decides which executions exist. */
final class Reports(ledger: Ledger, sql: SQLAppStatusStore) {

  def overview: Overview = {
    val totals = ledger.totals
    val mismatches = totals.firstMismatches.map(found => report(found.execution, found.mismatch))
    val fallbacks = totals.costliest.take(10).map { cost =>
      FallbackReport(
        cost.execution,
        cost.operator,
        cost.reason,
        None,
        cost.millis,
        Advice.on(cost.operator, cost.reason)
      )
    }
    Overview(
      Summary.of(totals),
      totals.build,
      ledger.executors,
      VerificationReport(totals.compared, totals.skipped, Nil, totals.mismatches, mismatches),
      fallbacks,
      sql.executionsList().map(execution => row(execution, ledger.execution(execution.executionId))),
      totals.unreadableEvents
    )
  }

  def execution(id: Long): Option[ExecutionReport] = sql.execution(id).map { execution =>
    val entry = ledger.execution(id).getOrElse(ExecutionEntry(id))
    val stages = ledger.stages(entry).sortBy(stage => (stage.id, stage.attempt))
    val snapshots = entry.keptSnapshots.flatMap(number => ledger.snapshot(id, number).map((number, _)))
    val operators = snapshots.lastOption.fold(Seq.empty[Operator])(_._2.operators)
    val costs = new Costs(operators, stages)
    val verified = stages.map(_.verified).foldLeft(Verified())(_ + _)

    val values = sql.executionMetrics(id)
    val metrics =
      execution.metrics.flatMap(m => values.get(m.accumulatorId).map(value => m.accumulatorId -> (m.name, value))).toMap
    val onGpu = stages.flatMap(_.accumulators.onGpu).toSet
    ExecutionReport(
      row(execution, Some(entry)),
      VerificationReport(
        verified.compared,
        verified.skipped,
        verified.reasons,
        entry.mismatches,
        entry.firstMismatches.map(report(id, _))
      ),
      costs.fallbacks.map { case (place, millis) =>
        val (name, reason) = (operators(place).name, operators(place).reason.mkString)
        FallbackReport(id, name, reason, operators(place).expression, millis, Advice.on(name, reason))
      },
      stages.map { stage =>
        import stage._
        StageReport(
          stage.id,
          attempt,
          costs.operatorsOf(stage).map(operators(_).name),
          device,
          why,
          tasks,
          taskMillis,
          engineMillis,
          bytes
        )
      },
      snapshots.map { case (number, snapshot) =>
        val reports =
          snapshot.operators.zipWithIndex.map { case (operator, place) => report(operator, place, metrics, onGpu) }
        SnapshotReport(number, snapshot.time, snapshot.settings, Operators.text(snapshot.operators), reports)
      }
    )
  }

  private def row(execution: SQLExecutionUIData, entry: Option[ExecutionEntry]): ExecutionRow = {
    val seen = entry.filter(_.snapshots > 0)
    ExecutionRow(
      execution.executionId,
      Privacy.cut(Option(execution.description).mkString, 1000),
      execution.executionStatus,
      execution.submissionTime,
      execution.completionTime.map(_.getTime - execution.submissionTime),
      seen.map(_.native),
      seen.map(_.fallback),
      seen.map(_.keptSnapshots.size),
      entry.fold(0)(_.mismatches)
    )
  }

  private def report(execution: Long, mismatch: Mismatch): MismatchReport = {
    import mismatch._
    MismatchReport(
      Some(execution).filter(_ != BellowsEvent.NoExecution),
      stage,
      partition,
      operator,
      column,
      difference
    )
  }

  private def report(
      operator: Operator,
      place: Int,
      values: Map[Long, (String, String)],
      onGpu: Set[Long]
  ): OperatorReport = {
    import operator._
    val runsOn = Some(status).collect {
      case Status.Native                       => if (metrics.exists(onGpu)) "GPU" else "CPU"
      case Status.Fallback | Status.OtherSpark => "Spark"
    }
    OperatorReport(
      place,
      name,
      description,
      status,
      runsOn,
      reason,
      expression,
      children,
      metrics.flatMap(values.get).toMap
    )
  }
}

package dev.bellows.spark.diagnostics

import org.apache.spark.SparkConf
import org.apache.spark.scheduler.{SparkListener, SparkListenerEvent}
import org.apache.spark.sql.internal.StaticSQLConf
import org.apache.spark.util.kvstore.KVStore

/** Keeps the facts in Spark's status store, within bounds. It hears nothing else, so a replay gives the same store. */
final class LedgerWriter(conf: SparkConf, store: KVStore) extends SparkListener {
  import Ledger._
  import LedgerWriter._

  private val ledger = new Ledger(store)
  private val retained = conf.getInt(StaticSQLConf.UI_RETAINED_EXECUTIONS.key, 1000)

  override def onOtherEvent(event: SparkListenerEvent): Unit = event match {
    case BellowsEvent(execution, fact, version) =>
      add(execution, if (version <= BellowsEvent.Version) fact else Unknown())
    case _ =>
  }

  private def add(id: Long, fact: Fact): Unit = {
    lazy val (totals, entry) = (ledger.totals, ledger.execution(id).getOrElse(ExecutionEntry(id)))
    fact match {
      case Unknown()    => store.write(totals.copy(unreadableEvents = totals.unreadableEvents + 1))
      case build: Build => store.write(totals.copy(build = Some(build)))

      case executor: Executor =>
        store.write(ExecutorEntry(executor.id, executor.time, executor))
        if (store.count(classOf[ExecutorEntry]) > MostExecutors)
          all(store.view(classOf[ExecutorEntry]).index(ByTime).max(1)).foreach(old =>
            store.delete(old.getClass, old.id)
          )

      case snapshot: Snapshot =>
        val number = entry.snapshots + 1
        val compact = ledger.snapshot(id, entry.snapshots).fold(snapshot)(sharing(_, snapshot))
        store.write(SnapshotEntry(key(id, number), compact))
        store.write(
          entry.copy(
            snapshots = number,
            native = snapshot.count(Status.Native),
            fallback = snapshot.count(Status.Fallback)
          )
        )
        if (number > MostSnapshots) store.delete(classOf[SnapshotEntry], key(id, number - MostSnapshots))

      case stage: Stage =>
        if (id != BellowsEvent.NoExecution && entry.stages < MostStages) {
          store.write(StageEntry(key(id, entry.stages + 1), stage))
          store.write(entry.copy(stages = entry.stages + 1))
        }
        store.write(
          totals.copy(
            gpuStages = totals.gpuStages + stage.accumulators.onGpu.size.min(1),
            tasksWithoutEngine = totals.tasksWithoutEngine + stage.tasksWithoutEngine,
            compared = totals.compared + stage.verified.compared,
            skipped = totals.skipped + stage.verified.skipped
          )
        )

      case mismatch: Mismatch =>
        val found = (totals.firstMismatches :+ FoundMismatch(id, mismatch)).take(MostMismatches)
        store.write(totals.copy(mismatches = totals.mismatches + 1, firstMismatches = found))
        // A cancelled task may speak after its execution has gone.
        for (known <- ledger.execution(id))
          store.write(
            known.copy(
              mismatches = known.mismatches + 1,
              firstMismatches = (known.firstMismatches :+ mismatch).take(MostMismatches)
            )
          )

      case Ended(time) =>
        store.write(entry.copy(ended = time))
        // A micro-batch or a command may have the same plan as the execution within it that does the work.
        if (entry.stages > 0) store.write(including(entry, totals))
        cleanUp()
    }
  }

  private def including(entry: ExecutionEntry, totals: Totals): Totals = {
    val costs = for {
      snapshot <- ledger.snapshot(entry.id, entry.snapshots).toSeq if entry.fallback > 0
      (place, millis) <- new Costs(snapshot.operators, ledger.stages(entry)).fallbacks
      operator = snapshot.operators(place)
    } yield Cost(operator.name, operator.reason.mkString, millis, entry.id, millis)
    val merged = (totals.costliest ++ costs).groupBy(cost => (cost.operator, cost.reason)).values.map { same =>
      same.maxBy(_.mostMillis).copy(millis = same.map(_.millis).sum)
    }
    totals.copy(
      executions = totals.executions + (entry.native + entry.fallback).min(1),
      native = totals.native + entry.native,
      fallback = totals.fallback + entry.fallback,
      costliest = merged.toVector.sortBy(cost => (-cost.millis, cost.operator, cost.reason)).take(MostCosts)
    )
  }

  /** As Spark does with its own: those that ended first go, and running ones count but stay. */
  private def cleanUp(): Unit = {
    val excess = store.count(classOf[ExecutionEntry]) - retained
    if (excess > 0) for (old <- all(store.view(classOf[ExecutionEntry]).index(ByEnd).first(0L).max(excess))) {
      store.delete(classOf[ExecutionEntry], old.id)
      old.keptSnapshots.foreach(number => store.delete(classOf[SnapshotEntry], key(old.id, number)))
      (1 to old.stages).foreach(number => store.delete(classOf[StageEntry], key(old.id, number)))
    }
  }
}

private object LedgerWriter {
  private val MostExecutors = 1000
  private val MostStages = 1000
  private val MostMismatches = 20
  private val MostCosts = 100

  /** Most of a plan outlasts a stage, so its text and its metrics are held once. */
  private def sharing(previous: Snapshot, next: Snapshot): Snapshot = {
    val known = previous.operators.map(operator => (operator.description, operator.metrics) -> operator).toMap
    val operators = next.operators.map { operator =>
      known.get((operator.description, operator.metrics)).fold(operator) { old =>
        if (old == operator) old
        else operator.copy(name = old.name, description = old.description, metrics = old.metrics)
      }
    }
    Snapshot(next.time, if (next.settings == previous.settings) previous.settings else next.settings, operators)
  }
}

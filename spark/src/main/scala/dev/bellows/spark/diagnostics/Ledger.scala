package dev.bellows.spark.diagnostics

import scala.annotation.meta.getter
import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.spark.util.kvstore.{KVIndex, KVStore, KVStoreView}

/** The whole application's counts, which outlast the executions that they came from. */
final case class Totals(
    @(KVIndex @getter) key: String = Ledger.TotalsKey,
    build: Option[Build] = None,
    executions: Int = 0,
    native: Long = 0,
    fallback: Long = 0,
    gpuStages: Int = 0,
    tasksWithoutEngine: Int = 0,
    compared: Int = 0,
    skipped: Int = 0,
    mismatches: Int = 0,
    firstMismatches: Seq[FoundMismatch] = Nil,
    costliest: Seq[Cost] = Nil,
    unreadableEvents: Int = 0
)

final case class FoundMismatch(execution: Long, mismatch: Mismatch)

/** The fallbacks of one operator for one reason. `execution` had the costliest of them. */
final case class Cost(operator: String, reason: String, millis: Long, execution: Long, mostMillis: Long)

/** An execution's snapshots and stages are stored apart, by number, so that the list reads none of them. */
final case class ExecutionEntry(
    @(KVIndex @getter) id: Long,
    @(KVIndex @getter)(Ledger.ByEnd) ended: Long = -1,
    snapshots: Int = 0,
    stages: Int = 0,
    native: Int = 0,
    fallback: Int = 0,
    mismatches: Int = 0,
    firstMismatches: Seq[Mismatch] = Nil
) {
  def keptSnapshots: Range = (snapshots - Ledger.MostSnapshots + 1).max(1) to snapshots
}

final case class SnapshotEntry(@(KVIndex @getter) key: String, snapshot: Snapshot)
final case class StageEntry(@(KVIndex @getter) key: String, stage: Stage)
final case class ExecutorEntry(
    @(KVIndex @getter) id: String,
    @(KVIndex @getter)(Ledger.ByTime) time: Long,
    executor: Executor
)

/** Reads our part of Spark's status store, live or on a History Server. An entry may go at any moment. */
final class Ledger(store: KVStore) {
  import Ledger._

  def totals: Totals = read(classOf[Totals], TotalsKey).getOrElse(Totals())

  def executors: Seq[Executor] = all(store.view(classOf[ExecutorEntry]).index(ByTime)).map(_.executor)

  def execution(id: Long): Option[ExecutionEntry] = read(classOf[ExecutionEntry], id)

  def snapshot(execution: Long, number: Int): Option[Snapshot] =
    read(classOf[SnapshotEntry], key(execution, number)).map(_.snapshot)

  def stages(execution: ExecutionEntry): Seq[Stage] =
    (1 to execution.stages).flatMap(number => read(classOf[StageEntry], key(execution.id, number))).map(_.stage)

  private def read[T](kind: Class[T], key: Any): Option[T] =
    try Some(store.read(kind, key))
    catch { case _: NoSuchElementException => None }
}

object Ledger {
  val MostSnapshots = 20

  private[diagnostics] final val TotalsKey = "totals"
  private[diagnostics] final val ByEnd = "ended"
  private[diagnostics] final val ByTime = "time"

  private[diagnostics] def key(execution: Long, number: Int): String = s"$execution/$number"

  private[diagnostics] def all[T](view: KVStoreView[T]): Seq[T] =
    Using.resource(view.closeableIterator())(_.asScala.toVector)
}

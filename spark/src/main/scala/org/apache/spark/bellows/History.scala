package org.apache.spark.bellows

import scala.collection.mutable

import dev.bellows.spark.diagnostics.{BellowsEvent, Ledger, LedgerWriter, Mismatch, Totals}
import org.apache.spark.SparkConf
import org.apache.spark.deploy.history.{EventFilter, EventFilterBuilder}
import org.apache.spark.scheduler.{SparkListener, SparkListenerEvent}
import org.apache.spark.sql.execution.ui.{SparkListenerSQLExecutionEnd, SparkListenerSQLExecutionStart}
import org.apache.spark.status.{AppHistoryServerPlugin, ElementTrackingStore}
import org.apache.spark.ui.SparkUI

/** A History Server finds this as a service. An application without our events gets no tab. */
private[spark] final class HistoryPlugin extends AppHistoryServerPlugin {
  override def createListeners(conf: SparkConf, store: ElementTrackingStore): Seq[SparkListener] =
    Seq(new LedgerWriter(conf, store))

  override def setupUI(ui: SparkUI): Unit =
    if (new Ledger(ui.store.store).totals != Totals()) ui.attachTab(new BellowsTab(ui))
}

/** When a History Server compacts a rolled log, our events go with the executions that Spark drops. Mismatches stay. */
private[spark] final class CompactionFilter extends SparkListener with EventFilterBuilder {
  private val running = mutable.Set.empty[Long]

  override def onOtherEvent(event: SparkListenerEvent): Unit = event match {
    case start: SparkListenerSQLExecutionStart => running += start.executionId
    case end: SparkListenerSQLExecutionEnd     => running -= end.executionId
    case _                                     =>
  }

  override def createFilter(): EventFilter = new EventFilter {
    private val kept = running.toSet + BellowsEvent.NoExecution

    override def statistics(): Option[EventFilter.FilterStatistics] = None

    override def acceptFn(): PartialFunction[SparkListenerEvent, Boolean] = { case event: BellowsEvent =>
      kept(event.execution) || event.fact.isInstanceOf[Mismatch]
    }
  }
}

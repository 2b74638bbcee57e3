package org.apache.spark.bellows

import java.util.concurrent.{ScheduledExecutorService, TimeoutException}

import org.apache.spark.SparkContext
import org.apache.spark.internal.Logging
import org.apache.spark.scheduler.{SparkListener, SparkListenerEvent}
import org.apache.spark.util.ThreadUtils
import org.apache.spark.util.kvstore.KVStore

/** The driver's listener bus and status store, which only Spark's own package may use. */
object Listening extends Logging {
  private val DrainMillis = 10000L

  def post(spark: SparkContext, event: SparkListenerEvent): Unit = spark.listenerBus.post(event)

  /** A queue of our own neither waits for other listeners nor holds them up. */
  def listen(spark: SparkContext, listeners: SparkListener*): Unit =
    listeners.foreach(spark.listenerBus.addToQueue(_, "bellows"))

  def drain(spark: SparkContext): Unit =
    try spark.listenerBus.waitUntilEmpty(DrainMillis)
    catch {
      case _: TimeoutException => logWarning("Listeners are behind, so the event log may lack Bellows's last events")
    }

  def store(spark: SparkContext): KVStore = spark.statusStore.store

  def timer(name: String): ScheduledExecutorService = ThreadUtils.newDaemonSingleThreadScheduledExecutor(name)
}

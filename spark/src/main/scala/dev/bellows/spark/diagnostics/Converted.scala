package dev.bellows.spark.diagnostics

import dev.bellows.spark.Settings
import dev.bellows.spark.Settings.propertiesOf
import org.apache.spark.bellows.Listening
import org.apache.spark.scheduler.SparkListenerEvent
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.{QueryExecution, SQLExecution, SparkPlan}
import org.apache.spark.sql.internal.SQLConf

/** The moment of a conversion. It is also a tag, since a plan may run long after, and many times. */
final case class Converted(execution: Long, time: Long, settings: Map[String, String], privacy: Privacy)

object Converted {
  private val Tag = TreeNodeTag[Converted]("bellows.converted")

  /** No other setting is ever stored. */
  private val Ours = Seq(Settings.Enabled, Settings.BatchSize, Settings.Simd, Settings.Verify, Settings.FailOnMismatch)
  private val WhenSet =
    Seq(Settings.Gpu, Settings.OrcBatchSize, Settings.MemoryMiB, Settings.GpuMemoryMiB).map(_.key) ++
      Seq("spark.io.encryption.enabled", "spark.task.resource.gpu.amount")
  private val Sparks = Seq(
    SQLConf.ADAPTIVE_EXECUTION_ENABLED.key,
    SQLConf.ANSI_ENABLED.key,
    SQLConf.AUTO_BROADCASTJOIN_THRESHOLD.key,
    SQLConf.CASE_SENSITIVE.key,
    SQLConf.FILES_MAX_PARTITION_BYTES.key,
    SQLConf.SESSION_LOCAL_TIMEZONE.key,
    SQLConf.SHUFFLE_PARTITIONS.key
  )

  def of(operator: SparkPlan): Option[Converted] = operator.getTagValue(Tag)

  /** This is all that the query's own thread does for the tab. */
  def note(session: SparkSession, plan: SparkPlan): Unit = {
    val (spark, conf) = (session.sparkContext, session.sessionState.conf)
    val properties = propertiesOf(conf)
    val settings =
      Map(Settings.Gpu.key -> "auto") ++ Ours.map(setting => setting.key -> setting.from(properties).toString) ++
        WhenSet.flatMap(key => properties(key).map(key -> _)) ++ Sparks.map(key => key -> conf.getConfString(key))
    val execution = executionOf(spark.getLocalProperty)
    val converted = Converted(execution, System.currentTimeMillis(), settings, Privacy.of(conf))
    plan.setTagValue(Tag, converted)
    for (query <- Option(SQLExecution.getQueryExecution(execution))) Listening.post(spark, Noted(converted, query))
  }

  def executionOf(localProperty: String => String): Long =
    Option(localProperty(SQLExecution.EXECUTION_ID_KEY)).fold(BellowsEvent.NoExecution)(_.toLong)
}

/** What only the Recorder hears. */
sealed trait Unlogged extends SparkListenerEvent {
  override final def logEvent: Boolean = false
}

private final case class Noted(converted: Converted, query: QueryExecution) extends Unlogged

/** A task's word on a fragment that it was to verify. */
final case class Verdict(stage: Int, verified: Verified) extends Unlogged

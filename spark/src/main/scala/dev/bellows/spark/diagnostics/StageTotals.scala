package dev.bellows.spark.diagnostics

import scala.collection.mutable

import dev.bellows.spark.Settings
import dev.bellows.spark.fragment.Metrics.Labels
import org.apache.spark.scheduler.StageInfo

/** Sums up the stages of one execution, from their accumulators. */
private final class StageTotals {

  /** An accumulator's value spans stages: an exchange's serves the one that writes and those that read. */
  private val before = mutable.Map.empty[Long, Long]

  def accumulators: collection.Set[Long] = before.keySet

  def of(stage: StageInfo, verified: Verified, gpuMode: Option[String]): Stage = {
    val growths = for {
      accumulator <- stage.accumulables.values.toSeq
      name <- accumulator.name
      value <- accumulator.value.collect { case number: Long => number }
    } yield (name, accumulator.id, (value - before.put(accumulator.id, value).getOrElse(0L)).max(0))
    val byName = growths.groupBy(_._1).withDefaultValue(Nil)
    def sum(name: String) = byName(name).map(_._3).sum
    def internal(name: String) = sum(s"internal.metrics.$name")
    def tasks(name: String) = byName(name).map(_._3).maxOption.getOrElse(0L).toInt
    def ids(name: String) = byName(name).map(_._2).sorted

    val engineRan = byName(Labels.Time).nonEmpty
    val (device, why) =
      if (stage.failureReason.isDefined && !engineRan) ("Unknown", "it failed, and only tasks that succeed report")
      else deviceOf(engineRan, tasks, gpuMode.fold("auto")(_.trim.toLowerCase))
    val bytes = Bytes(
      internal("input.bytesRead"),
      internal("shuffle.read.localBytesRead") + internal("shuffle.read.remoteBytesRead"),
      internal("shuffle.write.bytesWritten"),
      sum(Labels.BytesToGpu),
      sum(Labels.BytesFromGpu)
    )
    val updated = growths.collect { case (name, id, _) if !name.startsWith("internal.") => id }.sorted
    Stage(
      stage.stageId,
      stage.attemptNumber(),
      stage.numTasks,
      tasks(Labels.TasksInSpark),
      device,
      why,
      internal("executorRunTime"),
      sum(Labels.Time) / 1000000,
      bytes,
      verified,
      Accumulators(updated, ids("shuffle records written"), ids(Labels.OnGpu))
    )
  }

  private def deviceOf(engineRan: Boolean, tasks: String => Int, gpuMode: String): (String, String) = {
    def counted(labels: Seq[String]) = labels.filter(tasks(_) > 0).map(label => s"$label (${tasks(label)})")
    val (onCpu, withoutEngine) =
      (counted(Labels.OnCpu.values.toSeq :+ Labels.GpuFallbacks), counted(Seq(Labels.TasksInSpark)))
    val onGpu = counted(Seq(Labels.OnGpu))
      .map(_ + (if (gpuMode == "always") s": ${Settings.Gpu.key} is always" else ": estimated to be faster"))
    val (device, causes) =
      if (onGpu.nonEmpty) (if (onCpu.isEmpty) "GPU" else "GPU and CPU", onGpu ++ onCpu)
      else if (onCpu.nonEmpty) ("CPU", onCpu)
      else if (engineRan) ("CPU", Seq(if (gpuMode == "off") s"${Settings.Gpu.key} is off" else "its tasks have no GPU"))
      else ("Spark", Option.when(withoutEngine.isEmpty)("no native operator ran").toSeq)
    (device, (causes ++ withoutEngine.map(_ + ": the engine was down, or it was a last retry")).mkString("; "))
  }
}

package dev.bellows.spark.diagnostics

import com.fasterxml.jackson.annotation.{JsonSubTypes, JsonTypeInfo}
import com.fasterxml.jackson.annotation.JsonSubTypes.Type
import com.fasterxml.jackson.databind.annotation.JsonDeserialize
import org.apache.spark.scheduler.SparkListenerEvent

/**
 * All that Bellows adds to an event log. Stored logs hold this class's name and every field's in this file, so within a
 * version a field may be added, with a default, and none may change.
 *
 * @param execution
 *   the id of an SQL execution, or NoExecution
 */
final case class BellowsEvent(execution: Long, fact: Fact, version: Int = BellowsEvent.Version)
    extends SparkListenerEvent

object BellowsEvent {
  val Version = 1
  val NoExecution: Long = -1
}

@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind", defaultImpl = classOf[Unknown])
@JsonSubTypes(
  Array(
    new Type(value = classOf[Build], name = "build"),
    new Type(value = classOf[Executor], name = "executor"),
    new Type(value = classOf[Snapshot], name = "snapshot"),
    new Type(value = classOf[Stage], name = "stage"),
    new Type(value = classOf[Mismatch], name = "mismatch"),
    new Type(value = classOf[Ended], name = "ended")
  )
)
sealed trait Fact extends Serializable

/** A kind of fact from a later release. */
final case class Unknown() extends Fact

final case class Build(bellows: String, spark: String, scala: String, java: String) extends Fact

/** `problem` says why the engine could not be asked for `engine`, `simd` and the models of the GPUs. */
final case class Executor(
    id: String,
    host: String,
    time: Long,
    engine: Option[String],
    simd: Option[String],
    gpus: Seq[String],
    problem: Option[String]
) extends Fact

/** A whole plan after a conversion. Children come before their parents, so the root is last. */
final case class Snapshot(time: Long, settings: Map[String, String], operators: Seq[Operator]) extends Fact {
  def count(status: String): Int = operators.count(_.status == status)
}

/**
 * @param children
 *   places in the snapshot. An operator that is shared is there once, with several parents
 * @param metrics
 *   accumulators, whose names and values are in Spark's SQL store
 */
final case class Operator(
    name: String,
    description: String,
    status: String,
    reason: Option[String],
    expression: Option[String],
    children: Seq[Int],
    @JsonDeserialize(contentAs = classOf[java.lang.Long]) metrics: Seq[Long]
)

object Status {
  val Native = "Native"
  val Fallback = "Fallback"
  val OtherSpark = "Other Spark"
  val Wrapper = "Wrapper"
}

/** One attempt of a stage of Spark's scheduler. */
final case class Stage(
    id: Int,
    attempt: Int,
    tasks: Int,
    tasksWithoutEngine: Int,
    device: String,
    why: String,
    taskMillis: Long,
    engineMillis: Long,
    bytes: Bytes,
    verified: Verified,
    accumulators: Accumulators
) extends Fact

final case class Bytes(input: Long, shuffleRead: Long, shuffleWritten: Long, toGpu: Long, fromGpu: Long)

/** Counts runs of fragments. One that was compared in part is among the `compared`, and adds to `reasons`. */
final case class Verified(compared: Int = 0, skipped: Int = 0, reasons: Seq[String] = Nil) {
  def +(other: Verified): Verified =
    Verified(compared + other.compared, skipped + other.skipped, (reasons ++ other.reasons).distinct.take(20))
}

/** These tie a stage to operators: all that it updated, the one of the exchange that it wrote, and those of the GPU. */
final case class Accumulators(
    @JsonDeserialize(contentAs = classOf[java.lang.Long]) updated: Seq[Long],
    @JsonDeserialize(contentAs = classOf[java.lang.Long]) written: Seq[Long],
    @JsonDeserialize(contentAs = classOf[java.lang.Long]) onGpu: Seq[Long]
)

/** The engine and Spark disagreed. It has no value of any row. */
final case class Mismatch(stage: Int, partition: Int, operator: String, column: Option[String], difference: String)
    extends Fact {
  def sentence: String =
    s"Bellows and Spark disagree in stage $stage, partition $partition, on " +
      s"${column.fold("")(name => s"the column $name of ")}$operator: $difference"
}

/** An execution's last fact. */
final case class Ended(time: Long) extends Fact

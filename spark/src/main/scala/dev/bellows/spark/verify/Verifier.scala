package dev.bellows.spark.verify

import scala.util.{DynamicVariable, Failure, Success, Try}
import scala.util.chaining._
import scala.util.hashing.byteswap64

import dev.bellows.spark.Driver
import dev.bellows.spark.diagnostics.{Converted, Mismatch, Verdict, Verified}
import dev.bellows.spark.fragment.Watcher
import org.apache.spark.{Partition, SparkException, SparkThrowable, TaskContext}
import org.apache.spark.bellows.Internals
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{InterpretedOrdering, UnsafeProjection}

/** A mismatch on its way to the driver. */
final case class Finding(execution: Long, mismatch: Mismatch, failsJob: Boolean)

/** One task's verification of one fragment. `partitions` has the task's partition of each check's RDD, by its id. */
final class Verifier private (plan: Verification, partitions: Map[Int, Partition], task: TaskContext) {
  private var compared = false
  private var reasons = plan.skipped
  private var reported = false

  def watch[T](output: Iterator[T], watcher: Watcher[T]): Iterator[T] = {
    task.addTaskCompletionListener[Unit](_ =>
      if (!task.isFailed()) conclude(Some("the task did not read all of its output"))
    )
    val (watched, repeated) = plan.checks.partition(_.engine.isEmpty)
    def runAgain(): Unit = repeated.foreach(check => aside(repeat(check)).foreach(raise))
    if (plan.comesFirst) runAgain()
    val readings = watched.map(check => (check, new Reading(check)))
    output.tapEach(watcher.rowsOf(_).foreach(row => readings.foreach(_._2.add(row)))) ++ {
      for (fault <- watcher.fault) raise((plan.top, Difference(None, fault)))
      for ((check, reading) <- readings) aside(compare(check, reading)).foreach(raise)
      if (!plan.comesFirst) runAgain()
      conclude(None)
      Iterator.empty
    }
  }

  private def repeat(check: Check): Option[(String, Difference)] = {
    val reading = new Reading(check)
    Try(check.engine.foreach(rowsOf(_).foreach(reading.add))) match {
      case Success(_)     => compare(check, reading)
      case Failure(error) => giveUp("the engine", error)
    }
  }

  /** Blames the lowest operator that differs. */
  private def compare(check: Check, engine: Reading): Option[(String, Difference)] = {
    def inSpark() = Try(new Digest(check.columns).tap(digest => rowsOf(check.spark).foreach(digest.add)))
    var isBounded = true
    lazy val terms = Try(check.allTerms.map(rowsOf(_).map(Verifier.magnitude).sum).sum).recover { case error =>
      giveUp("Spark", error)
      isBounded = false
      Double.PositiveInfinity
    }.get
    var isSettled = check.isWhole
    val difference = inSpark() match {
      case Success(spark) =>
        val found = engine.digest.differenceFrom(spark, terms).orElse(engine.disorder)
        // Spark takes some functions for deterministic that are not, such as aes_encrypt and many a UDF.
        if (found.isDefined && inSpark().toOption.exists(_.differenceFrom(spark, terms).isDefined)) {
          reasons :+= s"Spark's own answer changes from run to run in ${check.operator.takeWhile(_.isLetter)}"
          isSettled = false
          None
        } else {
          compared ||= isBounded
          found
        }
      case Failure(error: SparkThrowable) if Option(error.getSqlState).exists(_.startsWith(Verifier.DataErrors)) =>
        Some(Difference(None, s"Spark raises ${error.getCondition}, and Bellows nothing"))
      case Failure(error) => giveUp("Spark", error)
    }
    val lower = if (difference.isEmpty && isSettled) check.sorts else check.below
    lower.iterator.flatMap(repeat).nextOption().orElse(difference.map((check.operator, _)))
  }

  private def giveUp(side: String, error: Throwable): None.type = {
    if (task.isInterrupted() || Internals.fetchFailure(task).isDefined) throw error
    reasons :+= s"a second run in $side failed with ${error.getClass.getSimpleName}"
    None
  }

  private def rowsOf(rdd: RDD[InternalRow]): Iterator[InternalRow] = rdd.iterator(partitions(rdd.id), task)

  private def aside[T](work: => T): T = Verifier.busy.withValue(true)(Internals.withoutMetrics(task)(work))

  private def raise(found: (String, Difference)): Unit = {
    val (operator, Difference(column, text)) = found
    val mismatch = Mismatch(task.stageId(), task.partitionId(), operator, column, text)
    compared = true
    if (plan.failOnMismatch) conclude(None)
    Driver.tell(Finding(Converted.executionOf(task.getLocalProperty), mismatch, plan.failOnMismatch))
    if (plan.failOnMismatch) throw new SparkException(mismatch.sentence)
  }

  private def conclude(cutShort: Option[String]): Unit = if (!reported) {
    reported = true
    val all = reasons ++ cutShort.filter(_ => plan.checks.nonEmpty && !plan.comesFirst)
    Driver.tell(Verdict(task.stageId(), if (compared) Verified(1, 0, all) else Verified(0, 1, all)))
  }

  /** The engine's side of a check. */
  private final class Reading(check: Check) {
    val digest = new Digest(check.columns)
    var disorder: Option[Difference] = None

    private val ordering = new InterpretedOrdering(check.order)
    private lazy val toUnsafe = UnsafeProjection.create(check.columns.map(_.dataType).toArray)
    private var previous: Option[InternalRow] = None

    def add(row: InternalRow): Unit = {
      // A row of a batch cannot give a value of every type.
      val unsafe = toUnsafe(row)
      digest.add(unsafe)
      if (check.order.nonEmpty) {
        val kept = unsafe.copy()
        if (previous.exists(ordering.gt(_, kept))) disorder = Some(Difference(None, "the rows are out of order"))
        previous = Some(kept)
      }
    }
  }
}

object Verifier {

  /** The class of SQL states for overflows, bad casts and the like. */
  private val DataErrors = "22"

  /** A check runs other fragments, which have had their own. */
  private val busy = new DynamicVariable(false)

  private def magnitude(doubles: InternalRow): Double =
    (0 until doubles.numFields).filterNot(doubles.isNullAt).map(doubles.getDouble(_).abs).filter(_.isFinite).sum

  /** The chosen tasks are spread evenly over a stage, and a retry is chosen if its first attempt was. */
  def of(plan: Verification, partitions: Map[Int, Partition], task: TaskContext): Option[Verifier] = {
    val start = (byteswap64(task.stageId() + 1L) >>> 11).toDouble / (1L << 53).toDouble
    val chosen = (start + task.partitionId() * plan.fraction) % 1 < plan.fraction
    Option.when(chosen && !busy.value)(new Verifier(plan, partitions, task))
  }
}

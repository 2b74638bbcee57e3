package dev.bellows.spark.verify

import dev.bellows.spark.Settings
import dev.bellows.spark.diagnostics.Privacy
import dev.bellows.spark.plan._
import dev.bellows.spark.translate.Functions
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{BindReferences, SortOrder}
import org.apache.spark.sql.execution.{FilterExec, LocalLimitExec, RDDScanExec, SparkPlan}

/**
 * Compares an operator's output, in the engine and in Spark.
 *
 * @param engine
 *   a second run, or None for what the fragment itself emits
 * @param order
 *   what the engine's rows must be sorted by
 * @param below
 *   the checks of its inputs, which tell whether a difference starts here
 */
private final case class Check(
    operator: String,
    columns: IndexedSeq[Column],
    order: Seq[SortOrder],
    engine: Option[RDD[InternalRow]],
    spark: RDD[InternalRow],
    below: Seq[Check]
) {
  def rdds: Seq[RDD[_]] = engine.toSeq ++ (spark +: below.flatMap(_.rdds))

  def isWhole: Boolean = !columns.exists(_.agreement == Agreement.Open)
}

/**
 * What the chosen tasks check of one fragment.
 *
 * @param skipped
 *   what the checks leave out, and why
 */
final class Verification private (
    private[verify] val fraction: Double,
    private[verify] val failOnMismatch: Boolean,
    private[verify] val top: String,
    private[verify] val checks: Seq[Check],
    private[verify] val skipped: Seq[String]
) extends Serializable {
  def rdds: Seq[RDD[_]] = checks.flatMap(_.rdds)
}

object Verification {

  /** For the fragment that ends in `top`. Its rows are those of `source`, which is `top` unless that only hands them on. */
  def of(top: SparkPlan, source: SparkPlan, emitsRows: Boolean = true): Option[Verification] = {
    val properties = Settings.propertiesOf(top.conf)
    Some(Settings.Verify.from(properties)).filter(_ > 0).map { fraction =>
      val planner = new Planner(Privacy(top.conf.stringRedactionPattern))
      val checks = if (top eq source) planner.checks(top, watched = true) else planner.ofOutput(top, source, emitsRows)
      new Verification(
        fraction,
        Settings.FailOnMismatch.from(properties),
        planner.label(top),
        checks,
        planner.skipped.distinct
      )
    }
  }

  private final class Planner(privacy: Privacy) {
    var skipped: Seq[String] = Vector.empty

    def label(operator: SparkPlan): String =
      Privacy.cut(privacy.redact(operator.simpleString(operator.conf.maxToStringFields)), LongestLabel)

    def ofOutput(top: SparkPlan, source: SparkPlan, emitsRows: Boolean): Seq[Check] = {
      val below = checks(source, watched = false)
      Repeatable.of(source) match {
        case Right(settled) if emitsRows && !settled.provisional =>
          Seq(Check(label(top), columns(source, settled), Nil, None, BellowsExec.inputInSpark(source).execute(), below))
        case Right(_) if below.nonEmpty => below
        case other => skip(other.left.getOrElse(s"${top.nodeName} has no native input to compare"), below)
      }
    }

    /** The checks of the largest parts of a fragment that can be compared. */
    def checks(plan: SparkPlan, watched: Boolean): Seq[Check] = plan match {
      case _: BellowsBoundaryExec | _: BellowsBroadcastExchangeExec | _: BellowsTakeExec => Nil
      case operator: BellowsExec =>
        val inputs = operator match {
          case join: BellowsJoinExec if join.regroupsInputs => Nil
          case _                                            => operator.children
        }
        val below = inputs.flatMap(checks(_, watched = false))
        Repeatable.of(operator).fold(skip(_, below), settled => Seq(check(operator, settled, watched, below)))
      case _ => Nil
    }

    private def check(operator: BellowsExec, settled: Repeatable, watched: Boolean, below: Seq[Check]): Check = {
      val (order, inSpark) = operator match {
        case sort: BellowsSortExec                    => (sort.sortOrder, sort.inSpark)
        case first: FirstRowsExec if first.limit >= 0 => (first.sortOrder, LocalLimitExec(first.limit, first.inSpark))
        case _                                        => (Nil, operator.inSpark)
      }
      // Spark stops reading first rows before it has seen their end.
      val again = Option.unless(watched && !settled.provisional && !operator.isInstanceOf[FirstRowsExec]) {
        settle(operator, RDDScanExec(operator.output, operator.unverifiedRows, "Bellows")).execute()
      }
      val expected = settle(operator, inSpark)
      val sorted = BindReferences.bindReferences(order, operator.output)
      Check(label(operator), columns(operator, settled, Some(expected)), sorted, again, expected.execute(), below)
    }

    /** Has Spark take the step after which the rows of both sides must be the same. */
    private def settle(operator: BellowsExec, rows: SparkPlan): SparkPlan = operator match {
      case scan: BellowsScanExec =>
        scan.dataFilters.filterNot(Functions.canRaise).foldLeft(rows)((input, filter) => FilterExec(filter, input))
      case aggregate: BellowsHashAggregateExec if aggregate.isPartial || aggregate.emitsStates =>
        aggregate.finishedInSpark(rows)
      case _ => rows
    }

    private def columns(
        operator: SparkPlan,
        settled: Repeatable,
        compared: Option[SparkPlan] = None
    ): IndexedSeq[Column] = {
      val all = compared.getOrElse(operator).output.map { column =>
        Column(Privacy.cut(privacy.redact(column.name), LongestLabel), column.dataType, settled(column))
      }
      // An exchange only repeats what its input has said.
      val open = all.filter(_.agreement == Agreement.Open).map(_.name)
      if (open.nonEmpty && compared.isDefined)
        skipped :+= Privacy.cut(
          s"in ${operator.nodeName}, the order of rows decides ${open.mkString(", ")}",
          LongestLabel
        )
      all.toIndexedSeq
    }

    private def skip(reason: String, others: Seq[Check]): Seq[Check] = {
      skipped :+= Privacy.cut(privacy.redact(reason), LongestLabel)
      others
    }
  }

  private val LongestLabel = 500
}

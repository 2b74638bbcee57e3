package dev.bellows.spark.keyfilter

import dev.bellows.spark.translate.Functions.neverRaises
import dev.bellows.spark.translate.Infallible
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.{AggregateExpression, Average, Count, Max, Min, Sum}
import org.apache.spark.sql.catalyst.optimizer.JoinSelectionHelper
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.execution.{FilterExec, LeafExecNode, ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, BroadcastQueryStageExec, ShuffleQueryStageExec}
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.exchange.{BroadcastExchangeLike, Exchange, ShuffleExchangeLike}
import org.apache.spark.sql.execution.joins.{BaseJoinExec, BroadcastHashJoinExec}
import org.apache.spark.sql.types.{DecimalType, DoubleType}

/** A join's keys, as expressions on the output of a plan below it. */
private final case class Keyed(plan: SparkPlan, keys: Seq[Expression])

/**
 * Two shuffles below a join. A row of `target` changes nothing in the join's output unless `source` has its keys.
 *
 * @param side
 *   the input of the join that holds `source`
 */
private final case class KeyRoute(source: Keyed, target: Keyed, side: SparkPlan)

private object KeyRoute extends JoinSelectionHelper {

  def of(join: BaseJoinExec): Seq[KeyRoute] = {
    val (left, right) = (Keyed(join.left, join.leftKeys), Keyed(join.right, join.rightKeys))
    val directions = join.joinType match {
      case _ if join.leftKeys.isEmpty || isNullAware(join) => Nil
      case _: InnerLike | LeftSemi                         => Seq(left -> right, right -> left)
      case LeftOuter | LeftAnti | _: ExistenceJoin         => Seq(left -> right)
      case RightOuter                                      => Seq(right -> left)
      case _                                               => Nil
    }
    for {
      (from, to) <- directions
      // Should the filter leave no row, adaptive execution drops an inner join with all that is left of its inputs.
      if stageHidesNoError(to.plan) && (directions.size == 1 || stageHidesNoError(from.plan))
      target <- shuffleBelow(to)
      source <- shuffleBelow(from)
      if (source.keys ++ target.keys).forall(key => key.deterministic && neverRaises(key))
    } yield KeyRoute(source, target, from.plan)
  }

  /** The input of a partial aggregate, if rows can be dropped there instead. */
  def belowAggregate(rows: Keyed): Option[Keyed] = rows.plan match {
    case aggregate: BaseAggregateExec if hidesNoError(aggregate) => step(rows)
    case _                                                       => None
  }

  private def isNullAware(join: BaseJoinExec): Boolean = join match {
    case broadcast: BroadcastHashJoinExec => broadcast.isNullAwareAntiJoin
    case _                                => false
  }

  private def shuffleBelow(rows: Keyed): Option[Keyed] = rows.plan match {
    case _: ShuffleExchangeLike | _: ShuffleQueryStageExec => Some(rows)
    case _                                                 => step(rows).flatMap(shuffleBelow)
  }

  private def stageHidesNoError(plan: SparkPlan): Boolean = plan match {
    case _: Exchange | _: AQEShuffleReadExec | _: LeafExecNode => true
    case operator => hidesNoError(operator) && operator.children.forall(stageHidesNoError)
  }

  /** The input that each row's keys come from unchanged. */
  private def step(rows: Keyed): Option[Keyed] = {
    def in(child: SparkPlan, columns: Seq[NamedExpression]*): Option[Keyed] = {
      val keys = columns.foldLeft(rows.keys)((keys, named) => keys.map(inlined(_, named)))
      Option.when(keys.forall(_.references.subsetOf(child.outputSet)))(Keyed(child, keys))
    }
    rows.plan match {
      case ProjectExec(columns, child) => in(child, columns)
      case FilterExec(_, child)        => in(child)
      case aggregate: BaseAggregateExec if aggregate.groupingExpressions.nonEmpty =>
        val groups = AttributeSet(aggregate.groupingExpressions.map(_.toAttribute))
        in(aggregate.child, aggregate.resultExpressions, aggregate.groupingExpressions)
          .filter(_ => rows.keys.forall(inlined(_, aggregate.resultExpressions).references.subsetOf(groups)))
      // A side that the join pads with NULLs does not give all the keys.
      case join: BaseJoinExec =>
        in(join.left)
          .filter(_ => canBuildBroadcastRight(join.joinType))
          .orElse(in(join.right).filter(_ => canBuildBroadcastLeft(join.joinType)))
      case exchange: BroadcastExchangeLike => in(exchange.child)
      case stage: BroadcastQueryStageExec  => in(stage.plan)
      case read: AQEShuffleReadExec        => in(read.child)
      case _                               => None
    }
  }

  private def inlined(key: Expression, columns: Seq[NamedExpression]): Expression = key.transformUp {
    case column: Attribute =>
      columns.collectFirst { case alias: Alias if alias.exprId == column.exprId => alias.child }.getOrElse(column)
  }

  /** Whether the operator may see fewer rows than it would in Spark. */
  private def hidesNoError(operator: SparkPlan): Boolean = {
    def harmless(e: Expression) = e.deterministic && neverRaises(e)
    operator match {
      case aggregate: BaseAggregateExec =>
        val calls = aggregate.aggregateExpressions
        val results = aggregate.resultExpressions.map(Infallible.withoutAverages(_, calls))
        val arguments = calls.flatMap(call => call.aggregateFunction.children ++ call.filter)
        calls.forall(cannotOverflow) && (aggregate.groupingExpressions ++ arguments ++ results).forall(harmless)
      case _: ProjectExec | _: FilterExec | _: BaseJoinExec => operator.expressions.forall(harmless)
      case _                                                => false
    }
  }

  /** A decimal sum with ten more digits than its values fails only for a group of over ten billion rows. */
  private def cannotOverflow(call: AggregateExpression): Boolean = call.aggregateFunction match {
    case _: Count | _: Min | _: Max => true
    case total @ (_: Sum | _: Average) =>
      (total.children.head, total.children.head.dataType) match {
        case (_: UnscaledValue, _)     => true
        case (_, decimal: DecimalType) => decimal.precision + 10 <= DecimalType.MAX_PRECISION
        case _                         => total.dataType == DoubleType
      }
    case _ => false
  }
}

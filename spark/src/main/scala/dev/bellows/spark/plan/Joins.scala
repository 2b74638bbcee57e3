package dev.bellows.spark.plan

import dev.bellows.spark.plan.JoinAlgorithm._
import dev.bellows.spark.translate.{Keys, Unsupported}
import org.apache.spark.sql.catalyst.expressions.{AttributeSet, Expression}
import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight, BuildSide, JoinSelectionHelper}
import org.apache.spark.sql.catalyst.plans.{LeftAnti, LeftExistence, RightOuter}
import org.apache.spark.sql.catalyst.plans.logical.Join
import org.apache.spark.sql.catalyst.trees.TreePattern.IN_SUBQUERY_EXEC
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, QueryStageExec}
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec
import org.apache.spark.sql.execution.joins._
import org.apache.spark.sql.types.{DoubleType, FloatType}

/** Decides which joins and broadcasts the engine runs. */
private final class Joins(encryptedSpills: Boolean) extends JoinSelectionHelper {

  def replace(join: BaseJoinExec, demand: Demand): SparkPlan =
    Unsupported.attempt(native(join, demand)).fold(leaveToSpark(join, _), identity)

  /** A hash join that was planned for the engine goes back to the merge join that it replaced. */
  def leaveToSpark(join: BaseJoinExec, reason: Unsupported): SparkPlan = join match {
    case hash: ShuffledHashJoinExec
        if !isHinted(hash) && Unsupported.attempt(native(hash, Demand.Everything)).isRight =>
      val merged = merging(hash)
      merged.copyTagsFrom(hash)
      Reason.give(merged, reason)
    case _ => Reason.give(join, reason)
  }

  def native(join: BaseJoinExec, demand: Demand): SparkPlan = {
    val (algorithm, side) = join match {
      case j: BroadcastHashJoinExec => (BroadcastHash(j.isNullAwareAntiJoin), j.buildSide)
      case j: ShuffledHashJoinExec  => (ShuffledHash(j.isSkewJoin), buildSide(j))
      case j: SortMergeJoinExec => (SortMerge(j.isSkewJoin), if (j.joinType == RightOuter) BuildLeft else BuildRight)
      case j: BroadcastNestedLoopJoinExec => (BroadcastNestedLoop, j.buildSide)
      case _: CartesianProductExec        => (Cartesian, BuildRight)
      case _                              => throw Unsupported(Conversion.NoSuchOperator)
    }
    val native = BellowsJoinExec(
      algorithm,
      join.leftKeys,
      join.rightKeys,
      join.joinType,
      side,
      join.condition,
      join.left,
      join.right
    )
    refuseEncryption()
    Conversion.checked(native, join)
    // Spark normalizes the keys of every join but this one.
    Unsupported.when(
      algorithm == BroadcastHash(nullAware = true) &&
        join.leftKeys.exists(key => Keys.contains(key.dataType)(Set(DoubleType, FloatType))),
      "Spark's NOT IN tells -0.0 from 0.0, which is not native"
    )
    Conversion.cannotRaise(skippable(native, demand))
    Unsupported.when(
      !join.children.forall(child => demand.below(join, child).allowsReadingAll(child)),
      "its input comes from Spark, where it can raise an error for a row or a column that the join would skip"
    )
    if (algorithm.broadcasts) {
      Unsupported.when(!BellowsExec.isNative(native.build), "its broadcast is Spark's")
      Unsupported.when(
        native.tracksBuildRows && !sizeOf(native.probe).exists(_ <= join.conf.filesMaxPartitionBytes),
        "it keeps unmatched rows of its broadcast, and the other side is too large for one task"
      )
    }
    native
  }

  /** A join need not gather the columns that its parent ignores. */
  def pruned(child: SparkPlan, used: AttributeSet): SparkPlan = child match {
    case join: BellowsJoinExec => join.keeping(used)
    case _                     => child
  }

  def broadcast(exchange: BroadcastExchangeExec): SparkPlan = {
    refuseEncryption()
    Conversion.checked(BellowsBroadcastExchangeExec(exchange.mode, exchange.child), exchange)
  }

  /**
   * Without adaptive execution, Spark has already put an exchange of its own into each pruning subquery, above a
   * finished plan. Only if that becomes equal to the join's will the two be one broadcast.
   */
  def shareBroadcastsWithPruning(plan: SparkPlan): SparkPlan =
    plan.transformAllExpressionsWithPruning(_.containsPattern(IN_SUBQUERY_EXEC)) {
      case in @ InSubqueryExec(_, keys @ SubqueryBroadcastExec(_, _, _, exchange: BroadcastExchangeExec), _, _, _, _) =>
        val child = exchange.child match {
          case WholeStageCodegenExec(ColumnarToRowExec(InputAdapter(native))) if BellowsExec.isNative(native) => native
          case ColumnarToRowExec(native) if BellowsExec.isNative(native)                                      => native
          case rows                                                                                           => rows
        }
        Unsupported
          .attempt(broadcast(exchange.copy(child = child)))
          .fold(_ => in, e => in.withNewPlan(keys.copy(child = e)))
    }

  private def refuseEncryption(): Unit =
    Unsupported.when(encryptedSpills, s"a join may spill, and ${NativeRule.Encryption} is set")

  /** The expressions that Spark may not evaluate for every row. */
  private def skippable(join: BellowsJoinExec, demand: Demand): Seq[Expression] = {
    // Spark leaves a row at its first match when it only asks whether there is one.
    val testsEveryPair = demand.everyRow && LeftExistence.unapply(join.joinType).isEmpty
    // A shuffle or a sort has computed every key already. An anti join with an empty broadcast computes none.
    val computesEveryKey = !join.algorithm.broadcasts || demand.everyRow && join.joinType != LeftAnti
    val (probeKeys, _) = join.oriented(join.leftKeys, join.rightKeys)
    join.condition.filterNot(_ => testsEveryPair).toSeq ++ probeKeys.filterNot(_ => computesEveryKey)
  }

  /** Spark's semi, anti and existence joins can only build their right side. The engine's build the smaller. */
  private def buildSide(join: ShuffledHashJoinExec): BuildSide = join.joinType match {
    case LeftExistence(_) if !isHinted(join) && join.outputOrdering.isEmpty =>
      if (sizeOf(join.left).zip(sizeOf(join.right)).exists { case (left, right) => left < right }) BuildLeft
      else BuildRight
    case _ => join.buildSide
  }

  private def isHinted(join: ShuffledHashJoinExec): Boolean =
    join.logicalLink.collect { case logical: Join => logical.hint }.exists(hintToShuffleHashJoin)

  /** In bytes: measured for a finished stage, and otherwise Spark's estimate. */
  private def sizeOf(plan: SparkPlan): Option[BigInt] = plan match {
    case read: AQEShuffleReadExec => sizeOf(read.child)
    case stage: QueryStageExec    => stage.computeStats().map(_.sizeInBytes)
    case _ => plan.logicalLink.map(_.stats.sizeInBytes).orElse(plan.children.headOption.flatMap(sizeOf))
  }
}

package dev.bellows.spark.diagnostics

import scala.collection.mutable

import dev.bellows.spark.plan.Conversion

/**
 * Ties a plan's operators to the stages that ran them, and finds what each fallback cost.
 *
 * Spark times few of its operators, and generated code only as a whole. So the cost is a share of a stage's task time
 * outside the engine, which its operators in Spark divide evenly. One that is in Spark only because its input is leaves
 * its share to the others.
 */
final class Costs(operators: Seq[Operator], stages: Seq[Stage]) {

  /** For the root, and for each exchange and subquery: its place, and those down to the next. */
  private val segments: Seq[(Int, Seq[Int])] = {
    val tops = operators.indices.filter(startsSegment)
    tops.map { top =>
      val members = mutable.LinkedHashSet.empty[Int]
      def add(place: Int): Unit =
        if (members.add(place)) operators(place).children.filterNot(startsSegment).foreach(add)
      add(top)
      (top, members.toSeq)
    }
  }

  private def startsSegment(place: Int): Boolean =
    place == operators.size - 1 || isExchange(place) || operators(place).name.startsWith("Subquery")

  private def isExchange(place: Int): Boolean =
    operators(place).status != Status.Wrapper && operators(place).name.endsWith("Exchange")

  /** The stage that reads an exchange updates its metrics too, so only the count of rows written tells the writer. */
  private val segmentOf: Map[Stage, Seq[Int]] = {
    val owners =
      for ((top, members) <- segments; place <- members; id <- operators(place).metrics) yield (id, (place, top))
    val (owner, members) = (owners.toMap, segments.toMap)
    stages.flatMap { stage =>
      val (exchanges, others) = stage.accumulators.updated.flatMap(owner.get).partition(found => isExchange(found._1))
      val broadcasts = exchanges.filter(found => operators(found._1).name.contains("Broadcast"))
      (stage.accumulators.written.flatMap(owner.get) ++ others ++ broadcasts).headOption.map(found =>
        stage -> members(found._2)
      )
    }.toMap
  }

  /** The places of a stage's operators, from its input up. */
  def operatorsOf(stage: Stage): Seq[Int] =
    segmentOf.getOrElse(stage, Nil).filter(operators(_).status != Status.Wrapper).sorted

  /** The place of each fallback with its milliseconds, the costliest first. */
  def fallbacks: Seq[(Int, Long)] = {
    val millis = mutable.Map.empty[Int, Long].withDefaultValue(0)
    for (stage <- stages) {
      val inSpark = operatorsOf(stage).filter(operators(_).status != Status.Native)
      val (followers, causes) = inSpark.partition(operators(_).reason.exists(Costs.Consequences))
      val sharers = if (causes.exists(operators(_).status == Status.Fallback)) causes else causes ++ followers
      sharers.foreach(millis(_) += (stage.taskMillis - stage.engineMillis).max(0) / sharers.size)
    }
    operators.indices.filter(operators(_).status == Status.Fallback).map(place => (place, millis(place))).sortBy(-_._2)
  }
}

private object Costs {
  private val Consequences = Set(Conversion.InputInSpark, Conversion.ConsumerInSpark)
}

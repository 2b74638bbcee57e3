package dev.bellows.spark.write

import dev.bellows.spark.plan.{BellowsExec, Demand}
import org.apache.spark.sql.execution.SparkPlan

/** The part of Conversion for writes of files. */
private[spark] object WriteConversion {

  /** Throws Unsupported when Spark has to keep one of these operators. */
  def replacement(demand: Demand): PartialFunction[SparkPlan, BellowsExec] = PartialFunction.empty
}

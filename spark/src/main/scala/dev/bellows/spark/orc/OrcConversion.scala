package dev.bellows.spark.orc

import dev.bellows.spark.plan.{BellowsExec, Demand}
import org.apache.spark.sql.execution.SparkPlan

/** The part of Conversion for scans of ORC files. */
private[spark] object OrcConversion {

  /** Throws Unsupported when Spark has to keep one of these operators. */
  def replacement(demand: Demand): PartialFunction[SparkPlan, BellowsExec] = PartialFunction.empty
}

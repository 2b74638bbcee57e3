package dev.bellows.spark.plan

import org.apache.spark.sql.execution.SparkPlan

/** The part of Conversion for generators and samples. */
private[spark] object RowsConversion {

  /** Throws Unsupported when Spark has to keep one of these operators. */
  def replacement(demand: Demand): PartialFunction[SparkPlan, BellowsExec] = PartialFunction.empty
}

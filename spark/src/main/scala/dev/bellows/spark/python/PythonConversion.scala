package dev.bellows.spark.python

import dev.bellows.spark.plan.{BellowsExec, Demand}
import org.apache.spark.sql.execution.SparkPlan

/** The part of Conversion for the operators that call Python. */
private[spark] object PythonConversion {

  /** Throws Unsupported when Spark has to keep one of these operators. */
  def replacement(demand: Demand): PartialFunction[SparkPlan, BellowsExec] = PartialFunction.empty
}

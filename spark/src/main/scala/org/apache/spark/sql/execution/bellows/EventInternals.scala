package org.apache.spark.sql.execution.bellows

import org.apache.spark.sql.execution.QueryExecution
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd

/** What only Spark's SQL package may read of its events. */
object EventInternals {
  def queryOf(end: SparkListenerSQLExecutionEnd): Option[QueryExecution] = Option(end.qe)
}

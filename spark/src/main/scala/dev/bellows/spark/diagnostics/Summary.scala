package dev.bellows.spark.diagnostics

import java.util.Locale

/** An application in one line. */
object Summary {
  def of(totals: Totals): Option[String] = Option.when(totals.executions > 0 || totals.mismatches > 0) {
    def some(count: Long, one: String, many: String) =
      "%,d %s".formatLocal(Locale.US, count, if (count == 1) one else many)
    def any(count: Long, one: String, many: String) = Option.when(count > 0)(some(count, one, many))
    val operators = totals.native + totals.fallback
    val share =
      s"${100 * totals.native / operators.max(1)}% of ${some(operators, "operator", "operators")} native in " +
        some(totals.executions.toLong, "query", "queries")
    Seq(
      any(totals.mismatches.toLong, "MISMATCH with Spark", "MISMATCHES with Spark"),
      Some(share),
      any(totals.gpuStages.toLong, "stage on a GPU", "stages on a GPU"),
      any(totals.tasksWithoutEngine.toLong, "task without the engine", "tasks without the engine"),
      any(totals.compared.toLong, "fragment verified", "fragments verified"),
      totals.costliest.headOption.map(cost => s"costliest fallback: ${cost.operator}, as ${cost.reason}")
    ).flatten.mkString("; ")
  }
}

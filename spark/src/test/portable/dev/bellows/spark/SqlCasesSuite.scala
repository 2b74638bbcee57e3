package dev.bellows.spark

import java.nio.file.Files

import dev.bellows.spark.corpus.Script

/** Runs the cases that broke other native engines, as they are written. Those marked HEAVY run when HEAVY is set. */
class SqlCasesSuite extends SparkSuite {
  private val root = dist.getParent.resolveSibling("shared/sql-cases")
  private val heavy = sys.props.contains("HEAVY") || sys.env.contains("HEAVY")

  // With this much, only the limit on offsets makes an aggregate spill.
  override protected def settings: Map[String, String] = Map(Settings.MemoryMiB.key -> (if (heavy) "12g" else "512m"))

  if (Files.isDirectory(root)) {
    for (name <- Script.namesIn(root)) test(name) {
      def has(word: String) = Texts.read(root.resolve(name)).contains(word)
      assume(heavy || !has("HEAVY"), "it is heavy")
      assume(!SparkSuite.IsSpark3 || !has("COLLATE"), "Spark 3 has no collations")
      if (name.contains("spill")) restartEngine(Settings.MemoryMiB.key -> "128m") else restartEngine()
      for (sql <- Script.read(root, name).statements)
        if (sql.startsWith("SELECT")) compare(Statement(sql, Nil)) else spark.sql(sql)
    }
  } else {
    test("the cases")(cancel(s"they are absent from $root"))
  }

  private def compare(query: Statement): Unit = withClue(query.sql) {
    val actual = native(spark.sql(query.sql))
    assertSame(stock(spark.sql(query.sql)), actual, query.isOrdered)
    // Spark 3 cannot read a column as a wider type, so the engine hands it the file, to fail on.
    val failsInSparksReader = SparkSuite.IsSpark3 && actual.message.exists(_.contains("column cannot be converted"))
    if (actual.error.isEmpty) assertEngineRan(actual) else assert(actual.raisedByEngine || failsInSparksReader)
  }
}

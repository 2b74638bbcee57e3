package dev.bellows.spark

import scala.util.Random

import dev.bellows.spark.random.{EdgeValues, QueryGenerator}

/** Compares random queries on edge values with stock Spark. RANDOM_SEED and RANDOM_ROUNDS explore further. */
class RandomQuerySuite extends SparkSuite {
  private def variable(name: String, default: Int) =
    sys.props.get(name).orElse(sys.env.get(name)).fold(default)(_.toInt)

  private val firstSeed = variable("RANDOM_SEED", 1)
  private val NotRowWise = Set("agg", "window", "generator", "misc")

  override protected def settings: Map[String, String] = Map(
    "spark.sql.session.timeZone" -> "America/Los_Angeles",
    "spark.sql.adaptive.enabled" -> "false",
    "spark.sql.shuffle.partitions" -> "1",
    // Spark 3 otherwise refuses to write ancient dates.
    "spark.sql.parquet.datetimeRebaseModeInWrite" -> "CORRECTED",
    "spark.sql.parquet.int96RebaseModeInWrite" -> "CORRECTED"
  )

  private lazy val functions = {
    spark.read.parquet(write("t", spark.sql(EdgeValues.table(new Random(1), rows = 120)))).createTempView("t")
    (FunctionTable.native(dist.getParent) -- NotRowWise).values.flatten.toSeq.sorted
  }

  for (seed <- firstSeed until firstSeed + variable("RANDOM_ROUNDS", 6)) test(s"seed $seed") {
    val random = new Random(seed)
    val ansi = seed % 2 == 0
    val batchSize = Seq(7, 64, 4096)(seed % 3)
    withSettings("spark.sql.ansi.enabled" -> ansi.toString, Settings.BatchSize.key -> batchSize.toString) {
      val generator = new QueryGenerator(spark, random, functions)
      val columns = Seq.fill(20)(generator.expression(depth = 2))
      val compared = columns.grouped(5).flatMap(project(_, random)).toSeq ++ Seq.fill(4)(compare(generator.query()))
      val differences = compared.flatMap(_._2)
      if (differences.nonEmpty) fail(differences.mkString(s"ANSI $ansi, batches of $batchSize:\n", "\n\n", ""))
      assert(compared.exists(_._1.total("nativeTime") > 0) && compared.forall(_._1.total("tasksRunBySpark") == 0))
    }
  }

  /** Which error several columns raise is open, and an error hides the later rows. So those run alone, and on few rows. */
  private def project(columns: Seq[String], random: Random): Seq[(Outcome, Option[String])] = {
    val together = compare(s"SELECT id, ${columns.mkString(", ")} FROM t")
    if (together._1.error.isEmpty && together._2.isEmpty) Seq(together)
    else if (columns.size > 1) columns.flatMap(column => project(Seq(column), random))
    else
      Seq(
        together,
        compare(s"SELECT id, ${columns.head} FROM t WHERE id % 40 = ${random.nextInt(40)}", exactError = true)
      )
  }

  private def compare(sql: String, exactError: Boolean = false): (Outcome, Option[String]) = {
    val (expected, actual) = (stock(spark.sql(sql)), native(spark.sql(sql)))
    val same = expected.rows.sorted == actual.rows.sorted &&
      (if (exactError) expected.message == actual.message else expected.error.isDefined == actual.error.isDefined)
    def only(side: Outcome, other: Outcome) =
      side.message.getOrElse(side.rows.diff(other.rows).take(3).mkString(" ")).take(500)
    (actual, Option.unless(same)(s"$sql\nSpark: ${only(expected, actual)}\nBellows: ${only(actual, expected)}"))
  }
}

package dev.bellows.spark

import dev.bellows.spark.fragment.FragmentRDD
import dev.bellows.spark.plan.Reason
import org.apache.spark.SparkEnv
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.{col, sum}

/** A native union runs its children in the fragment above. It stays in Spark wherever reading ahead would show. */
class UnionSuite extends SparkSuite {
  private lazy val path = write("numbers", spark.range(0, 40, 1, 8).toDF())

  private def numbers: DataFrame = spark.read.parquet(path)

  private def whyInSpark(outcome: Outcome): String =
    outcome.operators.filter(_.nodeName == "Union").flatMap(Reason.of).mkString

  private def sums: DataFrame = {
    val joined = numbers.join(spark.range(0, 99, 3, 1), "id")
    val grouped = numbers.groupBy(col("id") % 5 as "id").count().select("id")
    val rows = joined
      .union(grouped.union(numbers.where("id < 0")))
      .union(spark.createDataFrame(spark.sparkContext.parallelize(7L to 20L, 3).map(Tuple1(_))))
    rows.selectExpr("id", "spark_partition_id() AS part").groupBy("part").agg(sum("id"))
  }

  test("scans, joins, shuffles and Spark's own rows keep their partitions") {
    for (adaptive <- Seq("true", "false"))
      assertEngineRan(withSettings("spark.sql.adaptive.enabled" -> adaptive)(agreed(sums)))
  }

  test("a child's rows stay in the engine on their way through") {
    def lineage(rdd: RDD[_]): Seq[RDD[_]] = rdd +: rdd.dependencies.flatMap(parent => lineage(parent.rdd))
    withSettings(Settings.Enabled.key -> "true", "spark.sql.adaptive.enabled" -> "false") {
      val total = numbers.union(numbers.selectExpr("id * 2")).agg(sum("id")).queryExecution.toRdd
      // One on each side of the shuffle.
      assert(lineage(total).count(_.isInstanceOf[FragmentRDD[_]]) == 2)
      assert(total.map(_.getLong(0)).collect().toSeq == Seq(3 * 780))
    }
  }

  test("a task grows in step with the fragments of its stage") {
    def bytes(rounds: Int): Int = withSettings(Settings.Enabled.key -> "true") {
      val chain = (1 to rounds).foldLeft(numbers)((rows, _) => rows.selectExpr("id + 1 AS id").coalesce(2))
      val rows = chain.where("id > 0").queryExecution.toRdd
      assert(rows.count() == 40)
      SparkEnv.get.closureSerializer.newInstance().serialize(rows).remaining
    }
    assert(bytes(10) < 2 * bytes(5))
  }

  test("each child draws its own random rows") {
    assertEngineRan(agreed(numbers.sample(0.5, 1).union(numbers.sample(0.5, 2)).groupBy("id").count()))
    assertEngineRan(agreed(numbers.union(numbers.selectExpr("monotonically_increasing_id()")).groupBy("id").count()))
  }

  test("each row keeps the name of its file") {
    val outcome = agreed(numbers.union(spark.range(9).selectExpr("max(id)")).selectExpr("id", "input_file_name()"))
    assert(whyInSpark(outcome).contains("input file"))
  }

  test("a row beyond the limit raises no error") {
    def both = spark.range(0, 100, 1, 1).selectExpr("10 / (id - 50) AS q").union(numbers)
    // The filter keeps Spark from moving the limit below the union.
    assert(whyInSpark(agreed(both.where("spark_partition_id() >= 0").limit(1))).contains("it can raise an error"))
  }

  test("without an engine, Spark's operators give the same answer") {
    restartEngine(Settings.EnginePath.key -> folder.resolve("absent").toString)
    val outcome = agreed(sums)
    assert(outcome.total("tasksRunBySpark") > 0 && outcome.total("nativeTime") == 0)
  }
}

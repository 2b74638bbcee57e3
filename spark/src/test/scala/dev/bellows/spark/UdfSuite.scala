package dev.bellows.spark

import java.util.concurrent.ConcurrentLinkedQueue

import scala.jdk.CollectionConverters._

import org.apache.hadoop.hive.ql.exec.UDF
import org.apache.hadoop.hive.ql.udf.UDFType
import org.apache.hadoop.hive.ql.udf.generic.{GenericUDF, GenericUDFMapKeys, GenericUDFSortArray}
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject
import org.apache.hadoop.hive.serde2.objectinspector.{ObjectInspector, PrimitiveObjectInspector}
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory
import org.apache.spark.sql.Row
import org.apache.spark.sql.api.java.{UDF1, UDF2}
import org.apache.spark.sql.functions.udf
import org.apache.spark.sql.types._

/** Scala, Java and Hive UDFs run in the JVM, and the operators around them in the engine. */
class UdfSuite extends SparkSuite {
  import UdfSuite._

  override protected def settings: Map[String, String] = Map(
    "spark.sql.catalogImplementation" -> "hive",
    "spark.hadoop.javax.jdo.option.ConnectionURL" -> "jdbc:derby:memory:udfs;create=true",
    Settings.BatchSize.key -> "17"
  )

  override protected def beforeAll(): Unit = {
    val rows =
      spark.range(0, 120, 1, 2).selectExpr("id", "nullif(id % 4, 3) AS k", "IF(id % 5 = 0, NULL, 'é' || id) AS s")
    spark.read.parquet(write("t", rows)).createOrReplaceTempView("t")
    spark.udf.register("scala_watch", (id: java.lang.Long) => watch(id))
    spark.udf.register("java_watch", new JavaWatch, LongType)
    val classes = Map(
      "simple_watch" -> classOf[SimpleWatch],
      "generic_watch" -> classOf[GenericWatch],
      "hive_counter" -> classOf[HiveCounter],
      "hive_words" -> classOf[HiveWords],
      "hive_sort" -> classOf[GenericUDFSortArray],
      "hive_keys" -> classOf[GenericUDFMapKeys]
    )
    for ((name, code) <- classes) spark.sql(s"CREATE TEMPORARY FUNCTION $name AS '${code.getName}'")
  }

  private def calledBack(sql: String): Outcome = withClue(sql) {
    val outcome = agreed(spark.sql(sql))
    assertAllNative(outcome)
    assert(outcome.total("callbackRows") > 0)
    outcome
  }

  private def callsAlike(sql: String): Unit = withClue(sql) {
    val (expected, wanted) = watching(stock(spark.sql(sql)))
    val (actual, seen) = watching(native(spark.sql(sql)))
    assertSame(expected, actual)
    assertAllNative(actual)
    assert(wanted.nonEmpty && seen == wanted)
  }

  /** The message names a lambda's class, which depends on where it was deserialized. */
  private def failsAlike(sql: String): Unit = {
    val (expected, actual) = (stock(spark.sql(sql)), native(spark.sql(sql)))
    def message(outcome: Outcome) = outcome.message.map(_.replaceAll("Lambda[^)]*", "Lambda"))
    assert(message(actual) == message(expected))
    assert(actual.condition.contains("FAILED_EXECUTE_UDF") && actual.raisedByEngine)
  }

  test("Scala and Java UDFs take and return nested values and NULLs") {
    spark.udf.register("twice", (n: Long) => 2 * n)
    spark.udf.register("or_else", (n: Option[Long], s: String) => n.filter(_ > 0).map(n => s"$n $s"))
    spark.udf.register("visit", (id: Long, s: String) => Visit(Option(s), Seq(id, -id), Map("n" -> Seq(s))))
    spark.udf.register("reverse_visit", (v: Visit) => v.copy(steps = v.steps.reverse))
    spark.udf.register("third", (d: java.math.BigDecimal) => Option(d).map(_.movePointLeft(3)))
    spark.udf.register("bytes_of", (s: String) => Option(s).map(_.getBytes("UTF-8")))
    spark.udf.register("tomorrow", (d: java.time.LocalDate) => d.plusDays(1))
    spark.udf.register("java_pair", new JavaPair, DataType.fromDDL("struct<size: int, first: string>"))
    calledBack("""SELECT twice(k), or_else(k, s), visit(id, s), third(CAST(k AS DECIMAL(20,2))), bytes_of(s),
                 |  tomorrow(date_add(DATE'1582-10-01', int(id))), java_pair(array(s, 'x'), named_struct('k', k))
                 |FROM t WHERE id % 7 > 0""".stripMargin)
    // Here a nested result goes through the engine before the next UDF takes it.
    calledBack("SELECT reverse_visit(v), n FROM (SELECT visit(id, s) v, -id n FROM t SORT BY n)")
  }

  test("Hive's UDFs take and return nested values and NULLs") {
    calledBack("SELECT hive_words(s), hive_sort(array(id, k, 7)), hive_keys(map(id, s)), simple_watch(k) FROM t")
  }

  test("a UDF in the middle of a stage leaves the rest native") {
    calledBack(
      "SELECT scala_watch(k + 1) AS g, sum(simple_watch(id) * 2) FROM t WHERE generic_watch(id) > 9 GROUP BY g"
    )
  }

  for (f <- Seq("scala_watch", "java_watch", "simple_watch", "generic_watch")) {
    test(s"$f is called on the rows that Spark calls it on") {
      val shapes = Seq(
        s"SELECT $f(id) FROM t WHERE k <> 1",
        s"SELECT id FROM t WHERE k = 1 AND $f(id) > 50",
        s"SELECT id FROM t WHERE k = 1 OR $f(id) > 50",
        s"SELECT CASE WHEN k = 0 THEN $f(id) WHEN $f(id + 200) > 250 THEN 1 ELSE $f(id + 400) END FROM t",
        s"SELECT k = 1 AND $f(id) > 9, coalesce(k, $f(id + 200)), k + $f(id + 400), $f(id + 600) % nullif(k, 0) FROM t",
        s"SELECT k IN (1, $f(id)), transform(array(id), x -> IF(k = 2, $f(x + 200), 0)) FROM t",
        s"SELECT sum($f(id)) FILTER (WHERE k = 2), count(*) FROM t"
      )
      shapes.foreach(callsAlike)
    }

    test(s"$f fails with Spark's error") {
      failsAlike(s"SELECT sum($f(abs(id - 41) - 1)) FROM t")
      calledBack(s"SELECT sum(IF(id <= 40, $f(40 - id), 0)) FROM t")
    }
  }

  test("a UDF below a broadcast join is called for each match, and the join stays native") {
    for (f <- Seq("java_watch", "generic_watch")) {
      val twice = s"(SELECT k, $f(id) AS v FROM t) a JOIN (SELECT k FROM t WHERE id IN (1, 2, 5)) b USING (k)"
      callsAlike(s"SELECT /*+ BROADCAST(b) */ k, sum(v), max(v) FROM $twice GROUP BY k")
      callsAlike(s"SELECT /*+ BROADCAST(b, c) */ v FROM $twice JOIN t c ON c.id = a.k AND c.id < 2")
    }
  }

  test("a UDF with a state sees each partition's rows once, in order") {
    spark.udf.register("counter", udf(new Counter).asNondeterministic())
    calledBack("SELECT id, counter(), IF(k = 1, hive_counter(), -1) FROM t WHERE id % 3 > 0")
    calledBack("SELECT id FROM t WHERE k > 0 AND hive_counter() % 3 = 0")
  }

  test("a UDF is not run again to learn its error") {
    val counter = new Counter
    spark.udf.register("fails_once", (id: Long) => id / (counter() - 20))
    spark.udf.register("may_fail", udf(() => 10 / (counter() - 20)).asNondeterministic())
    failsAlike("SELECT max(fails_once(id)) FROM t")
    failsAlike("SELECT max(n) FROM (SELECT may_fail() AS n FROM t)")
  }

  test("a map that failed on an excluded row leaves no keys behind") {
    calledBack("SELECT IF(k = 0, NULL, map(xpath_long('<a>' || k || '</a>', 'a'), 1, 0L, 2)) FROM t WHERE k >= 0")
  }

  test("accumulators count each row once") {
    val calls = spark.sparkContext.longAccumulator
    spark.udf.register("counted", (id: Long) => { calls.add(1); id })
    val outcome = native(spark.sql("SELECT sum(counted(id)) FROM t WHERE k = 2"))
    assertAllNative(outcome)
    assert(calls.value == 30 && outcome.total("callbackRows") == 30)
  }
}

object UdfSuite {
  private val watched = new ConcurrentLinkedQueue[Long]

  /** Notes its argument, and fails on a negative one. */
  private def watch(n: java.lang.Long): java.lang.Long = {
    for (value <- Option(n)) {
      require(value >= 0, "negative")
      watched.add(value)
    }
    n
  }

  private def watching(run: => Outcome): (Outcome, Seq[Long]) = {
    watched.clear()
    (run, watched.asScala.toSeq.sorted)
  }

  final case class Visit(name: Option[String], steps: Seq[Long], notes: Map[String, Seq[String]])

  final class Counter extends (() => Int) with Serializable {
    private var count = 0
    override def apply(): Int = { count += 1; count }
  }

  final class JavaWatch extends UDF1[java.lang.Long, java.lang.Long] {
    override def call(n: java.lang.Long): java.lang.Long = watch(n)
  }

  final class JavaPair extends UDF2[collection.Seq[String], Row, Row] {
    override def call(items: collection.Seq[String], row: Row): Row =
      if (row.isNullAt(0)) null else Row(items.size, items.head)
  }

  final class SimpleWatch extends UDF {
    def evaluate(n: java.lang.Long): java.lang.Long = watch(n)
  }

  final class HiveWords extends UDF {
    def evaluate(s: String): java.util.List[String] = if (s == null) null else Seq(s, null, s.reverse).asJava
  }

  @UDFType(deterministic = false, stateful = true)
  final class HiveCounter extends UDF {
    private val counter = new Counter
    def evaluate(): Int = counter()
  }

  final class GenericWatch extends GenericUDF {
    private var input: PrimitiveObjectInspector = _

    override def initialize(arguments: Array[ObjectInspector]): ObjectInspector = {
      input = arguments(0).asInstanceOf[PrimitiveObjectInspector]
      PrimitiveObjectInspectorFactory.javaLongObjectInspector
    }

    override def evaluate(arguments: Array[DeferredObject]): AnyRef =
      watch(input.getPrimitiveJavaObject(arguments(0).get).asInstanceOf[java.lang.Long])

    override def getDisplayString(children: Array[String]): String = "generic_watch"
  }
}

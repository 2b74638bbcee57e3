package dev.bellows.spark

import org.apache.spark.sql.{DataFrame, Encoders}
import org.apache.spark.sql.catalyst.expressions.{Alias, Expression, Murmur3Hash, XxHash64}
import org.apache.spark.sql.catalyst.plans.logical.Project
import org.apache.spark.sql.catalyst.util.CharVarcharUtils
import org.apache.spark.sql.classic.Dataset
import org.apache.spark.sql.types.{CharType, VarcharType}

/** Expressions of text that no SELECT can name. */
class TextSuite extends SparkSuite("local[2]") {
  private def over(strings: String)(expressions: Expression => Seq[Expression]): DataFrame = {
    val input = spark.sql(s"SELECT elt(CAST(id % 5 + 1 AS INT), $strings) FROM range(10)").queryExecution
    val plan = Project(expressions(input.analyzed.output.head).map(Alias(_, "result")()), input.analyzed)
    new Dataset(input.sparkSession, plan, Encoders.row(plan.schema))
  }

  private def checks(text: Expression) =
    Seq(CharType(3), VarcharType(3)).map(CharVarcharUtils.stringLengthCheck(text, _))

  test("CHAR and VARCHAR values are fitted as they are written, and hashes take any seed") {
    def query = over("'', 'é€', 'abc', '😀b    ', NULL") { text =>
      checks(text) ++ Seq(Murmur3Hash(Seq(text), -7), XxHash64(Seq(text), 1L << 40))
    }
    val actual = native(query)
    assertSame(stock(query), actual, ordered = false)
    assertAllNative(actual)
    assert(actual.total("callbackRows") == 0)
  }

  test("a value that is too long fails") {
    for (check <- 0 to 1) {
      def query = over("'', 'a', 'b', 'c', 'abc d'")(text => Seq(checks(text)(check)))
      val actual = native(query)
      assertSame(stock(query), actual, ordered = false)
      assert(actual.condition.contains("EXCEED_LIMIT_LENGTH") && actual.raisedByEngine)
    }
  }
}

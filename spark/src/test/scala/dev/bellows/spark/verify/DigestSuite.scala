package dev.bellows.spark.verify

import org.apache.spark.sql.Row
import org.apache.spark.sql.catalyst.{CatalystTypeConverters, InternalRow}
import org.apache.spark.sql.types.StructType
import org.scalatest.funsuite.AnyFunSuite

class DigestSuite extends AnyFunSuite {

  /** The last column has the agreement. */
  private def difference(ddl: String, agreement: Agreement = Agreement.Exact)(spark: Row*)(engine: Row*): String = {
    val schema = StructType.fromDDL(ddl)
    val columns =
      schema.map(field => Column(field.name, field.dataType, if (field == schema.last) agreement else Agreement.Exact))
    def digest(rows: Seq[Row]) = {
      val result = new Digest(columns.toIndexedSeq)
      rows.foreach(row =>
        result.add(CatalystTypeConverters.createToCatalystConverter(schema)(row).asInstanceOf[InternalRow])
      )
      result
    }
    digest(engine).differenceFrom(digest(spark), terms = 1e3).fold("")(found => found.column.getOrElse(found.text))
  }

  test("rows may come in any order, but not be regrouped, lost or doubled") {
    val (a, b) = (Row(1, "a"), Row(2, "b"))
    assert(difference("k INT, v STRING")(a, b)(b, a) == "")
    assert(
      difference("k INT, v STRING")(a, b)(
        Row(1, "b"),
        Row(2, "a")
      ) == "each column has the same values, but not in the same rows"
    )
    assert(difference("k INT, v STRING")(a, b)(a) == "Spark has 2 rows, and Bellows 1")
    assert(difference("k INT, v STRING")(a, a)(b, b) == "k")
  }

  test("values that look alike to a careless hash differ") {
    for (
      (dataType, one, other) <- Seq[(String, Any, Any)](
        ("INT", 0, null),
        ("BIGINT", 0L, -1L),
        ("STRING", "", null),
        ("DOUBLE", 0.1, Math.nextUp(0.1)),
        ("FLOAT", 0.25f, 0.5f),
        ("BOOLEAN", true, false),
        ("DECIMAL(38,2)", BigDecimal("1e30"), BigDecimal("1000000000000000000000000000000.01")),
        ("BINARY", Array[Byte](0), Array[Byte](0, 0)),
        ("ARRAY<INT>", Seq[Any](1, null), Seq[Any](null, 1)),
        ("ARRAY<ARRAY<INT>>", Seq(Seq(1), Seq()), Seq(Seq(), Seq(1))),
        ("MAP<INT,INT>", Map(1 -> 2, 3 -> 4), Map(1 -> 4, 3 -> 2)),
        ("STRUCT<a:INT>", Row(null), null)
      )
    ) withClue(dataType) {
      assert(
        difference(s"v $dataType")(Row(one))(Row(other)) == "v" && difference(s"v $dataType")(Row(one))(Row(one)) == ""
      )
    }
  }

  test("sums of doubles may differ in their last digits only") {
    def close(spark: Any*)(engine: Any*) = {
      def rows(values: Seq[Any]) = values.zipWithIndex.map { case (value, key) => Row(key, value) }
      difference("k INT, v DOUBLE", Agreement.Close)(rows(spark): _*)(rows(engine): _*)
    }
    assert(
      close(0.3, 0.0, Double.MaxValue, Double.NaN)(0.1 + 0.2, 1e-13, Math.nextDown(Double.MaxValue), Double.NaN) == ""
    )
    for (wrong <- Seq[Any](1.0000001, -1.0, null, Double.NaN, Double.PositiveInfinity)) assert(close(1.0)(wrong) == "v")
    assert(close(1.0, 2.0)(2.0, 1.0) == "v")
  }

  test("a collected array may be in any order") {
    assert(difference("v ARRAY<INT>", Agreement.Unordered)(Row(Seq(1, 2, 2)))(Row(Seq(2, 1, 2))) == "")
    assert(difference("v ARRAY<INT>", Agreement.Unordered)(Row(Seq(1, 2, 3)))(Row(Seq(2, 2, 2))) == "v")
  }
}

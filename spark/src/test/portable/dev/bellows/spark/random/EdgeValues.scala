package dev.bellows.spark
package random

import scala.util.Random

/** Columns of the values on which engines go wrong. */
object EdgeValues {
  private def numbers(list: String) = list.split(' ').toSeq.map(n => s"'$n'")
  private val Texts =
    Seq("", " ", "a", "A", "abc", " Ab c ", "a,b,,c", "%", "a.c", "(a)|b*", "ß", "İi", "日本語", "😀x", "12", " -7 ") ++
      Seq(
        "1.50",
        "1e3",
        "NaN",
        "true",
        "2021-03-14",
        "2021-03-14 02:30:00",
        "yyyy-MM-dd",
        "year",
        "UTC",
        "Asia/Kathmandu",
        "utf-8"
      ) ++
      Seq("$.a", """{"a":1,"b":[1.0,"x",null]}""", "[1,2]", "{", "a\\tb\\n", "0x1F", "9223372036854775808")

  private val Flat: Seq[(String, String, Seq[String])] = Seq(
    ("b", "BOOLEAN", Seq("true", "false")),
    ("small", "INT", numbers("-3 -1 0 1 2 3 10")),
    ("i8", "TINYINT", numbers("-128 -1 0 1 127")),
    ("i32", "INT", numbers("-2147483648 -100 -1 0 1 5 65536 2147483647")),
    ("i64", "BIGINT", numbers("-9223372036854775808 -1 0 3 1615714200 9007199254740993 9223372036854775807")),
    ("f", "FLOAT", numbers("0.0 -0.0 0.1 -2.5 16777217 1.4E-45 3.4028235E38 NaN -Infinity")),
    ("d", "DOUBLE", numbers("0.0 -0.0 0.1 0.5 -2.5 2.675 1E7 0.001 2E23 4.9E-324 1.7976931348623157E308 NaN Infinity")),
    ("n", "DECIMAL(9,2)", numbers("0 0.05 -0.5 2.5 9999999.99 -9999999.99")),
    ("wide", "DECIMAL(38,10)", numbers(s"0 1E-10 -1.5 922337203.6854775808 ${"9" * 28}.${"9" * 10}")),
    ("s", "STRING", Texts.map(text => s"'$text'") :+ "X'C328FF'"),
    ("lcase", "STRING COLLATE UTF8_LCASE", Texts.take(14).map(text => s"'$text'")),
    ("bin", "BINARY", Seq("X''", "X'00'", "X'FF01'", "X'616263'")),
    ("day", "DATE", numbers("0001-01-01 1582-10-10 1969-12-31 2020-02-29 2021-03-14 2021-01-31 2200-11-02 9999-12-31")),
    (
      "ts",
      "TIMESTAMP",
      numbers("0001-01-01 1883-11-18T12:03 1969-12-31T23:59:59.999999 2021-03-14T10:00Z 2021-11-07T09:30Z 2300-07-01")
    ),
    (
      "ntz",
      "TIMESTAMP_NTZ",
      numbers("1500-03-01 1969-12-31T23:59:59.5 2021-03-14T02:30 2021-11-07T01:30 9999-12-31T23:59:59")
    ),
    ("ym", "INTERVAL YEAR TO MONTH", numbers("0-0 0-1 -1-11 178956970-7")),
    (
      "dt",
      "INTERVAL DAY TO SECOND",
      Seq("'0 00:00:00'", "'1 00:00:00'", "'-0 01:30:00.000001'", "'106751991 04:00:54'")
    )
  ).filterNot { case (_, kind, _) => SparkSuite.IsSpark3 && kind.contains("COLLATE") }

  private val Nested = Seq(
    "ints" -> "slice(array(small, i32, small2, NULL, small), 1, id % 6)",
    "doubles" -> "slice(array(d, d2, -d), 1, id % 4)",
    "texts" -> "slice(array(s, s2, s), 1, id % 4)",
    "pairs" -> "slice(array(named_struct('k', id % 3, 'v', s), named_struct('k', 7, 'v', s2), NULL), 1, id % 4)",
    "deep" -> "slice(array(array(small), array(), array(i32, 1), NULL), 1, id % 5)",
    "m" -> "map('a', i32, 'abc', small)",
    "st" -> "named_struct('x', d, 'y', array(s))"
  )

  val columns: Seq[String] = Flat.flatMap(column => Seq(column._1, column._1 + "2")) ++ Nested.map(_._1)

  def literal(random: Random): String = {
    val (_, kind, values) = Flat(random.nextInt(Flat.size))
    if (random.nextBoolean()) s"'${Texts(random.nextInt(Texts.size))}'"
    else s"CAST(${values(random.nextInt(values.size))} AS $kind)"
  }

  val types: Seq[String] = Flat.map(_._2).distinct ++ Seq("SMALLINT", "DECIMAL(20,0)", "ARRAY<STRING>", "ARRAY<BIGINT>")

  /** A query for a table with `id` and the columns. */
  def table(random: Random, rows: Int): String = {
    val flat = for ((name, kind, values) <- Flat; suffix <- Seq("", "2")) yield {
      val choices = (values :+ "NULL").map(value => s"CAST($value AS $kind)")
      s"array(${choices.mkString(", ")})[pmod(hash(id, ${random.nextInt()}), ${choices.size})] AS $name$suffix"
    }
    val nested = Nested.map { case (name, value) => s"IF(pmod(hash(id, '$name'), 9) = 0, NULL, $value) AS $name" }
    s"SELECT *, ${nested.mkString(", ")} FROM (SELECT int(id), ${flat.mkString(", ")} FROM range(0, $rows, 1, 1))"
  }
}

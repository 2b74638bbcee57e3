"""Scalar and iterator UDFs."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import functions as F

from cluster import FOLDER, GPUS, Comparison, bellows, every_type, numbers, session, settings, table

NODE = "BellowsArrowEvalPython"
ROWS = "spark.sql.execution.arrow.maxRecordsPerBatch"


class ScalarTest(Comparison):
    def test_every_type_goes_through_and_waits_beside(self):
        for wrap in (F.pandas_udf, F.arrow_udf):
            with self.subTest(wrap.__name__), settings({ROWS: 41, "spark.bellows.batchSize": 29}):

                def query(wrap=wrap):
                    rows = every_type()
                    return rows.select("*", *[wrap(lambda v: v, f.dataType)(f.name) for f in rows.schema])

                self.agree(query, NODE, "BellowsSort")

    def test_arguments_and_results_are_the_engines(self):
        add = F.pandas_udf(lambda a, b: a + b, "double")
        size = F.pandas_udf(lambda s: s.str.len(), "long")

        def query():
            total = add(b=F.col("id") * 2, a=add(F.col("id") * 2, F.lit(1)) + F.col("x"))
            rows = numbers().where("id + 1 > 5").select("k", total.alias("t"), size("s").alias("n"))
            return rows.where("n > 2").groupBy("k").sum("t", "n")

        self.agree(query, NODE, "BellowsScan", "BellowsFilter", "BellowsHashAggregate")

    def test_chained_functions_over_rows_of_spark(self):
        double = F.pandas_udf(lambda v: v * 2, "long")
        self.agree(lambda: session().createDataFrame([(1,), (None,)], "v long").select(double(double("v"))), NODE)

    def test_arrow_optimized_functions(self):
        shout = F.udf(lambda s, k: f"{s}!{k}", "string", useArrow=True)
        self.agree(lambda: numbers().select(shout("s", "k"), F.udf(lambda: 7, "int", useArrow=True)()), NODE)
        self.agree(lambda: numbers().select(F.udf(lambda: None, "void", useArrow=True)()), NODE)

    def test_batches_end_where_sparks_do(self):
        rows = F.arrow_udf(lambda *columns: pa.repeat(len(columns[0]), len(columns[0])), "long")
        for limit in ({ROWS: 7}, {ROWS: -1}, {"spark.sql.execution.arrow.maxBytesPerBatch": 3000}):
            with self.subTest(limit), settings({**limit, "spark.bellows.batchSize": 16}):
                self.agree(lambda: every_type().select("id", rows(*every_type().columns)), NODE)

    def test_an_iterator_may_hold_back_more_than_fits_in_memory(self):
        @F.arrow_udf("long")
        def from_the_end(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
            ids = pa.concat_arrays(list(batches))
            yield ids[::-1][:3]
            yield ids[::-1][3:]

        def query():
            rows = table("repeat(string(id % 10), 4000) AS long", rows=24000)
            return rows.select(from_the_end("id").alias("r"), "long").select(F.sum(F.hash("r", "long")))

        with settings({"spark.bellows.batchSize": 200}):
            self.agree(query, NODE)

    def test_errors(self):
        self.fail_alike(lambda: numbers().select(F.pandas_udf(lambda v: 1 // 0, "long")("id")), "ZeroDivisionError")
        self.fail_alike(lambda: numbers().select(F.pandas_udf(lambda v: v[1:], "long")("id")), "SCHEMA_MISMATCH")
        self.fail_alike(lambda: numbers().select(F.pandas_udf(lambda v: v, "long")(1 % F.col("k"))), "_BY_ZERO")

    def test_a_limit_does_not_wait_for_a_later_batch(self):
        @F.pandas_udf("long")
        def fragile(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
            yield next(batches)
            raise ValueError("too far")

        with settings({ROWS: 10, "spark.bellows.batchSize": 8}):
            self.agree(lambda: numbers().select(fragile("id").alias("v")).where("v > 0").limit(9), NODE)

    def test_accumulators_profiles_and_metrics(self):
        seen = session().sparkContext.accumulator(0)

        @F.pandas_udf("long")
        def counted(ids: pd.Series) -> pd.Series:
            seen.add(len(ids))
            return ids

        with bellows(True), settings({"spark.sql.pyspark.udf.profiler": "perf"}):
            frame = numbers().select(counted("id"))
            frame.collect()
        node = frame._jdf.queryExecution().executedPlan()
        while node.nodeName() != NODE:
            node = node.children().head()
        self.assertEqual(300, seen.value)
        self.assertEqual(300, node.metrics().apply("pythonNumRowsReceived").value())
        self.assertGreater(node.metrics().apply("pythonDataSent").value(), 8 * 300)
        self.assertEqual(1, len(session()._profiler_collector._perf_profile_results))

    def test_a_function_sees_the_gpu_that_the_engine_uses(self):
        address = F.pandas_udf(lambda v: v * 0 + int(TaskContext.get().resources()["gpu"].addresses[0]), "long")
        with settings({"spark.bellows.gpu.mode": "always"}):
            rows = self.agree(lambda: numbers().where("x > 3").groupBy(address("id").alias("gpu")).sum("id"), NODE)
        launched_on = {line.split()[1] for line in (FOLDER / "launches").read_text().splitlines()}
        self.assertEqual({GPUS[2]}, launched_on)
        self.assertEqual([2], [row.gpu for row in rows])

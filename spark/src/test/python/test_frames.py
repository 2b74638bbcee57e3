"""Functions of whole frames, and results that go to the driver."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
from pyspark import BarrierTaskContext
from pyspark.sql import functions as F

from cluster import Comparison, bellows, every_type, numbers, settings, table

ARROW = "spark.sql.execution.arrow."
SMALL_BATCHES = {ARROW + "maxRecordsPerBatch": 23, "spark.bellows.batchSize": 17}


class MapTest(Comparison):
    def test_python_gets_what_spark_would_send(self):
        def describe(batches):
            for batch in batches:
                batch.validate(full=True)
                # These show what lies under a NULL.
                hidden = (batch["items"].values, batch["pair"].field(0))
                seen = (str(batch.schema), batch.to_pylist(), [column.to_pylist() for column in hidden])
                yield pa.record_batch({"seen": [repr(seen)]})

        def query():
            rows = every_type().selectExpr("*", "NULL AS nothing", "parse_json(string(id)) AS variant")
            hiding = {name: F.when(F.col("id") % 2 == 0, F.col(name)) for name in ("items", "pair", "text")}
            return rows.withColumns(hiding).mapInArrow(describe, "seen string")

        for changes in (SMALL_BATCHES, {ARROW + "useLargeVarTypes": True, ARROW + "maxBytesPerBatch": 5000}):
            with self.subTest(changes), settings(changes):
                self.agree(query, "BellowsMapInArrow")

    def test_every_type_comes_back(self):
        def query():
            rows = every_type().selectExpr("*", "NULL AS nothing")
            return rows.mapInArrow(lambda batches: (b.slice(3) for b in batches), rows.schema).where("id % 2 = 0")

        for changes in (SMALL_BATCHES, {ARROW + "useLargeVarTypes": True, ARROW + "maxRecordsPerOutputBatch": 11}):
            with self.subTest(changes), settings(changes):
                self.agree(query, "BellowsMapInArrow", "BellowsFilter")

    def test_empty_partitions_and_empty_results(self):
        def count(frames):
            yield pd.DataFrame({"n": []})
            yield pd.DataFrame({"n": [sum(map(len, frames))]})

        self.agree(lambda: numbers().repartition(9, "k").mapInPandas(count, "n long"), "BellowsMapInPandas")

    def test_barrier(self):
        def gather(frames):
            yield pd.DataFrame({"n": BarrierTaskContext.get().allGather(str(sum(map(len, frames))))})

        self.agree(
            lambda: numbers().mapInPandas(gather, "n string", barrier=True).where("n > ''"), "BellowsMapInPandas"
        )

    def test_results_that_are_not_as_declared(self):
        def returning(column, declared):
            return lambda: numbers().mapInArrow(lambda _: iter([pa.record_batch({"v": column})]), f"v {declared}")

        self.agree(returning(pa.array([5]).cast(pa.decimal128(22, 2)), "decimal(5,1)"), "BellowsMapInArrow")
        self.fail_alike(returning(pa.array(["text"]), "long"), "UNSUPPORTED_CALL")
        too_long = pa.array([-1000]).cast(pa.decimal128(22, 0)).view(pa.decimal128(3, 0))
        self.fail_alike(returning(too_long, "decimal(3,0)"), "(DECIMAL_PRECISION|NUMERIC_VALUE)")
        with settings({ARROW + "pyspark.validateSchema.enabled": True}):
            self.fail_alike(returning(pa.array(["text"]), "long"), "ARROW_TYPE_MISMATCH")


class GroupTest(Comparison):
    def setUp(self):
        small = settings(SMALL_BATCHES)
        small.__enter__()
        self.addCleanup(small.__exit__, None, None, None)

    def test_groups_of_pandas(self):
        def centre(key, frame):
            return frame.assign(x=frame.x - frame.x.mean(), s=repr(key))

        for keys in (["k"], [F.col("id") % 2, "s"], []):
            with self.subTest(keys):
                self.agree(
                    lambda keys=keys: numbers().groupBy(*keys).applyInPandas(centre, numbers().schema),
                    "BellowsFlatMapGroupsInPandas",
                )

    def test_groups_of_arrow_by_odd_keys(self):
        def sizes(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            yield pa.record_batch({"n": [[batch.num_rows for batch in batches]]})

        node = "BellowsFlatMapGroupsInArrow"
        self.agree(lambda: every_type().groupBy("odd").applyInArrow(sizes, "n array<long>"), node)
        schema = every_type().drop("instant").schema
        self.agree(lambda: every_type().drop("instant").groupBy("flag", "pair").applyInArrow(lambda t: t, schema), node)
        names = table("array('a', 'A', 'b')[id % 3] AS s").selectExpr("s COLLATE UTF8_LCASE AS s")
        self.assertEqual(2, len(self.agree(lambda: names.groupBy("s").applyInArrow(sizes, "n array<long>"), node)))

    def test_cogroups(self):
        def pairs():
            left = numbers().where("k IS NULL OR k < 3").groupBy("k")
            return left.cogroup(numbers().where("k IS NULL OR k > 1").select("s", "k").groupBy("k"))

        def of_pandas(key, left, right):
            return pd.DataFrame({"seen": [repr((key, left.id.sum(), right.shape, right.dtypes))]})

        def of_arrow(left, right):
            return pa.table({"seen": [repr([(side.schema, side.num_rows) for side in (left, right)])]})

        self.agree(lambda: pairs().applyInPandas(of_pandas, "seen string"), "BellowsFlatMapCoGroupsInPandas")
        self.agree(lambda: pairs().applyInArrow(of_arrow, "seen string"), "BellowsFlatMapCoGroupsInArrow")

    def test_aggregates(self):
        @F.pandas_udf("double")
        def median(values: pd.Series) -> float:
            return values.median()

        @F.arrow_udf("array<string>")
        def kinds(values: pa.Array) -> list:
            return sorted(values.drop_null().unique().to_pylist())

        node = "BellowsArrowAggregatePython"
        self.agree(lambda: numbers().groupBy("s", F.col("k") + 1).agg(median(F.col("x") * 2) + 1, median("id")), node)
        self.agree(lambda: numbers().agg(kinds("s")), node)


class CollectTest(Comparison):
    def rows_made(self, frame):
        node = frame._jdf.queryExecution().executedPlan()
        if node.nodeName() == "AdaptiveSparkPlan":
            node = node.executedPlan().plan()
        self.assertEqual("ColumnarToRow", node.nodeName())
        return node.metrics().apply("numOutputRows").value()

    def test_to_arrow_makes_no_rows(self):
        for changes in (SMALL_BATCHES, {ARROW + "useLargeVarTypes": True}):
            with self.subTest(changes), settings(changes):
                with bellows(False):
                    expected = every_type().toArrow()
                with bellows(True):
                    frame = every_type()
                    actual = frame.toArrow()
                    self.assertEqual(0, self.rows_made(frame))
                    self.assertEqual(len(frame.collect()), self.rows_made(frame))
                self.assertEqual(expected.schema, actual.schema)
                self.assertEqual(*[repr([b.to_pylist() for b in t.to_batches()]) for t in (expected, actual)])

    def test_to_pandas_makes_no_rows(self):
        for query in (lambda: every_type().orderBy(F.desc("id")), lambda: numbers().where("x < 0")):
            with bellows(False):
                expected = query().toPandas()
            with bellows(True):
                frame = query()
                actual = frame.toPandas()
            self.assertEqual(0, self.rows_made(frame))
            self.assertEqual(*[(repr(side.dtypes), repr(side.values.tolist())) for side in (expected, actual)])

    def test_compressed_results_are_left_to_spark(self):
        with bellows(True), settings({ARROW + "compression.codec": "lz4"}):
            frame = numbers().where("x >= 0")
            self.assertEqual(list(range(300)), sorted(frame.toPandas().id))
        self.assertEqual(300, self.rows_made(frame))

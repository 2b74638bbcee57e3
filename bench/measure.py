"""Runs queries on one system. The first pass warms it up and orders ties, and the second is timed."""

import multiprocessing
import os
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import duckdb
from pyspark.sql import SparkSession

import inputs
import tpch
from answers import Rows, difference, unordered

CORES = 2
BUDGET_MIB = 8192
# DuckDB divides decimals as doubles, where Spark rounds to six places or more.
DUCKDB_SLACK = 1e-6


@dataclass
class Measurement:
    answer: Rows = field(default_factory=list)
    seconds: float = 0
    # Why the figures do not count, if they do not.
    fault: str = ""
    # The rest describe the native engine, where there is one.
    cpu_seconds: float = 0
    peak_mib: float = 0
    spilled_mib: float = 0
    left_to_spark: list[str] = field(default_factory=list)


class System(Protocol):
    def columns(self, sql: str) -> int: ...

    def run(self, sql: str) -> Measurement: ...


class DuckDB:
    def __init__(self, data: Path) -> None:
        nulls = "nulls_first_on_asc_last_on_desc"
        self.database = duckdb.connect(config={"threads": CORES, "memory_limit": "12GB", "default_null_order": nulls})
        self.database.execute("SET enable_progress_bar = false")
        for table in data.iterdir():
            self.database.read_parquet(f"{table}/*.parquet").create_view(table.name)

    def columns(self, sql: str) -> int:
        return len(self.database.sql(inputs.for_duckdb(sql)).columns)

    def run(self, sql: str) -> Measurement:
        start, cpu = time.perf_counter(), time.process_time()
        answer = self.database.execute(inputs.for_duckdb(sql)).fetchall()
        return Measurement(answer, time.perf_counter() - start, cpu_seconds=time.process_time() - cpu)


class Spark:
    """Given a prefix, it checks that each plan has operators whose names start with that."""

    def __init__(self, data: Path, settings: dict[str, str], prefix: str = "") -> None:
        common = {"spark.sql.shuffle.partitions": "8", "spark.ui.showConsoleProgress": "false"}
        builder = SparkSession.builder.master(f"local[{CORES}]")
        for key, value in (common | settings).items():
            builder = builder.config(key, value)
        self.session, self.prefix = builder.getOrCreate(), prefix
        self.session.sparkContext.setLogLevel("ERROR")
        for table in data.iterdir():
            self.session.read.parquet(str(table)).createOrReplaceTempView(table.name)

    def columns(self, sql: str) -> int:
        return len(self.session.sql(sql).columns)

    def run(self, sql: str) -> Measurement:
        start = time.perf_counter()
        self.query = self.session.sql(sql)
        rows = self.query.collect()
        measurement = Measurement([tuple(row) for row in rows], time.perf_counter() - start)
        # Adaptive execution drops the stages of an empty answer from the plan.
        if rows and self.prefix and self.prefix not in self.query._jdf.queryExecution().executedPlan().toString():
            measurement.fault = "no operator was native"
        return measurement


class Bellows(Spark):
    def __init__(self, data: Path, budget_mib: int) -> None:
        settings = {
            "spark.driver.memory": "4g",
            "spark.plugins": "dev.bellows.spark.BellowsPlugin",
            "spark.driver.extraClassPath": str(inputs.ROOT / "dist/jars/bellows-spark.jar"),
            "spark.bellows.enabled": "true",
            "spark.bellows.memory": f"{budget_mib}m",
        }
        super().__init__(data, settings, "Bellows")
        self.budget_mib = budget_mib
        self.session.read.parquet(str(min(data.iterdir()))).count()
        assert self.session._jvm
        self.engine = Path(f"/proc/{self.session._jvm.dev.bellows.spark.engine.Engine.current().get().pid().get()}")

    def run(self, sql: str) -> Measurement:
        """Once the first engine has gone, every run fails: the work may have gone to Spark."""
        before = self.cpu_seconds()
        measurement = super().run(sql)
        measurement.cpu_seconds = self.cpu_seconds() - before
        measurement.peak_mib = self.peak_mib()
        if self.budget_mib < BUDGET_MIB:
            measurement.spilled_mib = tpch.Run([], 0, self.query).total("spillSize") / 2**20
        return measurement

    def peak_mib(self) -> float:
        return int((self.engine / "status").read_text().partition("VmHWM:")[2].split()[0]) / 1024

    def cpu_seconds(self) -> float:
        if not self.engine.exists():
            raise RuntimeError("the engine has crashed")
        user, system = (self.engine / "stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def comet_settings() -> dict[str, str]:
    """As its tuning guide advises."""
    return {
        "spark.driver.memory": "4g",
        "spark.memory.offHeap.enabled": "true",
        "spark.memory.offHeap.size": f"{BUDGET_MIB}m",
        "spark.plugins": "org.apache.spark.CometPlugin",
        "spark.driver.extraClassPath": str(inputs.jar("comet")),
        "spark.shuffle.manager": "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager",
        "spark.comet.exec.forceShuffledHashJoin": "true",
    }


def budget_mib(side: str) -> int | None:
    """The sides are spark, comet, duckdb, bellows and, with a smaller engine, names such as bellows-512m."""
    match = re.fullmatch(r"bellows(?:-(\d+)m)?", side)
    return int(match[1] or BUDGET_MIB) if match else None


def start_spark(side: str, data: Path) -> Spark:
    if budget := budget_mib(side):
        return Bellows(data, budget)
    return Spark(data, comet_settings(), "Comet") if side == "comet" else Spark(data, {"spark.driver.memory": "12g"})


def both_passes(side: str, data: Path, queries: dict[str, str]) -> dict[str, Measurement]:
    system: System = DuckDB(data) if side == "duckdb" else start_spark(side, data)

    def run(name: str, stage: str) -> Measurement:
        sql = queries[name]
        try:
            result = system.run(sql if stage == "timed" else inputs.totally_ordered(sql, system.columns(sql)))
        except Exception as error:  # One query's failure should not cost the hour that the others took.
            result = Measurement(fault=" ".join(str(error).split())[:300])
        place = f"{list(queries).index(name) + 1}/{len(queries)}"
        print(f"{side} {stage} {place} {name}: {result.fault or f'{result.seconds:.2f} s'}", file=sys.stderr)
        return result

    ordered = {name: run(name, "warm-up") for name in queries}
    timed = {name: run(name, "timed") for name in queries}
    for name, result in timed.items():
        first = ordered[name]
        # Where ties straddle the LIMIT, the query as written may pick other rows.
        may_tie = re.search(rf"\blimit\s+{len(result.answer)}$", queries[name], re.IGNORECASE)
        changed = "" if may_tie else difference(unordered(first.answer), unordered(result.answer))
        result.answer, result.fault = first.answer, first.fault or result.fault or changed
    return timed


def measure(sides: list[str], data: Path, queries: dict[str, str]) -> dict[str, dict[str, Measurement]]:
    """Returns the figures by side and query, with each answer checked against the first side's."""
    results = {}
    for side in sides:
        # PySpark starts one JVM in a process, and that fixes the heap and the class path.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            results[side] = process.submit(both_passes, side, data, queries).result()
        slack = DUCKDB_SLACK if "duckdb" in (side, sides[0]) else 0
        for name, result in results[side].items():
            result.fault = result.fault or difference(results[sides[0]][name].answer, result.answer, slack)
    return results

"""Runs the suites on one side, and keeps an event log of each."""

import multiprocessing
import os
import shlex
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from pyspark.errors import ArithmeticException
from pyspark.sql import DataFrame, SparkSession

import etl_data
import etl_jobs
import inputs
import qualify_jobs
from etl_jobs import Job
from systems import start_spark

SUITES = ("tpch", "tpcds", "etl", "mixed")
TPC_SCALE = "0.1"
ETL_SCALE = 0.03


def query(sql: str) -> Job:
    def job(spark: SparkSession, data: Path, output: str) -> DataFrame:
        return spark.sql(sql)

    return job


def jobs_of(suite: str) -> dict[str, Job]:
    ours = {"etl": etl_jobs.JOBS | etl_jobs.VARIANTS, "mixed": qualify_jobs.JOBS}
    if suite in ours:
        return ours[suite]
    queries = list(inputs.queries(suite).items())
    # A third of TPC-DS keeps the run to a few minutes.
    return {name: query(sql) for name, sql in (queries[::3] if suite == "tpcds" else queries)}


def run_suites(side: str, data: dict[str, Path], logs: Path, scratch: Path) -> None:
    for suite, folder in data.items():
        spark = start_spark(side, folder if suite.startswith("tpc") else folder / "parquet").session
        for name, job in jobs_of(suite).items():
            print(f"{side} {suite} {name}", file=sys.stderr)
            spark.sparkContext.setJobDescription(name)
            try:
                if (report := job(spark, folder, str(scratch / f"{side}-{name}"))) is not None:
                    report.collect()
            except ArithmeticException:
                print("It divides by zero at this scale.", file=sys.stderr)
        spark.stop()
        next(scratch.glob("eventlog_v2_*")).rename(scratch / suite)
        shutil.move(scratch / suite, logs / f"eventlog_v2_{suite}")


def record(side: str, logs: Path) -> None:
    data = {
        suite: inputs.data(suite, TPC_SCALE) if suite.startswith("tpc") else etl_data.data(ETL_SCALE)
        for suite in SUITES
    }
    shutil.rmtree(logs, ignore_errors=True)
    logs.mkdir(parents=True)
    with tempfile.TemporaryDirectory(prefix="bellows-qualify-") as scratch:
        flags = ["--jars", str(etl_data.udf_jar(Path(scratch)))]
        flags += ["--conf", "spark.eventLog.enabled=true", "--conf", f"spark.eventLog.dir={scratch}"]
        os.environ["PYSPARK_SUBMIT_ARGS"] = shlex.join([*flags, "pyspark-shell"])
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(run_suites, side, data, logs, Path(scratch)).result()

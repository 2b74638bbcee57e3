"""Times ETL jobs on Bellows and stock Spark, and fails when Bellows is wrong or outgrows its budget."""

import argparse
import multiprocessing
import os
import re
import shlex
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import duckdb

import etl_data
import targets
from answers import Rows, difference, unordered
from etl_jobs import JOBS, VARIANTS, Job
from measure import Results, Runs, repeat
from report import cell, passes, publish, table, totals
from setups import budget_mib
from systems import Bellows, Measurement, Spark, start_spark

# The nodes that run no operator of their own.
WRAPPERS = re.compile("Adaptive|AQE|WholeStageCodegen|ColumnarToRow|Execute|Reused|Subquery")


def fingerprint(folder: Path) -> Rows:
    """DuckDB reads what was written, so that no side checks itself."""
    rows = duckdb.connect().read_parquet(f"{folder}/**/*.parquet", hive_partitioning=True)
    columns = ", ".join(f'"{column}"' for column in rows.columns)
    return [(str(rows.columns), str(rows.types), *rows.aggregate(f"count(*), sum(hash({columns}))").fetchall()[0])]


def last_operators(system: Spark) -> list[str]:
    system.session.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    store = system.session._jsparkSession.sharedState().statusStore()
    nodes = store.planGraph(store.executionsList().last().executionId()).allNodes()
    return [name for i in range(nodes.size()) if not WRAPPERS.match(name := nodes.apply(i).name().strip())]


def run_job(system: Spark, job: Job, data: Path, output: Path) -> Measurement:
    shutil.rmtree(output, ignore_errors=True)
    start, cpu = time.perf_counter(), system.cpu_seconds() if isinstance(system, Bellows) else 0
    report = job(system.session, data, str(output))
    rows: Rows = [] if report is None else [tuple(row) for row in report.collect()]
    result = Measurement(seconds=time.perf_counter() - start)
    if isinstance(system, Bellows):
        result.cpu_seconds = system.cpu_seconds() - cpu
        result.budget_mib, result.peak_mib = system.budget_mib, system.peak_mib()
    result.answer = fingerprint(output) if report is None else unordered(rows)
    operators = last_operators(system)
    result.left_to_spark = [name for name in operators if not name.startswith(system.prefix)]
    if not result.answer or result.left_to_spark == operators:
        result.fault = "no operator was native" if result.answer else "the answer is empty"
    return result


def all_passes(side: str, names: list[str], data: Path, output: Path, repeat_minutes: float) -> Runs:
    system = start_spark(side, data / "parquet")
    system.session.conf.set("spark.sql.session.timeZone", "UTC")

    def run(name: str, stage: str) -> Measurement:
        try:
            result = run_job(system, (JOBS | VARIANTS)[name], data, output)
        except Exception as error:  # The other jobs' figures are still worth having.
            result = Measurement(fault=" ".join(str(error).split())[:600])
        print(f"{side} {stage} {name}: {result.fault or f'{result.seconds:.2f} s'}", file=sys.stderr)
        return result

    warm_up = {name: run(name, "warm-up") for name in names}
    timed = {name: run(name, "timed") for name in names}
    for name, result in timed.items():
        result.fault = warm_up[name].fault or result.fault or difference(warm_up[name].answer, result.answer)
    repeat(timed, run, repeat_minutes)
    return timed


def measure(sides: list[str], names: list[str], data: Path, repeat_minutes: float) -> Results:
    results = {}
    with tempfile.TemporaryDirectory(prefix="bellows-etl-") as scratch:
        os.environ["PYSPARK_SUBMIT_ARGS"] = f"--jars {shlex.quote(str(etl_data.udf_jar(Path(scratch))))} pyspark-shell"
        for side in sides:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                output = Path(scratch, "output")
                results[side] = process.submit(all_passes, side, names, data, output, repeat_minutes).result()
            for name, result in results[side].items():
                result.fault = result.fault or difference(results[sides[0]][name].answer, result.answer)
    return results


def show(scale: float, names: list[str], results: Results) -> None:
    counted = {side: {name: runs[name] for name in names if name in JOBS} for side, runs in results.items()}
    by_job = {name: {side: runs[name] for side, runs in results.items()} for name in names}
    rows = {name: by_job[name] for name in names if name in JOBS}
    rows = (rows | {"Total": totals(counted)} if rows else {}) | by_job
    engines = [side for side in results if budget_mib(side)][:1]
    times = table(
        ["Job", *results, *(heading for side in engines for heading in (f"{side} CPU", "Left to Spark"))],
        [
            [name, *(cell(run, runs.get("spark")) for run in runs.values())]
            + [text for side in engines for text in engine_cells(runs[side])]
            for name, runs in rows.items()
        ],
    )
    publish(f"etl-sf{scale:g}", f"ETL at scale {scale:g}", [times, *targets.of_suite("etl", counted)], results, rows)


def engine_cells(run: Measurement) -> list[str]:
    return [f"{run.cpu_seconds:.2f}", ", ".join(sorted(set(run.left_to_spark)))]


def known_side(side: str) -> str:
    if side not in ("spark", "comet") and not budget_mib(side):
        raise argparse.ArgumentTypeError(f"{side} is not spark, comet, bellows or a name like bellows-512m")
    return side


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, required=True)
    parser.add_argument("--sides", nargs="+", type=known_side, required=True, help="the first one's answers are right")
    parser.add_argument("--jobs", nargs="*", default=[], help="all, unless some are named")
    parser.add_argument("--repeat-minutes", type=float, default=0, help="each side's time for passes that show spread")
    arguments = parser.parse_args()
    available = list(JOBS | VARIANTS)
    if unknown := set(arguments.jobs).difference(available):
        parser.error(f"there is no job {', '.join(sorted(unknown))}; the jobs are {', '.join(available)}")
    if not arguments.scale > 0:
        parser.error("the scale is not positive")

    names = [name for name in available if name in arguments.jobs or not arguments.jobs]
    results = measure(arguments.sides, names, etl_data.data(arguments.scale), arguments.repeat_minutes)
    show(arguments.scale, names, results)
    sys.exit(0 if passes(results) else 1)


if __name__ == "__main__":
    main()

"""What the plugin adds to a trivial query and to a task, beside a JVM without it."""

import multiprocessing
import statistics
import time
from concurrent.futures import ProcessPoolExecutor

import inputs
import machine
from report import table
from setups import CORES
from systems import Spark, start_spark

# The first needs no engine, and the others run in it.
QUERIES = [
    "SELECT 1",
    "SELECT n_name FROM nation WHERE n_nationkey = 7",
    "SELECT n_regionkey, count(*) FROM nation GROUP BY 1",
    "SELECT n_name, r_name FROM nation JOIN region ON n_regionkey = r_regionkey",
]
FEW_TASKS, MANY_TASKS = 2, 1002
TASKS = [f"SELECT sum(id) FROM range(0, {count}, 1, {count})" for count in (FEW_TASKS, MANY_TASKS)]
QUERY_ROUNDS, TASK_ROUNDS = 100, 5
QUERY_TARGET_MS, TASK_TARGET_MS = 20, 1

system: Spark


def start(side: str) -> None:
    global system
    system = start_spark(side, inputs.data("tpch", "0.01"))
    for sql in QUERIES[1:] + TASKS:
        if fault := system.run(sql).fault:
            raise RuntimeError(f"{sql}: {fault}")


def milliseconds(sql: str) -> float:
    start = time.perf_counter()
    system.session.sql(sql).collect()
    return 1000 * (time.perf_counter() - start)


def alternate(sides: list[ProcessPoolExecutor], queries: list[str], rounds: int) -> dict[str, list[list[float]]]:
    """The sides take turns, so that both meet the same machine. As many rounds again come first, to warm them up."""
    times: dict[str, list[list[float]]] = {sql: [[] for _ in sides] for sql in queries}
    for turn in range(2 * rounds):
        for index, side in enumerate(sides):
            for sql in queries:
                elapsed = side.submit(milliseconds, sql).result()
                times[sql][index] += [elapsed] if turn >= rounds else []
    return times


def row(what: str, stock: list[float], bellows: list[float], target: float) -> list[str]:
    def spread(times: list[float]) -> str:
        first, median, third = statistics.quantiles(times)
        return f"{median:.2f} [{first:.2f}, {third:.2f}]"

    added = statistics.median(bellows) - statistics.median(stock)
    return [what, spread(stock), spread(bellows), f"{added:.2f}", f"{target}, {'met' if added < target else 'missed'}"]


def main() -> None:
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn) as stock, ProcessPoolExecutor(1, spawn) as bellows:
        stock.submit(start, "spark").result()
        bellows.submit(start, "bellows").result()
        queries = alternate([stock, bellows], QUERIES, QUERY_ROUNDS)
        few, many = alternate([stock, bellows], TASKS, TASK_ROUNDS).values()
    # As many tasks run at once as there are cores.
    per_task = [
        [CORES * (total - statistics.median(base)) / (MANY_TASKS - FEW_TASKS) for total in totals]
        for base, totals in zip(few, many, strict=True)
    ]
    rows = [row(f"`{sql}`", times[0], times[1], QUERY_TARGET_MS) for sql, times in queries.items()]
    rows.append(row("A task", per_task[0], per_task[1], TASK_TARGET_MS))
    headings = ["Milliseconds: the median and quartiles", "Stock Spark", "Bellows", "Added", "Target"]
    text = f"# The plugin's overhead\n\n{machine.describe([])}\n\n{table(headings, rows)}\n"
    path = inputs.ROOT / "dist/bench/overhead.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    print(f"\n{text}\nThe report is {path}")


if __name__ == "__main__":
    main()

"""What the Bellows tab costs: time on TPC-DS, and the driver's memory over many executions."""

import argparse
import os
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import inputs
from report import print_table
from setups import CORES
from systems import Bellows

SWITCH = "spark.bellows.ui.enabled"
# By then Spark's store and ours are full, at their default sizes.
SETTLED = 2000


def listener_seconds(system: Bellows) -> float:
    assert system.session._jvm
    threads = system.session._jvm.java.lang.management.ManagementFactory.getThreadMXBean()
    known = system.session._jvm.java.lang.Thread.getAllStackTraces()
    ours = next(thread for thread in known if thread.getName() == "spark-listener-group-bellows")
    return float(threads.getThreadCpuTime(ours.getId())) / 1e9


def time_added(system: Bellows, passes: int) -> None:
    """Runs each query with and without diagnostics in turn, so that both meet the same machine and the same JIT."""
    queries = list(inputs.queries("tpcds").values())

    def seconds(sql: str, enabled: bool) -> float:
        system.session.conf.set(SWITCH, enabled)
        run = system.run(sql)
        if run.fault:
            sys.exit(run.fault)
        return run.seconds

    for sql in queries:
        seconds(sql, True)
    before = listener_seconds(system)
    pairs = [
        {enabled: seconds(sql, enabled) for enabled in ((True, False) if (turn + i) % 2 else (False, True))}
        for turn in range(passes)
        for i, sql in enumerate(queries)
    ]
    listener = listener_seconds(system) - before
    off, on = (sum(pair[enabled] for pair in pairs) for enabled in (False, True))
    error = statistics.stdev(pair[True] - pair[False] for pair in pairs) * len(pairs) ** 0.5
    print_table(
        ["TPC-DS, seconds a pass", "Off", "On", "Added (target 2%)", "Standard error", "CPU of our listeners"],
        [
            [
                f"{passes} passes",
                f"{off / passes:.1f}",
                f"{on / passes:.1f}",
                f"{on / off - 1:.1%}",
                f"{error / off:.1%}",
                f"{listener / passes:.2f} s, {listener / off:.1%}",
            ]
        ],
    )


def heap_mib(system: Bellows) -> float:
    assert system.session._jvm
    jvm = system.session._jvm
    # The first collection lets Spark's cleaner see what is unused.
    for _ in range(3):
        jvm.org.apache.spark.bellows.Listening.drain(system.session._jsc.sc())
        jvm.System.gc()
    return float(jvm.java.lang.management.ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()) / 2**20


def memory_kept(system: Bellows, executions: int) -> None:
    system.session.conf.set(SWITCH, True)

    def execute(number: int) -> None:
        system.session.sql(f"SELECT id % 3, sum(id) FROM range(0, {number + 9}, 1, 1) GROUP BY 1").collect()

    heaps = {}
    with ThreadPoolExecutor(CORES) as pool:
        for done in range(SETTLED, executions + 1, SETTLED):
            list(pool.map(execute, range(done - SETTLED, done)))
            heaps[f"{done:,}"] = f"{heap_mib(system):.1f}"
    print_table(["Executions", *heaps], [["The driver's heap, MiB", *heaps.values()]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", default="1")
    parser.add_argument("--passes", type=int, default=4)
    parser.add_argument("--executions", type=int, default=10000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as logs:
        os.environ["PYSPARK_SUBMIT_ARGS"] = f"-c spark.eventLog.enabled=true -c spark.eventLog.dir={logs} pyspark-shell"
        system = Bellows("bellows", inputs.data("tpcds", arguments.scale))
        if arguments.passes:
            time_added(system, arguments.passes)
        if arguments.executions:
            memory_kept(system, arguments.executions)
        system.session.stop()


if __name__ == "__main__":
    main()

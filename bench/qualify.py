"""Compares the estimates of bellows qualify with what runs natively, and measures its memory on logs of 1 GB."""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import inputs
import qualify_logs
import qualify_memory
from report import print_table

LOGS = inputs.ROOT / "dist/bench/qualify"
OUTSIDE_SQL = "outside SQL"
# Of the share, in points. It is wide because the two runs' times differ by more than the engine.
MOST_ERROR = 20
LEAST_RIGHT = 0.9


@dataclass
class Work:
    seconds: float = 0
    in_spark: float = 0
    operators: set[str] = field(default_factory=set)


def work_by_job(log: Path, on_bellows: bool) -> dict[str, Work]:
    output = subprocess.run([qualify_memory.BELLOWS, "qualify", "-o", "json", log], stdout=subprocess.PIPE, check=True)
    (application,) = json.loads(output.stdout)["applications"]
    if application["ranOnBellows"] != on_bellows:
        raise SystemExit(f"{log} was taken for a log of the other side")
    jobs: dict[str, Work] = defaultdict(Work)
    for execution in application["longestExecutions"]:
        job = jobs[execution["description"]]
        job.seconds += execution["taskSeconds"]
        job.in_spark += execution["taskSeconds"] - execution["nativeSeconds"]
        job.operators.update(execution["operatorsInSpark"])
    rest = application["taskSeconds"] - sum(job.seconds for job in jobs.values())
    return {**jobs, OUTSIDE_SQL: Work(rest, rest)}


def native_percent(in_spark: float, stock_seconds: float) -> float:
    return 100 * max(0, 1 - in_spark / stock_seconds)


def compare() -> bool:
    """The true share is the part of stock Spark's task time that Spark's operators no longer take on Bellows."""
    suites, jobs, passed = [], [], True
    for suite in qualify_logs.SUITES:
        stock, bellows = (
            work_by_job(LOGS / side / f"eventlog_v2_{suite}", side != "spark") for side in ("spark", "bellows")
        )
        names = list(qualify_logs.jobs_of(suite))
        pairs = {name: (stock.get(name, Work()), bellows.get(name, Work())) for name in names}
        # The plugin does not touch these tasks, so a second timing of them would only add noise.
        pairs[OUTSIDE_SQL] = (stock[OUTSIDE_SQL], stock[OUTSIDE_SQL])
        seconds = sum(estimate.seconds for estimate, _ in pairs.values())
        estimated, actual = (native_percent(sum(pair[i].in_spark for pair in pairs.values()), seconds) for i in (0, 1))
        right = sum(pairs[name][0].operators == pairs[name][1].operators for name in names)
        suites.append(
            [suite, f"{estimated:.1f}%", f"{actual:.1f}%", f"{estimated - actual:+.1f}", f"{right} of {len(names)}"]
        )
        passed &= abs(estimated - actual) <= MOST_ERROR and right >= LEAST_RIGHT * len(names)
        for name, pair in pairs.items():
            if pair[0].seconds and any(work.operators for work in pair):
                shares = [f"{native_percent(work.in_spark, pair[0].seconds):.0f}%" for work in pair]
                jobs.append([f"{suite} {name}", *shares, *(", ".join(sorted(work.operators)) for work in pair)])
    print_table(["Job with an operator in Spark", "Estimated", "Measured", "Predicted in Spark", "Ran in Spark"], jobs)
    print_table(["Suite", "Estimated", "Measured", "Error in points", "Jobs with the operators right"], suites)
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["record", "compare", "memory"]
    parser.add_argument(
        "--parts", nargs="+", choices=parts, default=parts, help="compare reads the logs that record kept"
    )
    chosen = parser.parse_args().parts
    for side in ("spark", "bellows") if "record" in chosen else ():
        qualify_logs.record(side, LOGS / side)
    faults = []
    if "compare" in chosen and not compare():
        faults.append(f"An estimate is more than {MOST_ERROR} points off, or has the wrong operators in too many jobs.")
    if "memory" in chosen and not qualify_memory.measure():
        faults.append(f"A log took {qualify_memory.TARGET_MIB} MiB or more.")
    sys.exit(" ".join(faults) or None)


if __name__ == "__main__":
    main()

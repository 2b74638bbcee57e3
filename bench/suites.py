"""Times TPC-H and TPC-DS on Bellows and its peers, and fails when Bellows is wrong or outgrows its budget."""

import argparse
import sys

import chart
import inputs
from measure import BUDGET_MIB, budget_mib, measure
from report import Results, cell, passes, print_memory, print_table, totals

TITLES = {"tpch": "TPC-H", "tpcds": "TPC-DS"}
# Over stock Spark, in total, at scale 10.
TARGET_SPEED_UPS = {"tpch": "4x", "tpcds": "2.5x"}


def show(benchmark: str, scale: str, results: Results) -> None:
    title = f"{TITLES[benchmark]} at scale {scale}"
    queries = {name: {side: runs[name] for side, runs in results.items()} for name in next(iter(results.values()))}
    engines = [side for side in ("bellows", "duckdb") if side in results]
    print(
        f"\n{title}. The target at scale 10 is {TARGET_SPEED_UPS[benchmark]} in total. A * marks a fault, listed below."
    )
    print_table(
        ["Query", *results, *(f"{side} CPU" for side in engines)],
        [
            [
                name,
                *(cell(run, runs.get("spark")) for run in runs.values()),
                *(f"{runs[side].cpu_seconds:.2f} s" for side in engines),
            ]
            for name, runs in (queries | {"Total": totals(results)}).items()
        ],
    )
    print_memory(results)

    path = inputs.ROOT / f"dist/bench/{benchmark}-sf{scale}.svg"
    path.parent.mkdir(parents=True, exist_ok=True)
    bars = {name: {side: run.seconds for side, run in runs.items() if run.seconds} for name, runs in queries.items()}
    path.write_text(chart.draw(title, {side: run.seconds for side, run in totals(results).items()}, bars))
    print(f"\nThe chart is {path}")


def show_growth(benchmark: str, by_scale: dict[str, Results]) -> None:
    (small, first), *_, (large, last) = sorted(by_scale.items(), key=lambda item: float(item[0]))
    before, after = totals(first), totals(last)
    print_table(
        [f"{TITLES[benchmark]}, from scale {small} to {large}", "Data", *before],
        [
            [
                "Growth",
                f"{float(large) / float(small):.1f}x",
                *(f"{after[side].seconds / run.seconds:.1f}x" if run.seconds else "" for side, run in before.items()),
            ]
        ],
    )


def known_side(side: str) -> str:
    if side not in ("spark", "comet", "duckdb") and not budget_mib(side):
        raise argparse.ArgumentTypeError(f"{side} is not spark, comet, duckdb, bellows or a name like bellows-512m")
    return side


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--benchmarks", nargs="+", choices=TITLES, required=True)
    parser.add_argument("--scales", nargs="+", required=True)
    parser.add_argument("--sides", nargs="+", type=known_side, required=True, help="the first one's answers are right")
    parser.add_argument("--queries", nargs="*", default=[], help="all, unless some are named")
    arguments = parser.parse_args()

    available = {benchmark: inputs.queries(benchmark) for benchmark in arguments.benchmarks}
    if unknown := set(arguments.queries).difference(*available.values()):
        parser.error(f"there is no query {', '.join(sorted(unknown))}; the names are like q1 and q14a")
    passed = True
    for benchmark, queries in available.items():
        chosen = {name: sql for name, sql in queries.items() if name in arguments.queries or not arguments.queries}
        # Beside a full engine, the smaller ones run TPC-H only.
        brief = benchmark == "tpcds" and "bellows" in arguments.sides
        sides = [side for side in arguments.sides if not brief or budget_mib(side) in (None, BUDGET_MIB)]
        by_scale = {}
        for scale in arguments.scales if chosen else []:
            by_scale[scale] = results = measure(sides, inputs.data(benchmark, scale), chosen)
            show(benchmark, scale, results)
            passed &= passes(results)
        if len(by_scale) > 1:
            show_growth(benchmark, by_scale)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()

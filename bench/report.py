"""What the benchmarks' reports share."""

from measure import Measurement, budget_mib

Results = dict[str, dict[str, Measurement]]


def totals(results: Results) -> dict[str, Measurement]:
    return {
        side: Measurement(
            seconds=sum(run.seconds for run in runs.values()),
            cpu_seconds=sum(run.cpu_seconds for run in runs.values()),
            fault="".join(run.fault for run in runs.values()),
        )
        for side, runs in results.items()
    }


def cell(run: Measurement, stock: Measurement | None) -> str:
    if not run.seconds:
        return "failed"
    speed_up = f" ({stock.seconds / run.seconds:.1f}x)" if stock and stock is not run else ""
    return f"{run.seconds:.2f} s{speed_up}{' *' if run.fault else ''}"


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    print()
    for row in [headings, ["-" * width for width in widths], *rows]:
        print("|", " | ".join(map(str.ljust, row, widths)), "|", flush=True)


def peak_mib(runs: dict[str, Measurement]) -> float:
    return max(run.peak_mib for run in runs.values())


def print_memory(results: Results) -> None:
    rows = [
        [f"{budget} MiB", f"{peak_mib(runs):.0f} MiB", f"{sum(run.spilled_mib for run in runs.values()):.0f} MiB"]
        for side, runs in results.items()
        if (budget := budget_mib(side))
    ]
    if rows:
        print_table(["spark.bellows.memory", "Peak resident", "Spilled"], rows)


def passes(results: Results) -> bool:
    """Prints every fault. Those of Comet and DuckDB do not fail the benchmark."""
    faults = [
        (side, f"{name}: {run.fault}") for side, runs in results.items() for name, run in runs.items() if run.fault
    ]
    for side, runs in results.items():
        if (budget := budget_mib(side)) and peak_mib(runs) > budget:
            faults.append((side, f"outgrew its {budget} MiB"))
    print()
    for side, fault in faults:
        print(side, fault)
    if not faults:
        print(f"Every answer equals that of {next(iter(results))}." if len(results) > 1 else "One side checks nothing.")
    return all(side in ("comet", "duckdb") for side, _ in faults)

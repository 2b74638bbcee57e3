"""Prints the engine's CPU time and memory on three queries over lineitem: scans.py SCALE"""

import sys

import inputs
import tpch
from measure import measure
from report import memory, passes, print_table, verdict

QUERIES = tpch.QUERIES | {
    # A group for every order, which a small budget must spill.
    "orders": """
        SELECT count(*), max(quantity)
        FROM (SELECT sum(l_quantity) AS quantity FROM lineitem GROUP BY l_orderkey)""",
}

# Over stock Spark, at scale 10.
TARGET_SPEED_UPS = {"q1": "6x", "q6": "1.5x"}


def main(scale: str) -> None:
    results = measure(["spark", "bellows", "bellows-128m", "duckdb"], inputs.data("tpch", scale), QUERIES)
    print(verdict(results))
    if not passes(results):
        sys.exit(1)
    stock, bellows, small, duckdb = results.values()
    print_table(
        ["Query", "Stock Spark", "Bellows", "Speed-up", "Target", "Engine CPU", "DuckDB CPU", "In 128 MiB"],
        [
            [
                name,
                f"{stock[name].seconds:.2f} s",
                f"{bellows[name].seconds:.2f} s",
                f"{stock[name].seconds / bellows[name].seconds:.1f}x",
                TARGET_SPEED_UPS.get(name, ""),
                f"{bellows[name].cpu_seconds:.2f} s",
                f"{duckdb[name].cpu_seconds:.2f} s",
                f"{small[name].seconds:.2f} s",
            ]
            for name in QUERIES
        ],
    )
    print("", *memory(results), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1])

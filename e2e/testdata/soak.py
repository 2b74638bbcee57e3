"""Repeats queries, and prints a line for each answer: soak.py DATA_DIR OWN_DIR PAUSE_SECONDS QUERY...

While OWN_DIR/rest exists it runs nothing, and says so in OWN_DIR/resting.
Once OWN_DIR/release exists it runs a last round.
"""

import gc
import json
import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession

import join
import tpch

QUERIES = tpch.QUERIES | {name: join.QUERY.format(hint=hint) for name, hint in join.HINTS.items()}


def run(spark: SparkSession, name: str, own: Path) -> tpch.Run:
    if name != "rewritten":
        return tpch.run(spark, QUERIES[name])
    copy = str(own / "lineitem")
    spark.table("lineitem").orderBy("l_shipdate").write.mode("overwrite").parquet(copy)
    return tpch.run(spark, QUERIES["q1"].replace("FROM lineitem", f"FROM parquet.`{copy}`"))


def report(name: str, result: tpch.Run) -> None:
    operators = result.operators()
    line = {
        "Query": "q1" if name == "rewritten" else name,
        "Answer": sorted(result.answer),
        "Native": any(operator.nodeName().startswith("Bellows") for operator in operators),
        "TasksRunBySpark": result.total("tasksRunBySpark"),
        "GPULaunches": result.total("gpuLaunches"),
    }
    print(f"soak: {json.dumps(line)}\n", end="", flush=True)


def rest(spark: SparkSession, own: Path) -> None:
    # Spark deletes a shuffle's files, and frees a broadcast, once the driver has collected its object.
    for _ in range(2):
        gc.collect()
        time.sleep(2)
        spark._jvm.System.gc()
    time.sleep(2)
    # The test reads the executor's live heap from the log of this collection.
    spark.sql("SELECT reflect('java.lang.System', 'gc') FROM range(0, 1, 1, 1)").collect()
    (own / "resting").touch()
    while (own / "rest").exists():
        time.sleep(0.2)
    (own / "resting").unlink()


def main() -> None:
    data, folder, pause, *names = sys.argv[1:]
    own = Path(folder)
    spark = join.open_tables(data)
    last = False
    while not last:
        last = (own / "release").exists()
        for name in names:
            report(name, run(spark, name, own))
            time.sleep(0 if last else float(pause))
        if (own / "rest").exists():
            rest(spark, own)
    spark.stop()


if __name__ == "__main__":
    main()

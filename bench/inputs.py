"""The benchmarks' data and queries, which come from installed packages."""

import fcntl
import multiprocessing
import re
import subprocess
import sys
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from pyspark.sql import SparkSession

ROOT = Path(__file__).parent.parent


def folder_from(script: str, *arguments: str) -> Path:
    result = subprocess.run([ROOT / script, *arguments], stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode:
        raise SystemExit(result.returncode)
    return Path(result.stdout.strip())


def data(benchmark: str, scale: str) -> Path:
    """It has a folder for each table."""
    return folder_from("bench/tpc-data", benchmark, scale)


def rewritten(tables: Path) -> Path:
    """A copy by Spark's own writer, made once. Its row groups are far larger, and its dictionaries overflow."""
    folder = Path(f"{tables}-by-spark")
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            print(f"Copying the tables with Spark to {folder}", file=sys.stderr)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                process.submit(copy_tables, tables, f"{folder}.partial").result()
            Path(f"{folder}.partial").rename(folder)
    return folder


def copy_tables(tables: Path, target: str) -> None:
    builder = SparkSession.builder.master("local[2]").config("spark.driver.memory", "4g")
    spark = builder.config("spark.ui.showConsoleProgress", "false").config("spark.log.level", "ERROR").getOrCreate()
    for table in tables.iterdir():
        spark.read.parquet(str(table)).write.parquet(f"{target}/{table.name}", mode="overwrite")
    spark.stop()


def jar(tool: str) -> Path:
    return next(folder_from("tools/fetch", tool).glob("*.jar"))


def queries(benchmark: str) -> dict[str, str]:
    with zipfile.ZipFile(jar("tpc-queries")) as archive:
        matches = filter(None, (re.fullmatch(rf"{benchmark}/(q(\d+)\w*)\.sql", name) for name in archive.namelist()))
        return {
            # The specification has renamed this column since Spark took the queries.
            match[1]: archive.read(match[0]).decode().strip().replace("c_last_review_date", "c_last_review_date_sk")
            for match in sorted(matches, key=lambda match: (int(match[2]), match[1]))
        }


def totally_ordered(sql: str, columns: int) -> str:
    """Adds every column to the outermost ORDER BY, so that ties have one answer."""
    ordinals = ", ".join(str(column + 1) for column in range(columns))
    match = re.fullmatch(r"(.*\border\s+by\s)(.*?)(\s+limit\s+\d+|)", sql, re.IGNORECASE | re.DOTALL)
    if match and match[2].count("(") == match[2].count(")"):
        return f"{match[1]}{match[2]}\n, {ordinals}{match[3]}"
    return f"SELECT * FROM ({sql}\n) ORDER BY {ordinals}"


def for_duckdb(sql: str) -> str:
    """It quotes names differently, and reserves two more words."""
    return re.sub(r"\b(at|returns)\b", r'"\1"', sql.replace("`", '"'))

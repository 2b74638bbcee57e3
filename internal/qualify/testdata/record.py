"""Records the event logs that the tests read. Run it from the root, once with each PySpark on PYTHONPATH."""

import json
import re
import shutil
import socket
import tempfile
from pathlib import Path
from typing import Any

import pyspark
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import IntegerType

ROOT = Path.cwd()
PLANS, FORMATS = ROOT / "internal/qualify/testdata", ROOT / "internal/eventlog/testdata"
SCRATCH = Path(tempfile.mkdtemp())
VERSION = pyspark.__version__[:3]


def start(name: str, settings: dict[str, str]) -> SparkSession:
    builder = SparkSession.builder.master("local[2]").appName(name)
    common = {
        "spark.driver.extraClassPath": str(ROOT / "dist/jars/bellows-spark.jar") if VERSION == "4.1" else "",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(SCRATCH),
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(SCRATCH / "warehouse"),
        "spark.ui.enabled": "false",
    }
    for key, value in (common | settings).items():
        builder = builder.config(key, value)
    return builder.getOrCreate()


def run_jobs(spark: SparkSession) -> None:
    def describe(name: str) -> None:
        spark.sparkContext.setJobDescription(name)

    def path(name: str) -> str:
        return str(SCRATCH / spark.sparkContext.appName / name)

    describe("write")
    spark.range(0, 600_000, 1, 2).selectExpr("id", "id % 10 AS k").write.parquet(path("parquet"))
    table = spark.read.schema("id LONG, k LONG").parquet(path("parquet"))
    few = table.where("id < 2000")
    describe("csv write")
    few.write.csv(path("csv"))
    spark.udf.register("plus_one", lambda n: n + 1, IntegerType())
    for name, frame in {
        "join": table.join(table.groupBy("k").agg(F.max("id").alias("id")).hint("merge"), "id").groupBy().count(),
        "csv read": spark.read.schema("id LONG, k LONG").csv(path("csv")).where("k > 1").groupBy("k").count(),
        "python": few.selectExpr("plus_one(k) AS n").where("n > 3").groupBy().sum("n"),
        "histogram": few.groupBy("k").agg(F.expr("histogram_numeric(id, 3)")),
        "callback": few.selectExpr("sin(id) AS s", "upper(k)").orderBy("s").limit(3),
        "file name": few.groupBy(F.input_file_name()).count(),
        "empty": table.where("k + id < 0").join(table.hint("merge"), "id"),
    }.items():
        describe(name)
        frame.collect()
    describe("rdd")
    spark.sparkContext.range(1000, numSlices=2).sum()


def finish(spark: SparkSession) -> bytes:
    """Returns the log without what describes the machine."""
    log = SCRATCH / spark.sparkContext.applicationId
    spark.stop()
    lines = []
    for line in log.read_text().splitlines():
        event = json.loads(line)
        if event["Event"] == "SparkListenerEnvironmentUpdate":
            event |= {key: {} for key in event if key not in ("Event", "Spark Properties")}
            line = json.dumps(event, separators=(",", ":"))
        for local, neutral in {
            SCRATCH: "/data",
            ROOT: "/opt/bellows",
            Path(pyspark.__file__).parent: "/opt/spark",
        }.items():
            line = line.replace(str(local), neutral)
        line = re.sub(r"\b\d{1,3}(\.\d{1,3}){3}\b", "192.0.2.1", line)
        lines.append(line.replace(socket.getfqdn(), "driver").replace(socket.gethostname(), "driver") + "\n")
    return "".join(lines).encode()


def compress(jvm: Any, codec: str, log: bytes, path: Path) -> None:
    """With Spark's own codec, flushed where its listener flushes."""
    coder = jvm.org.apache.spark.io.CompressionCodec.createCodec(jvm.org.apache.spark.SparkConf(), codec)
    stream = coder.compressedContinuousOutputStream(jvm.java.io.FileOutputStream(str(path)))
    for piece in re.split(rb'(?={"Event":"SparkListenerJobStart")', log):
        stream.write(piece)
        stream.flush()
    stream.close()


def write_formats(jvm: Any, log: bytes) -> None:
    (FORMATS / "small").write_bytes(log)
    for codec in ("zstd", "lz4", "snappy", "lzf"):
        compress(jvm, codec, log, FORMATS / f"small.{codec}")

    rolled, lines = SCRATCH / "eventlog_v2_small", log.splitlines(keepends=True)
    rolled.mkdir()
    (rolled / "appstatus_small").touch()
    for part in range(11):
        piece = lines[len(lines) * part // 11 : len(lines) * (part + 1) // 11]
        compress(jvm, "zstd", b"".join(piece), rolled / f"events_{part + 1}_small.zstd")
    history, hadoop = jvm.org.apache.spark.deploy.history, jvm.org.apache.hadoop
    files = hadoop.fs.FileSystem.getLocal(hadoop.conf.Configuration())
    reader = history.RollingEventLogFilesFileReader(files, hadoop.fs.Path(str(rolled)))
    archive = jvm.java.util.zip.ZipOutputStream(jvm.java.io.FileOutputStream(str(FORMATS / "download.zip")))
    reader.zipEventLogFiles(archive)
    archive.close()
    compactor = history.EventLogFileCompactor(
        jvm.org.apache.spark.SparkConf(), hadoop.conf.Configuration(), files, 3, 0.0
    )
    compactor.compact(reader.listEventLogFiles())
    shutil.rmtree(FORMATS / "eventlog_v2_small", ignore_errors=True)
    shutil.copytree(rolled, FORMATS / "eventlog_v2_small", ignore=shutil.ignore_patterns(".*"))


def record(name: str, settings: dict[str, str]) -> None:
    spark = start(name, settings)
    jvm = spark._jvm
    run_jobs(spark)
    compress(jvm, "zstd", finish(spark), PLANS / f"{name}.zstd")


record(f"spark-{VERSION}", {})
if VERSION == "4.1":
    small = start("small", {})
    gateway = small._jvm
    small.range(0, 1000, 1, 2).groupBy(F.col("id") % 3).count().collect()
    small.sparkContext.range(10, numSlices=2).sum()
    write_formats(gateway, finish(small))
    record("bellows", {"spark.plugins": "dev.bellows.spark.BellowsPlugin", "spark.bellows.enabled": "true"})
shutil.rmtree(SCRATCH)

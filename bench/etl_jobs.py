"""The ETL suite's jobs. Each either writes a table or returns a report to collect."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.functions import pandas_udf
from pyspark.sql.types import IntegerType

# The arguments are the session, in which each Parquet table is a view, the data's folder, and where to write.
Job = Callable[[SparkSession, Path, str], DataFrame | None]

EVENT = """event_id BIGINT, time TIMESTAMP, user_id STRING, type STRING, url STRING,
    device STRUCT<os: STRING, country: STRING>, amount DECIMAL(10, 2)"""


def sessions_of(events: DataFrame) -> DataFrame:
    """A session ends after half an hour without an event."""
    by_user = Window.partitionBy("user_id").orderBy("time", "event_id")
    pause = F.unix_timestamp("time") - F.unix_timestamp(F.lag("time").over(by_user))
    return (
        events.where(F.col("user_id").isNotNull())
        .withColumn("product", F.regexp_extract("url", r"/products/(\d+)", 1))
        .withColumn("starts", F.when(pause <= 1800, 0).otherwise(1))
        .withColumn("session", F.sum("starts").over(by_user))
        .groupBy("user_id", "session")
        .agg(
            F.min("time").alias("started_at"),
            F.max("time").alias("ended_at"),
            F.count("*").alias("events"),
            F.size(F.collect_set("product")).alias("products"),
            F.count_if(F.col("type") == "purchase").alias("purchases"),
            F.sum("amount").alias("amount"),
            F.max(F.lower("device.os")).alias("os"),
        )
    )


def sessions(spark: SparkSession, data: Path, output: str) -> None:
    events = spark.table("logs").select(F.from_json("value", EVENT).alias("event")).select("event.*")
    sessions_of(events).write.parquet(output)


def sessions_from_files(spark: SparkSession, data: Path, output: str) -> None:
    sessions_of(spark.read.schema(EVENT).json(str(data / "json/logs"))).write.parquet(output)


def deduplicate(spark: SparkSession, data: Path, output: str) -> None:
    newest_first = Window.partitionBy("customer_id").orderBy(F.desc("updated_at"), F.desc("sequence"))
    ranked = spark.table("changes").withColumn("age", F.row_number().over(newest_first))
    ranked.where("age = 1 AND operation <> 'delete'").drop("age", "operation").write.parquet(output)


def flatten(spark: SparkSession, data: Path, output: str) -> None:
    lines = spark.table("orders").select("*", F.posexplode("items").alias("line", "item"))
    lines.select(
        "order_id",
        "line",
        F.to_date("placed_at").alias("day"),
        F.col("customer.id").alias("customer_id"),
        "customer.address.*",
        F.col("attributes")["channel"].alias("channel"),
        "item.sku",
        "item.quantity",
        (F.col("item.price") * F.col("item.quantity")).alias("amount"),
        F.array_contains("item.tags", "sale").alias("on_sale"),
    ).write.parquet(output)


def java_udf(spark: SparkSession, data: Path, output: str) -> DataFrame:
    spark.udf.registerJavaFunction("discount", "Discount", IntegerType())
    return spark.sql("""
        SELECT category, country, count(*), sum(price * quantity * (100 - percent)) / 100, max(percent)
        FROM (SELECT *, discount(coupon, quantity) AS percent FROM sales WHERE status <> 'returned')
        JOIN products USING (product_id)
        GROUP BY category, country""")


def pandas_score(spark: SparkSession, data: Path, output: str) -> DataFrame:
    def late_delivery(distance: pd.Series, quantity: pd.Series) -> pd.Series:
        return 1 / (1 + np.exp(3 - 0.4 * np.log1p(distance) - 0.15 * quantity))

    risk = pandas_udf(late_delivery, "double")  # type: ignore[call-overload]
    return (
        spark.table("sales")
        .where("status = 'paid'")
        .withColumn("risk", risk("distance_km", "quantity"))
        .groupBy(F.to_date("sold_at"), "country")
        .agg(F.count("*"), F.avg("risk"), F.sum(F.when(F.col("risk") > 0.4, F.col("price") * F.col("quantity"))))
    )


def orc_scan(spark: SparkSession, data: Path, output: str) -> DataFrame:
    return (
        spark.read.orc(str(data / "orc/sales"))
        .where("sold_at >= '2026-01-15' AND status <> 'returned'")
        .groupBy(F.trunc("sold_at", "month"), "country")
        .agg(F.count("coupon"), F.sum(F.col("price") * F.col("quantity")), F.avg("distance_km"), F.max("customer_id"))
    )


def partitioned_write(spark: SparkSession, data: Path, output: str) -> None:
    february = spark.table("sales").where("sold_at >= '2026-02-01' AND sold_at < '2026-03-01'")
    february.withColumn("day", F.to_date("sold_at")).write.partitionBy("day").parquet(output)


JOBS: dict[str, Job] = {
    "sessions": sessions,
    "deduplicate": deduplicate,
    "flatten": flatten,
    "java-udf": java_udf,
    "pandas-udf": pandas_score,
    "orc-scan": orc_scan,
    "partitioned-write": partitioned_write,
}
# These repeat one of the jobs on another input, so the total leaves them out.
VARIANTS: dict[str, Job] = {"sessions-from-files": sessions_from_files}

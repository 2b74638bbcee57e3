"""Jobs that the engine runs only in part. Without them, an estimate of "everything" would pass for a good one."""

from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from etl_jobs import EVENT, Job


def json_report(spark: SparkSession, data: Path, output: str) -> DataFrame:
    events = spark.read.schema(EVENT).json(str(data / "json/logs"))
    return events.where("amount > 1").groupBy("type").agg(F.sum("amount"))


def csv_export(spark: SparkSession, data: Path, output: str) -> None:
    spark.table("sales").where("status = 'paid'").select("product_id", "price", "sold_at").write.csv(output)


def python_udf(spark: SparkSession, data: Path, output: str) -> DataFrame:
    initial = F.udf(lambda text: text[:1], "string", useArrow=False)
    return spark.table("sales").groupBy(initial("status")).count()


def histogram(spark: SparkSession, data: Path, output: str) -> DataFrame:
    return spark.sql("SELECT country, histogram_numeric(distance_km, 20) FROM sales GROUP BY country")


def file_names(spark: SparkSession, data: Path, output: str) -> DataFrame:
    return spark.table("sales").groupBy(F.input_file_name()).agg(F.sum("quantity"))


def bootstrap(spark: SparkSession, data: Path, output: str) -> DataFrame:
    return spark.table("sales").sample(True, 0.9, 1).groupBy("country").agg(F.avg("price"))


def trigonometry(spark: SparkSession, data: Path, output: str) -> DataFrame:
    return spark.table("sales").groupBy("country").agg(F.max(F.sin("distance_km")))


def rdd(spark: SparkSession, data: Path, output: str) -> None:
    spark.sparkContext.range(1_000_000, numSlices=4).map(lambda n: n % 7).countByValue()


JOBS: dict[str, Job] = {
    job.__name__: job
    for job in (json_report, csv_export, python_udf, histogram, file_names, bootstrap, trigonometry, rdd)
}

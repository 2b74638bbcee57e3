"""The ETL suite's inputs. Every value is a hash of its row's number, so a scale always gives the same data."""

import fcntl
import hashlib
import multiprocessing
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import duckdb
from pyspark.sql import SparkSession

import inputs

FILES = 4

MACROS = """
    CREATE MACRO dice(i, name, sides) AS CAST(hash(xor(hash(i), hash(name))) % sides AS BIGINT);
    CREATE MACRO skewed(i, name, sides) AS CAST(floor(pow(dice(i, name, 1000000) / 1e6, 2) * sides) AS BIGINT);
    CREATE MACRO one_of(i, name, choices) AS choices[1 + skewed(i, name, len(choices))];
    CREATE MACRO moment(i, total, days) AS
        make_timestamptz(1767225600000000 + CAST(i / total * days * 86400e6 AS BIGINT) + dice(i, 'delay', 60000000));
    CREATE MACRO price(i, name) AS CAST((99 + skewed(i, name, 50000)) * 0.01 AS DECIMAL(10, 2));
    CREATE MACRO country(i) AS one_of(i, 'country', ['US', 'DE', 'GB', 'FR', 'JP', 'BR', 'IN', 'CA', 'AU', 'MX']);
"""

# Each table's rows at scale 1, and its columns from the row's number i among $total.
TABLES = {
    # A topic's messages as they land. About 40 visitors are active at a time, and one line in 1,000 is cut short.
    "logs": (
        2_500_000,
        """i AS message, left(json_object(
            'event_id', i,
            'time', strftime(moment(i, $total, 7), '%Y-%m-%dT%H:%M:%S.%gZ'),
            'user_id', 'u' || dice(i // 400 * 40 + dice(i, 'visitor', 40), 'user', $total // 40 + 1),
            'type', one_of(i, 'type', ['view', 'view', 'click', 'search', 'cart', 'purchase']),
            'url', 'https://shop.example/products/' || skewed(i, 'page', 20000) || '?ref=' || dice(i, 'ref', 50),
            'device', json_object('os', one_of(i, 'os', ['Android', 'iOS', 'Windows', 'macOS']), 'country', country(i)),
            'amount', CASE WHEN dice(i, 'paid', 10) = 0 THEN price(i, 'amount') END
        )::VARCHAR, CASE WHEN dice(i, 'cut', 1000) = 0 THEN 9 ELSE 1000 END) AS value""",
    ),
    # A change feed, with three versions of a customer on average.
    "changes": (
        6_000_000,
        """dice(i, 'customer', $total // 3 + 1) AS customer_id, i AS sequence, moment(i, $total, 30) AS updated_at,
        CASE WHEN dice(i, 'deleted', 50) = 0 THEN 'delete' ELSE 'upsert' END AS operation,
        left(md5(customer_id::VARCHAR), 10) || '@mail.example' AS email, country(customer_id) AS country,
        one_of(i, 'tier', ['free', 'plus', 'pro']) AS tier, price(i, 'balance') AS balance""",
    ),
    "orders": (
        1_500_000,
        """i AS order_id, moment(i, $total, 30) AS placed_at,
        {'id': dice(i, 'customer', 1000000),
         'address': {'country': country(i), 'city': 'City ' || skewed(i, 'city', 5000)}} AS customer,
        [{'sku': 'SKU-' || skewed(i * 8 + n, 'sku', 20000), 'quantity': CAST(1 + skewed(i * 8 + n, 'count', 5) AS INT),
          'price': price(i * 8 + n, 'price'), 'tags': ['gift', 'sale', 'new'][1:dice(i * 8 + n, 'tags', 4)]}
         FOR n IN range(1 + dice(i, 'items', 7))] AS items,
        MAP {'channel': one_of(i, 'channel', ['web', 'app', 'phone']), 'campaign': 'c' || dice(i, 'campaign', 40)}
            AS attributes""",
    ),
    "sales": (
        24_000_000,
        """i AS sale_id, moment(i, $total, 120) AS sold_at, dice(i, 'customer', 1000000) AS customer_id,
        CAST(skewed(i, 'product', 20000) AS INT) AS product_id, country(i) AS country,
        one_of(i, 'status', ['paid', 'paid', 'paid', 'shipped', 'returned']) AS status,
        CAST(1 + skewed(i, 'count', 5) AS INT) AS quantity, price(product_id, 'price') AS price,
        CASE WHEN dice(i, 'coupon', 4) = 0 THEN 'save-' || skewed(i, 'code', 300) END AS coupon,
        round(dice(i, 'distance', 500000) / 1000, 1) AS distance_km""",
    ),
}
PRODUCTS = """
    SELECT CAST(i AS INT) AS product_id, 'Category ' || dice(i, 'category', 30) AS category FROM range(20000) AS t(i)"""


def generate(folder: Path, scale: float) -> None:
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC';" + MACROS)

    def write(table: str, part: int, query: str) -> None:
        (folder / "parquet" / table).mkdir(parents=True, exist_ok=True)
        database.sql(query).write_parquet(str(folder / "parquet" / table / f"{part}.parquet"), compression="snappy")

    write("products", 0, PRODUCTS)
    for table, (rows, columns) in TABLES.items():
        share = max(1, int(rows * scale) // FILES)
        for part in range(FILES):
            numbers = f"range({part * share}, {(part + 1) * share}) AS t(i)"
            write(table, part, f"SELECT {columns.replace('$total', str(share * FILES))} FROM {numbers}")

    spark = SparkSession.builder.master("local[*]").config("spark.ui.showConsoleProgress", "false").getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    spark.read.parquet(str(folder / "parquet/sales")).write.orc(str(folder / "orc/sales"))
    spark.read.parquet(str(folder / "parquet/logs")).select("value").write.text(str(folder / "json/logs"))
    spark.stop()


def data(scale: float) -> Path:
    """Generates the tables once, beside the cached tools. The folder has one for each format."""
    version = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]
    folder = Path(f"{inputs.folder_from('tools/fetch', 'duckdb')}-etl-{version}-sf{scale:g}")
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            print(f"Generating the ETL data at scale {scale:g} in {folder}", file=sys.stderr)
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                process.submit(generate, partial, scale).result()
            partial.rename(folder)
    return folder


def udf_jar(folder: Path) -> Path:
    """Builds the Java UDF in an empty folder."""
    jars, jar = inputs.folder_from("tools/fetch", "spark") / "pyspark/jars/*", folder / "udf.jar"
    classes = folder / "classes"
    subprocess.run(["javac", "-proc:none", "-cp", jars, "-d", classes, inputs.ROOT / "bench/Discount.java"], check=True)
    subprocess.run(["jar", "cf", jar, "-C", classes, "."], check=True)
    return jar

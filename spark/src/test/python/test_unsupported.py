"""A Spark that the plugin does not fit runs as it is, and says so."""

import os
import subprocess
import unittest

from cluster import DIST, FOLDER

ENVIRONMENT = os.environ | {"PYTHONPATH": ""}
JOB = """from pyspark.sql import SparkSession
total = SparkSession.builder.getOrCreate().sql("SELECT sum(id) AS total FROM range(1000)")
print(total.collect())
total.explain()
"""


def fetch(tool):
    return subprocess.check_output([DIST.parent / "tools/fetch", tool], text=True, env=ENVIRONMENT).strip()


class UnsupportedTest(unittest.TestCase):
    def runs_as_stock(self, spark, java, jar, reason, java_options=""):
        (FOLDER / "job.py").write_text(JOB)
        home = f"{fetch(spark)}/pyspark"
        environment = {"SPARK_HOME": home, "JAVA_HOME": f"{fetch(java)}/home", "SPARK_LOCAL_IP": "127.0.0.1"}
        command = [
            *(f"{home}/bin/spark-submit", "--master", "local", "--driver-class-path", jar),
            *("--driver-java-options", f"-XX:TieredStopAtLevel=1 -XX:+UseSerialGC {java_options}"),
            *("--conf", "spark.plugins=dev.bellows.spark.BellowsPlugin", "--conf", "spark.bellows.enabled=true"),
            *("--conf", "spark.ui.enabled=false", "job.py"),
        ]
        done = subprocess.run(command, capture_output=True, text=True, cwd=FOLDER, env=ENVIRONMENT | environment)
        self.assertIn("total=499500", done.stdout, done.stderr[-3000:])
        self.assertIn("- HashAggregate", done.stdout)
        self.assertRegex(
            done.stdout + done.stderr, f"Bellows is off, and this application runs as stock Spark: {reason}"
        )

    def test_a_jar_for_a_newer_spark_scala_and_java(self):
        jar = DIST / "jars/bellows-spark-4.1.jar"
        self.runs_as_stock("spark-3.5", "jdk-8", jar, "this jar needs Spark 4.1 and found 3.5")

    def test_the_loader_with_no_jar_for_this_spark(self):
        loader = FOLDER / "bellows-loader.jar"
        loader.write_bytes((DIST / "jars" / loader.name).read_bytes())
        self.runs_as_stock("spark", "jdk-17", loader, "it has no jar for Spark 4.1", f"-javaagent:{loader}")

"""What a benchmark ran on."""

import json
import os
import re
import subprocess
import zipfile
from pathlib import Path

import duckdb
import pyspark

import inputs


def output(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout


def hardware() -> str:
    details = dict(re.findall(r"^(.*?): +(.*)$", output("env", "LC_ALL=C", "lscpu"), re.MULTILINE))
    model = ", ".join(f"{key} {details[key]}" for key in ("CPU family", "Model") if key in details)
    memory = int(Path("/proc/meminfo").read_text().split()[1]) / 2**20
    return f"{os.cpu_count()} cores of {details.get('Model name', details['Architecture'])} ({model}), {memory:.0f} GiB"


def comet_version() -> str:
    with zipfile.ZipFile(inputs.jar("comet")) as archive:
        return archive.read("comet-git-info.properties").decode().partition("git.build.version=")[2].split()[0]


def describe(sides: list[str]) -> str:
    engine = json.loads(output(inputs.ROOT / "dist/bin/bellows-executor", "--describe"))
    versions = [
        f"Bellows ({engine['build']}, {engine['simd']})",
        f"Spark {pyspark.__version__}",
        output("java", "--version").splitlines()[0],
        *([f"Comet {comet_version()}"] if "comet" in sides else []),
        *([f"DuckDB {duckdb.__version__}"] if "duckdb" in sides else []),
    ]
    return f"{hardware()}. {', '.join(versions)}."

"""Grows a small real log to 1 GB in several ways, and measures bellows qualify on each."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import inputs
from report import print_table

BELLOWS = inputs.ROOT / "dist/bin/bellows"
LOG_BYTES = 10**9
LINE_BYTES = 40 * 10**6
TARGET_MIB = 200

Event = dict[str, Any]
EVENTS: list[Event] = [json.loads(line) for line in (inputs.ROOT / "internal/eventlog/testdata/small").open()]


def first(kind: str) -> Event:
    return next(event for event in EVENTS if event["Event"].endswith(kind))


def line(event: Event) -> bytes:
    return json.dumps(event, separators=(",", ":")).encode() + b"\n"


def executions(start: Event, tasks: int, ends: bool = True) -> Iterator[bytes]:
    """Each is the recorded query's first stage, under a new number."""
    # The number goes in last, since a large plan is slow to encode.
    opening = line(start | {"executionId": "NUMBER"}).split(b'"NUMBER"')
    for number in count():
        stage = {"Stage Info": first("StageSubmitted")["Stage Info"] | {"Stage ID": number}}
        yield from (opening[0], str(number).encode(), opening[1])
        yield line(first("StageSubmitted") | stage | {"Properties": {"spark.sql.execution.id": str(number)}})
        yield line(first("TaskEnd") | {"Stage ID": number}) * tasks
        yield line(first("StageCompleted") | stage)
        if ends:
            yield line(first("SQLExecutionEnd") | {"executionId": number})
        yield b""


def query(**fields: object) -> Event:
    return first("SQLExecutionStart") | {"sparkPlanInfo": first("AdaptiveExecutionUpdate")["sparkPlanInfo"]} | fields


def long_texts() -> Event:
    text = 'CASE WHEN (upper(name#1) = "é") THEN 1 END,\n' * (LINE_BYTES // 100)
    return query(physicalPlanDescription=text, sparkPlanInfo=query()["sparkPlanInfo"] | {"simpleString": text})


def wide_plan() -> Event:
    plan = query()["sparkPlanInfo"]
    branches = [plan] * (LINE_BYTES // len(line(plan)))
    return query(sparkPlanInfo={"nodeName": "Union", "simpleString": "Union", "children": branches, "metrics": []})


SHAPES: dict[str, Callable[[], Iterator[bytes]]] = {
    "Stages of 2,000 tasks": lambda: executions(query(), 2000),
    "Executions of one task": lambda: executions(query(), 1),
    "The same, with their ends lost": lambda: executions(query(), 1, ends=False),
    "Lines with 40 MB of text": lambda: executions(long_texts(), 1),
    "Lines with 40 MB of operators": lambda: executions(wide_plan(), 1),
}


def measure_shape(pieces: Callable[[], Iterator[bytes]], path: Path) -> tuple[int, float, float]:
    """Returns the executions that were read, the peak in MiB, and the CPU seconds."""
    written = 0
    with path.open("wb") as log:
        log.write(line(first("LogStart")))
        for piece in pieces():
            log.write(piece)
            written += not piece
            if not piece and log.tell() >= LOG_BYTES:
                break
    # A child's ru_maxrss starts at its parent's size, so the peak is read from /proc.
    with subprocess.Popen([BELLOWS, "qualify", "-o", "json", path], stdout=subprocess.PIPE, pipesize=4096) as process:
        assert process.stdout
        # The report is longer than the pipe, so the process is still there once it has begun to write.
        start = os.read(process.stdout.fileno(), 1)
        status = Path(f"/proc/{process.pid}/status").read_text()
        user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        (application,) = json.loads(start + process.stdout.read())["applications"]
    if application["sqlExecutions"] != written or not application["nativeSeconds"]:
        raise SystemExit(f"{application['sqlExecutions']} of {written} executions were read, or none was native")
    peak_mib = int(status.partition("VmHWM:")[2].split()[0]) / 1024
    return written, peak_mib, (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure() -> bool:
    with tempfile.TemporaryDirectory(prefix="bellows-qualify-") as scratch:
        results = {name: measure_shape(pieces, Path(scratch, "log")) for name, pieces in SHAPES.items()}
    print_table(
        ["A log of 1 GB", "Executions", f"Peak resident, of {TARGET_MIB} MiB", "CPU"],
        [[name, f"{read:,}", f"{peak:.0f} MiB", f"{cpu:.1f} s"] for name, (read, peak, cpu) in results.items()],
    )
    return all(peak < TARGET_MIB for _, peak, _ in results.values())

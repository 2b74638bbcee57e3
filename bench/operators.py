"""Where the engine's time went, from the SQL metrics that Spark keeps for its UI."""

import re

from pyspark.sql import SparkSession

KINDS = {
    "Scan": "Scan",
    "Join": "Join|Cartesian|KeyFilter",
    "Aggregate": "Aggregate|Expand",
    "Sort, window": "Sort|Window|TakeOrdered",
    "Exchange": "Exchange",
    "Expressions": "",
}
UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


def seconds_by_kind(session: SparkSession) -> dict[str, dict[str, float]]:
    """Goes by each execution's description. Stages that adaptive execution has dropped from a plan are left out."""
    session.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    store = session._jsparkSession.sharedState().statusStore()
    executions, result = store.executionsList(), {}
    for execution in map(executions.apply, range(executions.size())):
        shown = dict(re.findall(r"(\d+) -> ([^|]*)", store.executionMetrics(execution.executionId()).mkString("|")))
        nodes, seconds = store.planGraph(execution.executionId()).allNodes(), dict.fromkeys(KINDS, 0.0)
        for node in map(nodes.apply, range(nodes.size())):
            if metric := re.search(r"time in the engine,(\d+),", node.metrics().toString()):
                amount, unit = shown.get(metric[1], "0 ms").splitlines()[-1].split()[:2]
                kind = next(kind for kind, names in KINDS.items() if re.search(names, node.name()))
                seconds[kind] += float(amount) * UNITS[unit]
        result[execution.description()] = seconds
    return result

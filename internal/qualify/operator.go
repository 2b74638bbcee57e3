package qualify

import (
	"slices"
	"strings"

	"bellows.dev/bellows/internal/eventlog"
)

const engineTime = "time in the engine"

// timers are the metrics that leave out the time of an operator's input, with their units in seconds.
// Those of generated code and of aggregates include it, and so say nothing of one operator.
var timers = map[string]float64{engineTime: 1e-9, "shuffle write time": 1e-9, "scan time": 1e-3, "sort time": 1e-3}

// costsOfRow are rough, and relative to a projection. They only divide a stage's time among its operators.
var costsOfRow = map[string]float64{
	"Filter": 1, "Project": 1, "Range": 1, "Union": 0.1, "Coalesce": 0.1, "LocalLimit": 0.1, "GlobalLimit": 0.1, "Sample": 1, "Expand": 1,
	"Scan parquet": 3, "Scan orc": 3, "InMemoryTableScan": 3, "BroadcastHashJoin": 2, "Generate": 2,
	"Scan csv": 60, "Scan json": 60, "Scan xml": 120, "Scan text": 10, "Scan avro": 20, "Scan hive": 30, "BatchScan": 10,
	"Scan JDBCRelation": 60, "Scan ExistingRDD": 30, "Sort": 10, "Exchange": 10, "Window": 10, "WriteFiles": 40, "ObjectHashAggregate": 15,
}

const costOfOtherRow, costOfPythonRow = 5, 100

type operator struct {
	kind      string
	reason    reason
	callbacks []Callback
	hasKernel bool

	costOfRow       float64
	rowsIn, rowsOut []int64
	timers          []timer
	// timedWholly is whether the timers cover all that the operator does.
	timedWholly bool
}

type timer struct {
	accumulator int64
	unitSeconds float64
}

func (o *operator) isNative() bool { return o.reason == reason{} }

func newOperator(kind string, node *eventlog.Node, inputs []output) *operator {
	stock := strings.TrimPrefix(kind, nativePrefix)
	op := &operator{kind: kind, hasKernel: hasKernel(stock, node), costOfRow: costOfRow(stock)}
	for _, in := range inputs {
		op.rowsIn = append(op.rowsIn, in.rows...)
	}
	if op.rowsOut = accumulators(node, "number of output rows"); op.rowsOut == nil {
		op.rowsOut = op.rowsIn
	}
	for _, metric := range node.Metrics {
		if unit, isTimer := timers[metric.Name]; isTimer {
			op.timers = append(op.timers, timer{metric.Accumulator, unit})
			op.timedWholly = op.timedWholly || metric.Name == engineTime || metric.Name == "scan time"
		}
	}
	if callsPython(kind) {
		return op
	}
	for _, call := range callsOf(kind, node) {
		name, how := functionOf(call)
		op.hasKernel = op.hasKernel && (name == "" || gpuFunctions[folded(name)])
		if kind, needed := callKinds[how]; needed && !slices.Contains(op.callbacks, Callback{Function: name, Kind: kind}) {
			op.callbacks = append(op.callbacks, Callback{Function: name, Kind: kind})
		}
	}
	return op
}

var callKinds = map[support]CallKind{byCallback: NotNative, nativeInSomeForms: SomeForms, unlisted: Unlisted}

func callsPython(kind string) bool {
	return strings.Contains(kind, "Python") || strings.Contains(kind, "InPandas") || strings.Contains(kind, "InArrow")
}

func costOfRow(kind string) float64 {
	if cost, isListed := costsOfRow[kind]; isListed {
		return cost
	}
	if callsPython(kind) {
		return costOfPythonRow
	}
	return costOfOtherRow
}

func accumulators(node *eventlog.Node, name string) (ids []int64) {
	for _, metric := range node.Metrics {
		if metric.Name == name {
			ids = append(ids, metric.Accumulator)
		}
	}
	return ids
}

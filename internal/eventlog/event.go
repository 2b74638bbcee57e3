package eventlog

import (
	"bytes"
	"cmp"
	"strconv"
)

// Kind is the name of an event. Only those below are handed over.
type Kind string

// The events of Spark's core, and of Spark SQL.
const (
	LogStart          Kind = "SparkListenerLogStart"
	EnvironmentUpdate Kind = "SparkListenerEnvironmentUpdate"
	ApplicationStart  Kind = "SparkListenerApplicationStart"
	ApplicationEnd    Kind = "SparkListenerApplicationEnd"
	StageSubmitted    Kind = "SparkListenerStageSubmitted"
	StageCompleted    Kind = "SparkListenerStageCompleted"
	TaskEnd           Kind = "SparkListenerTaskEnd"

	ExecutionStart Kind = "org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart"
	PlanUpdate     Kind = "org.apache.spark.sql.execution.ui.SparkListenerSQLAdaptiveExecutionUpdate"
	ExecutionEnd   Kind = "org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd"
)

func (k Kind) isKnown() bool {
	switch k {
	case LogStart, EnvironmentUpdate, ApplicationStart, ApplicationEnd, StageSubmitted, StageCompleted, TaskEnd,
		ExecutionStart, PlanUpdate, ExecutionEnd:
		return true
	}
	return false
}

// Event has the fields of every Kind.
type Event struct {
	Kind Kind `json:"Event"`

	SparkVersion    string            `json:"Spark Version"`
	SparkProperties map[string]string `json:"Spark Properties"`
	AppName         string            `json:"App Name"`
	AppID           string            `json:"App ID"`
	AppAttempt      string            `json:"App Attempt ID"`

	Stage      StageKey `json:"Stage Info"`
	Properties struct {
		ExecutionID    string `json:"spark.sql.execution.id"`
		StreamingQuery string `json:"sql.streaming.queryId"`
	} `json:"Properties"`

	// These are a task's.
	StageID      int64 `json:"Stage ID"`
	StageAttempt int64 `json:"Stage Attempt ID"`
	Task         struct {
		Accumulables []Accumulable `json:"Accumulables"`
	} `json:"Task Info"`
	TaskMetrics struct {
		RunMillis int64 `json:"Executor Run Time"`
	} `json:"Task Metrics"`

	ExecutionID     int64             `json:"executionId"`
	Description     Text              `json:"description"`
	ModifiedConfigs map[string]string `json:"modifiedConfigs"`
	Plan            *Node             `json:"sparkPlanInfo"`
}

// StageKey names one attempt at a stage.
type StageKey struct {
	ID      int64 `json:"Stage ID"`
	Attempt int64 `json:"Stage Attempt ID"`
}

// Compare orders stages as Spark made them.
func (k StageKey) Compare(other StageKey) int {
	return cmp.Or(cmp.Compare(k.ID, other.ID), cmp.Compare(k.Attempt, other.Attempt))
}

// Accumulable is what one task added to an accumulator.
type Accumulable struct {
	ID     int64  `json:"ID"`
	Update Amount `json:"Update"`
	// Metadata is "sql" for an operator's metric.
	Metadata string `json:"Metadata"`
}

// Amount is a whole number, quoted or not. The values of other accumulators count as zero.
type Amount int64

// UnmarshalJSON never fails.
func (a *Amount) UnmarshalJSON(value []byte) error {
	number, _ := strconv.ParseInt(string(bytes.Trim(value, `"`)), 10, 64)
	*a = Amount(number)
	return nil
}

// Node is an operator of a physical plan.
type Node struct {
	Name     string   `json:"nodeName"`
	Text     Text     `json:"simpleString"`
	Children []Node   `json:"children"`
	Metrics  []Metric `json:"metrics"`
	// Scan describes a scan of files.
	Scan struct {
		Format   string `json:"Format"`
		Location Text   `json:"Location"`
		Schema   Text   `json:"ReadSchema"`
	} `json:"metadata"`
}

// Metric ties an operator to an accumulator.
type Metric struct {
	Name        string `json:"name"`
	Accumulator int64  `json:"accumulatorId"`
}

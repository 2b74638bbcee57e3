// Package qualify estimates, from an application's event log, how much of it the engine would run.
package qualify

// Application is the report on one attempt of an application. Seconds are those of tasks, and shares are of TaskSeconds.
type Application struct {
	Log          string `json:"log"`
	ID           string `json:"id"`
	Attempt      string `json:"attempt,omitempty"`
	Name         string `json:"name"`
	SparkVersion string `json:"sparkVersion"`
	// RanOnBellows makes the figures what did run natively, where they are otherwise an estimate.
	RanOnBellows bool `json:"ranOnBellows"`
	Finished     bool `json:"finished"`
	Truncated    bool `json:"truncated"`
	// Partial is whether any of the log is missing or unreadable. Notes say what.
	Partial bool `json:"partial"`

	Tasks         int64   `json:"tasks"`
	SQLExecutions int     `json:"sqlExecutions"`
	TaskSeconds   float64 `json:"taskSeconds"`
	NativeSeconds float64 `json:"nativeSeconds"`
	NativeShare   float64 `json:"nativeShare"`

	Fallbacks         []Fallback  `json:"fallbacks"`
	Callbacks         []Callback  `json:"callbacks"`
	GPU               GPU         `json:"gpu"`
	Settings          []Setting   `json:"settings"`
	LongestExecutions []Execution `json:"longestExecutions"`
	Notes             []string    `json:"notes"`
}

// Fallback is the work of one kind that stays in Spark for one reason.
type Fallback struct {
	Operator    string  `json:"operator"`
	Reason      string  `json:"reason"`
	Advice      string  `json:"advice"`
	TaskSeconds float64 `json:"taskSeconds"`
	Share       float64 `json:"share"`
}

// Callback is a function that a native operator hands to the JVM. The time is that of the whole operator.
type Callback struct {
	Function        string   `json:"function"`
	Kind            CallKind `json:"kind"`
	OperatorSeconds float64  `json:"operatorSeconds"`
}

// CallKind says why a function needs the callback.
type CallKind string

// The kinds of Callback.
const (
	NotNative CallKind = "notNative"
	SomeForms CallKind = "someForms"
	Unlisted  CallKind = "unlisted"
)

// GPU says whether one would pay.
type GPU struct {
	// Verdict is likely, possible or unlikely.
	Verdict string `json:"verdict"`
	// Share is the time of operators that have kernels, in stages that are worth sending.
	Share  float64 `json:"share"`
	Reason string  `json:"reason"`
	Basis  string  `json:"basis"`
}

// Setting is a suggested Spark property.
type Setting struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Reason string `json:"reason"`
}

// Execution is one SQL execution.
type Execution struct {
	ID            int64   `json:"id"`
	Description   string  `json:"description"`
	TaskSeconds   float64 `json:"taskSeconds"`
	NativeSeconds float64 `json:"nativeSeconds"`
	// OperatorsInSpark names each kind once.
	OperatorsInSpark []string `json:"operatorsInSpark"`
}

// NativeShare is of the execution's own time.
func (e Execution) NativeShare() float64 { return share(e.NativeSeconds, e.TaskSeconds) }

func share(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return min(part/whole, 1)
}

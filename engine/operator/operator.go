// Package operator holds the steps of a native fragment. Each pulls batches from its input.
package operator

import (
	"errors"

	"bellows.dev/bellows/engine/function"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// Operator produces batches.
type Operator interface {
	// Next returns a batch with at least one selected row, or nil at the end. The batch is valid
	// until the next call. The rows before a failing row are returned first, and the error after them.
	Next() (*vector.Batch, error)
}

// ErrCancelled ends a fragment whose task has gone.
var ErrCancelled = errors.New("the task was cancelled")

// Task is what the operators of one fragment share. They all run on one goroutine.
type Task struct {
	Memory    *memory.Account
	BatchRows int
	// SpillDirectories is where operators may write temporary files.
	SpillDirectories []string
	// Cancelled is polled once a batch by operators that read or compute without an input. It may be nil.
	Cancelled func() bool
	// Spark evaluates expressions in the JVM. It may be nil.
	Spark function.Spark

	cleanups []func()
}

// Check returns ErrCancelled when the task has gone.
func (t *Task) Check() error {
	if t.Cancelled != nil && t.Cancelled() {
		return ErrCancelled
	}
	return nil
}

// NewProgram returns an empty program for the task's expressions.
func (t *Task) NewProgram() *function.Program { return function.NewProgram(t.Memory, t.Spark) }

// OnClose registers the release of something other than the account's memory.
func (t *Task) OnClose(cleanup func()) { t.cleanups = append(t.cleanups, cleanup) }

// Close runs the clean-ups, the last first, and frees the task's memory.
func (t *Task) Close() {
	for i := len(t.cleanups) - 1; i >= 0; i-- {
		t.cleanups[i]()
	}
	t.cleanups = nil
	t.Memory.Close()
}

package device

import (
	"fmt"
	"slices"

	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/gpu/cuda"
)

// Mode is spark.bellows.gpu.mode.
type Mode uint8

// The modes have the numbers that they have in the protocol.
const (
	Auto Mode = iota
	Always
	Off
)

// Session runs the stages of one fragment.
type Session struct {
	runtime *Runtime
	task    *operator.Task
	watch   *operator.Stopwatch
	mode    Mode
	address string
	// takesAll sends even a lone filter to the GPU, for trials.
	takesAll     bool
	maxUnitBytes float64
	// open returns the task's device, and report is told why a stage left it.
	open      func() (*cuda.Device, error)
	report    func(cause error)
	pipelines []*pipeline
	// fromSpark and toSpark say that the device is released between batches, on the way in or out.
	fromSpark, toSpark bool
}

// NewSession starts a fragment whose task has the GPU at a Spark GPU address. With no address it has none.
func (r *Runtime) NewSession(task *operator.Task, watch *operator.Stopwatch, mode Mode, address string) *Session {
	if address == "" {
		return &Session{task: task, watch: watch, mode: Off}
	}
	return &Session{
		runtime: r, task: task, watch: watch, mode: mode, address: address, maxUnitBytes: r.maxUnitBytes,
		open:   func() (*cuda.Device, error) { return r.trustedDevice(task.Memory.Pool(), address) },
		report: func(cause error) { r.logOnce("a GPU stage fell back to the CPU: %v", cause) },
	}
}

// Mode is Off for a task that has no GPU.
func (s *Session) Mode() Mode { return s.mode }

// Run returns a stage's rows. A step that the GPU lacks runs on the CPU, between two stages that may not.
func (s *Session) Run(stage Stage) (operator.Operator, error) {
	if s.mode == Off {
		return s.onCPU(stage.Source.Rows, stage.Steps)
	}
	if t, found := foreignType(stage.Source.Types); found && stage.Source.Scan != nil {
		s.Decline(stage.Source.Metrics, fmt.Errorf("the type %s has no GPU kernel", t))
		stage.Source.Scan = nil
	}
	program, supported, reason := compile(stage)
	top, err := s.offer(Stage{stage.Source, stage.Steps[:supported]}, program)
	if err != nil || reason == nil {
		return top, err
	}
	s.Decline(stage.Steps[supported].Metrics, reason)
	if top, err = s.onCPU(top, stage.Steps[supported:][:1]); err != nil {
		return nil, err
	}
	return s.Run(Stage{Source{Rows: top, Types: stage.typesAfter(supported + 1)}, stage.Steps[supported+1:]})
}

// RunUnderLimit is Run where only so many rows are wanted. The CPU would stop long before the end of a unit.
func (s *Session) RunUnderLimit(stage Stage, rows int) (operator.Operator, error) {
	if s.mode != Auto || rows >= warmingRows || slices.ContainsFunc(stage.Steps, Step.isBlocking) {
		return s.Run(stage)
	}
	stage.mark(operator.CPUSmall, 1)
	return s.onCPU(stage.Source.Rows, stage.Steps)
}

// Decline records why a node cannot run on the task's GPU. Its metrics may be nil.
func (s *Session) Decline(metrics operator.Metrics, reason error) {
	if s.mode == Off {
		return
	}
	s.runtime.logOnce("a stage stays on the CPU: %v", reason)
	if metrics != nil {
		metrics[operator.CPUUnsupported] = 1
	}
}

// offer leaves the choice of a side until the first row is wanted.
func (s *Session) offer(stage Stage, program []instruction) (operator.Operator, error) {
	if stage.Source.Scan == nil && !slices.ContainsFunc(stage.Steps, func(step Step) bool { return s.takesAll || !step.isRowWise() }) {
		// Filters and projections alone are less work than copying their rows.
		stage.mark(operator.CPUCheaper, 1)
		return s.onCPU(stage.Source.Rows, stage.Steps)
	}
	p := newPipeline(s, stage, program)
	s.pipelines = append(s.pipelines, p)
	return s.watch.Time(operator.Lazy(p.begin), p.metrics), nil
}

// Release gives back all the fragment's device memory. Its stages take what they need again when they go on.
func (s *Session) Release() {
	for _, p := range s.pipelines {
		p.release()
	}
}

// FromSpark wraps an input whose rows may come from the user's own GPU code.
func (s *Session) FromSpark(input operator.Operator) operator.Operator {
	s.fromSpark = true
	return operator.Func(func() (*vector.Batch, error) {
		s.Release()
		return input.Next()
	})
}

// ToSpark wraps an output whose rows may go to the user's own GPU code.
func (s *Session) ToSpark(output operator.Operator) operator.Operator {
	s.toSpark = true
	return operator.Func(func() (*vector.Batch, error) {
		batch, err := output.Next()
		s.Release()
		return batch, err
	})
}

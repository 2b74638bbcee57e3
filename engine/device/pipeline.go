package device

import (
	"cmp"
	"errors"
	"slices"

	"bellows.dev/bellows/engine/device/table"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/gpu/cuda"
)

const (
	// A unit that does not fit is halved, down to so many rows.
	minUnitRows  = 64
	maxUnitRows  = 1 << 26
	maxUnitBytes = 512 << 20
)

// pipeline runs a stage on the GPU a unit at a time. While the kernels work on one, the next is uploaded and the one
// before is downloaded. A unit is committed when its result is on the host, so after any failure the CPU takes
// over from the first that is not.
//
// Input that is one unit goes through the whole stage. Any other stops after the first blocking step.
type pipeline struct {
	*Session
	stage   Stage
	program []instruction
	// metrics are the last node's.
	metrics operator.Metrics
	// head is the number of steps up to the first blocking one and with it, or else of all.
	head int

	feed    feed
	lanes   lanes
	flights []*flight
	// After a halving, units grow again, but not to the size that failed.
	unitRows, mostUnitRows int
	costs                  costs

	commits   int
	sumBounds []float64
	// whole says that the output has been through every step, and merged that an aggregate above merges it.
	whole, merged bool
	// output is the last result, or once final is set all that is left. run counts the outputs so far.
	output operator.Operator
	final  bool
	run    int
}

func newPipeline(s *Session, stage Stage, program []instruction) *pipeline {
	p := &pipeline{
		Session: s, stage: stage, program: program, head: len(stage.Steps), unitRows: maxUnitRows, mostUnitRows: maxUnitRows,
		feed: feed{Session: s, source: stage.Source}, lanes: lanes{Session: s}, output: operator.Failing(nil),
	}
	nodes := stage.nodes()
	p.metrics = nodes[len(nodes)-1]
	if blocking := slices.IndexFunc(stage.Steps, Step.isBlocking); blocking >= 0 {
		p.head = blocking + 1
	}
	p.costs.pipeline = p
	return p
}

// blocking returns the step whose results for several units must be merged.
func (p *pipeline) blocking() (step Step, exists bool) {
	if p.head == 0 {
		return Step{}, false
	}
	return p.stage.Steps[p.head-1], p.stage.Steps[p.head-1].isBlocking()
}

// unitBytes leaves room for many tasks, and for a unit to grow several times over on its way. Where results
// must be merged, fewer and larger units are better. Elsewhere the first rows should come soon.
func (p *pipeline) unitBytes() float64 {
	memory := float64(cmp.Or(max(p.lanes.device.MemoryLimit, 0), p.lanes.device.Memory))
	if _, blocks := p.blocking(); blocks {
		return min(max(memory/128, 4<<20), p.maxUnitBytes)
	}
	return min(max(memory/1024, 4<<20), 64<<20, p.maxUnitBytes)
}

func (p *pipeline) Next() (*vector.Batch, error) {
	for {
		if batch, err := p.output.Next(); batch != nil || err != nil || p.final {
			return batch, err
		}
		if err := p.advance(); err != nil {
			return nil, err
		}
	}
}

// advance tries to commit a unit. Its error is the task's own, not the GPU's.
func (p *pipeline) advance() error {
	if err := p.task.Check(); err != nil {
		return err
	}
	if p.commits > 0 && p.costs.regrets() {
		p.stage.mark(operator.CPUCheaper, 1)
		return p.toCPU()
	}
	defer p.costs.measure()()
	for len(p.flights) < p.overlap() && p.feed.more() {
		p.launch()
	}
	if len(p.flights) == 0 {
		// The input ends in an error.
		return p.toCPU()
	}
	f := p.flights[0]
	if p.land(f); f.err == nil {
		f.err = p.addSumBounds(f)
	}
	switch {
	case f.err == nil:
		p.commit(f)
	case errors.Is(f.err, operator.ErrCancelled):
		return f.err
	case (errors.Is(f.err, cuda.ErrFull) || errors.Is(f.err, table.ErrTooLarge)) && f.done != nil && f.unit.rows > minUnitRows:
		p.abort()
		p.unitRows, p.mostUnitRows = f.unit.rows/2, f.unit.rows*3/4
	default:
		return p.fallBack(f.err)
	}
	return nil
}

// overlap is the number of flights at once. A join that emits build rows needs each unit's matches before the
// last starts, a failed flight would waste the next, and a second one takes memory.
func (p *pipeline) overlap() int {
	emitsBuildRows := func(step Step) bool {
		j, is := step.Operation.(*Join)
		return is && j.Spec.Type.EmitsBuildRows()
	}
	if slices.ContainsFunc(p.stage.Steps[:p.head], emitsBuildRows) ||
		len(p.flights) > 0 && (p.flights[0].err != nil || !p.task.Memory.Allows(4*maxStagingBytes)) {
		return 1
	}
	return 2
}

func (p *pipeline) launch() {
	f := &flight{unit: p.feed.take(p.unitBytes(), p.unitRows), steps: p.head, matched: map[*Join]vector.Bitmap{}}
	if f.last && p.commits+len(p.flights) == 0 {
		f.steps = len(p.stage.Steps)
	}
	p.flights = append(p.flights, f)
	f.rows, f.launches = make([]int, f.steps), make([]int, f.steps)
	f.lane, f.err = p.lanes.idle()
	for i, step := range p.stage.Steps[:f.steps] {
		if j, is := step.Operation.(*Join); is && f.err == nil {
			f.err = p.lanes.index(i, j, step.Metrics, f.lane, &p.costs.built)
		}
	}
	if f.err != nil {
		return
	}
	f.lane.busy, f.indexes = true, p.lanes.indexes
	input, reading := f.upload(p.task, p.stage.Source.Types, p.runtime.now)
	p.feed.waited += reading
	p.costs.launched(f.unit)
	f.done = make(chan struct{})
	go f.run(input, p.program)
}

// land waits for a flight, and downloads its result.
func (p *pipeline) land(f *flight) {
	if f.result != nil || f.err != nil {
		return
	}
	<-f.done
	f.result, f.err = f.lane.Get(p.task.Memory, f.packed)
	p.metrics[operator.GPUBytesUp] += int64(f.lane.Uploaded)
	p.metrics[operator.GPUBytesDown] += int64(f.lane.Downloaded)
	f.lane.Uploaded, f.lane.Downloaded = 0, 0
	if f.err == nil {
		f.lane.FreeAll()
		f.lane.busy = false
	}
}

func (p *pipeline) emit(output operator.Operator, final bool) {
	p.output, p.final, p.run = output, final, p.run+1
}

// release leaves the device, and loses no work.
func (p *pipeline) release() {
	if len(p.lanes.all) == 0 {
		return
	}
	defer p.costs.measure()()
	for _, f := range p.flights {
		p.land(f)
	}
	p.lanes.close()
}

// abort leaves the device, and takes back every unit that is not committed.
func (p *pipeline) abort() {
	for _, f := range slices.Backward(p.flights) {
		if f.done != nil {
			<-f.done
		}
		if f.result != nil {
			f.result.Free()
		}
		p.feed.giveBack(f.unit)
	}
	p.flights = nil
	p.lanes.close()
}

func (p *pipeline) fallBack(cause error) error {
	p.metrics[operator.GPUFallbacks]++
	p.report(cause)
	p.costs.fellBack()
	return p.toCPU()
}

func (p *pipeline) toCPU() error {
	p.abort()
	steps := p.stage.Steps
	if p.whole = p.commits == 0; !p.whole {
		steps = slices.Clone(steps[:p.head])
		if step, blocks := p.blocking(); blocks {
			steps[p.head-1].merged = true
			if a, is := step.Operation.(Aggregate); is && p.merged && len(p.sumBounds) > 0 {
				steps[p.head-1].Operation = a.rowByRow()
			}
		}
	}
	rest, err := p.onCPU(p.feed.rest(), steps)
	p.emit(rest, true)
	return err
}

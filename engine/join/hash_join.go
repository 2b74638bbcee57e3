package join

import (
	"fmt"
	"time"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/spill"
	"bellows.dev/bellows/engine/vector"
)

// Options says how to run a join.
type Options struct {
	// SharedName, when not empty, is the same for all tasks whose build input would give the same table.
	SharedName string
	// KeepOrder keeps the probe's order even when the join spills.
	KeepOrder bool
	// Bounds, when not nil, is told before the probe is first read that no row matches unless an
	// integer or date key lies from least to most. It is told nothing when the join spills.
	Bounds func(key int, least, most int64)
}

// hashJoin works in passes, each of which fills a table and probes it. There is one pass, over the
// inputs, unless the build side outgrows memory. With no keys it is a nested loop.
type hashJoin struct {
	task    *operator.Task
	metrics operator.Metrics
	spec    *Spec
	options Options
	tuning  tuning
	prober  *prober
	table   *buildTable
	// release lets go of a shared table.
	release func()

	build   keyedRows
	started bool
	// overfull says that the table was handed over with no room left.
	overfull bool
	// pass is nil between tables, and probe is nil once the table has seen every probe row.
	pass    *joinPass
	probe   operator.Operator
	pending []*joinPass
	files   []*spill.File
	matched memory.Buffer[uint64]

	// replacement does all the work when the first table overflows and passes alone would be wrong.
	replacement operator.Operator
	unordered   *hashJoin
}

// NewHashJoin joins its inputs within the task's share of memory.
func NewHashJoin(task *operator.Task, probe, build operator.Operator, spec *Spec, options Options, metrics operator.Metrics) (operator.Operator, error) {
	j, err := newHashJoin(task, spec, options, metrics)
	if err != nil {
		return nil, err
	}
	j.start(probe, build)
	return j, nil
}

func newHashJoin(task *operator.Task, spec *Spec, options Options, metrics operator.Metrics) (j *hashJoin, err error) {
	j = &hashJoin{task: task, metrics: metrics, spec: spec, options: options, table: newTable(task.Memory, spec.Build)}
	j.tuning = tuning{NewestFirst: len(spec.Build.Keys) > 0, OnlyPresence: spec.onlyAsksPresence()}
	j.build = keyedRows{account: task.Memory, keys: spec.requiredKeys()}
	j.prober, err = newProber(task, spec)
	task.OnClose(j.finish)
	return j, err
}

// start gives the join new inputs. It must have come to the end of any earlier ones.
func (j *hashJoin) start(probe, build operator.Operator) {
	j.build.input, j.build.dropped = build, false
	j.started, j.replacement = false, nil
	j.pending = append(j.pending, &joinPass{probe: probe, build: &j.build, divisible: len(j.spec.Build.Keys) > 0})
}

func (j *hashJoin) Next() (*vector.Batch, error) {
	for j.replacement == nil {
		if j.pass != nil {
			if batch, err := j.probeTable(); batch != nil || err != nil {
				return batch, err
			}
			j.endPass()
		}
		if len(j.pending) == 0 {
			j.finish()
			return nil, nil
		}
		pass := j.pending[len(j.pending)-1]
		j.pending = j.pending[:len(j.pending)-1]
		if err := j.beginPass(pass); err != nil {
			return nil, err
		}
	}
	batch, err := j.replacement.Next()
	if batch == nil {
		j.finish()
	}
	return batch, err
}

func (j *hashJoin) beginPass(pass *joinPass) error {
	first := !j.started
	if j.started = true; first && j.options.SharedName != "" {
		return j.beginShared(pass)
	}
	complete, err := j.fill(j.table, pass.build)
	switch {
	case err != nil:
		return err
	case complete:
	case first && (j.options.KeepOrder || j.spec.Type == NullAwareAnti):
		return j.replace(pass, j.table)
	case pass.divisible:
		return j.divide(pass)
	default:
		if err := j.keepProbe(pass); err != nil {
			return err
		}
	}
	pass.lastBlock = complete
	if j.index(j.table, j.tuning); first && complete {
		j.options.tellBounds(j.table.keys, j.table.index.spans)
	}
	j.use(pass, j.table)
	return nil
}

// sharedTable is what the tasks of a broadcast join share.
type sharedTable struct {
	table    *buildTable
	nullKeys bool
}

func (j *hashJoin) beginShared(pass *joinPass) error {
	value, release, err := j.task.Memory.Share(fmt.Sprint(j.options.SharedName, j.tuning), j.task.Check, func(account *memory.Account) (any, error) {
		table := newTable(account, j.spec.Build)
		if complete, err := j.fill(table, pass.build); err != nil {
			return nil, err
		} else if !complete {
			return nil, j.replace(pass, table)
		}
		shared := j.tuning
		shared.Shared = true
		j.index(table, shared)
		return sharedTable{table, j.build.dropped}, nil
	})
	if shared, built := value.(sharedTable); built {
		j.release, j.build.dropped, pass.lastBlock = release, shared.nullKeys, true
		j.options.tellBounds(shared.table.keys, shared.table.index.spans)
		j.use(pass, shared.table)
	}
	return err
}

// fill reads build rows into a table, and reports whether it came to their end.
func (j *hashJoin) fill(table *buildTable, build operator.Operator) (complete bool, err error) {
	defer j.countBuildTime(time.Now())
	if j.overfull {
		j.overfull = false
		return false, nil
	}
	for {
		batch, err := j.pull(build)
		if batch == nil {
			return true, err
		}
		room := table.Append(batch)
		if j.metrics[operator.PeakMemory] = max(j.metrics[operator.PeakMemory], table.Size()); !room {
			return false, nil
		}
	}
}

func (j *hashJoin) index(table *buildTable, tuning tuning) {
	defer j.countBuildTime(time.Now())
	table.Finish(tuning)
	j.metrics[operator.BuildRows] += int64(table.Len())
	j.metrics[operator.PeakMemory] = max(j.metrics[operator.PeakMemory], table.Size())
}

func (o Options) tellBounds(keys []*vector.Vector, spans []span) {
	for key, s := range spans {
		if kind := keys[key].Type.Kind; o.Bounds != nil && s.size > 0 && (kind.IsInteger() || kind == vector.Date) {
			o.Bounds(key, s.least, s.least+int64(s.size-1))
		}
	}
}

func (j *hashJoin) countBuildTime(start time.Time) {
	j.metrics[operator.BuildTime] += int64(time.Since(start))
}

func (j *hashJoin) pull(input operator.Operator) (*vector.Batch, error) {
	if err := j.task.Check(); err != nil {
		return nil, err
	}
	return input.Next()
}

func (j *hashJoin) use(pass *joinPass, table *buildTable) {
	j.prober.Use(table)
	j.pass, j.probe = pass, pass.probe
	switch {
	case table.Len() == 0 && !j.spec.Type.KeepsLoneProbe() && pass.blockProbe == nil:
		j.probe = nil
	case j.spec.Type == NullAwareAnti && (table.Len() > 0 || j.build.dropped):
		j.probe = j.notInCandidates(pass.probe)
	}
}

// notInCandidates returns the probe rows that NOT IN could keep, given that the build side has rows.
func (j *hashJoin) notInCandidates(probe operator.Operator) operator.Operator {
	if j.build.dropped {
		return nil
	}
	return &keyedRows{account: j.task.Memory, input: probe, keys: j.spec.Probe.Keys}
}

// probeTable returns the next output of the pass's table, or nil at its end.
func (j *hashJoin) probeTable() (*vector.Batch, error) {
	for {
		if batch, err := j.prober.Next(); batch != nil || err != nil {
			return batch, err
		}
		if j.probe == nil {
			return j.prober.NextBuildRows(), nil
		}
		batch, err := j.probe.Next()
		switch {
		case err != nil:
			return nil, err
		case batch == nil:
			j.probe = nil
		default:
			j.prober.Start(batch, j.earlierMatches(batch), j.pass.lastBlock)
		}
	}
}

func (j *hashJoin) endPass() {
	pass := j.pass
	j.pass = nil
	j.table.Free()
	if !pass.lastBlock {
		pass.blockProbe.file.Rewind()
		pass.words = 0
		j.pending = append(j.pending, pass)
		return
	}
	j.matched.Free(j.task.Memory)
	pass.closeFiles()
}

func (j *hashJoin) finish() {
	j.prober.Free()
	for _, file := range j.files {
		file.Close()
	}
	if j.release != nil {
		j.release()
	}
	j.files, j.release = nil, nil
}

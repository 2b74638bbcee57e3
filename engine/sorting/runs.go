package sorting

import (
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/spill"
	"bellows.dev/bellows/engine/vector"
)

const (
	runBatchBytes = 128 << 10
	maxFanIn      = 64
	// A merge holds a run's batch compressed, decoded and in its buffer, and its keys twice.
	copiesInMerge = 6
)

// run is sorted rows that were spilled.
type run struct {
	file *spill.File
	// batchBytes is about the size of the largest batch.
	batchBytes int64
}

// spill makes a run of the buffer's rows.
func (s *sorter) spill() error {
	if s.buffer.rows.Len() == 0 {
		return nil
	}
	if err := s.sortBuffer(); err != nil {
		return err
	}
	written, err := s.writeRun(func(maxBytes int) (*vector.Batch, error) { return s.buffer.next(maxBytes), nil })
	s.buffer.free()
	if err != nil {
		return err
	}
	return s.addRun(written)
}

func (s *sorter) addRun(written *run) error {
	if s.runs = append(s.runs, written); len(s.runs)-s.compacted < maxFanIn {
		return nil
	}
	// Each run is an open file, so they are not left to pile up.
	recent, err := s.reduce(s.runs[s.compacted:])
	if err == nil {
		written, err = s.writeRun(s.newMerge(recent).next)
	}
	s.runs = append(s.runs[:s.compacted], written)
	s.compacted++
	return err
}

func (s *sorter) writeRun(next func(maxBytes int) (*vector.Batch, error)) (*run, error) {
	r := &run{file: spill.Create(s.task.Memory, s.task.SpillDirectories, s.Types), batchBytes: runBatchBytes}
	s.task.OnClose(r.file.Close)
	for {
		batch, err := next(runBatchBytes)
		if batch == nil {
			return r, err
		}
		written, err := r.file.Write(batch)
		if err == nil {
			err = s.task.Check()
		}
		if err != nil {
			return r, err
		}
		s.metrics[operator.SpillBytes] += written
		r.batchBytes = max(r.batchBytes, textBytes(batch))
	}
}

func textBytes(batch *vector.Batch) (size int64) {
	for _, column := range batch.Columns {
		if column.Dictionary == nil {
			size += int64(column.VariableBytes(0, batch.Len))
		}
	}
	return size
}

// reduce merges neighbours, which keeps the sort stable, until one merge can read all the runs.
func (s *sorter) reduce(runs []*run) ([]*run, error) {
	var merged []*run
	for {
		total, width := len(merged)+len(runs), s.fanIn(merged, runs)
		if total <= width {
			return append(merged, runs...), nil
		}
		if len(runs) < 2 {
			merged, runs = nil, append(merged, runs...)
		}
		count := min(width, len(runs), total-width+1)
		written, err := s.writeRun(s.newMerge(runs[:count]).next)
		if err != nil {
			return nil, err
		}
		merged, runs = append(merged, written), runs[count:]
	}
}

// fanIn is how many of the runs there is memory to read at once.
func (s *sorter) fanIn(lists ...[]*run) int {
	var largest int64
	for _, runs := range lists {
		for _, r := range runs {
			largest = max(largest, r.batchBytes)
		}
	}
	width := maxFanIn
	for width > 2 && !s.task.Memory.Allows(int64(width)*copiesInMerge*largest) {
		width--
	}
	return width
}

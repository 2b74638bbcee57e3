package parquet

import (
	"errors"
	"slices"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

const (
	// levelStep is how many levels are decoded at a time, which keeps them in the processor's cache.
	levelStep = 4096
	// batchEntries is the most entries that a leaf has in a batch of more than one row.
	batchEntries = 128 << 10
	// rowEntries is the most that one row may have.
	rowEntries = 1 << 28
)

// repeatedRows finds the rows of a leaf that is inside a list, by decoding its levels ahead of its values.
type repeatedRows struct {
	*columnReader
	// wholeRows says that no row goes on in the next page, as the format promises when there is an offset index.
	wholeRows bool
	// The levels begin at a row. starts has the entry at which each row does.
	aheadRepetitions, aheadDefinitions, starts memory.Buffer[int32]
	// The first readRows rows were in the last batch.
	readRows int
	// carried has the values of the first carriedEntries entries, whose pages are gone.
	carried        *vector.Appender
	carriedEntries int
}

func (r *repeatedRows) reset() {
	r.aheadRepetitions.Resize(r.account, 0)
	r.aheadDefinitions.Resize(r.account, 0)
	r.starts.Resize(r.account, 0)
	r.readRows, r.carriedEntries = 0, 0
}

func (r *repeatedRows) entries() int { return len(r.aheadDefinitions.Slice()) }

// end returns the entry after so many rows.
func (r *repeatedRows) end(rows int) int {
	if starts := r.starts.Slice(); rows < len(starts) {
		return int(starts[rows])
	}
	return r.entries()
}

func (r *repeatedRows) available(wanted int) (int, error) {
	r.dropReadRows()
	for {
		starts := r.starts.Slice()
		complete := len(starts) - 1
		if r.pageEntries == 0 && (r.wholeRows || r.chunkEntries == 0) {
			complete++
		}
		limit := min(batchEntries, r.values.limit(r.pageEntries+r.entries()-r.carriedEntries))
		var err error
		switch {
		case complete > 0 && r.entries() > limit:
			within, _ := slices.BinarySearch(starts, int32(limit+1))
			return max(min(wanted, complete, within-1), 1), nil
		case complete >= wanted || complete > 0 && r.pageEntries == 0:
			return min(wanted, complete), nil
		case r.entries() > rowEntries:
			err = errors.New("a row has more than 2^28 values")
		case r.pageEntries > 0:
			err = r.decodeAhead()
		default:
			if err = r.carry(r.entries()); err == nil {
				err = r.nextPage()
			}
		}
		if err != nil {
			return 0, err
		}
	}
}

func (r *repeatedRows) dropReadRows() {
	if r.readRows == 0 {
		return
	}
	end := r.end(r.readRows)
	dropFirst(r.account, &r.aheadRepetitions, end)
	dropFirst(r.account, &r.aheadDefinitions, end)
	dropFirst(r.account, &r.starts, r.readRows)
	for i, starts := 0, r.starts.Slice(); i < len(starts); i++ {
		starts[i] -= int32(end)
	}
	r.readRows, r.carriedEntries = 0, 0
}

func dropFirst(account *memory.Account, buffer *memory.Buffer[int32], n int) {
	all := buffer.Slice()
	buffer.Resize(account, copy(all, all[n:]))
}

func (r *repeatedRows) decodeAhead() error {
	held, rows, n := r.entries(), len(r.starts.Slice()), min(r.pageEntries, levelStep)
	repetitions := r.aheadRepetitions.Extend(r.account, held+n)[held:]
	if err := readLevels(&r.repetitions, repetitions, r.field.repetition); err != nil {
		return err
	}
	if err := readLevels(&r.definitions, r.aheadDefinitions.Extend(r.account, held+n)[held:], r.field.defined); err != nil {
		return err
	}
	if held == 0 && repetitions[0] != 0 {
		return errLevels
	}
	isStart, starts := r.masks.scratch.Resize(r.account, vector.Words(n)), r.starts.Extend(r.account, rows+n)[rows:]
	kernels.CompareInt32Scalar(kernels.Eq, repetitions, 0, isStart)
	found := kernels.SelectIndexes(isStart, starts)
	for i := range starts[:found] {
		starts[i] += int32(held)
	}
	r.starts.Extend(r.account, rows+found)
	r.pageEntries -= n
	return nil
}

func (r *repeatedRows) between(start, end int) levels {
	return levels{end - start, r.aheadRepetitions.Slice()[start:end], r.aheadDefinitions.Slice()[start:end]}
}

// carry copies the values up to an entry out of their page.
func (r *repeatedRows) carry(end int) error {
	if end == r.carriedEntries {
		return nil
	} else if r.carriedEntries == 0 {
		r.carried.Truncate(0)
	}
	v, err := r.values.read(r.masks.locate(r.between(r.carriedEntries, end), r.field.place))
	if err != nil {
		return err
	}
	for row := range v.Len {
		r.carried.Copy(v, row)
	}
	r.carriedEntries = end
	return nil
}

func (r *repeatedRows) read(rows int) (err error) {
	end := r.end(rows)
	r.levels, r.readRows = r.between(0, end), rows
	if r.carriedEntries == 0 {
		r.vector, err = r.values.read(r.masks.locate(r.levels, r.field.place))
		return err
	}
	err = r.carry(end)
	r.vector = r.carried.Vector()
	return err
}

func (r *repeatedRows) free() {
	r.aheadRepetitions.Free(r.account)
	r.aheadDefinitions.Free(r.account)
	r.starts.Free(r.account)
	r.carried.Free()
}

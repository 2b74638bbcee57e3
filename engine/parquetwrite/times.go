package parquetwrite

import (
	"encoding/binary"
	"errors"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/function"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

// convertTimes brings dates, times and timestamps to the calendar and the unit of the file.
func (e *encoder) convertTimes(t vector.Type, words []int64) (err error) {
	switch {
	case t.Kind == vector.Date:
		err = e.dates.rebase(words)
	case t.Meaning == vector.Timestamp:
		err = e.timestamps.rebase(words)
	}
	if t.Meaning == vector.Time || t.Meaning == vector.Timestamp && e.Timestamps == Millis {
		for i, word := range words {
			words[i] = word/1000 + word%1000>>63 // Rounded down.
		}
	}
	return err
}

// appendInt96 writes the nanoseconds of the day, and the Julian day. Like Spark it wraps past the year 287,000, and
// gives both a negative sign before the first Julian day.
func appendInt96(out []byte, micros int64) []byte {
	const microsPerDay, julianDayOf1970 = 86_400_000_000, 2_440_588
	micros += julianDayOf1970 * microsPerDay
	out = binary.LittleEndian.AppendUint64(out, uint64(micros%microsPerDay*1000))
	return binary.LittleEndian.AppendUint32(out, uint32(micros/microsPerDay))
}

// rebaser leaves old values to Spark, since the legacy calendar depends on the JVM's rules for time zones.
type rebaser struct {
	Rebase
	t        vector.Type
	evaluate function.Evaluator
	old      *vector.Storage
}

func newRebaser(task *operator.Task, rebase Rebase, t vector.Type) *rebaser {
	r := &rebaser{Rebase: rebase, t: t, old: vector.NewStorage(task.Memory)}
	if rebase.Call != 0 && task.Spark != nil {
		r.evaluate = task.Spark.Evaluator(rebase.Call, []vector.Type{t}, t)
	}
	return r
}

func (r *rebaser) rebase(words []int64) error {
	if r.Call == 0 {
		return nil
	}
	count := 0
	for _, word := range words {
		if word < r.From {
			count++
		}
	}
	if count == 0 {
		return nil
	}
	if r.evaluate == nil {
		return errors.New("the legacy calendar needs Spark")
	}
	old, at := r.old.Reset(r.t, count), 0
	for _, word := range words {
		switch {
		case word >= r.From:
			continue
		case r.t.Kind == vector.Date:
			old.Int32[at] = int32(word)
		default:
			old.Int64[at] = word
		}
		at++
	}
	rebased, failed, err := r.evaluate(&vector.Batch{Len: count, Columns: []*vector.Vector{old}})
	if err != nil {
		return err
	}
	if len(failed) > 0 {
		return &expr.RowError{ID: r.Call, Function: "rebase", Operands: []vector.Value{old.Value(int(failed[0]))}}
	}
	at = 0
	for i, word := range words {
		if word < r.From {
			words[i], at = rebased.IntAt(at), at+1
		}
	}
	return nil
}

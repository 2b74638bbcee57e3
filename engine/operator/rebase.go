package operator

import (
	"errors"

	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/function"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// rebasedAtOnce bounds a request to Spark. A dictionary, or the elements of arrays, may have many more.
const rebasedAtOnce = 8192

// TimestampRebaser returns a function that has a call of Spark's rebase old timestamps in place, or nil when
// there is no such call. Only the JVM has the offsets that the legacy calendar gave each zone.
func TimestampRebaser(task *Task, call int) func(micros []int64, zone *string) error {
	if call == 0 || task.Spark == nil {
		return nil
	}
	long, text := vector.Type{Kind: vector.Int64}, vector.Type{Kind: vector.String}
	var evaluate function.Evaluator
	var selection memory.Buffer[uint64]
	rebase := func(micros []int64, zone vector.Value) error {
		old := vector.Bitmap(selection.Resize(task.Memory, vector.Words(len(micros))))
		if kernels.CompareInt64Scalar(kernels.Le, micros, calendar.LastJulianMicros, old); old.Count() == 0 {
			return nil
		}
		zones := vector.NewStorage(task.Memory)
		defer zones.Free()
		columns := []*vector.Vector{{Type: long, Len: len(micros), Int64: micros}, zones.Repeat(zone, len(micros))}
		rebased, failed, err := evaluate(&vector.Batch{Len: len(micros), Columns: columns, Selection: old})
		if err != nil {
			return err
		} else if len(failed) > 0 {
			return errors.New("a timestamp of the legacy calendar is out of range")
		}
		next := 0
		for row := range old.Rows() {
			micros[row], next = rebased.Int64[next], next+1
		}
		return nil
	}
	return func(micros []int64, zone *string) (err error) {
		if evaluate == nil {
			evaluate = task.Spark.Evaluator(call, []vector.Type{long, text}, long)
		}
		value := vector.Value{Type: text, Null: zone == nil}
		if zone != nil {
			value.Text = *zone
		}
		for start := 0; start < len(micros) && err == nil; start += rebasedAtOnce {
			err = rebase(micros[start:min(start+rebasedAtOnce, len(micros))], value)
		}
		return err
	}
}

package aggregate

import (
	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// decimalSum serves sum and avg. With keys, Spark keeps the sum in a row that turns NULL for good as
// soon as it has too many digits. With none it keeps it in a variable, which may overflow and come back.
type decimalSum struct {
	counter
	state *columns
	types []vector.Type
	// The sums are in narrow while bound proves that they fit, and from then on in totals.
	narrow *column[int64]
	totals *lateColumn[decimalTotal]
	bound  int64
	filled memory.Buffer[uint64]
}

type decimalTotal struct {
	sum decimal.Int128
	// wraps counts how often sum wrapped around, upwards less downwards.
	wraps      int32
	overflowed bool
}

func newDecimalSum(state *columns, function *expr.Aggregate) accumulator {
	return &decimalSum{
		counter: counter{newColumn[int64](state)}, state: state, types: function.State,
		narrow: newColumn[int64](state), totals: newLateColumn[decimalTotal](state),
	}
}

func (s *decimalSum) average() bool { return s.types[1].Kind == vector.Int64 }

func (s *decimalSum) update(r *rows, args []*vector.Vector) error {
	s.add(r, args[0])
	return s.counter.update(r, args)
}

func (s *decimalSum) merge(r *rows, states []*vector.Vector) error {
	sums := states[0]
	if s.average() {
		r.sum(states[1].Int64, s.counts.Slice())
	} else {
		filled := vector.Bitmap(s.filled.Resize(s.state.account, len(r.active)))
		filled.Fill(sums.Len)
		filled.AndNot(states[1].Bits)
		r = s.state.scratch.restrict(r, filled)
		r.count(s.counts.Slice())
	}
	if sums.Valid != nil && !hasAll(sums.Valid, r.active) {
		totals := s.widened()
		for row := range r.active.Rows() {
			if !sums.Valid.Has(row) {
				totals[r.groups[row]].overflowed = true
			}
		}
	}
	s.add(s.state.scratch.restrict(r, sums.Valid), sums)
	return nil
}

func (s *decimalSum) add(r *rows, values *vector.Vector) {
	if s.addNarrow(r, values) {
		return
	}
	totals := s.widened()
	if len(r.byGroup) > 0 && s.staysInRange(values) {
		var sums [fewGroups]int64
		r.sum(values.Int64, sums[:])
		for group := range r.byGroup {
			totals[group].sum = totals[group].sum.Add(decimal.FromInt64(sums[group]))
		}
		return
	}
	precision := s.types[0].Precision
	holdsInt64 := precision > decimal.MaxNarrowPrecision
	for _, row := range r.list() {
		total, value := &totals[r.groups[row]], values.DecimalAt(int(row))
		sum := total.sum.Add(value)
		if holdsInt64 && sum.IsInt64() && value.IsInt64() {
			total.sum = sum
			continue
		}
		if decimal.AddWrapped(total.sum, value, sum) {
			total.wraps += int32(value.Hi>>63 | 1)
		}
		total.sum = sum
		if !s.state.ungrouped && (total.wraps != 0 || !sum.Fits(precision)) {
			total.overflowed = true
		}
	}
}

// addNarrow adds without checks, if even the sum of every value so far would fit.
func (s *decimalSum) addNarrow(r *rows, values *vector.Vector) bool {
	if s.totals.started || values.Wide != nil {
		return false
	}
	bound, fits := partialSumBound(values.Int64)
	if !fits || s.bound >= 1<<62 || !decimal.FromInt64(s.bound+bound).Fits(s.types[0].Precision) {
		return false
	}
	s.bound += bound
	r.sum(values.Int64, s.narrow.Slice())
	return true
}

func (s *decimalSum) widened() []decimalTotal {
	if !s.totals.started {
		totals := s.totals.start(s.state.account)
		for group, sum := range s.narrow.Slice() {
			totals[group].sum = decimal.FromInt64(sum)
		}
		s.bound = 0
	}
	return s.totals.Slice()
}

func hasAll(bits, wanted vector.Bitmap) bool {
	for i, word := range wanted {
		if word&^bits[i] != 0 {
			return false
		}
	}
	return true
}

// staysInRange reports whether no group can overflow at any row of the batch.
func (s *decimalSum) staysInRange(values *vector.Vector) bool {
	if values.Wide != nil {
		return false
	}
	bound, fits := partialSumBound(values.Int64)
	for _, total := range s.totals.Slice() {
		fits = fits && total.sum.Abs().Add(decimal.FromInt64(bound)).Fits(s.types[0].Precision)
	}
	return fits
}

func (s *decimalSum) emit(first, n int, out []*vector.Storage) {
	if s.totals.started {
		s.emitWide(first, n, out[0])
	} else {
		copy(out[0].Reset(s.types[0], n).Int64, s.narrow.Slice()[first:])
	}
	if s.average() {
		s.counter.emit(first, n, out[1:])
		return
	}
	setWhereEmpty(s.counts.Slice()[first:][:n], out[1])
}

func (s *decimalSum) emitWide(first, n int, out *vector.Storage) {
	sums, fit := out.ResetWide(s.types[0], n).Wide, true
	for row, total := range s.totals.Slice()[first:][:n] {
		sums[row], fit = total.sum, fit && total.sum.Fits(s.types[0].Precision)
		if total.overflowed || total.wraps != 0 {
			out.Validity().Unset(row)
		}
	}
	// A sum with too many digits stays wide, which is where the way out of the engine looks for one.
	if fit {
		out.Narrow()
	}
}

package aggregate

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	accumulators["moments"] = func(state *columns, function *expr.Aggregate) accumulator {
		if width := len(function.State); width < 3 || width > 5 || !allOfKind(function.State, vector.Float64) {
			return nil
		}
		return moments{doubles{newWideColumn[float64](state, len(function.State))}}
	}
}

// doubles is a state of several doubles for each group. The operations on one are in Spark's order, which
// shows in the last digits, and conversions keep the compiler from fusing a multiplication with an addition.
type doubles struct{ *column[float64] }

func (d doubles) emit(first, n int, out []*vector.Storage) {
	states := d.Slice()[first*d.width:]
	for i, storage := range out[:d.width] {
		values := storage.Reset(vector.Type{Kind: vector.Float64}, n).Float64
		for row := range values {
			values[row] = states[row*d.width+i]
		}
	}
}

// share returns a distance for each of count values.
func share(distance, count float64) float64 {
	if count == 0 {
		return 0
	}
	return distance / count
}

// moments is the count, the mean, and the sums of the second and perhaps higher powers of distances from it.
type moments struct{ doubles }

func (m moments) update(r *rows, args []*vector.Vector) error {
	groups := m.Slice()
	for row := range r.active.Rows() {
		AddToMoments(groups[int(r.groups[row])*m.width:][:m.width], args[0].Float64[row])
	}
	return nil
}

// AddToMoments adds a value to the three, four or five doubles of one state.
func AddToMoments(s []float64, value float64) {
	count, delta := s[0]+1, value-s[1]
	step := delta / count
	s[0], s[1], s[2] = count, s[1]+step, s[2]+float64(delta*(delta-step))
	if len(s) == 3 {
		return
	}
	delta2, step2 := float64(delta*delta), float64(step*step)
	s[3] = s[3] - float64(3*step*s[2]) + float64(delta*(delta2-step2))
	if len(s) == 5 {
		s[4] = s[4] - float64(4*step*s[3]) - float64(6*step2*s[2]) + float64(delta*(float64(delta*delta2)-float64(step*step2)))
	}
}

func (m moments) merge(r *rows, states []*vector.Vector) error {
	groups := m.Slice()
	for row := range r.active.Rows() {
		s := groups[int(r.groups[row])*m.width:][:m.width]
		var other [5]float64
		for i, state := range states {
			other[i] = state.Float64[row]
		}
		had, added, delta := s[0], other[0], other[1]-s[1]
		step := share(delta, had+added)
		if len(s) == 5 {
			s[4] = s[4] + other[4] +
				float64(step*step*step*delta*had*added*(float64(had*had)-float64(had*added)+float64(added*added))) +
				float64(6*step*step*(float64(had*had*other[2])+float64(added*added*s[2]))) +
				float64(4*step*(float64(had*other[3])-float64(added*s[3])))
		}
		if len(s) >= 4 {
			s[3] = s[3] + other[3] + float64(step*step*delta*had*added*(had-added)) +
				float64(3*step*(float64(had*other[2])-float64(added*s[2])))
		}
		s[0], s[1], s[2] = had+added, s[1]+float64(step*added), s[2]+other[2]+float64(delta*step*had*added)
	}
	return nil
}

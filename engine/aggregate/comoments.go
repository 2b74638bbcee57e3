package aggregate

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	accumulators["comoments"] = func(state *columns, function *expr.Aggregate) accumulator {
		width := len(function.State)
		if width != 4 && width != 6 || !allOfKind(function.State, vector.Float64) ||
			!allOfKind(expr.Types(function.Args), vector.Float64) || !function.Merge && len(function.Args) != 2 {
			return nil
		}
		return comoments{doubles{newWideColumn[float64](state, width)}}
	}
}

// comoments is the state of a covariance or, with the sums of squares, of a correlation.
type comoments struct{ doubles }

func (c comoments) update(r *rows, args []*vector.Vector) error {
	groups := c.Slice()
	for row := range r.active.Rows() {
		s := groups[int(r.groups[row])*c.width:][:c.width]
		x, y := args[0].Float64[row], args[1].Float64[row]
		count, dx, dy := s[0]+1, x-s[1], y-s[2]
		s[0], s[1], s[2] = count, s[1]+dx/count, s[2]+dy/count
		s[3] += float64(dx * (y - s[2]))
		if len(s) == 6 {
			s[4] += float64(dx * (x - s[1]))
			s[5] += float64(dy * (y - s[2]))
		}
	}
	return nil
}

func (c comoments) merge(r *rows, states []*vector.Vector) error {
	groups := c.Slice()
	for row := range r.active.Rows() {
		s := groups[int(r.groups[row])*c.width:][:c.width]
		had, added := s[0], states[0].Float64[row]
		dx, dy := states[1].Float64[row]-s[1], states[2].Float64[row]-s[2]
		xStep, yStep := share(dx, had+added), share(dy, had+added)
		s[0], s[1], s[2] = had+added, s[1]+float64(xStep*added), s[2]+float64(yStep*added)
		s[3] = s[3] + states[3].Float64[row] + float64(dx*yStep*had*added)
		if len(s) == 6 {
			s[4] = s[4] + states[4].Float64[row] + float64(dx*xStep*had*added)
			s[5] = s[5] + states[5].Float64[row] + float64(dy*yStep*had*added)
		}
	}
	return nil
}

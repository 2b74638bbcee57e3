package aggregate

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/quantile"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	accumulators["digest"] = func(state *columns, function *expr.Aggregate) accumulator {
		if !hasState(function, vector.String) || !state.ungrouped {
			return nil
		}
		d := digest{quantile.NewDigest(state.account), function.State[0]}
		state.all = append(state.all, d.Digest)
		if function.Merge {
			return d
		}
		if len(function.Args) != 2 {
			return nil
		}
		if kind := function.Args[0].Type.Kind; !kind.IsInteger() && kind != vector.Date && kind != vector.Float64 {
			return nil
		}
		d.RelativeError = function.Args[1].Literal.Float
		return d
	}
}

type digest struct {
	*quantile.Digest
	t vector.Type
}

func (d digest) update(r *rows, args []*vector.Vector) error {
	for row := range r.active.Rows() {
		if values := args[0]; values.Float64 != nil {
			d.Add(values.Float64[row])
		} else {
			d.Add(float64(values.IntAt(row)))
		}
	}
	return nil
}

func (d digest) merge(r *rows, states []*vector.Vector) error {
	for row := range r.active.Rows() {
		if err := d.Merge(states[0].StringAt(row)); err != nil {
			return err
		}
	}
	return nil
}

func (d digest) emit(_, _ int, out []*vector.Storage) {
	out[0].Reset(d.t, 1)
	out[0].SetString(0, d.Bytes())
}

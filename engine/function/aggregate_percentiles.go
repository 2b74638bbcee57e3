package function

import (
	"cmp"
	"math"
	"slices"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/quantile"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// Each takes a state, and a literal array of shares. Its result is an array, or else the only share's value.
	// The first two take values with their counts, and after the shares whether the values descend.
	definitions["percentile_cont"] = exactPercentiles((*ranking).interpolated)
	definitions["percentile_disc"] = exactPercentiles((*ranking).discrete)
	definitions["percentile_of_digest"] = percentiles(2, vector.String, func(*expr.Expr) percentileSource {
		var summary quantile.Summary
		return percentileSource{
			at: func(share float64) float64 { return summary.Quantile(share) },
			open: func(c *call, row int) bool {
				var err error
				if summary, err = quantile.Parse(c.args[0].StringAt(row)); err != nil {
					c.fail(row)
				}
				return summary.Len() > 0
			},
		}
	})
}

// percentileSource opens the state in a row, unless it has no values, and then gives its percentiles.
type percentileSource struct {
	open func(c *call, row int) bool
	at   func(share float64) float64
}

func percentiles(arguments int, state vector.Kind, newSource func(*expr.Expr) percentileSource) definition {
	return definition{arity: variadic, literalTail: true, bind: func(e *expr.Expr) kernel {
		if len(e.Args) != arguments || e.Args[0].Type.Kind != state {
			return nil
		}
		shares, source := e.Args[1].Literal.Items(), newSource(e)
		var out *vector.Appender
		return func(c *call) *vector.Vector {
			if out == nil {
				out = vector.NewAppender(c.account, c.Type)
			}
			out.Truncate(0)
			for row := range c.rows {
				switch {
				case len(shares) == 0 || !c.args[0].IsValid(row) || !source.open(c, row):
					out.Null()
				case c.Type.Kind == vector.Array:
					for _, share := range shares {
						appendPercentile(out.Child(0), source.at(share.Float))
					}
					out.End()
				default:
					appendPercentile(out, source.at(shares[0].Float))
				}
			}
			return out.Vector()
		}
	}}
}

// appendPercentile converts a value that lies among those of the column's type, but for its rounding to a double.
func appendPercentile(out *vector.Appender, x float64) {
	switch kind := out.Type().Kind; {
	case kind == vector.Float64:
		out.Float(x)
	case kind != vector.Int64:
		out.Int(int64(min(max(x, math.MinInt32), math.MaxInt32)))
	case x >= 1<<63:
		out.Int(math.MaxInt64)
	default:
		out.Int(int64(max(x, math.MinInt64)))
	}
}

func exactPercentiles(at func(r *ranking, share float64) float64) definition {
	return percentiles(3, vector.Array, func(e *expr.Expr) percentileSource {
		r := &ranking{descending: e.Args[2].Literal.Int != 0}
		return percentileSource{r.open, func(share float64) float64 { return at(r, share) }}
	})
}

// ranking is one group's distinct values in order.
type ranking struct {
	descending bool
	values     *vector.Vector
	entries    memory.Buffer[rankedValue]
	calculator decimal.Calculator
}

type rankedValue struct {
	// key orders the values, and once they are in order it is the count of those up to this one.
	key int64
	at  int
}

func (r *ranking) open(c *call, row int) bool {
	start, end := c.args[0].Span(row)
	fields, entries := c.args[0].Elements().Children, r.entries.Resize(c.account, end-start)
	r.values = fields[0]
	for i := range entries {
		entries[i] = rankedValue{rankingKey(r.values, start+i), start + i}
	}
	direction := 1
	if r.descending {
		direction = -1
	}
	slices.SortFunc(entries, func(x, y rankedValue) int {
		switch {
		case x.key != y.key:
			return direction * cmp.Compare(x.key, y.key)
		case r.values.Float64 != nil:
			// The zeros tie, and -0.0 comes first in Spark's table unless that is large.
			return cmp.Compare(math.Float64bits(r.values.Float64[y.at]), math.Float64bits(r.values.Float64[x.at]))
		}
		return direction * vector.Compare(r.values, x.at, r.values, y.at)
	})
	var total int64
	for i := range entries {
		total += fields[1].Int64[entries[i].at]
		entries[i].key = total
	}
	return total > 0
}

// rankingKey never orders two values wrongly, but may tie them.
func rankingKey(values *vector.Vector, row int) int64 {
	switch values.Type.Kind {
	case vector.Float64:
		bits := int64(math.Float64bits(values.Float64[row]))
		return (bits&math.MaxInt64 ^ bits>>63) - bits>>63
	case vector.Decimal:
		if value := values.DecimalAt(row); !value.IsInt64() {
			return value.Hi>>63 ^ math.MaxInt64
		}
		return int64(values.DecimalAt(row).Lo)
	}
	return values.IntAt(row)
}

func (r *ranking) count() int64 { return r.entries.Slice()[len(r.entries.Slice())-1].key }

// nth returns the row of the value that has a rank, from 1.
func (r *ranking) nth(rank int64) int {
	entries := r.entries.Slice()
	i, _ := slices.BinarySearchFunc(entries, rank, func(entry rankedValue, rank int64) int { return cmp.Compare(entry.key, rank) })
	return entries[min(i, len(entries)-1)].at
}

func (r *ranking) double(row int) float64 {
	switch r.values.Type.Kind {
	case vector.Float64:
		return r.values.Float64[row]
	case vector.Decimal:
		return r.calculator.Float(r.values.DecimalAt(row), r.values.Type.Scale)
	}
	return float64(r.values.IntAt(row))
}

func (r *ranking) discrete(share float64) float64 {
	return r.double(r.nth(int64(math.Ceil(float64(r.count()) * share))))
}

func (r *ranking) interpolated(share float64) float64 {
	position := float64(float64(r.count()-1) * share)
	floor, ceiling := math.Floor(position), math.Ceil(position)
	below, above := r.nth(int64(floor)+1), r.nth(int64(ceiling)+1)
	if vector.Compare(r.values, below, r.values, above) == 0 {
		return r.double(below)
	}
	return float64((ceiling-position)*r.double(below)) + float64((position-floor)*r.double(above))
}

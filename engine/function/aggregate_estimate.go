package function

import (
	"math"
	"math/bits"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// HyperLogLog++'s count of distinct values, from the words of its registers. Three binary literals come first,
	// which are the doubles of a cardinalityTables.
	definitions["hyperloglog_estimate"] = definition{arity: variadic, bind: bindCardinality}
}

const (
	cardinalityLiterals = 3
	// biasNeighbours is how many of the nearest raw estimates give the bias.
	biasNeighbours = 6
)

// cardinalityTables come from Spark, so that its measurements and its logarithms are used.
type cardinalityTables struct {
	// linear has the count by linear counting for each number of empty registers. Its first element, for which
	// there is none, is the largest count to trust.
	linear            []float64
	estimates, biases []float64
}

func bindCardinality(e *expr.Expr) kernel {
	if len(e.Args) <= cardinalityLiterals || e.Type.Kind != vector.Int64 {
		return nil
	}
	table := func(i int) []float64 { return memory.Cast[float64]([]byte(e.Args[i].Literal.Text)) }
	tables := cardinalityTables{table(0), table(1), table(2)}
	registers := len(tables.linear) - 1
	if bits.OnesCount(uint(registers)) != 1 || registers/10+1 != len(e.Args)-cardinalityLiterals || len(tables.biases) < len(tables.estimates) {
		return nil
	}
	return func(c *call) *vector.Vector {
		out, words := c.out.Reset(c.Type, c.rows), c.args[cardinalityLiterals:]
		for row := range out.Int64 {
			harmonic, empty := 0.0, 0
			for i := range registers {
				rank := uint64(words[i/10].Int64[row]) >> (i % 10 * 6) & 63
				if harmonic += math.Float64frombits((1023 - rank) << 52); rank == 0 {
					empty++
				}
			}
			out.Int64[row] = int64(math.Round(tables.count(float64(registers), harmonic, empty)))
		}
		return out
	}
}

func (t cardinalityTables) count(registers, harmonic float64, empty int) float64 {
	alpha := 0.7213 / (1 + 1.079/registers)
	switch registers {
	case 16:
		alpha = 0.673
	case 32:
		alpha = 0.697
	case 64:
		alpha = 0.709
	}
	raw := alpha * registers * registers / harmonic
	switch {
	case empty > 0 && (t.linear[empty] <= t.linear[0] || raw <= 2.5*registers):
		return t.linear[empty]
	case raw < 5*registers:
		return raw - t.bias(raw)
	}
	return raw
}

func (t cardinalityTables) bias(raw float64) (sum float64) {
	distance := func(i int) float64 { return (raw - t.estimates[i]) * (raw - t.estimates[i]) }
	low := max(t.nearest(raw)-biasNeighbours+1, 0)
	high := min(low+biasNeighbours, len(t.estimates))
	for high < len(t.estimates) && distance(high) < distance(low) {
		low, high = low+1, high+1
	}
	for _, bias := range t.biases[low:high] {
		sum += bias
	}
	return sum / float64(high-low)
}

// nearest probes the places that Java's binary search does, because the measured estimates do not always ascend.
func (t cardinalityTables) nearest(raw float64) int {
	low, high := 0, len(t.estimates)-1
	for low <= high {
		switch middle := (low + high) / 2; {
		case t.estimates[middle] < raw:
			low = middle + 1
		case t.estimates[middle] > raw:
			high = middle - 1
		default:
			return middle
		}
	}
	return low
}

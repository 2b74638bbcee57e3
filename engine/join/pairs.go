package join

import (
	"bytes"

	"bellows.dev/bellows/engine/vector"
)

// pairs lists probe rows, and the build row of each.
type pairs struct{ probe, build []int32 }

func (p pairs) len() int { return len(p.probe) }

func (p pairs) slice(from, to int) pairs { return pairs{p.probe[from:to], p.build[from:to]} }

// keepEqual drops, in place, the pairs that differ in a key. No row's key is NULL.
func (p pairs) keepEqual(probe, build *vector.Vector) pairs {
	switch {
	case probe.Int32 != nil:
		return keepEqualIntegers(p, probe.Int32, build.Int32)
	case probe.Int64 != nil && build.Int64 != nil:
		return keepEqualIntegers(p, probe.Int64, build.Int64)
	}
	kept := 0
	for i, row := range p.probe {
		if equalAt(probe, int(row), build, int(p.build[i])) {
			p.probe[kept], p.build[kept] = row, p.build[i]
			kept++
		}
	}
	return p.slice(0, kept)
}

func keepEqualIntegers[T integer](p pairs, probe, build []T) pairs {
	kept, probeRows, buildRows := 0, p.probe, p.build[:len(p.probe)]
	for i, row := range probeRows {
		other := buildRows[i]
		probeRows[kept], buildRows[kept] = row, other
		kept += oneIf(probe[row] == build[other])
	}
	return p.slice(0, kept)
}

// oneIf compiles without a branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func equalAt(a *vector.Vector, i int, b *vector.Vector, j int) bool {
	if a.Type.Kind == vector.String {
		return bytes.Equal(a.StringAt(i), b.StringAt(j))
	}
	return vector.Compare(a, i, b, j) == 0
}

// keepUnmatched drops, in place, the pairs whose build row has a match already.
func (p pairs) keepUnmatched(matched vector.Bitmap) pairs {
	kept := 0
	for i, row := range p.build {
		p.probe[kept], p.build[kept] = p.probe[i], row
		kept += oneIf(!matched.Has(int(row)))
	}
	return p.slice(0, kept)
}

package aggregate

import (
	"bytes"
	"math"
	"slices"

	"bellows.dev/bellows/engine/vector"
)

// sameValue reports whether two rows are both NULL, or have the same bits.
func sameValue(a *vector.Vector, i int, b *vector.Vector, j int) bool {
	if !a.IsValid(i) || !b.IsValid(j) {
		return a.IsValid(i) == b.IsValid(j)
	}
	switch a.Type.Kind {
	case vector.String:
		return bytes.Equal(a.StringAt(i), b.StringAt(j))
	case vector.Array:
		return sameElements(a, i, b, j)
	case vector.Struct:
		return slices.EqualFunc(a.Children, b.Children, func(x, y *vector.Vector) bool { return sameValue(x, i, y, j) })
	case vector.Decimal:
		return a.DecimalAt(i) == b.DecimalAt(j)
	case vector.Float64:
		return math.Float64bits(a.Float64[i]) == math.Float64bits(b.Float64[j])
	}
	return a.IntAt(i) == b.IntAt(j)
}

func sameElements(a *vector.Vector, i int, b *vector.Vector, j int) bool {
	at, end := a.Span(i)
	other, otherEnd := b.Span(j)
	same := end-at == otherEnd-other
	for ; same && at < end; at, other = at+1, other+1 {
		same = sameValue(a.Elements(), at, b.Elements(), other)
	}
	return same
}

// appendDifferent appends the rows whose key is not that of their group. It may list a row twice.
func appendDifferent(different []int32, key, stored *vector.Vector, rows, groups []int32) []int32 {
	switch {
	case key.Int32 != nil:
		return appendDifferentIntegers(different, key.Int32, stored.Int32, key, stored, rows, groups)
	case key.Int64 != nil && stored.Int64 != nil:
		return appendDifferentIntegers(different, key.Int64, stored.Int64, key, stored, rows, groups)
	case key.Type.Kind == vector.String:
		return appendDifferentStrings(different, key, stored, rows, groups)
	}
	for _, row := range rows {
		if !sameValue(key, int(row), stored, int(groups[row])) {
			different = append(different, row)
		}
	}
	return different
}

func appendDifferentIntegers[T int32 | int64](different []int32, values, known []T, key, stored *vector.Vector, rows, groups []int32) []int32 {
	nullable := key.Valid != nil || stored.Valid != nil
	for _, row := range rows {
		group := groups[row]
		same := values[row] == known[group]
		if nullable {
			valid := key.IsValid(int(row))
			same = valid == stored.IsValid(int(group)) && (same || !valid)
		}
		if !same {
			different = append(different, row)
		}
	}
	return different
}

// appendDifferentStrings skips a row that has the code and the group of the last one that it found equal.
func appendDifferentStrings(different []int32, key, stored *vector.Vector, rows, groups []int32) []int32 {
	nullable, equalCode, equalGroup := key.Valid != nil || stored.Valid != nil, int32(0), int32(-1)
	for _, row := range rows {
		group := groups[row]
		if nullable {
			if valid := key.IsValid(int(row)); valid != stored.IsValid(int(group)) {
				different = append(different, row)
				continue
			} else if !valid {
				continue
			}
		}
		if key.Dictionary != nil && key.Codes[row] == equalCode && group == equalGroup {
			continue
		}
		if !bytes.Equal(key.StringAt(int(row)), stored.Bytes[stored.Offsets[group]:stored.Offsets[group+1]]) {
			different = append(different, row)
		} else if key.Dictionary != nil {
			equalCode, equalGroup = key.Codes[row], group
		}
	}
	return different
}

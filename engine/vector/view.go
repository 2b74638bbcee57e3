package vector

import (
	"slices"

	"bellows.dev/bellows/kernels"
)

// View makes a vector of the rows from start to end. It copies only bitmaps and offsets, and is valid while the source is.
func (s *Storage) View(source *Vector, start, end int) *Vector {
	if start == end {
		return s.ResetEmpty(source.Type)
	}
	v := &s.vector
	*v = Vector{Type: source.Type, Len: end - start, Dictionary: source.Dictionary}
	v.Int32, v.Int64, v.Codes = between(source.Int32, start, end), between(source.Int64, start, end), between(source.Codes, start, end)
	v.Float64, v.Wide = between(source.Float64, start, end), between(source.Wide, start, end)
	if source.Valid != nil {
		v.Valid = shiftBits(s.valid.Resize(s.account, Words(v.Len)), source.Valid, start, v.Len)
	}
	switch kind := source.Type.Kind; {
	case kind == Bool:
		v.Bits = shiftBits(resize[uint64](s, 8*Words(v.Len)), source.Bits, start, v.Len)
	case kind == Array || kind == String && source.Dictionary == nil:
		v.Offsets = resize[int32](s, 4*(v.Len+1))
		first := source.Offsets[start]
		for i, offset := range source.Offsets[start : end+1] {
			v.Offsets[i] = offset - first
		}
		if start, end = int(first), int(source.Offsets[end]); kind == String {
			v.Bytes = source.Bytes[start:end]
		}
	}
	s.members = s.members[:0]
	for i, child := range source.Children {
		s.members = append(s.members, s.Child(i).View(child, start, end))
		v.Children = s.members
	}
	return v
}

func between[T any](all []T, start, end int) []T {
	if all == nil {
		return nil
	}
	return all[start:end]
}

// shiftBits fills target with n bits of source, from start on.
func shiftBits(target, source Bitmap, start, n int) Bitmap {
	source, shift := source[start>>6:], start&63
	for i := range target {
		if target[i] = source[i] >> shift; i+1 < len(source) {
			target[i] |= source[i+1] << (64 - shift)
		}
	}
	target.Truncate(n)
	return target
}

// Fanout is Gather for at least one row, in ascending order. Strings that repeat become codes into the
// source, so the result is valid while the source is.
func (s *Storage) Fanout(source *Vector, rows []int32) *Vector {
	first, last := rows[0], rows[len(rows)-1]
	if source.Type.Kind != String || source.Dictionary != nil || 2*int(last-first+1) > len(rows) {
		return s.Gather(source, rows)
	}
	strings := s.Child(0).View(source, int(first), int(last)+1)
	v := s.ResetCodes(NewDictionary(strings), len(rows))
	for i, row := range rows {
		v.Codes[i] = row - first
	}
	if strings.Valid != nil {
		kernels.GatherBits(strings.Valid, v.Codes, s.Validity())
	}
	return v
}

// fanoutBytes bounds the strings and members that FittingRows lets through.
const fanoutBytes = 4 << 20

// FittingRows returns how many of some rows, which may repeat, make a batch of modest size. It is at least one.
func FittingRows(columns []*Vector, rows []int32) int {
	if !slices.ContainsFunc(columns, func(v *Vector) bool { return v.Type.Kind >= String }) {
		return len(rows)
	}
	previous, rowBytes, total := int32(-1), 0, 0
	for i, row := range rows {
		if row != previous {
			previous, rowBytes = row, 0
			for _, v := range columns {
				rowBytes += v.VariableBytes(int(row), int(row)+1)
			}
		}
		if total += rowBytes; total > fanoutBytes {
			return max(i, 1)
		}
	}
	return len(rows)
}

// FittingRange is FittingRows for n consecutive rows of one column.
func FittingRange(v *Vector, start, n int) int {
	for n > 1 && v.VariableBytes(start, start+n) > fanoutBytes {
		n /= 2
	}
	return n
}

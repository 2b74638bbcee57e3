package vector

import "slices"

// Take is Gather where a negative row gives NULL. The source may then be empty.
func (s *Storage) Take(source *Vector, rows []int32) *Vector {
	if !slices.ContainsFunc(rows, func(row int32) bool { return row < 0 }) {
		return s.Gather(source, rows)
	}
	return s.Interleave(source.Type, []*Vector{source}, nil, rows)
}

// Interleave makes a vector whose row i is row rows[i] of sources[which[i]], or NULL if rows[i] is negative.
// A nil which stands for zeros. The sources have the layout of t.
func (s *Storage) Interleave(t Type, sources []*Vector, which, rows []int32) *Vector {
	if slices.ContainsFunc(sources, func(source *Vector) bool { return source.Wide != nil }) {
		s.ResetWide(t, len(rows))
	} else {
		s.Reset(t, len(rows))
	}
	out := &s.vector
	for i, row := range rows {
		source := sources[0]
		if which != nil && row >= 0 {
			source = sources[which[i]]
		}
		if row >= 0 && source.IsValid(int(row)) {
			s.copyRow(i, source, int(row))
		} else if s.Validity().Unset(i); out.Offsets != nil {
			out.Offsets[i+1] = out.Offsets[i]
		}
	}
	if t.IsNested() {
		s.interleaveChildren(sources, which, rows)
	}
	return out
}

// copyRow copies a value but not its members.
func (s *Storage) copyRow(to int, source *Vector, row int) {
	switch out := &s.vector; {
	case out.Int32 != nil:
		out.Int32[to] = source.Int32[row]
	case out.Int64 != nil:
		out.Int64[to] = source.Int64[row]
	case out.Float64 != nil:
		out.Float64[to] = source.Float64[row]
	case out.Wide != nil:
		out.Wide[to] = source.DecimalAt(row)
	case out.Type.Kind == String:
		s.SetString(to, source.StringAt(row))
	case out.Type.Kind == Array:
		out.Offsets[to+1] = CheckOffset(int(out.Offsets[to]) + int(source.Offsets[row+1]-source.Offsets[row]))
	case out.Type.Kind == Bool && source.Bits.Has(row):
		out.Bits.Set(to)
	}
}

func (s *Storage) interleaveChildren(sources []*Vector, which, rows []int32) {
	if out := &s.vector; out.Type.Kind == Array {
		total := int(out.Offsets[out.Len])
		lists := s.rows.Resize(s.account, 2*total)
		elementSources, elements := lists[:total], lists[total:]
		for i, row := range rows {
			for at, end := out.Span(i); at < end; at++ {
				if elementSources[at] = 0; which != nil {
					elementSources[at] = which[i]
				}
				elements[at] = sources[elementSources[at]].Offsets[row] + int32(at) - out.Offsets[i]
			}
		}
		which, rows = elementSources, elements
	}
	children := make([]*Vector, len(sources))
	for member, t := range s.vector.Type.Members() {
		for i, source := range sources {
			children[i] = source.Children[member]
		}
		s.Child(member).Interleave(t, children, which, rows)
	}
}

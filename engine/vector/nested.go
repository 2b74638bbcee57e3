package vector

// Span returns where an array's elements, or a map's entries, start and end.
func (v *Vector) Span(row int) (start, end int) { return int(v.Offsets[row]), int(v.Offsets[row+1]) }

// Elements returns the elements of all rows of an array, or the entries of a map.
func (v *Vector) Elements() *Vector { return v.Children[0] }

// MapKeys returns the key of each of a map's entries.
func (v *Vector) MapKeys() *Vector { return v.Elements().Children[0] }

// MapValues returns the value of each of a map's entries.
func (v *Vector) MapValues() *Vector { return v.Elements().Children[1] }

// slotBytes is about what a member of a nested value takes, besides its own strings and members.
const slotBytes = 8

// VariableBytes returns about the size of the strings and the members of the rows from start to end.
func (v *Vector) VariableBytes(start, end int) (size int) {
	switch {
	case start == end:
	case v.Dictionary != nil:
		for row := start; row < end; row++ {
			size += len(v.StringAt(row))
		}
	case v.Type.Kind == String:
		size = int(v.Offsets[end] - v.Offsets[start])
	case v.Type.Kind == Array:
		start, end = int(v.Offsets[start]), int(v.Offsets[end])
		fallthrough
	default:
		for _, child := range v.Children {
			size += slotBytes*(end-start) + child.VariableBytes(start, end)
		}
	}
	return size
}

// VariableBytesAt returns the same for some rows.
func (v *Vector) VariableBytesAt(rows []int32) (size int) {
	if v.Type.Kind == String && v.Dictionary == nil {
		for _, row := range rows {
			size += int(v.Offsets[row+1] - v.Offsets[row])
		}
	} else if v.Dictionary != nil {
		offsets := v.Dictionary.Offsets
		for _, row := range rows {
			code := v.Codes[row]
			size += int(offsets[code+1] - offsets[code])
		}
	} else if v.Type.Kind >= String {
		for _, row := range rows {
			size += v.VariableBytes(int(row), int(row)+1)
		}
	}
	return size
}

// VariableBytes returns the same for one value.
func (v Value) VariableBytes() int {
	size := len(v.Text)
	for _, item := range v.Items() {
		size += slotBytes + item.VariableBytes()
	}
	return size
}

// ResetNested is Reset for an array or a struct whose children exist already. An array's offsets are then set.
// Reset itself gives it those of Child, which are then filled.
func (s *Storage) ResetNested(t Type, n int, children ...*Vector) *Vector {
	s.members = append(s.members[:0], children...)
	s.vector = Vector{Type: t, Len: n, Children: s.members}
	if t.Kind == Array {
		s.vector.Offsets = resize[int32](s, 4*(n+1))
		s.vector.Offsets[0] = 0
	}
	return &s.vector
}

func (s *Storage) resetWithOwnChildren(t Type, n int) *Vector {
	v := s.ResetNested(t, n)
	for i := range t.Members() {
		s.members = append(s.members, s.Child(i).Vector())
	}
	v.Children = s.members
	return v
}

// ResetEmpty makes a vector of no rows, at any depth.
func (s *Storage) ResetEmpty(t Type) *Vector {
	for i, member := range t.Members() {
		s.Child(i).ResetEmpty(member)
	}
	return s.Reset(t, 0)
}

// Child returns storage for a member, which is freed with its parent.
func (s *Storage) Child(i int) *Storage {
	for len(s.children) <= i {
		s.children = append(s.children, NewStorage(s.account))
	}
	return s.children[i]
}

func (s *Storage) gatherNested(target, source *Vector, rows []int32) {
	if source.Type.Kind == Array {
		rows = listElements(s.rows.Resize(s.account, measureArrays(source, rows, target.Offsets)), source, rows, target.Offsets)
	}
	for i, child := range source.Children {
		s.Child(i).Gather(child, rows)
	}
}

// measureArrays sets the offsets after the first for some rows of an array, and returns the number of
// their elements. A NULL gets none.
func measureArrays(source *Vector, rows, offsets []int32) int {
	end := int(offsets[0])
	for i := range len(offsets) - 1 {
		if row := rowAt(rows, i); source.IsValid(row) {
			end += int(source.Offsets[row+1] - source.Offsets[row])
		}
		offsets[i+1] = int32(end)
	}
	CheckOffset(end)
	return end - int(offsets[0])
}

// listElements fills elements with those that measureArrays counted.
func listElements(elements []int32, source *Vector, rows, offsets []int32) []int32 {
	rest := elements
	for i := range len(offsets) - 1 {
		first, count := source.Offsets[rowAt(rows, i)], offsets[i+1]-offsets[i]
		for k := range count {
			rest[k] = first + k
		}
		rest = rest[count:]
	}
	return elements
}

package vector

import "slices"

// FromValues makes a vector of the given values. It serves literals and tests, not loops over rows.
func (s *Storage) FromValues(t Type, values []Value) *Vector {
	if t.IsNested() {
		return s.gatherValues(t, values, len(values), func(row int) int { return row })
	}
	if slices.ContainsFunc(values, func(value Value) bool { return !value.Decimal.IsInt64() }) {
		s.ResetWide(t, len(values))
	} else {
		s.Reset(t, len(values))
	}
	for row, value := range values {
		s.set(row, value)
	}
	return &s.vector
}

// Repeat makes a constant vector of n rows. The value must be the same on every call to one storage.
func (s *Storage) Repeat(value Value, n int) *Vector {
	if s.vector.Constant && s.vector.Len == n {
		return &s.vector
	}
	switch {
	case value.Type.IsNested():
		s.gatherValues(value.Type, []Value{value}, n, func(int) int { return 0 }).Constant = true
		return &s.vector
	case value.Type.Kind == String:
		s.repeatString(value, n)
	case value.Decimal.IsInt64():
		s.Reset(value.Type, n)
	default:
		s.ResetWide(value.Type, n)
	}
	if value.Type.Kind != String {
		s.repeatFixed(value)
	}
	s.vector.Constant = true
	return &s.vector
}

func (s *Storage) gatherValues(t Type, values []Value, n int, valueOf func(row int) int) *Vector {
	all := NewAppender(s.account, t)
	defer all.Free()
	for _, value := range values {
		all.Value(value)
	}
	rows := make([]int32, n)
	for row := range rows {
		rows[row] = int32(valueOf(row))
	}
	return s.Gather(all.Vector(), rows)
}

func (s *Storage) repeatFixed(value Value) {
	v := &s.vector
	if v.Len == 0 {
		return
	}
	if s.set(0, value); value.Null {
		clear(v.Valid)
	}
	if v.Type.Kind == Bool {
		if value.Int != 0 {
			v.Bits.Fill(v.Len)
		}
		return
	}
	all := s.values.Slice()
	for filled := len(all) / v.Len; filled < len(all); filled *= 2 {
		copy(all[filled:], all[:filled])
	}
}

func (s *Storage) repeatString(value Value, n int) {
	dictionary := s.vector.Dictionary
	if dictionary == nil {
		dictionary = NewDictionary(&Vector{
			Type: value.Type, Len: 1, Offsets: []int32{0, int32(len(value.Text))}, Bytes: []byte(value.Text),
		})
	}
	clear(s.ResetCodes(dictionary, n).Codes)
	if value.Null {
		clear(s.Validity())
	}
}

func (s *Storage) set(row int, value Value) {
	v := &s.vector
	if value.Null {
		s.Validity().Unset(row)
	}
	switch {
	case v.Wide != nil:
		v.Wide[row] = value.Decimal
	case v.Type.Kind == Decimal:
		v.Int64[row] = int64(value.Decimal.Lo)
	case v.Type.Kind == Int64:
		v.Int64[row] = value.Int
	case v.Type.Kind == Float64:
		v.Float64[row] = value.Float
	case v.Type.Kind == String:
		s.SetString(row, []byte(value.Text))
	case v.Type.Kind != Bool:
		v.Int32[row] = int32(value.Int)
	case value.Int != 0:
		v.Bits.Set(row)
	}
}

package vector

import (
	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/kernels"
)

// slicedTextBytes bounds a column's strings in a batch of more than one row.
const slicedTextBytes = 1 << 20

// Slicer gives a range of one large batch as ordinary ones. The batch has no selection and no dictionary.
type Slicer struct {
	account              *memory.Account
	whole                *Batch
	next, end, batchRows int
	rows                 memory.Buffer[int32]
	columns              []*Storage
	batch                Batch
}

// NewSlicer returns a reader of the rows from start to end.
func NewSlicer(account *memory.Account, whole *Batch, start, end, batchRows int) *Slicer {
	s := &Slicer{account: account, whole: whole, next: start, end: end, batchRows: batchRows}
	for range whole.Columns {
		column := NewStorage(account)
		s.columns, s.batch.Columns = append(s.columns, column), append(s.batch.Columns, column.Vector())
	}
	return s
}

// Next returns the next rows. At their end it frees its memory and returns nil. It never fails.
func (s *Slicer) Next() (*Batch, error) {
	count := min(s.batchRows, s.end-s.next)
	if count == 0 {
		s.rows.Free(s.account)
		for _, column := range s.columns {
			column.Free()
		}
		return nil, nil
	}
	for _, v := range s.whole.Columns {
		for count > 1 && v.VariableBytes(s.next, s.next+count) > slicedTextBytes {
			count /= 2
		}
	}
	rows := s.rows.Resize(s.account, count)
	for i := range rows {
		rows[i] = int32(s.next + i)
	}
	for i, column := range s.columns {
		column.slice(s.whole.Columns[i], rows)
	}
	s.next, s.batch.Len = s.next+count, count
	return &s.batch, nil
}

// slice makes a vector of some consecutive rows, which points into the source where it can.
func (s *Storage) slice(source *Vector, rows []int32) {
	start, end := int(rows[0]), int(rows[0])+len(rows)
	s.vector = Vector{Type: source.Type, Len: len(rows)}
	switch v := &s.vector; {
	case source.Int32 != nil:
		v.Int32 = source.Int32[start:end]
	case source.Int64 != nil:
		v.Int64 = source.Int64[start:end]
	case source.Float64 != nil:
		v.Float64 = source.Float64[start:end]
	case source.Type.Kind == String:
		v.Offsets, v.Bytes = resize[int32](s, 4*(len(rows)+1)), source.Bytes[source.Offsets[start]:source.Offsets[end]]
		for i, offset := range source.Offsets[start : end+1] {
			v.Offsets[i] = offset - source.Offsets[start]
		}
	default:
		// With fewer digits, a wide value may be a sum that has overflowed, which must stay wide to be noticed.
		if s.Gather(source, rows).Type.Precision > decimal.MaxNarrowPrecision {
			s.Narrow()
		}
		return
	}
	if source.Valid != nil {
		kernels.GatherBits(source.Valid, rows, s.Validity())
	}
}

package vector

import (
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/kernels"
)

// Gather makes a vector of the given rows of another. A dictionary is shared, not copied.
func (s *Storage) Gather(source *Vector, rows []int32) *Vector {
	n := len(rows)
	switch {
	case n == 0:
		return s.ResetEmpty(source.Type)
	case source.Dictionary != nil:
		kernels.Gather32(source.Codes, rows, s.ResetCodes(source.Dictionary, n).Codes)
	case source.Wide != nil:
		wide := s.ResetWide(source.Type, n).Wide
		for i, row := range rows {
			wide[i] = source.Wide[row]
		}
	default:
		s.gatherFlat(s.Reset(source.Type, n), source, rows)
	}
	s.vector.Valid = s.GatherValidity(source, rows)
	return &s.vector
}

// GatherValidity returns the validity of some rows, which is nil if none is NULL. It takes the place of the storage's own.
func (s *Storage) GatherValidity(source *Vector, rows []int32) Bitmap {
	if source.Valid == nil {
		return nil
	}
	valid := Bitmap(s.valid.Resize(s.account, Words(len(rows))))
	if kernels.GatherBits(source.Valid, rows, valid); valid.Count() == len(rows) {
		return nil
	}
	return valid
}

// Refer makes strings that are codes into a dictionary of all the rows of a flat vector, and so copies no text.
func (s *Storage) Refer(source *Vector, all *Dictionary, rows []int32) *Vector {
	copy(s.ResetCodes(all, len(rows)).Codes, rows)
	s.vector.Valid = s.GatherValidity(source, rows)
	return &s.vector
}

func (s *Storage) gatherFlat(target, source *Vector, rows []int32) {
	switch source.Type.Kind {
	case Array, Struct:
		s.gatherNested(target, source, rows)
	case Bool:
		kernels.GatherBits(source.Bits, rows, target.Bits)
	case Int64, Decimal:
		kernels.Gather64(source.Int64, rows, target.Int64)
	case Float64:
		kernels.Gather64(memory.Cast[int64](source.Float64), rows, memory.Cast[int64](target.Float64))
	case String:
		s.ReserveBytes(MeasureStrings(source, rows, nil, target.Offsets))
		CopyStrings(source, rows, target.Offsets, target.Bytes)
	default:
		kernels.Gather32(source.Int32, rows, target.Int32)
	}
}

// Narrow makes a wide decimal vector 64 bits wide, if all its values fit.
func (s *Storage) Narrow() *Vector {
	v := &s.vector
	for row, value := range v.Wide {
		if !value.IsInt64() && v.IsValid(row) {
			return v
		}
	}
	if v.Wide != nil {
		v.Int64 = memory.Cast[int64](v.Wide)[:v.Len]
		for row := range v.Int64 {
			v.Int64[row] = int64(v.Wide[row].Lo)
		}
		v.Wide = nil
	}
	return v
}

// Compactor copies a batch's selected rows together, into memory of its own.
type Compactor struct {
	account *memory.Account
	rows    memory.Buffer[int32]
	columns []*Storage
	batch   Batch
}

// NewCompactor returns a compactor that allocates from an account.
func NewCompactor(account *memory.Account) *Compactor { return &Compactor{account: account} }

// Compact returns the batch's rows with no selection, valid while the batch is and until the next call.
func (c *Compactor) Compact(batch *Batch) *Batch {
	if batch.Selection == nil {
		return batch
	}
	rows := c.rows.Resize(c.account, batch.Len)
	rows = rows[:kernels.SelectIndexes(batch.Selection, rows)]
	c.batch = Batch{Len: len(rows), Columns: c.batch.Columns[:0]}
	for i, column := range batch.Columns {
		if i == len(c.columns) {
			c.columns = append(c.columns, NewStorage(c.account))
		}
		c.batch.Columns = append(c.batch.Columns, c.columns[i].Gather(column, rows))
	}
	return &c.batch
}

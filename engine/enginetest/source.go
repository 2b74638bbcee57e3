package enginetest

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

// Row is one row's values.
type Row []vector.Value

// String tells apart all rows that Spark does, -0.0 from 0.0 too.
func (r Row) String() string {
	fields := make([]string, len(r))
	for i, value := range r {
		switch {
		case value.Null:
			fields[i] = "NULL"
		case value.Type.IsNested():
			fields[i] = "[" + Row(value.Items()).String() + "]"
		case value.Type.Kind == vector.Float64:
			fields[i] = fmt.Sprint(value.Float)
		case value.Type.Kind == vector.String:
			fields[i] = "'" + value.Text + "'"
		default:
			fields[i] = Big(value).String()
		}
	}
	return strings.Join(fields, " ")
}

// Text returns rows a line each.
func Text(rows []Row) string {
	var text strings.Builder
	for _, row := range rows {
		fmt.Fprintln(&text, row)
	}
	return text.String()
}

// Layout is a way to hold rows that must not change an answer.
type Layout struct {
	BatchRows int
	// Padded puts an unselected row of extreme values after each row, and such values under each NULL.
	Padded       bool
	Dictionaries bool
	Wide         bool
}

// Layouts draws a layout.
func Layouts(r *rapid.T) Layout {
	return Layout{
		BatchRows:    rapid.SampledFrom([]int{4096, 1, 7, 64, 65}).Draw(r, "batch rows"),
		Padded:       rapid.Bool().Draw(r, "padded"),
		Dictionaries: rapid.Bool().Draw(r, "dictionaries"),
		Wide:         rapid.Bool().Draw(r, "wide"),
	}
}

// NewTask returns a task with memory of its own, which is closed when the test ends.
func NewTask(t interface{ Cleanup(func()) }, memoryBytes int64) *operator.Task {
	task := &operator.Task{Memory: memory.NewPool(memoryBytes).NewAccount(), BatchRows: 4096}
	t.Cleanup(task.Close)
	return task
}

type source struct {
	layout       Layout
	types        []vector.Type
	rows         []Row
	columns      []*vector.Storage
	dictionaries map[int]*vector.Dictionary
	codes        map[string]int32
}

// NewSource returns an operator that gives the rows in a layout.
func NewSource(task *operator.Task, layout Layout, types []vector.Type, rows []Row) operator.Operator {
	s := &source{layout: layout, types: types, rows: rows, dictionaries: map[int]*vector.Dictionary{}, codes: map[string]int32{"": 0}}
	strings := []vector.Value{Of(String, "")}
	for column, t := range types {
		s.columns = append(s.columns, vector.NewStorage(task.Memory))
		if t.Kind != vector.String || !layout.Dictionaries {
			continue
		}
		for _, row := range rows {
			if _, known := s.codes[row[column].Text]; !known {
				s.codes[row[column].Text] = int32(len(strings))
				strings = append(strings, Of(String, row[column].Text))
			}
		}
		s.dictionaries[column] = vector.NewDictionary(vector.NewStorage(task.Memory).FromValues(t, strings))
	}
	return s
}

func (s *source) Next() (*vector.Batch, error) {
	rows := s.rows[:min(len(s.rows), s.layout.BatchRows)]
	if s.rows = s.rows[len(rows):]; len(rows) == 0 {
		return nil, nil
	}
	batch := &vector.Batch{Len: len(rows)}
	if s.layout.Padded {
		batch.Len *= 2
		batch.Selection = make(vector.Bitmap, vector.Words(batch.Len))
		for i := range rows {
			batch.Selection.Set(2 * i)
		}
	}
	for column, t := range s.types {
		var values []vector.Value
		for _, row := range rows {
			value := row[column]
			if s.layout.Padded && value.Null {
				value = extreme(t)
				value.Null = true
			}
			if values = append(values, value); s.layout.Padded {
				values = append(values, extreme(t))
			}
		}
		batch.Columns = append(batch.Columns, s.vector(column, values))
	}
	return batch, nil
}

func (s *source) vector(column int, values []vector.Value) *vector.Vector {
	if s.types[column].IsNested() {
		return s.nested(column, values)
	}
	v := *s.columns[column].FromValues(s.types[column], values)
	if dictionary := s.dictionaries[column]; dictionary != nil {
		v.Dictionary, v.Offsets, v.Bytes = dictionary, nil, nil
		for _, value := range values {
			v.Codes = append(v.Codes, s.codes[value.Text])
		}
	}
	if v.Type.Kind == vector.Decimal && s.layout.Wide && v.Wide == nil {
		for _, value := range v.Int64 {
			v.Wide = append(v.Wide, decimal.FromInt64(value))
		}
		v.Int64 = nil
	}
	return &v
}

// nested keeps the members under a NULL, which FromValues would drop.
func (s *source) nested(column int, values []vector.Value) *vector.Vector {
	whole := slices.Clone(values)
	for i := range whole {
		whole[i].Null = whole[i].Null && !s.layout.Padded
	}
	v := s.columns[column].FromValues(s.types[column], whole)
	for row, value := range values {
		if value.Null {
			s.columns[column].Validity().Unset(row)
		}
	}
	return v
}

func extreme(t vector.Type) vector.Value {
	switch t.Kind {
	case vector.Array, vector.Struct:
		var items []vector.Value
		for _, member := range t.Members() {
			items = append(items, extreme(member))
		}
		return vector.NestedValue(t, items)
	case vector.Bool:
		return Of(t, true)
	case vector.String:
		return Of(t, "")
	case vector.Float64:
		return Of(t, math.NaN())
	case vector.Decimal:
		return Of(t, 1-int(Ten(min(t.Precision, 18)).Int64()))
	case vector.Date:
		return Of(t, math.MinInt32)
	}
	return Of(t, -1<<(8<<(t.Kind-vector.Int8)-1))
}

// RowsOf returns a batch's selected rows.
func RowsOf(batch *vector.Batch) (rows []Row) {
	for i := range batch.Len {
		if batch.Selection != nil && !batch.Selection.Has(i) {
			continue
		}
		row := Row{}
		for _, column := range batch.Columns {
			row = append(row, column.Value(i))
		}
		rows = append(rows, row)
	}
	return rows
}

// Collect returns an operator's rows up to its end or its error.
func Collect(from operator.Operator) (rows []Row, err error) {
	for {
		batch, err := from.Next()
		if batch == nil {
			return rows, err
		}
		rows = append(rows, RowsOf(batch)...)
	}
}

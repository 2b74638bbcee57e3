package vector

import (
	"math"

	"bellows.dev/bellows/engine/decimal"
)

// Null appends NULL. For a struct it appends NULL to each field too.
func (a *Appender) Null() {
	row := a.next()
	a.room.Valid.Unset(row)
	a.hasNulls = true
	if a.room.Offsets != nil {
		a.room.Offsets[row+1] = a.room.Offsets[row]
		return
	}
	for _, field := range a.children {
		field.Null()
	}
}

// Int appends an integer, a date, a boolean as 0 or 1, or an unscaled decimal.
func (a *Appender) Int(x int64) {
	switch row := a.next(); {
	case a.room.Int64 != nil:
		a.room.Int64[row] = x
	case a.room.Int32 != nil:
		a.room.Int32[row] = int32(x)
	case a.room.Wide != nil:
		a.room.Wide[row] = decimal.FromInt64(x)
	case x != 0:
		a.room.Bits.Set(row)
	default:
		a.room.Bits.Unset(row)
	}
}

// Float appends a double.
func (a *Appender) Float(x float64) {
	row := a.next()
	a.room.Float64[row] = x
}

// Decimal appends an unscaled decimal that fits the type.
func (a *Appender) Decimal(x decimal.Int128) {
	if row := a.next(); a.room.Wide != nil {
		a.room.Wide[row] = x
	} else {
		a.room.Int64[row] = int64(x.Lo)
	}
}

// Text appends a copy of a string.
func (a *Appender) Text(text []byte) {
	row := a.next()
	start := int(a.room.Offsets[row])
	end := start + len(text)
	if end > len(a.room.Bytes) {
		CheckOffset(end)
		a.room.Bytes = a.bytes.Extend(a.account, min(end+end/2, math.MaxInt32))
	}
	copy(a.room.Bytes[start:], text)
	a.room.Offsets[row+1] = int32(end)
}

// End appends an array of the elements appended since the last, or a struct of its fields' last values.
func (a *Appender) End() {
	if row := a.next(); a.t.Kind == Array {
		a.room.Offsets[row+1] = CheckOffset(a.children[0].length)
	}
}

// Copy appends a row of a vector of the same layout.
func (a *Appender) Copy(source *Vector, row int) {
	switch kind := a.t.Kind; {
	case !source.IsValid(row):
		a.Null()
	case kind == String:
		a.Text(source.StringAt(row))
	case kind == Float64:
		a.Float(source.Float64[row])
	case kind == Decimal:
		a.Decimal(source.DecimalAt(row))
	case kind == Array:
		for at, end := source.Span(row); at < end; at++ {
			a.children[0].Copy(source.Elements(), at)
		}
		a.End()
	case kind == Struct:
		for i, field := range a.children {
			field.Copy(source.Children[i], row)
		}
		a.End()
	default:
		a.Int(source.IntAt(row))
	}
}

// Value appends a value of the same layout.
func (a *Appender) Value(value Value) {
	switch kind := a.t.Kind; {
	case value.Null:
		a.Null()
	case kind == String:
		a.Text([]byte(value.Text))
	case kind == Float64:
		a.Float(value.Float)
	case kind == Decimal:
		a.Decimal(value.Decimal)
	case a.t.IsNested():
		for i, item := range value.Items() {
			a.children[i%len(a.children)].Value(item)
		}
		a.End()
	default:
		a.Int(value.Int)
	}
}

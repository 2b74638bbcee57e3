package function

import (
	"strconv"

	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

// castPrinter prints values as a cast to a string does.
type castPrinter struct {
	casting
	open, close byte
	// unsure is set by a value that only Spark can print.
	unsure bool
}

func (s casting) toString() kernel {
	p := &castPrinter{casting: s, open: '{', close: '}'}
	if s.legacyBrackets {
		p.open, p.close = '[', ']'
	}
	return printRows(func(c *call, to []byte, row int) ([]byte, numeral.Verdict) {
		p.unsure = false
		to = p.value(to, c.args[0], row)
		return to, sureIf(!p.unsure)
	})
}

func (p *castPrinter) value(to []byte, v *vector.Vector, row int) []byte {
	switch v.Type.Kind {
	case vector.Bool:
		return strconv.AppendBool(to, v.Bits.Has(row))
	case vector.String:
		return append(to, v.StringAt(row)...)
	case vector.Date:
		return calendar.AppendDate(to, v.IntAt(row))
	case vector.Float64:
		to, sure := numeral.AppendFloat(to, v.Float64[row], floatBitsOf(v.Type))
		p.unsure = p.unsure || !sure
		return to
	case vector.Decimal:
		if p.mode == expr.Legacy {
			return numeral.AppendDecimal(to, v.DecimalAt(row), v.Type.Scale)
		}
		return numeral.AppendPlainDecimal(to, v.DecimalAt(row), v.Type.Scale)
	case vector.Array:
		return p.collection(to, v, row)
	case vector.Struct:
		to = append(to, p.open)
		for i, field := range v.Children {
			to = p.listed(to, field, row, i == 0)
		}
		return append(to, p.close)
	}
	switch value := v.IntAt(row); v.Type.Meaning {
	case vector.Timestamp:
		p.unsure = p.unsure || !calendar.IsOrdinary(value)
		return calendar.AppendTimestamp(to, p.zone.Local(value))
	case vector.TimestampNTZ:
		return calendar.AppendTimestamp(to, value)
	default:
		return strconv.AppendInt(to, value, 10)
	}
}

func (p *castPrinter) collection(to []byte, v *vector.Vector, row int) []byte {
	start, end := v.Span(row)
	if v.Type.Meaning != vector.Map {
		to = append(to, '[')
		for at := start; at < end; at++ {
			to = p.listed(to, v.Elements(), at, at == start)
		}
		return append(to, ']')
	}
	to = append(to, p.open)
	for at := start; at < end; at++ {
		to = p.member(append(p.listed(to, v.MapKeys(), at, at == start), " ->"...), " ", v.MapValues(), at)
	}
	return append(to, p.close)
}

func (p *castPrinter) listed(to []byte, v *vector.Vector, row int, first bool) []byte {
	if first {
		return p.member(to, "", v, row)
	}
	return p.member(append(to, ','), " ", v, row)
}

// member prints nothing at all for a NULL in the legacy style.
func (p *castPrinter) member(to []byte, space string, v *vector.Vector, row int) []byte {
	switch {
	case v.IsValid(row):
		return p.value(append(to, space...), v, row)
	case p.legacyBrackets:
		return to
	}
	return append(append(to, space...), "null"...)
}

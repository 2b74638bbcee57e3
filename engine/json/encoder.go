package json

import (
	"encoding/base64"
	"strconv"

	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

// leafBytes is enough for any value but a string, with the punctuation that may follow it at any depth.
const leafBytes = 256

var (
	instantPattern = calendar.NewPattern("yyyy-MM-dd'T'HH:mm:ss.SSSXXX")
	localPattern   = calendar.NewPattern("yyyy-MM-dd'T'HH:mm:ss.SSS")
	utc            = calendar.FixedZone(0)
)

// Encoder is to_json.
type Encoder struct {
	shape     shape
	zone      *calendar.Zone
	keepNulls bool

	account *memory.Account
	buffer  memory.Buffer[byte]
	// text is at the start of the buffer.
	text []byte
	sure bool
}

// NewEncoder takes the names of all fields, each before those within it, and returns nil if they do not fit the type.
// Unless keepNulls is set, a field that is NULL is left out.
func NewEncoder(t vector.Type, names []string, zone *calendar.Zone, keepNulls bool) *Encoder {
	shape, rest, ok := newShape(t, names)
	if !ok || len(rest) > 0 {
		return nil
	}
	return &Encoder{shape: shape, zone: zone, keepNulls: keepNulls}
}

// Encode returns the text of a row, which is valid until the next call. It is not sure of a string that is
// not UTF-8, of some doubles, and of times that are far away or whose zone is not whole minutes from UTC.
func (e *Encoder) Encode(account *memory.Account, v *vector.Vector, row int) (text []byte, sure bool) {
	e.account, e.text, e.sure = account, e.text[:0], true
	e.value(&e.shape, v, row)
	return e.text, e.sure
}

func (e *Encoder) reserve(size int) {
	if size += len(e.text) + leafBytes; size > len(e.buffer.Slice()) {
		e.text = e.buffer.Extend(e.account, size+size/2)[:len(e.text)]
	}
}

func (e *Encoder) put(text []byte, sure bool) { e.text, e.sure = text, e.sure && sure }

func (e *Encoder) quote(text []byte) {
	e.reserve(unicodeEscape * len(text))
	e.put(appendQuoted(e.text, text, false))
}

// separate puts a comma, unless a container has just begun.
func (e *Encoder) separate(start int) {
	if len(e.text) > start+1 {
		e.text = append(e.text, ',')
	}
}

func (e *Encoder) value(s *shape, v *vector.Vector, row int) {
	e.reserve(0)
	start := len(e.text)
	switch {
	case !v.IsValid(row):
		e.text = append(e.text, "null"...)
	case s.Kind == vector.Struct:
		e.text = append(e.text, '{')
		for i, field := range v.Children {
			if e.keepNulls || field.IsValid(row) {
				e.separate(start)
				e.quote([]byte(s.members[i].name))
				e.text = append(e.text, ':')
				e.value(&s.members[i], field, row)
			}
		}
		e.text = append(e.text, '}')
	case s.Meaning == vector.Map:
		e.text = append(e.text, '{')
		for at, end := v.Span(row); at < end; at++ {
			e.separate(start)
			e.key(v.MapKeys(), at)
			e.value(&s.members[1], v.MapValues(), at)
		}
		e.text = append(e.text, '}')
	case s.Kind == vector.Array:
		e.text = append(e.text, '[')
		for at, end := v.Span(row); at < end; at++ {
			e.separate(start)
			e.value(&s.members[0], v.Elements(), at)
		}
		e.text = append(e.text, ']')
	default:
		e.leaf(s.Type, v, row)
	}
}

// key takes a string or an integer.
func (e *Encoder) key(keys *vector.Vector, row int) {
	if keys.Type.Kind == vector.String {
		e.quote(keys.StringAt(row))
	} else {
		e.text = append(strconv.AppendInt(append(e.text, '"'), keys.IntAt(row), 10), '"')
	}
	e.text = append(e.text, ':')
}

func (e *Encoder) leaf(t vector.Type, v *vector.Vector, row int) {
	switch {
	case t.Meaning == vector.Binary:
		e.reserve(base64.StdEncoding.EncodedLen(len(v.StringAt(row))))
		e.text = append(base64.StdEncoding.AppendEncode(append(e.text, '"'), v.StringAt(row)), '"')
	case t.Kind == vector.String:
		e.quote(v.StringAt(row))
	case t.Kind == vector.Float64:
		e.put(appendDouble(e.text, v.Float64[row], floatBits(t)))
	case t.Kind == vector.Decimal:
		e.text = numeral.AppendDecimal(e.text, v.DecimalAt(row), t.Scale)
	case t.Kind == vector.Bool:
		e.text = strconv.AppendBool(e.text, v.Bits.Has(row))
	case t.Kind == vector.Date:
		days := v.IntAt(row)
		e.put(append(calendar.AppendDate(append(e.text, '"'), days), '"'), calendar.IsOrdinaryDate(days))
	case t.Meaning == vector.Timestamp:
		e.time(instantPattern, v.Int64[row], e.zone)
	case t.Meaning == vector.TimestampNTZ:
		e.time(localPattern, v.Int64[row], utc)
	default:
		e.text = strconv.AppendInt(e.text, v.IntAt(row), 10)
	}
}

func (e *Encoder) time(pattern *calendar.Pattern, instant int64, zone *calendar.Zone) {
	if e.sure = e.sure && calendar.IsOrdinary(instant) && zone.Offset(instant)%calendar.MicrosPerMinute == 0; e.sure {
		e.text = append(pattern.Append(append(e.text, '"'), instant, zone), '"')
	}
}

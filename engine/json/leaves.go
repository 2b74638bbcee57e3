package json

import (
	"bytes"
	"encoding/base64"
	"math"

	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

// leaf is convert for a value that is not null, and a type without members.
func (d *Decoder) leaf(v Value, t vector.Type, out *vector.Appender) numeral.Verdict {
	kind := d.Kind(v)
	switch {
	case t.Kind == vector.String && t.Meaning != vector.Binary:
		text, sure := d.Text(v)
		if out.Text(text); !sure {
			return numeral.Unsure
		}
		return numeral.Valid
	case kind == String:
		return d.fromString(d.string(v), t, out)
	case kind == Integer || kind == Real:
		return fromNumber(d.raw(v), kind, t, out)
	case t.Kind == vector.Bool && (kind == False || kind == True):
		out.Int(int64(kind - False))
		return numeral.Valid
	}
	return numeral.Invalid
}

func fromNumber(number []byte, kind Kind, t vector.Type, out *vector.Appender) numeral.Verdict {
	switch {
	case t.Kind == vector.Float64 && string(number) == "-0":
		return numeral.Unsure
	case t.Kind == vector.Float64:
		x, _ := numeral.ParseFloat(number, floatBits(t))
		out.Float(x)
		return numeral.Valid
	case t.Kind == vector.Decimal:
		return fromDigits(number, t, out)
	case kind != Integer || !t.Kind.IsInteger() || t.Meaning == vector.TimestampNTZ:
		return numeral.Invalid
	}
	x, fits := numeral.ParseInteger(number, false)
	switch {
	case t.Meaning == vector.Timestamp:
		x *= calendar.MicrosPerSecond
	case t.Kind == vector.Int8:
		// Jackson takes unsigned bytes too.
		x, fits = int64(int8(x)), fits && x >= math.MinInt8 && x <= math.MaxUint8
	case t.Kind == vector.Int16:
		fits = fits && x == int64(int16(x))
	case t.Kind == vector.Int32:
		fits = fits && x == int64(int32(x))
	}
	return appendIf(numeral.ValidIf(fits), x, out)
}

func floatBits(t vector.Type) int {
	if t.Meaning == vector.Float {
		return 32
	}
	return 64
}

func appendIf(verdict numeral.Verdict, x int64, out *vector.Appender) numeral.Verdict {
	if verdict == numeral.Valid {
		out.Int(x)
	}
	return verdict
}

// fromDigits leaves to Spark the commas, spaces and large exponents, which it does not treat as a cast does.
func fromDigits(text []byte, t vector.Type, out *vector.Appender) numeral.Verdict {
	x, verdict := numeral.ParseDecimal(text, t.Precision, t.Scale)
	switch {
	case bytes.ContainsFunc(text, func(character rune) bool { return character <= ' ' || character == ',' }):
		return numeral.Unsure
	case verdict == numeral.Valid:
		out.Decimal(x)
	case bytes.ContainsAny(text, "eE") && bytes.ContainsAny(text, "0123456789"):
		return numeral.Unsure
	}
	return verdict
}

var namedDoubles = map[string]float64{
	"NaN": numeral.NaN(), "Infinity": math.Inf(1), "+Infinity": math.Inf(1), "+INF": math.Inf(1), "-Infinity": math.Inf(-1), "-INF": math.Inf(-1),
}

// secondAhead is a zone that no text names, so that it shows whether a text has an offset.
var secondAhead = calendar.FixedZone(1)

func (d *Decoder) fromString(text []byte, t vector.Type, out *vector.Appender) numeral.Verdict {
	switch {
	case t.Meaning == vector.Binary:
		decoded, err := base64.StdEncoding.AppendDecode(d.space(), text)
		if out.Text(decoded); err != nil || bytes.ContainsAny(text, "\r\n") {
			return numeral.Unsure
		}
		return numeral.Valid
	case len(text) == 0:
	case t.Kind == vector.Float64:
		if x, known := namedDoubles[string(text)]; known {
			out.Float(x)
			return numeral.Valid
		}
	case t.Kind == vector.Decimal:
		return fromDigits(text, t, out)
	case t.Kind == vector.Date:
		days, ok := calendar.ParseDate(text)
		// Spark then tries for a number of days.
		if unsigned, _ := numeral.CutSign(text); !ok && (skipDigits(unsigned, 0) == len(unsigned) || mayBeLegacy(text)) {
			return numeral.Unsure
		}
		return appendIf(numeral.ValidIf(ok), int64(days), out)
	case t.Meaning == vector.Timestamp:
		instant, verdict := calendar.ParseTimestamp(text, d.Zone)
		if verdict == numeral.Invalid && mayBeLegacy(text) {
			return numeral.Unsure
		}
		return appendIf(verdict, instant, out)
	case t.Meaning == vector.TimestampNTZ:
		local, verdict := calendar.ParseTimestamp(text, nil)
		if shifted, _ := calendar.ParseTimestamp(text, secondAhead); verdict == numeral.Valid && shifted != local-calendar.MicrosPerSecond {
			return numeral.Invalid
		}
		return appendIf(verdict, local, out)
	}
	return numeral.Invalid
}

// mayBeLegacy is true of the texts that Spark's second try may read: it drops a GMT, and knows other scripts' digits.
func mayBeLegacy(text []byte) bool {
	return bytes.Contains(text, []byte("GMT")) || skipPlain(text, 0) < len(text)
}

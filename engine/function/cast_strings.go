package function

import (
	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

func (s casting) fromString(to vector.Type) kernel {
	switch {
	case to.Kind == vector.String:
		return relabel()
	case to.Kind == vector.Bool:
		return parseRows(parseBooleanWord)
	case to.Kind == vector.Date:
		return parseRows(func(text []byte) (int64, numeral.Verdict) {
			days, ok := calendar.ParseDate(text)
			return int64(days), numeral.ValidIf(ok)
		})
	case to.Meaning == vector.Timestamp:
		return parseRows(func(text []byte) (int64, numeral.Verdict) { return calendar.ParseTimestamp(text, s.zone) })
	case to.Meaning == vector.TimestampNTZ:
		return parseRows(func(text []byte) (int64, numeral.Verdict) { return calendar.ParseTimestamp(text, nil) })
	case to.Kind.IsInteger() && to.Meaning == vector.Plain:
		unused := 64 - widthOf(to.Kind)
		return parseRows(func(text []byte) (int64, numeral.Verdict) {
			value, ok := numeral.ParseInteger(text, s.mode == expr.Legacy)
			return value, numeral.ValidIf(ok && value == value<<unused>>unused)
		})
	case to.Kind == vector.Float64:
		return castStringToDouble
	case to.Kind == vector.Decimal:
		return castStringToDecimal
	}
	return nil
}

// parseRows makes a kernel that reads its first argument. It reads a run of one dictionary code once.
func parseRows(parse func(text []byte) (int64, numeral.Verdict)) kernel {
	return func(c *call) *vector.Vector {
		var value int64
		var verdict numeral.Verdict
		texts, code := c.args[0], int32(-1)
		return c.computeIntegers(func(row int) (int64, numeral.Verdict) {
			if texts.Dictionary == nil {
				return parse(texts.StringAt(row))
			}
			if code != texts.Codes[row] {
				code = texts.Codes[row]
				value, verdict = parse(texts.StringAt(row))
			}
			return value, verdict
		})
	}
}

func parseBooleanWord(text []byte) (int64, numeral.Verdict) {
	var lower [len("false")]byte
	if text = numeral.TrimControls(text); len(text) > len(lower) {
		return 0, numeral.Invalid
	}
	for i, character := range text {
		if lower[i] = character; character >= 'A' {
			lower[i] |= 0x20
		}
	}
	switch string(lower[:len(text)]) {
	case "t", "true", "y", "yes", "1":
		return 1, numeral.Valid
	case "f", "false", "n", "no", "0":
		return 0, numeral.Valid
	}
	return 0, numeral.Invalid
}

func castStringToDouble(c *call) *vector.Vector {
	size := floatBitsOf(c.Type)
	return c.computeDoubles(func(row int) (float64, numeral.Verdict) { return numeral.ParseFloat(c.args[0].StringAt(row), size) })
}

func castStringToDecimal(c *call) *vector.Vector {
	return c.computeDecimals(func(row int) (decimal.Int128, numeral.Verdict) {
		return numeral.ParseDecimal(c.args[0].StringAt(row), c.Type.Precision, c.Type.Scale)
	})
}

func appendBigEndian(c *call, to []byte, row int) ([]byte, numeral.Verdict) {
	for shift := widthOf(c.args[0].Type.Kind) - 8; shift >= 0; shift -= 8 {
		to = append(to, byte(c.args[0].IntAt(row)>>shift))
	}
	return to, numeral.Valid
}

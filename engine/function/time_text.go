package function

import (
	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// Print a timestamp, or a number of seconds, by a pattern in a zone.
	definitions["date_format"] = formatTimestamps(1)
	definitions["from_unixtime"] = formatTimestamps(calendar.MicrosPerSecond)
	// Reads a timestamp by a pattern in a zone, as seconds if the result is a bigint. The last argument says what a
	// text that does not match gives: 0 for NULL, 1 for an error, and 2 for whatever Spark says.
	definitions["parse_timestamp"] = withLiterals(bindParseTimestamp, vector.Int64, vector.String, vector.String, vector.String, vector.Int32)
}

func formatTimestamps(unit int64) definition {
	return withLiterals(func(e *expr.Expr) kernel {
		pattern, zone := calendar.NewPattern(e.Args[1].Literal.Text), zoneLiteral(e.Args[2])
		if zone == nil {
			return nil
		}
		return printRows(func(c *call, to []byte, row int) ([]byte, numeral.Verdict) {
			instant := c.args[0].Int64[row] * unit
			if pattern == nil || !calendar.IsOrdinary(instant) {
				return to, numeral.Unsure
			}
			return pattern.Append(to, instant, zone), numeral.Valid
		})
	}, vector.String, vector.Int64, vector.String, vector.String)
}

func bindParseTimestamp(e *expr.Expr) kernel {
	parser, zone := calendar.NewParser(e.Args[1].Literal.Text), zoneLiteral(e.Args[2])
	mismatch, known := map[int64]numeral.Verdict{0: nullVerdict, 1: numeral.Invalid, 2: numeral.Unsure}[e.Args[3].Literal.Int]
	if zone == nil || !known {
		return nil
	}
	if e.Type.Meaning == vector.TimestampNTZ {
		zone = nil
	}
	return parseRows(func(text []byte) (int64, numeral.Verdict) {
		if parser == nil {
			return 0, numeral.Unsure
		}
		micros, verdict := parser.Parse(text, zone)
		switch {
		case verdict == numeral.Invalid:
			return 0, mismatch
		case e.Type.Meaning == vector.Plain:
			return micros / calendar.MicrosPerSecond, verdict
		}
		return micros, verdict
	})
}

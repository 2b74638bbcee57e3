package function

import (
	"bytes"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// Whether a string or a binary has another at its start, at its end or anywhere. The caseless_ ones are for UTF8_LCASE.
	for name, test := range map[string]func(x, y []byte) bool{
		"starts_with": bytes.HasPrefix,
		"ends_with":   bytes.HasSuffix,
		"contains":    bytes.Contains,
	} {
		definitions[name] = definition{arity: 2, bind: func(e *expr.Expr) kernel {
			return signature(stringPredicate(test), vector.Bool, vector.String, vector.String).bind(e)
		}}
		definitions["caseless_"+name] = stringMeasureFunction(func(in *operands) int64 {
			return measureOf(test(in.key(0), in.key(1)))
		}, vector.Bool, vector.String, vector.String)
	}
}

// What is known of a dictionary's string.
const (
	untested = iota
	rejected
	accepted
)

// stringPredicate makes a kernel of a test on one or two strings. When only the first varies and it
// has a dictionary, each of the dictionary's strings is tested once.
func stringPredicate(test func(x, y []byte) bool) kernel {
	var verdicts memory.Buffer[uint8]
	var dictionary uint64
	return func(c *call) *vector.Vector {
		out, x, y := c.result(), c.args[0], c.args[len(c.args)-1]
		if x.Dictionary == nil || len(c.args) == 2 && c.Args[1].Function != expr.LiteralFunction {
			for row := range c.rows {
				if test(x.StringAt(row), y.StringAt(row)) {
					out.Bits.Set(row)
				}
			}
			return out
		}
		if dictionary != x.Dictionary.ID {
			dictionary = x.Dictionary.ID
			clear(verdicts.Resize(c.account, x.Dictionary.Len))
		}
		known := verdicts.Slice()
		for row, code := range x.Codes {
			if known[code] == untested {
				known[code] = rejected
				if test(x.StringAt(row), y.StringAt(row)) {
					known[code] = accepted
				}
			}
			out.Bits[row>>6] |= uint64(known[code]/accepted) << (row & 63)
		}
		return out
	}
}

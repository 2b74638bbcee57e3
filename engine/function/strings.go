package function

import (
	"bytes"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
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

// stringPredicate makes a kernel of a test on one or two strings. When only the first varies and it has a
// dictionary, all of that is tested once, as soon as as many rows have come as it has strings.
func stringPredicate(test func(x, y []byte) bool) kernel {
	var verdicts memory.Buffer[uint64]
	var dictionary uint64
	var untested int
	return func(c *call) *vector.Vector {
		out, x, y := c.result(), c.args[0], c.args[len(c.args)-1]
		if x.Dictionary == nil || len(c.args) == 2 && c.Args[1].Function != expr.LiteralFunction {
			testStrings(test, x, y, out.Bits)
			return out
		}
		if dictionary != x.Dictionary.ID {
			dictionary, untested = x.Dictionary.ID, x.Dictionary.Len
		}
		if untested > c.rows {
			untested -= c.rows
			testStrings(test, x, y, out.Bits)
			return out
		}
		if entries := &x.Dictionary.Vector; untested > 0 {
			if untested = 0; len(c.args) == 1 {
				y = entries
			}
			testStrings(test, entries, y, verdicts.Resize(c.account, vector.Words(entries.Len)))
		}
		kernels.GatherBits(verdicts.Slice(), x.Codes, out.Bits)
		return out
	}
}

// testStrings goes over the rows of x. A constant y may have fewer.
func testStrings(test func(x, y []byte) bool, x, y *vector.Vector, out vector.Bitmap) {
	clear(out)
	other := y.StringAt(0)
	for row := range x.Len {
		if !y.Constant {
			other = y.StringAt(row)
		}
		if test(x.StringAt(row), other) {
			out.Set(row)
		}
	}
}

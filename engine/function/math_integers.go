package function

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// NULL where a bigint cannot hold it.
	definitions["factorial"] = integerFunction(1, func(n, _ int64) (int64, numeral.Verdict) {
		product := int64(1)
		for factor := range min(n, 20) {
			product *= factor + 1
		}
		return product, nullUnless(n >= 0 && n <= 20)
	})
	// The set bits of a value widened to 64.
	definitions["bit_count"] = integerMapping(func(x int64) int64 { return int64(bits.OnesCount64(uint64(x))) })
	// An integer, and a position within its width.
	definitions["bit_get"] = definition{arity: 2, bind: func(e *expr.Expr) kernel {
		return integerFunction(2, func(x, position int64) (int64, numeral.Verdict) {
			return x >> uint64(position) & 1, numeral.ValidIf(position >= 0 && position < int64(widthOf(e.Args[0].Type.Kind)))
		}).bind(e)
	}}
	// A bigint's 64 bits, without leading zeros.
	definitions["bin"] = definition{arity: 1, bind: func(e *expr.Expr) kernel {
		return signature(printRows(func(c *call, to []byte, row int) ([]byte, numeral.Verdict) {
			return strconv.AppendUint(to, uint64(c.args[0].Int64[row]), 2), numeral.Valid
		}), vector.String, vector.Int64).bind(e)
	}}
	// A number's text, its base, and the base to print it in: unsigned, or signed if that is negative.
	definitions["conv"] = definition{arity: 3, bind: func(e *expr.Expr) kernel {
		return signature(printRows(convertBase), vector.String, vector.String, vector.Int32, vector.Int32).bind(e)
	}}
	// A value, the two ends of a range, and its number of equal buckets. Those outside are 0 and one more than that.
	definitions["width_bucket"] = signature(widthBucket, vector.Int64, vector.Float64, vector.Float64, vector.Float64, vector.Int64)
}

func convertBase(c *call, to []byte, row int) ([]byte, numeral.Verdict) {
	text, from, signedBase := bytes.Trim(c.args[0].StringAt(row), " "), c.args[1].IntAt(row), c.args[2].IntAt(row)
	base := max(signedBase, -signedBase)
	if len(text) == 0 || min(from, base) < 2 || max(from, base) > 36 {
		return to, nullVerdict
	}
	text, negative := bytes.CutPrefix(text, []byte("-"))
	value, fits := leadingNumberInBase(text, uint64(from))
	switch large := int64(value) < 0; {
	case !fits && c.Mode == expr.ANSI:
		return to, numeral.Invalid
	case signedBase < 0 && large:
		to, value = append(to, '-'), -value
	case signedBase < 0 && negative:
		to = append(to, '-')
	case negative && large:
		value = math.MaxUint64
	case negative:
		value = -value
	}
	to = strconv.AppendUint(to, value, int(base))
	for i, character := range to {
		if character >= 'a' {
			to[i] -= 'a' - 'A'
		}
	}
	return to, numeral.Valid
}

// leadingNumberInBase stops at the first character that is not a digit, and saturates.
func leadingNumberInBase(text []byte, base uint64) (value uint64, fits bool) {
	for _, character := range text {
		digit := uint64(character - '0')
		if digit > 9 {
			digit = uint64(character|0x20-'a') + 10
		}
		if digit >= base {
			break
		}
		high, low := bits.Mul64(value, base)
		if value = low + digit; high != 0 || value < low {
			return math.MaxUint64, false
		}
	}
	return value, true
}

func widthBucket(c *call) *vector.Vector {
	return c.computeIntegers(func(row int) (int64, numeral.Verdict) {
		value, start, end, count := c.args[0].Float64[row], c.args[1].Float64[row], c.args[2].Float64[row], c.args[3].Int64[row]
		if start > end {
			value, start, end = -value, -start, -end
		}
		switch {
		case count <= 0 || count == math.MaxInt64 || math.IsNaN(value) || start == end || !isFinite(start) || !isFinite(end):
			return 0, nullVerdict
		case value < start:
			return 0, numeral.Valid
		case value >= end:
			return count + 1, numeral.Valid
		}
		return javaLong(float64(count)*(value-start)/(end-start)) + 1, numeral.Valid
	})
}

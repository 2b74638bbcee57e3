package function

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// A number with commas between thousands, rounded half to even at a literal number of places.
	definitions["format_number"] = definition{arity: 2, bind: func(e *expr.Expr) kernel {
		kind, places := e.Args[0].Type.Kind, int(e.Args[1].Literal.Int)
		if e.Type.Kind != vector.String || kind < vector.Int8 || kind > vector.Decimal || varies(e.Args[1]) || uint(places) > longestFilling {
			return nil
		}
		return mapToString(func(to []byte, in *operands) []byte { return groupThousands(appendAtPlaces(to, in, places), 0) })
	}}
}

func appendAtPlaces(to []byte, in *operands, places int) []byte {
	switch v := in.vectors[0]; v.Type.Kind {
	case vector.Decimal:
		return roundDigitsHalfEven(numeral.AppendPlainDecimal(to, v.DecimalAt(in.rows[0]), v.Type.Scale), places)
	case vector.Float64:
		x := v.Float64[in.rows[0]]
		// Java starts from the shortest digits, and knows on which side of a tie the exact value lies, unless
		// the tie is the first digit after zeros.
		size, unit := math.Abs(x), math.Pow10(-places)
		if math.IsNaN(x) || size >= 1e14*unit || places > 1 && math.Abs(size/unit-0.5) < 1e-6 {
			return in.ask()
		}
		return strconv.AppendFloat(to, x, 'f', places, 64)
	}
	return roundDigitsHalfEven(strconv.AppendInt(to, in.number(0), 10), places)
}

// roundDigitsHalfEven changes a printed number in place. It keeps the sign of one that rounds to zero.
func roundDigitsHalfEven(number []byte, places int) []byte {
	point := bytes.IndexByte(number, '.')
	if point < 0 {
		point, number = len(number), append(number, '.')
	}
	end := point + 1 + places
	for len(number) <= end {
		number = append(number, '0')
	}
	dropped := bytes.TrimRight(number[end:], "0")
	if number = number[:end]; places == 0 {
		number = number[:point]
	}
	if string(dropped) < "5" || string(dropped) == "5" && number[len(number)-1]%2 == 0 {
		return number
	}
	at := len(number) - 1
	for ; at >= 0 && number[at] != '-'; at-- {
		switch number[at] {
		case '.':
		case '9':
			number[at] = '0'
		default:
			number[at]++
			return number
		}
	}
	return slices.Insert(number, at+1, '1')
}

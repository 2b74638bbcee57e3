package function

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

// formatFieldArguments is how many arguments describe a field.
const formatFieldArguments = 5

func init() {
	// Java's format, taken apart. After the text that starts it, each field is a value and four literals: its flags
	// and conversion, its width, its precision or -1, and the text that follows.
	definitions["format_string"] = definition{arity: variadic, reaches: always, bind: func(e *expr.Expr) kernel {
		if e.Type.Kind != vector.String || !alike(e.Type, e.Args[0]) || len(e.Args)%formatFieldArguments != 1 {
			return nil
		}
		var fields []formatField
		for args := range slices.Chunk(e.Args[1:], formatFieldArguments) {
			style, kind := []byte(args[1].Literal.Text), args[0].Type.Kind
			field := formatField{
				kind: kind, width: int(args[2].Literal.Int), precision: int(args[3].Literal.Int), after: args[4].Literal.Text,
				left: slices.Contains(style, '-'), zeros: slices.Contains(style, '0'), grouped: slices.Contains(style, ','),
				hexadecimal: bytes.ContainsAny(style, "xX"), capitals: slices.Contains(style, 'X'),
			}
			if kind > vector.Float64 && kind != vector.String || field.width > longestFilling || kind == vector.Float64 && field.precision > 6 {
				return nil
			}
			fields = append(fields, field)
		}
		return mapNullsToString(func(to []byte, in *operands) []byte {
			to = append(to, in.text(0)...)
			for i := range fields {
				to = append(fields[i].append(to, in, 1+i*formatFieldArguments), fields[i].after...)
			}
			return to
		})
	}}
}

type formatField struct {
	kind                                        vector.Kind
	left, zeros, grouped, hexadecimal, capitals bool
	width, precision                            int
	after                                       string
}

func (f *formatField) append(to []byte, in *operands, arg int) []byte {
	start, filler := len(to), byte(' ')
	switch {
	case in.isNull(arg):
		// Java cuts the word to the precision, even for a number.
		to = append(to, "null"[:min(4, uint(f.precision))]...)
	case f.kind == vector.String:
		to = append(to, in.javaText(arg)...)
	case f.kind == vector.Bool:
		to = strconv.AppendBool(to, in.number(arg) != 0)
	default:
		if to = f.appendNumber(to, in, arg); f.zeros {
			filler = '0'
		}
	}
	if f.capitals {
		to = appendASCIICase(to[:start], to[start:], 'a')
	}
	if f.width == 0 {
		return to
	}
	at := start
	if f.left {
		at = len(to)
	} else if filler == '0' && start < len(to) && to[start] == '-' {
		at++
	}
	for range f.width - lengthInUTF16(to[start:]) {
		to = slices.Insert(to, at, filler)
	}
	return to
}

func (f *formatField) appendNumber(to []byte, in *operands, arg int) []byte {
	start := len(to)
	switch {
	case f.kind == vector.Float64:
		x, places := in.vectors[arg].Float64[in.rows[arg]], f.precision
		if places < 0 {
			places = 6
		}
		// Beyond 15 digits, those that Java starts from depend on its version.
		if math.IsNaN(x) || math.Abs(x) >= math.Pow10(14-places) {
			in.ask()
			return to
		}
		to = appendRoundedDigits(to, x, places)
	case f.hexadecimal:
		return strconv.AppendUint(to, uint64(in.number(arg))&(1<<(8<<(f.kind-vector.Int8))-1), 16)
	default:
		to = strconv.AppendInt(to, in.number(arg), 10)
	}
	if f.grouped {
		return groupThousands(to, start)
	}
	return to
}

// groupThousands puts commas into the number that text has from start on.
func groupThousands(text []byte, start int) []byte {
	whole, _, _ := bytes.Cut(text[start:], []byte{'.'})
	for at := start + len(whole) - 3; at > start && text[at-1] != '-'; at -= 3 {
		text = slices.Insert(text, at, ',')
	}
	return text
}

// appendRoundedDigits rounds the shortest decimal form half up, as Java does, and not the exact binary value.
func appendRoundedDigits(to []byte, x float64, places int) []byte {
	if math.Signbit(x) {
		to = append(to, '-')
	}
	start := len(to)
	to = strconv.AppendFloat(to, math.Abs(x), 'f', -1, 64)
	whole, fraction, _ := bytes.Cut(to[start:], []byte{'.'})
	scaled := int64(0)
	for _, digit := range whole {
		scaled = 10*scaled + int64(digit-'0')
	}
	for place := range places + 1 {
		if scaled *= 10; place < len(fraction) {
			scaled += int64(fraction[place] - '0')
		}
	}
	to = strconv.AppendInt(to[:start], (scaled+5)/10, 10)
	for len(to)-start <= places {
		to = slices.Insert(to, start, '0')
	}
	if places > 0 {
		to = slices.Insert(to, len(to)-places, '.')
	}
	return to
}

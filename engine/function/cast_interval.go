package function

import (
	"math"

	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// A cast from or to an interval. Two literals follow the value: the first and the last field of the interval's type,
	// which is the result's if both are intervals. Spark has what overflows, since that is an error without ANSI too.
	definitions["cast_interval"] = definition{arity: 1, literalTail: true, bind: bindIntervalCast}
}

func isInterval(t vector.Type) bool {
	return t.Meaning == vector.DayTime || t.Meaning == vector.YearMonth
}

func bindIntervalCast(e *expr.Expr) kernel {
	from, to, fields := e.Args[0].Type, e.Type, calendar.DayTimeFields
	if from.Meaning == vector.YearMonth || to.Meaning == vector.YearMonth {
		fields = calendar.YearMonthFields
	}
	if len(e.Args) != 3 {
		return nil
	}
	first, last := e.Args[1].Literal.Int, e.Args[2].Literal.Int
	if first < 0 || first > last || last >= int64(len(fields)) {
		return nil
	}
	fields, unit := fields[first:last+1], fields[last].Length
	switch {
	case isInterval(from) && isInterval(to) && unit == calendar.MicrosPerSecond:
		return relabel()
	case isInterval(from) && isInterval(to):
		return plainFormula(1, func(x, _ int64) (int64, numeral.Verdict) { return x - x%unit, numeral.Valid })
	case isInterval(from) && to.Kind == vector.String:
		return printRows(func(c *call, to []byte, row int) ([]byte, numeral.Verdict) {
			value := c.args[0].IntAt(row)
			return calendar.AppendInterval(to, value, fields), sureIf(value != math.MinInt64)
		})
	case isInterval(from) && to.Kind == vector.Decimal:
		return castIntervalToDecimal(unit)
	case isInterval(from) && to.Kind.IsInteger():
		unused := 64 - widthOf(to.Kind)
		return plainFormula(1, func(x, _ int64) (int64, numeral.Verdict) {
			return x / unit, numeral.ValidIf(x/unit == x/unit<<unused>>unused)
		})
	case isInterval(to) && from.Kind == vector.String:
		return parseRows(func(text []byte) (int64, numeral.Verdict) { return calendar.ParseInterval(text, fields) })
	case isInterval(to) && from.Kind == vector.Decimal:
		return castDecimalToInterval(unit)
	case isInterval(to) && from.Kind.IsInteger():
		return plainFormula(1, func(x, _ int64) (int64, numeral.Verdict) { return exactProduct(x, unit) })
	}
	return nil
}

// Only seconds keep their fraction.
func castIntervalToDecimal(unit int64) kernel {
	var calculator decimal.Calculator
	scale := 0
	if unit == calendar.MicrosPerSecond {
		unit, scale = 1, microsScale
	}
	return func(c *call) *vector.Vector {
		return c.eachDecimal(func(row int) (decimal.Int128, bool) {
			return calculator.Rescale(decimal.FromInt64(c.args[0].IntAt(row)/unit), c.Type.Scale-scale)
		})
	}
}

func castDecimalToInterval(unit int64) kernel {
	// Spark rounds the product to 34 digits first, and a unit has up to 11.
	const exactDigits = 23
	var calculator decimal.Calculator
	return func(c *call) *vector.Vector {
		return c.computeIntegers(func(row int) (int64, numeral.Verdict) {
			x := c.args[0].DecimalAt(row)
			value, ok := calculator.Multiply(x, decimal.FromInt64(unit), -c.args[0].Type.Scale)
			return int64(value.Lo), sureIf(ok && value.IsInt64() && x.Fits(exactDigits))
		})
	}
}

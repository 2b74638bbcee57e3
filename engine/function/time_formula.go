package function

import (
	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

// A timeFormula computes one row from one or two dates, timestamps, intervals or integers. A lone operand is both x and y.
// A timestamp without a zone is computed in UTC.
type timeFormula func(zone *calendar.Zone, x, y int64) (int64, numeral.Verdict)

// zoneLiteral returns nil unless an argument has the rules of a zone.
func zoneLiteral(e *expr.Expr) *calendar.Zone {
	zone, _ := calendar.DecodeZone(e.Literal.Text)
	return zone
}

// define makes a function of this many operands, which a zone's rules follow.
func (f timeFormula) define(operands int) definition {
	return definition{arity: operands + 1, bind: func(e *expr.Expr) kernel {
		zone := zoneLiteral(e.Args[operands])
		if zone == nil || !givesIntegers(e) || !readsAsIntegers(e.Args[:operands]...) {
			return nil
		}
		return f.over(operands, zone)
	}}
}

// in makes a kernel of one operand.
func (f timeFormula) in(zone *calendar.Zone) kernel { return f.over(1, zone) }

func (f timeFormula) over(operands int, zone *calendar.Zone) kernel {
	var widened [2]memory.Buffer[int64]
	return func(c *call) *vector.Vector {
		out := c.result()
		xs, ys := asBigints(c, 0, &widened[0]), asBigints(c, operands-1, &widened[1])
		if out.Int64 != nil {
			applyFormula(c, f, zone, xs, ys, out.Int64)
		} else {
			applyFormula(c, f, zone, xs, ys, out.Int32)
		}
		return out
	}
}

func asBigints(c *call, arg int, buffer *memory.Buffer[int64]) []int64 {
	if c.args[arg].Int64 != nil {
		return c.args[arg].Int64
	}
	values := buffer.Resize(c.account, c.rows)
	for row := range values {
		values[row] = c.args[arg].IntAt(row)
	}
	return values
}

// applyFormula computes the garbage under NULL too, and asks Spark about a value that its type cannot hold.
func applyFormula[T int32 | int64](c *call, f timeFormula, zone *calendar.Zone, xs, ys []int64, out []T) {
	for row := range out {
		value, verdict := f(zone, xs[row], ys[row])
		if out[row] = T(value); verdict == numeral.Valid {
			verdict = sureIf(int64(T(value)) == value)
		}
		if verdict != numeral.Valid && c.out.Vector().IsValid(row) {
			c.applyVerdict(row, verdict)
		}
	}
}

// plainFormula makes a kernel that needs no zone.
func plainFormula(operands int, compute func(x, y int64) (int64, numeral.Verdict)) kernel {
	return timeFormula(func(_ *calendar.Zone, x, y int64) (int64, numeral.Verdict) { return compute(x, y) }).over(operands, nil)
}

func integerFunction(arity int, compute func(x, y int64) (int64, numeral.Verdict)) definition {
	return definition{arity: arity, bind: func(e *expr.Expr) kernel {
		if !givesIntegers(e) || !readsAsIntegers(e.Args...) {
			return nil
		}
		return plainFormula(arity, compute)
	}}
}

// integerMapping defines a function of one operand that always has a value.
func integerMapping(compute func(x int64) int64) definition {
	return integerFunction(1, func(x, _ int64) (int64, numeral.Verdict) { return compute(x), numeral.Valid })
}

// localPart computes something from what the zone's clocks show.
func localPart(part func(local int64) int64) timeFormula {
	return func(zone *calendar.Zone, instant, _ int64) (int64, numeral.Verdict) {
		return part(zone.Local(instant)), sureIf(calendar.IsOrdinary(instant))
	}
}

func dateOfLocal(local int64) int64 { return calendar.FloorDiv(local, calendar.MicrosPerDay) }

func timeOfLocal(local int64) int64 { return calendar.FloorMod(local, calendar.MicrosPerDay) }

func startOfDate(zone *calendar.Zone, days, _ int64) (int64, numeral.Verdict) {
	return zone.StartOfDay(days), sureIf(calendar.IsOrdinaryDate(days))
}

func localOfInstant(zone *calendar.Zone, instant, _ int64) (int64, numeral.Verdict) {
	return zone.Local(instant), sureIf(calendar.IsOrdinary(instant))
}

func instantOfLocal(zone *calendar.Zone, local, _ int64) (int64, numeral.Verdict) {
	return zone.Instant(local), sureIf(calendar.IsOrdinary(local))
}

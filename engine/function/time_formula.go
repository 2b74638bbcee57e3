package function

import (
	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/expr"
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
	return func(c *call) *vector.Vector {
		x, y := c.args[0], c.args[operands-1]
		return c.computeIntegers(func(row int) (int64, numeral.Verdict) { return f(zone, x.IntAt(row), y.IntAt(row)) })
	}
}

// plainFormula makes a kernel of one or two operands that needs no zone.
func plainFormula(compute func(x, y int64) (int64, numeral.Verdict)) kernel {
	return func(c *call) *vector.Vector {
		x, y := c.args[0], c.args[len(c.args)-1]
		return c.computeIntegers(func(row int) (int64, numeral.Verdict) { return compute(x.IntAt(row), y.IntAt(row)) })
	}
}

func integerFunction(arity int, compute func(x, y int64) (int64, numeral.Verdict)) definition {
	return definition{arity: arity, bind: func(e *expr.Expr) kernel {
		if !givesIntegers(e) || !readsAsIntegers(e.Args...) {
			return nil
		}
		return plainFormula(compute)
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

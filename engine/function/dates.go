package function

import (
	"bytes"
	"strings"

	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

func init() {
	// A date and a number of days, or two dates.
	definitions["date_add"] = dateShift(kernels.AddInt32)
	definitions["date_sub"] = dateShift(kernels.SubtractInt32)
	definitions["date_diff"] = signature(onDays(kernels.SubtractInt32), vector.Int32, vector.Date, vector.Date)

	// The fields of a date. Sunday is day 1 of the week, and Monday is weekday 0. Weeks are ISO's.
	definitions["year"] = datePart(func(days int64) int64 { year, _, _ := calendar.Civil(days); return year })
	definitions["month"] = datePart(monthOfDate)
	definitions["day"] = datePart(func(days int64) int64 { _, _, day := calendar.Civil(days); return day })
	definitions["quarter"] = datePart(func(days int64) int64 { return (monthOfDate(days) + 2) / 3 })
	definitions["day_of_year"] = datePart(calendar.DayOfYear)
	definitions["day_of_week"] = datePart(func(days int64) int64 { return calendar.Weekday(days+1) + 1 })
	definitions["weekday"] = datePart(calendar.Weekday)
	definitions["week_of_year"] = datePart(func(days int64) int64 { _, week := calendar.ISOWeek(days); return week })
	definitions["year_of_week"] = datePart(func(days int64) int64 { year, _ := calendar.ISOWeek(days); return year })
	definitions["day_name"] = shortDateName(calendar.DayName)
	definitions["month_name"] = shortDateName(func(days int64) string { return calendar.MonthName(monthOfDate(days)) })

	// The last day of a date's month.
	definitions["last_day"] = integerMapping(func(days int64) int64 {
		year, month, day := calendar.Civil(days)
		return days - day + calendar.MonthLength(year, month)
	})
	// The first later date that falls on a weekday, given by two or three letters or in full.
	definitions["next_day"] = signature(nextWeekday, vector.Date, vector.Date, vector.String)
	// A date and a number of months.
	definitions["add_months"] = integerFunction(2, func(days, months int64) (int64, numeral.Verdict) {
		return calendar.AddMonths(days, months), numeral.Valid
	})
}

// onDays wraps in every mode, as Spark does.
func onDays(operation func(x, y, out []int32)) kernel {
	return func(c *call) *vector.Vector {
		out := c.result()
		operation(c.args[0].Int32, c.args[1].Int32, out.Int32)
		return out
	}
}

func dateShift(operation func(x, y, out []int32)) definition {
	return definition{arity: 2, bind: func(e *expr.Expr) kernel {
		days := e.Args[1].Type.Kind
		if !days.IsInteger() || days == vector.Int64 {
			return nil
		}
		return signature(onDays(operation), vector.Date, vector.Date, days).bind(e)
	}}
}

func monthOfDate(days int64) int64 {
	_, month, _ := calendar.Civil(days)
	return month
}

func datePart(part func(days int64) int64) definition {
	return signature(func(c *call) *vector.Vector {
		out := c.result()
		for row, days := range c.args[0].Int32 {
			out.Int32[row] = int32(part(int64(days)))
		}
		return out
	}, vector.Int32, vector.Date)
}

func shortDateName(name func(days int64) string) definition {
	return definition{arity: 1, bind: func(e *expr.Expr) kernel {
		return signature(printRows(func(c *call, to []byte, row int) ([]byte, numeral.Verdict) {
			return append(to, name(c.args[0].IntAt(row))[:3]...), numeral.Valid
		}), vector.String, vector.Date).bind(e)
	}}
}

func nextWeekday(c *call) *vector.Vector {
	return c.computeIntegers(func(row int) (int64, numeral.Verdict) {
		days, wanted := c.args[0].IntAt(row), c.args[1].StringAt(row)
		for next := days + 1; next <= days+7; next++ {
			name := calendar.DayName(next)
			if n := len(wanted); (n == 2 || n == 3 || n == len(name)) && strings.EqualFold(name[:n], string(wanted)) {
				return next, sureIf(calendar.IsOrdinaryDate(days))
			}
		}
		// Java's upper case of these two is ASCII.
		if bytes.ContainsAny(wanted, "ıſ") {
			return 0, numeral.Unsure
		}
		return 0, numeral.Invalid
	})
}

package orc

import (
	"math"
	"testing"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/prune"
	"bellows.dev/bellows/engine/vector"
)

func TestWhatStatisticsRuleOut(t *testing.T) {
	const rows, modern, hour = 10, 9, 3600
	full := func(field int, bounds ...any) message { return encode(1, rows, 10, 0, field, encode(bounds...)) }
	integers, decimals, noon := full(2, 1, 2, 2, 4), full(6, 1, "1", 2, "1.5"), full(9, 3, 2*12*hour*1000, 4, 2*12*hour*1000)
	for name, c := range map[string]struct {
		kind     kind
		version  uint64
		stored   message
		function string
		literal  vector.Value
		excluded bool
	}{
		"beyond the maximum":        {intKind, modern, integers, "gt", vector.Value{Int: 2}, true},
		"at the maximum":            {intKind, modern, integers, "ge", vector.Value{Int: 2}, false},
		"the first writer":          {intKind, 0, integers, "gt", vector.Value{Int: 2}, false},
		"no statistics":             {intKind, modern, nil, "gt", vector.Value{Int: 2}, false},
		"statistics of zeros":       {intKind, modern, encode(1, 0, 10, 0, 2, encode(1, 0, 2, 0)), "gt", vector.Value{Int: 2}, false},
		"only NULLs":                {intKind, modern, encode(1, 0, 10, 1), "gt", vector.Value{}, true},
		"no NULLs":                  {intKind, modern, integers, "is_null", vector.Value{}, true},
		"NULLs in a parent":         {intKind, modern, encode(1, rows-1, 10, 0), "is_null", vector.Value{}, false},
		"never true":                {booleanKind, modern, full(5, 1, 0), "eq", vector.Value{Int: 1}, true},
		"sometimes false":           {booleanKind, modern, full(5, 1, rows-1), "eq", vector.Value{}, false},
		"no NaN":                    {doubleKind, modern, full(3, 1, 1.0, 2, 2.0, 3, 15.0), "gt", vector.Value{Float: 2}, true},
		"values that a NaN hid":     {doubleKind, modern, full(3, 1, 1.0, 2, 2.0, 3, math.NaN()), "lt", vector.Value{}, false},
		"no sum":                    {doubleKind, modern, full(3, 1, 1.0, 2, 2.0), "gt", vector.Value{Float: 2}, false},
		"the other zero":            {doubleKind, modern, full(3, 1, -1.0, 2, math.Copysign(0, -1), 3, -1.0), "eq", vector.Value{}, false},
		"strings":                   {stringKind, modern, full(4, 1, "b", 2, "c"), "lt", vector.Value{Text: "b"}, true},
		"strings that were mangled": {stringKind, modern, full(4, 1, "b", 2, "\uFFFD"), "eq", vector.Value{Text: "\xff"}, false},
		"padded chars":              {charKind, modern, full(4, 1, "b ", 2, "c "), "eq", vector.Value{Text: "b"}, false},
		"decimals":                  {decimalKind, modern, decimals, "gt", vector.Value{Decimal: decimal.FromInt64(150)}, true},
		"decimals within":           {decimalKind, modern, decimals, "gt", vector.Value{Decimal: decimal.FromInt64(149)}, false},
		"decimals of ORC 1.5":       {decimalKind, 6, decimals, "gt", vector.Value{Decimal: decimal.FromInt64(150)}, false},
		"Julian dates":              {dateKind, modern, full(7, 1, 399999, 2, 399999), "eq", vector.Value{Int: -200008}, false},
		"noon in summer":            {timestampKind, modern, noon, "eq", vector.Value{Int: 10 * hour * 1e6}, false},
		"never noon":                {timestampKind, modern, noon, "eq", vector.Value{Int: 12 * hour * 1e6}, true},
		"timestamps of old writers": {timestampKind, 5, noon, "eq", vector.Value{Int: 12 * hour * 1e6}, false},
	} {
		stored := &storedType{kind: c.kind, precision: 5, scale: 2}
		calendar := &Calendar{Local: &Zone{changes: []int64{0}, offsets: []int64{hour, 2 * hour}}}
		column := &column{target: target{Type: fieldFor("", stored).Type, stored: stored}, values: &timestampValues{calendar: calendar}}
		c.literal.Type = column.Type
		condition := expr.Call(c.function, booleanType, expr.Legacy, expr.Column(0, column.Type), expr.Literal(c.literal))
		statistics := (&tail{writerVersion: c.version, byJava: true}).statistics(column, c.stored, rows)
		if prune.Excludes([]*expr.Expr{condition}, func(*expr.Expr) prune.Statistics { return statistics }) != c.excluded {
			t.Errorf("%s: excluded should be %t, by %+v", name, c.excluded, statistics)
		}
	}
}

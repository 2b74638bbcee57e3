package parquet

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	format "github.com/apache/arrow-go/v18/parquet"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/parquet/parquettest"
	"bellows.dev/bellows/engine/prune"
	"bellows.dev/bellows/engine/vector"
)

func call(function string, args ...*expr.Expr) *expr.Expr {
	return expr.Call(function, vector.Type{Kind: vector.Bool}, expr.Legacy, args...)
}

func TestPruning(t *testing.T) {
	null := vector.Value{Null: true}
	// Each column has three row groups of two rows.
	numbers := parquettest.Longs.With(counting(1), counting(3), counting(5), null, null, null)
	reals := parquettest.Doubles.With(vector.Value{Float: 1}, vector.Value{Float: math.NaN()}, vector.Value{Float: -1}, vector.Value{Float: math.Copysign(0, -1)}, null, null)
	words := parquettest.Texts.With(vector.Value{Text: "a"}, vector.Value{Text: "é"}, vector.Value{Text: "ba"}, vector.Value{Text: "bb"}, null, null)
	n, x, s, absent := expr.Column(0, parquettest.Longs.Type), expr.Column(1, parquettest.Doubles.Type), expr.Column(2, parquettest.Texts.Type), expr.Column(3, parquettest.Dates.Type)
	long := func(i int64) *expr.Expr { return expr.Literal(vector.Value{Type: parquettest.Longs.Type, Int: i}) }
	double := func(f float64) *expr.Expr {
		return expr.Literal(vector.Value{Type: parquettest.Doubles.Type, Float: f})
	}
	text := func(s string) *expr.Expr { return expr.Literal(vector.Value{Type: parquettest.Texts.Type, Text: s}) }
	const old = "parquet-mr version 1.7.0 (build 0)"
	for name, test := range map[string]struct {
		condition *expr.Expr
		read      int64
		writer    string
	}{
		"equal":           {call("eq", n, long(2)), 1, ""},
		"between groups":  {call("eq", n, long(4)), 0, ""},
		"below the least": {call("lt", n, long(1)), 0, ""},
		"at the least":    {call("le", n, long(1)), 1, ""},
		"literal first":   {call("lt", long(3), n), 1, ""},
		"not equal":       {call("not", call("eq", n, long(5))), 1, ""},
		"in":              {call("in", n, long(0), long(5)), 1, ""},
		"or":              {call("or", call("eq", n, long(1)), call("gt", n, long(4))), 2, ""},
		"and":             {call("and", call("eq", n, long(1)), call("gt", n, long(4))), 0, ""},
		"null":            {call("is_null", n), 2, ""},
		"not null":        {call("is_not_null", n), 2, ""},
		"not null-safe":   {call("not", call("eq_null_safe", n, long(5))), 3, ""},
		"unknown":         {call("eq", call("abs", n), long(100)), 3, ""},
		"absent":          {call("is_not_null", absent), 0, ""},
		"absent is null":  {call("is_null", absent), 3, ""},
		"NaN is largest":  {call("gt", x, double(2)), 2, ""},
		"NaN is not 2":    {call("eq", x, double(2)), 0, ""},
		"zeros are equal": {call("eq", x, double(0)), 1, ""},
		"unsigned bytes":  {call("gt", s, text("z")), 1, ""},
		"prefix":          {call("starts_with", s, text("b")), 2, ""},
		"other prefix":    {call("starts_with", s, text("bc")), 1, ""},
		"old strings":     {call("gt", s, text("z")), 2, old},
		"old numbers":     {call("eq", n, long(4)), 0, old},
	} {
		t.Run(name, func(t *testing.T) {
			l := parquettest.Layout{GroupRows: 2}
			if test.writer != "" {
				l.Properties = append(l.Properties, format.WithCreatedBy(test.writer))
			}
			request := requestFor(numbers, reals, words, parquettest.Dates)
			request.Pruning = []*expr.Expr{test.condition}
			r := must(scan(t, whole(parquettest.Write(l, numbers, reals, words)), request))
			if r.RowGroupsRead != test.read || r.RowGroupsPruned != 3-test.read || int64(r.rows) != 2*test.read {
				t.Errorf("got %d rows and %+v, want %d row groups", r.rows, r.Stats, test.read)
			}
		})
	}
}

// condition is an expression over one column, with a way to work out its value: -1 is false, 0 NULL and 1 true.
type condition struct {
	*expr.Expr
	truth func(vector.Value) int
}

func truthOf(holds bool) int {
	if holds {
		return 1
	}
	return -1
}

func randomCondition(random *rand.Rand, c parquettest.Column, depth int) condition {
	column, literal := expr.Column(0, c.Type), pick(random, c.RandomValue(random), pick(random, c.Values...))
	function := pick(random, "eq", "lt", "le", "gt", "ge", "in", "eq_null_safe", "starts_with", "is_null", "not", "not", "and", "or")
	switch {
	case depth > 0 && (function == "not" || function == "and" || function == "or"):
		a, b := randomCondition(random, c, depth-1), randomCondition(random, c, depth-1)
		if function == "not" {
			return condition{call("not", a.Expr), func(v vector.Value) int { return -a.truth(v) }}
		}
		return condition{call(function, a.Expr, b.Expr), func(v vector.Value) int {
			return map[string]int{"and": min(a.truth(v), b.truth(v)), "or": max(a.truth(v), b.truth(v))}[function]
		}}
	case function == "eq_null_safe":
		return condition{call(function, column, expr.Literal(literal)), func(v vector.Value) int {
			return truthOf(v.Null == literal.Null && prune.Compare(v, literal) == 0)
		}}
	case slices.Contains([]string{"eq", "lt", "le", "gt", "ge", "in"}, function) || function == "starts_with" && c.Type.Kind == vector.String:
		return condition{call(function, column, expr.Literal(literal)), func(v vector.Value) int {
			if v.Null || literal.Null {
				return 0
			}
			o := prune.Compare(v, literal)
			return truthOf(map[string]bool{
				"eq": o == 0, "in": o == 0, "lt": o < 0, "le": o <= 0, "gt": o > 0, "ge": o >= 0, "starts_with": strings.HasPrefix(v.Text, literal.Text),
			}[function])
		}}
	case c.Type.Kind == vector.Bool:
		return condition{column, func(v vector.Value) int { return map[bool]int{false: truthOf(v.Int != 0)}[v.Null] }}
	default:
		return condition{call("is_null", column), func(v vector.Value) int { return truthOf(v.Null) }}
	}
}

func TestPruningKeepsEveryMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, c := range parquettest.EveryColumn() {
		var pruned int64
		for range 8 {
			c = c.WithRandom(random, 24)
			data := parquettest.Write(parquettest.Layout{GroupRows: 3}, c)
			for range 25 {
				test, request := randomCondition(random, c, 2), requestFor(c)
				request.Pruning = []*expr.Expr{test.Expr}
				r := must(scan(t, whole(data), request))
				rejected := func(v vector.Value) bool { return test.truth(v) != 1 }
				expectValues(t, fmt.Sprint(c.Name, " where ", test.Function),
					slices.DeleteFunc(r.columns[0], rejected), slices.DeleteFunc(slices.Clone(c.Values), rejected))
				pruned += r.RowGroupsPruned
			}
		}
		if pruned == 0 {
			t.Errorf("%s was never pruned", c.Name)
		}
	}
}

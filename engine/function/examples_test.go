package function_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func evaluate(t interface{ Cleanup(func()) }, name string, result vector.Type, mode expr.Mode, args Row) (vector.Value, error) {
	call := expr.Call(name, result, mode)
	for _, arg := range args {
		// An error does not list the operands that are literals.
		call.Args = append(call.Args, expr.Call("coalesce", arg.Type, expr.Legacy, expr.Literal(arg)))
	}
	program := NewTask(t, 1<<20).NewProgram()
	nodes, err := program.Compile(call)
	if err != nil {
		return vector.Value{}, err
	}
	program.Bind(&vector.Batch{Len: 1})
	_, err = nodes[0].FirstError(nil)
	return nodes[0].Evaluate().Value(0), err
}

// The functions and edges that the property test's interpreter does not know.
func TestExamples(t *testing.T) {
	for _, example := range []struct {
		function  string
		args      Row
		result    vector.Type
		legacy    string
		ansiFails bool
	}{
		{"cast", Row{Of(Float64, math.NaN())}, Int32, "0", true},
		{"cast", Row{Of(Float64, 3e9)}, Int32, "2147483647", true},
		{"cast", Row{Of(Float64, 2147483647.9)}, Int32, "2147483647", false},
		{"cast", Row{Of(Float64, -128.9)}, Int8, "-128", false},
		{"cast", Row{Of(Float64, 300.0)}, Int8, "44", true},
		{"cast", Row{Of(Float64, 1e18)}, Int16, "-1", true},
		{"cast", Row{Of(Float64, 0x1p63)}, Int64, "9223372036854775807", false},
		{"cast", Row{Of(Float64, math.Inf(-1))}, Int64, "-9223372036854775808", true},
		{"cast", Row{Of(Float64, math.NaN())}, Bool, "1", false},
		{"cast", Row{Of(Float64, 2.675)}, Decimal(3, 2), "268", false},
		{"cast", Row{Of(Float64, -9.995)}, Decimal(3, 2), "NULL", true},
		{"cast", Row{Of(Float64, math.NaN())}, Decimal(3, 2), "NULL", false},
		{"cast", Row{Of(String, " 1970-2 ")}, Date, "31", false},
		{"cast", Row{Of(String, "1970-02-30")}, Date, "NULL", true},
		{"shift_right_unsigned", Row{Of(Int32, -1), Of(Int32, 60)}, Int32, "15", false},
		{"cast", Row{Of(Bool, true)}, Float64, "1", false},
		{"remainder", Row{Of(Int64, math.MinInt64), Of(Int64, -1)}, Int64, "0", false},
		{"unscaled_value", Row{Of(Decimal(5, 2), -123)}, Int64, "-123", false},
		{"make_decimal", Row{Of(Int64, 999)}, Decimal(3, 2), "999", false},
		{"make_decimal", Row{Of(Int64, -1000)}, Decimal(3, 2), "NULL", true},
		{"check_overflow_in_sum", Row{Of(Decimal(12, 2), 5)}, Decimal(12, 2), "5", false},
		{"check_overflow_in_sum", Row{Of(Decimal(12, 2), nil)}, Decimal(12, 2), "NULL", true},
		{"check_overflow_in_sum", Row{Of(Decimal(12, 2), Ten(12))}, Decimal(12, 2), "NULL", true},
		{"divide_checked", Row{Of(Decimal(12, 2), 200), Of(Decimal(20, 0), 3)}, Decimal(16, 6), "666667", false},
		{"divide_checked", Row{Of(Decimal(12, 2), nil), Of(Decimal(20, 0), 3)}, Decimal(16, 6), "NULL", true},
		{"normalize_double", Row{Of(Float64, math.Copysign(0, -1))}, Float64, "0", false},
		{"date_add", Row{Of(Date, math.MaxInt32), Of(Int8, 1)}, Date, "-2147483648", false},
		{"date_sub", Row{Of(Date, 10), Of(Int32, 11)}, Date, "-1", false},
		{"date_diff", Row{Of(Date, 10), Of(Date, 3)}, Int32, "7", false},
		{"year", Row{Of(Date, -719529)}, Int32, "-1", false},
		{"month", Row{Of(Date, 11016)}, Int32, "2", false},
		{"day", Row{Of(Date, 11016)}, Int32, "29", false},
		{"is_not_null", Row{Of(String, nil)}, Bool, "0", false},
	} {
		got, err := evaluate(t, example.function, example.result, expr.Legacy, example.args)
		if err != nil || (Row{got}).String() != example.legacy {
			t.Errorf("%s(%v) = %v, %v; want %s", example.function, example.args, Row{got}, err, example.legacy)
		}
		got, err = evaluate(t, example.function, example.result, expr.ANSI, example.args)
		failure, failed := errors.AsType[*expr.RowError](err)
		if failed != example.ansiFails || failed && Row(failure.Operands).String() != example.args.String() ||
			!failed && (Row{got}).String() != example.legacy {
			t.Errorf("under ANSI, %s(%v) = %v, %+v", example.function, example.args, Row{got}, err)
		}
	}
}

func TestNormalizedNaNIsJavas(t *testing.T) {
	got, err := evaluate(t, "normalize_double", Float64, expr.Legacy, Row{Of(Float64, -math.NaN())})
	if bits := math.Float64bits(got.Float); err != nil || bits != 0x7ff8000000000000 {
		t.Errorf("got %x, %v", bits, err)
	}
}

func TestUnknownCallsAreRefusedByName(t *testing.T) {
	for name, args := range map[string]Row{
		"soundex":   {Of(String, "a")},
		"add":       {Of(Int32, 1), Of(Int64, 1)},
		"lt":        {Of(Int32, 1)},
		"case_when": {Of(Bool, true), Of(Int32, 1)},
		"cast":      {Of(Int32, 1), Of(String, "not a zone"), Of(Bool, false)},
	} {
		if _, err := evaluate(t, name, Int32, expr.Legacy, args); err == nil || !strings.Contains(err.Error(), "no function "+name) {
			t.Errorf("%s(%v) gave %v", name, args, err)
		}
	}
}

func TestOfTwoEqualCallsTheOneThatSparkReachesIsBlamed(t *testing.T) {
	remainder := func(id int) *expr.Expr {
		call := expr.Call("remainder", Int32, expr.ANSI, expr.Literal(Of(Int32, 1)), expr.Literal(Of(Int32, 0)))
		call.ID = id
		return call
	}
	program := NewTask(t, 1<<20).NewProgram()
	nodes, err := program.Compile(expr.Call("case_when", Int32, expr.ANSI, expr.Literal(Of(Bool, false)), remainder(1), remainder(2)))
	if err != nil {
		t.Fatal(err)
	}
	program.Bind(&vector.Batch{Len: 1})
	_, err = nodes[0].FirstError(nil)
	if failure, failed := errors.AsType[*expr.RowError](err); !failed || failure.ID != 2 {
		t.Errorf("got %#v", err)
	}
}

package codegen

import (
	"fmt"
	"slices"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

var modeNames = [...]string{expr.Legacy: "LEGACY", expr.ANSI: "ANSI", expr.Try: "TRY"}

// Takes reports whether a GPU can hold values of a type.
func Takes(t vector.Type) bool {
	return !t.IsNested() && (t.Meaning == vector.Plain || t.Meaning == vector.Binary)
}

// representation returns the C++ type of a kind's values, and the function that loads one from a column.
func representation(kind vector.Kind) (name, load string) {
	switch kind {
	case vector.Int64:
		return "i64", "load_long"
	case vector.Float64:
		return "double", "load_double"
	case vector.Decimal:
		return "i128", "load_decimal"
	case vector.String:
		return "Text", "load_text"
	default:
		return "i64", "load_int"
	}
}

func bitsOf(kind vector.Kind) int { return 8 << (kind - vector.Int8) }

// value returns the name of a variable that holds an expression's Value.
func (f *function) value(e *expr.Expr) string {
	if f.values[e] == "" {
		f.values[e] = f.compute(e)
	}
	return f.values[e]
}

func (f *function) null(t vector.Type) string {
	name, _ := representation(t.Kind)
	return f.let("null_value<%s>()", name)
}

func (f *function) compute(e *expr.Expr) string {
	name, load := representation(e.Type.Kind)
	switch {
	case !Takes(e.Type):
		return f.refuse("the type %s has no GPU kernel", e.Type)
	case e.Function == expr.ColumnFunction:
		return f.let("%s(row, %d)", load, f.input(e.Column))
	case e.Function == expr.LiteralFunction && e.Literal.Null:
		return f.null(e.Type)
	case e.Function == expr.LiteralFunction:
		return f.let("literal<%s>(row, %d)", name, f.number(e))
	case e.Function == "like":
		return f.like(e)
	case e.Function == "in":
		list := slices.DeleteFunc(slices.Clone(e.Args[1:]), func(item *expr.Expr) bool { return item.Literal.Null })
		first := f.number(list...)
		return f.let("in_list(%s, row, %d, %d, %t)", f.value(e.Args[0]), first, first+len(list), len(list) < len(e.Args)-1)
	}
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = f.value(arg)
	}
	return f.call(e, args)
}

func (f *function) call(e *expr.Expr, args []string) string {
	last := len(args) - 1
	switch e.Function {
	case "is_null", "is_not_null", "normalize_double", "year", "month", "day", "length":
		return f.let("%s(%s)", e.Function, args[0])
	case "eq", "lt", "le", "gt", "ge", "eq_null_safe", "starts_with", "ends_with", "contains":
		return f.let("%s(%s, %s)", e.Function, args[0], args[1])
	case "substring":
		return f.let("substring(%s, %s, %s)", args[0], args[1], args[2])
	case "not":
		return f.let("logical_not(%s)", args[0])
	case "and", "or":
		return f.let("logical_%s(%s, %s)", e.Function, args[0], args[1])
	case "case_when":
		result := args[last]
		for i := last - 2; i >= 0; i -= 2 {
			result = f.let("choose(%s, %s, %s)", args[i], args[i+1], result)
		}
		return result
	case "coalesce":
		result := args[0]
		for _, arg := range args[1:] {
			result = f.let("coalesce(%s, %s)", result, arg)
		}
		return result
	case "add", "subtract", "multiply", "divide":
		if e.Type.Kind == vector.Decimal {
			return f.decimalArithmetic(e, args[0], args[1])
		}
		if e.Function == "divide" {
			return f.let("divide<%s>(%s, %s)", modeNames[e.Mode], args[0], args[1])
		}
		return f.narrow(e, f.let("%s(%s, %s)", e.Function, args[0], args[1]))
	case "check_overflow_in_sum":
		return f.narrow(e, f.rescale(f.let("null_is_overflow<%s>(%s)", modeNames[e.Mode], args[0]), e.Type.Scale-e.Args[0].Type.Scale))
	case "divide_checked":
		return f.decimalArithmetic(e, f.let("null_is_overflow<%s>(%s)", modeNames[e.Mode], args[0]), args[1])
	case "hash":
		return f.hash("Murmur3", e, args)
	case "xxhash64":
		return f.hash("XxHash64", e, args)
	case "might_contain":
		return f.mightContain(e, args)
	case "remainder":
		return f.let("modulo<%s>(%s, %s)", modeNames[e.Mode], args[0], args[1])
	case "negate":
		return f.narrow(e, f.let("negate(%s)", args[0]))
	case "abs":
		return f.narrow(e, f.let("absolute(%s)", args[0]))
	case "cast":
		return f.cast(e, args[0])
	case "unscaled_value":
		return f.let("to_integer<LEGACY, 64>(%s)", args[0])
	case "make_decimal":
		return f.narrow(e, f.let("widen(%s)", args[0]))
	case "date_add":
		return f.let("to_integer<LEGACY, 32>(add(%s, %s))", args[0], args[1])
	case "date_sub", "date_diff":
		return f.let("to_integer<LEGACY, 32>(subtract(%s, %s))", args[0], args[1])
	}
	return f.refuse("%s has no GPU kernel", e.Function)
}

// narrow fits an exact result to the call's type.
func (f *function) narrow(e *expr.Expr, exact string) string {
	switch {
	case e.Type.Kind == vector.Decimal:
		return f.let("to_precision<%s, %d>(%s)", modeNames[e.Mode], e.Type.Precision, exact)
	case e.Type.Kind.IsInteger():
		return f.let("to_integer<%s, %d>(%s)", modeNames[e.Mode], bitsOf(e.Type.Kind), exact)
	}
	return exact
}

func (f *function) rescale(value string, digits int) string {
	if max(digits, -digits) > decimal.MaxPrecision {
		return f.refuse("a decimal needs rescaling by %d digits, which the GPU cannot hold", digits)
	}
	return f.let("rescale<%d>(%s)", digits, value)
}

func (f *function) decimalArithmetic(e *expr.Expr, a, b string) string {
	left, right, scale := e.Args[0].Type.Scale, e.Args[1].Type.Scale, e.Type.Scale
	switch e.Function {
	case "multiply":
		return f.narrow(e, f.rescale(f.let("multiply(%s, %s)", a, b), scale-left-right))
	case "divide", "divide_checked":
		shift := scale - left + right
		return f.narrow(e, f.let("divide<%s>(%s, %s)", modeNames[e.Mode], f.rescale(a, max(shift, 0)), f.rescale(b, max(-shift, 0))))
	default:
		exact := max(left, right)
		return f.narrow(e, f.rescale(f.let("%s(%s, %s)", e.Function, f.rescale(a, exact-left), f.rescale(b, exact-right)), scale-exact))
	}
}

// maxExactPowerOfTen is the largest n for which a double holds 10^n exactly.
const maxExactPowerOfTen = 22

func (f *function) cast(e *expr.Expr, value string) string {
	from, to := e.Args[0].Type, e.Type
	integral := from.Kind.IsInteger() || from.Kind == vector.Bool
	switch {
	case from == to:
		return value
	case to.Kind == vector.Bool && (integral || from.Kind == vector.Float64 || from.Kind == vector.Decimal):
		return f.let("to_bool(%s)", value)
	case to.Kind.IsInteger() && integral:
		return f.narrow(e, value)
	case to.Kind.IsInteger() && from.Kind == vector.Float64:
		return f.let("double_to_integer<%d>(%s)", bitsOf(to.Kind), value)
	case to.Kind.IsInteger() && from.Kind == vector.Decimal:
		return f.narrow(e, f.let("whole_part<%d>(%s)", from.Scale, value))
	case to.Kind == vector.Decimal && from.Kind.IsInteger():
		return f.narrow(e, f.rescale(fmt.Sprintf("widen(%s)", value), to.Scale))
	case to.Kind == vector.Decimal && from.Kind == vector.Decimal:
		return f.narrow(e, f.rescale(value, to.Scale-from.Scale))
	case to.Kind == vector.Float64 && integral:
		return f.let("integer_to_double(%s)", value)
	case to.Kind == vector.Float64 && from.Kind == vector.Decimal && from.Scale <= maxExactPowerOfTen:
		return f.let("decimal_to_double<%d>(%s)", from.Scale, value)
	}
	return f.refuse("a cast from %s to %s has no GPU kernel", from, to)
}

package function

import (
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// Strings or binaries one after another.
	definitions["concat"] = definition{arity: variadic, reaches: always, bind: func(e *expr.Expr) kernel {
		if e.Type.Kind != vector.String || !alike(e.Type, e.Args...) {
			return nil
		}
		return mapToString(appendAll)
	}}
	// A separator, then strings and arrays of strings to put it between. NULLs among those are left out.
	definitions["concat_ws"] = definition{arity: variadic, reaches: always, bind: func(e *expr.Expr) kernel {
		unfit := func(arg *expr.Expr) bool {
			return arg.Type.Kind != vector.String && (arg.Type.Kind != vector.Array || arg.Type.Element().Kind != vector.String)
		}
		if e.Type.Kind != vector.String || !alike(e.Type, e.Args[0]) || slices.ContainsFunc(e.Args, unfit) {
			return nil
		}
		return mapNullsToString(appendSeparated)
	}}
	// An index from 1, then the strings to choose from. One beyond them is rejected.
	definitions["elt"] = definition{arity: variadic, reaches: reachesChosenString, bind: func(e *expr.Expr) kernel {
		if e.Type.Kind != vector.String || e.Args[0].Type.Kind != vector.Int32 || !alike(e.Type, e.Args[1:]...) {
			return nil
		}
		return mapNullsToString(chooseString)
	}}
}

func appendAll(to []byte, in *operands) []byte {
	for arg := range in.vectors {
		to = append(to, in.text(arg)...)
	}
	return to
}

func appendSeparated(to []byte, in *operands) []byte {
	if in.isNull(0) {
		return in.null()
	}
	var before []byte
	separator := in.text(0)
	for arg := 1; arg < len(in.vectors); arg++ {
		if in.isNull(arg) {
			continue
		}
		strings, start, end := in.vectors[arg], in.rows[arg], in.rows[arg]+1
		if strings.Type.Kind == vector.Array {
			start, end = strings.Span(start)
			strings = strings.Elements()
		}
		for at := start; at < end; at++ {
			if strings.IsValid(at) {
				to, before = append(append(to, before...), strings.StringAt(at)...), separator
			}
			if len(to) > longestReplaced {
				return in.ask()
			}
		}
	}
	return to
}

func reachesChosenString(c *call, arg, row int) bool {
	return arg == 0 || c.args[0].IsValid(row) && int(c.args[0].Int32[row]) == arg
}

func chooseString(_ []byte, in *operands) []byte {
	switch index := int(in.number(0)); {
	case in.isNull(0):
		return in.null()
	case index < 1 || index >= len(in.vectors):
		return in.reject()
	case in.isNull(index):
		return in.null()
	default:
		return in.text(index)
	}
}

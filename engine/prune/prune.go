// Package prune tells from a file's statistics that conditions hold on none of some rows.
package prune

import (
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

// orderings is a set of the ways in which a value can compare with a literal.
type orderings uint8

const (
	less orderings = 1 << iota
	equal
	greater
)

// comparisons gives the orderings that make each function true, of column and literal in both orders.
var comparisons = map[string][2]orderings{
	"eq": {equal, equal},
	"lt": {less, greater},
	"le": {less | equal, greater | equal},
	"gt": {greater, less},
	"ge": {greater | equal, less | equal},
}

// pruner returns what is known of any expression's values.
type pruner func(*expr.Expr) Statistics

// Excludes reports whether one of the conditions is true of no row. It asks for the statistics of their
// operands, which are Unknown for any that the caller does not understand.
func Excludes(conditions []*expr.Expr, of func(*expr.Expr) Statistics) bool {
	return slices.ContainsFunc(conditions, func(condition *expr.Expr) bool { return !pruner(of).mayBe(condition, true) })
}

// MayBeFalse is false only if the condition is true or NULL on every row.
func MayBeFalse(condition *expr.Expr, of func(*expr.Expr) Statistics) bool {
	return pruner(of).mayBe(condition, false)
}

// mayBe is false only if the condition has the outcome on no row. NULL is neither outcome.
func (p pruner) mayBe(e *expr.Expr, outcome bool) bool {
	switch e.Function {
	case "not":
		return p.mayBe(e.Args[0], !outcome)
	case "and", "or":
		if (e.Function == "or") == outcome {
			return slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return p.mayBe(arg, outcome) })
		}
		return !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !p.mayBe(arg, outcome) })
	case "is_null", "is_not_null":
		if (e.Function == "is_null") == outcome {
			return p(e.Args[0]).MayHaveNull
		}
		return p(e.Args[0]).MayHaveValue
	case "in":
		return !outcome || slices.ContainsFunc(e.Args[1:], func(item *expr.Expr) bool { return p.mayCompare(e.Args[0], item, equal, true) })
	case "eq_null_safe":
		return !outcome || !isValue(e.Args[1]) || p.mayCompare(e.Args[0], e.Args[1], equal, true)
	case "starts_with":
		return !outcome || !isValue(e.Args[1]) || p(e.Args[0]).mayStartWith(e.Args[1].Literal)
	}
	if accepted, isComparison := comparisons[e.Function]; isComparison {
		return p.mayCompare(e.Args[0], e.Args[1], accepted[0], outcome) && p.mayCompare(e.Args[1], e.Args[0], accepted[1], outcome)
	}
	return p.mayCompare(e, expr.Literal(vector.Value{Type: e.Type, Int: 1}), equal, outcome)
}

func isValue(e *expr.Expr) bool { return e.Function == expr.LiteralFunction && !e.Literal.Null }

func (p pruner) mayCompare(column, literal *expr.Expr, accepted orderings, outcome bool) bool {
	if !isValue(literal) {
		return true
	}
	if !outcome {
		accepted = ^accepted
	}
	s := p(column)
	possible := s.orderingsWith(literal.Literal) & accepted
	if possible == equal && s.MayHold != nil {
		return s.MayHold(literal.Literal)
	}
	return possible != 0
}

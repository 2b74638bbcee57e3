package expr

import "bellows.dev/bellows/engine/vector"

// Aggregate is a call of an aggregate function. Its state is Spark's aggregation buffer, or becomes it
// by a projection, so either side can merge what the other made. A projection also gives the result.
//
//	count     any arguments  bigint: the rows where no argument is NULL
//	sum       bigint         bigint, NULL until a value comes; overflow wraps, or fails under ANSI
//	sum       double         double, NULL until a value comes; it starts from 0.0
//	sum       decimal        decimal, from 0 and NULL after overflow; boolean, true until a value comes
//	avg       double         double, from 0.0; bigint count
//	avg       decimal        decimal, from 0 and NULL after overflow; bigint count
//	min, max  any one        the same type, NULL until a value comes; the first of equal values stays
//	first     any one        the same type; boolean, true once a row has come. To count a NULL, merge it with true
//	last      any one        as first
//	moments   double         doubles: the count, the mean, and the sum of squared distances from it
//	bloom     bigint, header string: the bytes of a bloom filter with that literal header. It takes no keys
//
// The GPU has none of these:
//
//	min, max        merged only    any columns, of the first row whose last column is the least or greatest
//	min_by, max_by  merged only    the same, of the last such row
//	exact_sum       an integer     as sum or avg. Overflow fails, or under Try leaves NULL, and a sum then has the boolean
//	bit_and, bit_or, bit_xor       the integer's type, NULL until a value comes
//	moments         double         with a fourth and a fifth column, the sums of cubes and of fourth powers too
//	comoments       two doubles    doubles: the count, both means, the sum of products, and perhaps both sums of squares
//	list, set       any one        an array of the values, or of the distinct ones
//	frequencies     any one        an array of structs: a distinct value, and how often it came
//	hyperloglog     any one        bigints, each with ten registers of six bits
//	digest          number, error  string: the bytes of a quantile.Digest with that literal error. It takes no keys
//
// A decimal argument has the state's scale. Other arguments of sum and avg have the state's type.
type Aggregate struct {
	Function string
	// Merge says that Args are the columns of states.
	Merge bool
	Args  []*Expr
	// Filter, when not nil, admits rows. A row that it rejects raises no error in Args.
	Filter *Expr
	Mode   Mode
	State  []vector.Type
	// ID names the call in a RowError.
	ID int
}

// FilteredArguments returns arguments that are NULL, and raise no error, where the filter rejects a row.
func (a *Aggregate) FilteredArguments() []*Expr {
	if a.Filter == nil {
		return a.Args
	}
	if len(a.Args) == 0 {
		return []*Expr{onlyWhere(a.Filter, a.Filter)}
	}
	args := make([]*Expr, len(a.Args))
	for i, arg := range a.Args {
		args[i] = onlyWhere(a.Filter, arg)
	}
	return args
}

// onlyWhere keeps a conversion of integers to doubles outermost, where a sum looks for it.
func onlyWhere(filter, e *Expr) *Expr {
	if e.IsIntegerAsDouble() {
		return Call("cast", e.Type, e.Mode, onlyWhere(filter, e.Args[0]))
	}
	return Call("case_when", e.Type, Legacy, filter, e, Literal(vector.Value{Type: e.Type, Null: true}))
}

// Aggregation groups rows by Keys. Its output is the keys, then each function's state. With no keys
// there is always one row. Keys are equal when their bits are: Spark normalises doubles beforehand.
type Aggregation struct {
	Keys      []*Expr
	Functions []*Aggregate
	// Partial says that the output is merged later, so a group may be emitted more than once.
	Partial bool
}

// Output returns the types of the aggregation's columns.
func (a Aggregation) Output() []vector.Type {
	var types []vector.Type
	for _, key := range a.Keys {
		types = append(types, key.Type)
	}
	for _, function := range a.Functions {
		types = append(types, function.State...)
	}
	return types
}

// Merging returns the aggregation that combines this one's output.
func (a Aggregation) Merging() Aggregation {
	merging := Aggregation{Partial: a.Partial}
	for i, key := range a.Keys {
		merging.Keys = append(merging.Keys, Column(i, key.Type))
	}
	column := len(a.Keys)
	for _, function := range a.Functions {
		merge := *function
		merge.Merge, merge.Args, merge.Filter = true, nil, nil
		for _, t := range function.State {
			merge.Args = append(merge.Args, Column(column, t))
			column++
		}
		merging.Functions = append(merging.Functions, &merge)
	}
	return merging
}

// Package window computes window functions over rows that are sorted by partition, then by order.
//
// The rows go on tapes, a column to each, whose pages spill when memory is short. Output is made a
// page at a time, however many partitions that spans, once those partitions are complete. Each end of
// a frame only moves forward, so a function keeps no more than a few cursors into the tapes.
package window

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/sortkey"
	"bellows.dev/bellows/engine/vector"
)

// Keys tell partitions apart, and within them peers: rows that the order ties.
type Keys struct {
	Partition, Order []*expr.Expr
}

// Spec is a window. Its output is the input's columns, then each function's Output.
type Spec struct {
	Input []vector.Type
	Keys
	Functions []Function
}

// Function is one of these, where only the last four lines have a frame:
//
//	row_number rank dense_rank  int
//	percent_rank cume_dist      double
//	ntile                       int; N is the number of buckets
//	count sum avg               the state that expr.Aggregate describes; a decimal sum may exceed its precision
//	moments exact_sum           the state that expr.Aggregate describes
//	min max                     Argument's type
//	nth                         the frame's Nth value, counted from the end when N is negative, or else Default
type Function struct {
	Name     string
	Output   []vector.Type
	Frame    Frame
	Argument *expr.Expr
	// Key is what min and max compare. Nil stands for Argument.
	Key *expr.Expr
	// Default is over the current row. Nil stands for NULL.
	Default     *expr.Expr
	N           int
	IgnoreNulls bool
	Mode        expr.Mode
	// ID names the call in a RowError.
	ID int
}

// Frame is the rows of its partition that a function sees from the current row.
type Frame struct {
	Lower, Upper Bound
	// Key, which the partition ascends by in Order, is what bounds of the kind Value are compared with.
	Key   *expr.Expr
	Order sortkey.Order
}

// Bound is one end of a frame, inclusive.
type Bound struct {
	Kind BoundKind
	// Offset is in rows after the current one.
	Offset int
	// Value is over the current row, and has the type of the frame's Key.
	Value *expr.Expr
}

// BoundKind says which of a bound's fields counts.
type BoundKind uint8

// Peers is the first or the last of the current row's peers.
const (
	Unbounded BoundKind = iota
	Offset
	Peers
	Value
)

// Output returns the types of the window's columns.
func (s Spec) Output() []vector.Type {
	types := append([]vector.Type{}, s.Input...)
	for _, f := range s.Functions {
		types = append(types, f.Output...)
	}
	return types
}

// Package join has the hash, sort-merge and nested loop joins. All three match batches of probe rows
// against a table of build rows in memory, and differ in what goes into each table.
package join

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

// Type says which rows a join emits.
type Type uint8

// The types have the numbers that they have in the plan, which describes them.
const (
	Inner Type = iota
	ProbeOuter
	BuildOuter
	FullOuter
	ProbeSemi
	ProbeAnti
	NullAwareAnti
	ProbeExistence
	BuildSemi
	BuildAnti
	BuildExistence
)

// EmitsPairs is true of the types whose rows have columns of both sides.
func (t Type) EmitsPairs() bool { return t <= FullOuter }

// TestsProbe is true of the types that only ask whether each probe row has a match.
func (t Type) TestsProbe() bool { return t >= ProbeSemi && t <= ProbeExistence }

// TestsBuild is true of the types that only ask whether each build row has a match.
func (t Type) TestsBuild() bool { return t >= BuildSemi }

// KeepsLoneProbe is true of the types that emit a probe row that has no match.
func (t Type) KeepsLoneProbe() bool {
	return t == ProbeOuter || t == FullOuter || t.TestsProbe() && t != ProbeSemi
}

// KeepsLoneBuild is true of the types that emit a build row that has no match.
func (t Type) KeepsLoneBuild() bool {
	return t == BuildOuter || t == FullOuter || t == BuildAnti || t == BuildExistence
}

// EmitsBuildRows is true of the types that emit build rows once the probe has ended.
func (t Type) EmitsBuildRows() bool { return t.KeepsLoneBuild() || t == BuildSemi }

// Side is where a column comes from.
type Side uint8

// Exists is the side of an existence join's boolean.
const (
	Probe Side = iota
	Build
	Exists
)

// Column is a column of one side.
type Column struct {
	Side  Side
	Index int
}

// Input describes one side's batches.
type Input struct {
	Types []vector.Type
	// Keys are indexes of columns. With none, every row meets every row of the other side.
	Keys []int
}

// KeysOf appends a batch's key columns to into.
func (in Input) KeysOf(into []*vector.Vector, batch *vector.Batch) []*vector.Vector {
	for _, key := range in.Keys {
		into = append(into, batch.Columns[key])
	}
	return into
}

// Spec describes a join.
type Spec struct {
	Type         Type
	Probe, Build Input
	// Condition may be nil. Its column i is ConditionColumns[i].
	Condition        *expr.Expr
	ConditionColumns []Column
	Output           []Column

	// startsMatched says that the build's last column tells the rows that have been matched already.
	startsMatched bool
}

// onlyAsksPresence is true of a join that needs nothing of the build side but which keys it has.
func (s *Spec) onlyAsksPresence() bool { return s.Type.TestsProbe() && s.Condition == nil }

// requiredKeys returns the columns in which a NULL makes a build row useless.
func (s *Spec) requiredKeys() []int {
	if s.Type.KeepsLoneBuild() {
		return nil
	}
	return s.Build.Keys
}

// TypeOf returns a column's type.
func (s *Spec) TypeOf(column Column) vector.Type {
	switch column.Side {
	case Probe:
		return s.Probe.Types[column.Index]
	case Build:
		return s.Build.Types[column.Index]
	}
	return vector.Type{Kind: vector.Bool}
}

// TypesOf returns the columns' types.
func (s *Spec) TypesOf(columns []Column) []vector.Type {
	types := make([]vector.Type, len(columns))
	for i, column := range columns {
		types[i] = s.TypeOf(column)
	}
	return types
}

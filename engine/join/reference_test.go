package join_test

import (
	"cmp"
	"slices"
	"strings"

	"bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/join"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/sortkey"
	"bellows.dev/bellows/engine/vector"
)

// joinCase is a join whose sides both have the keys, then a row number, a number to compare and a payload.
type joinCase struct {
	kind         join.Type
	types        []vector.Type
	keys         int
	probe, build []enginetest.Row
	// conditional asks for probe.number < build.number.
	conditional bool
}

func newJoinCase(kind join.Type, keys []vector.Type, payload vector.Type) *joinCase {
	return &joinCase{kind: kind, keys: len(keys), types: slices.Concat(keys, []vector.Type{enginetest.Int32, enginetest.Int32, payload})}
}

func (c *joinCase) spec() *join.Spec {
	input := join.Input{Types: c.types}
	for key := range c.keys {
		input.Keys = append(input.Keys, key)
	}
	spec := &join.Spec{Type: c.kind, Probe: input, Build: input}
	for _, side := range []join.Side{join.Probe, join.Build} {
		for i := range c.types {
			column := join.Column{Side: side, Index: i}
			spec.ConditionColumns = append(spec.ConditionColumns, column)
			if c.kind.EmitsPairs() || c.kind.TestsProbe() == (side == join.Probe) {
				spec.Output = append(spec.Output, column)
			}
		}
	}
	if c.kind == join.ProbeExistence || c.kind == join.BuildExistence {
		spec.Output = append(spec.Output, join.Column{Side: join.Exists})
	}
	if c.conditional {
		spec.Condition = expr.Call("lt", enginetest.Bool, expr.ANSI, c.number(join.Probe), c.number(join.Build))
	}
	return spec
}

func (c *joinCase) number(side join.Side) *expr.Expr {
	return expr.Column(int(side)*len(c.types)+c.keys+1, enginetest.Int32)
}

func (c *joinCase) compareKeys(a, b enginetest.Row) int {
	return enginetest.CompareRows(make([]sortkey.Order, c.keys), a, b)
}

// arrange sorts the rows if asked to, and gives each its place.
func (c *joinCase) arrange(sorted bool) {
	for _, rows := range [][]enginetest.Row{c.probe, c.build} {
		if sorted {
			slices.SortStableFunc(rows, c.compareKeys)
		}
		for i, row := range rows {
			row[c.keys] = enginetest.Of(enginetest.Int32, i)
		}
	}
}

func (c *joinCase) matches(probe, build enginetest.Row) bool {
	if c.kind == join.NullAwareAnti && (probe[0].Null || build[0].Null) {
		return true
	}
	if c.compareKeys(probe, build) != 0 || slices.ContainsFunc(probe[:c.keys], func(key vector.Value) bool { return key.Null }) {
		return false
	}
	x, y := probe[c.keys+1], build[c.keys+1]
	return !c.conditional || !x.Null && !y.Null && x.Int < y.Int
}

// expected tries every pair.
func (c *joinCase) expected() (rows []enginetest.Row) {
	var nulls enginetest.Row
	for _, t := range c.types {
		nulls = append(nulls, enginetest.Of(t, nil))
	}
	emit := func(when bool, parts ...enginetest.Row) {
		if when {
			rows = append(rows, slices.Concat(parts...))
		}
	}
	is := func(kinds ...join.Type) bool { return slices.Contains(kinds, c.kind) }
	buildMatched := make([]bool, len(c.build))
	for _, probe := range c.probe {
		matched := false
		for i, build := range c.build {
			if c.matches(probe, build) {
				matched, buildMatched[i] = true, true
				emit(is(join.Inner, join.ProbeOuter, join.BuildOuter, join.FullOuter), probe, build)
			}
		}
		emit(!matched && is(join.ProbeOuter, join.FullOuter), probe, nulls)
		emit(matched && is(join.ProbeSemi) || !matched && is(join.ProbeAnti, join.NullAwareAnti), probe)
		emit(is(join.ProbeExistence), probe, enginetest.Row{enginetest.Of(enginetest.Bool, matched)})
	}
	for i, matched := range buildMatched {
		emit(!matched && is(join.BuildOuter, join.FullOuter), nulls, c.build[i])
		emit(matched && is(join.BuildSemi) || !matched && is(join.BuildAnti), c.build[i])
		emit(is(join.BuildExistence), c.build[i], enginetest.Row{enginetest.Of(enginetest.Bool, matched)})
	}
	return rows
}

type joinMethod struct {
	merge bool
	join.Options
}

type fatal interface {
	Helper()
	Fatalf(format string, args ...any)
}

// check runs the join, compares it with the reference, and returns its metrics.
func (c *joinCase) check(t fatal, task *operator.Task, method joinMethod, probeLayout, buildLayout enginetest.Layout, sources *operator.Task) operator.Metrics {
	t.Helper()
	probe, build := enginetest.NewSource(sources, probeLayout, c.types, c.probe), enginetest.NewSource(sources, buildLayout, c.types, c.build)
	metrics := operator.Metrics{}
	var top operator.Operator
	var err error
	if method.merge {
		top, err = join.NewMergeJoin(task, probe, build, c.spec(), metrics)
	} else {
		top, err = join.NewHashJoin(task, probe, build, c.spec(), method.Options, metrics)
	}
	var got []enginetest.Row
	if err == nil {
		got, err = enginetest.Collect(top)
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	byPlace := func(a, b enginetest.Row) int { return cmp.Compare(a[c.keys].Int, b[c.keys].Int) }
	if (method.merge || method.KeepOrder) && !c.kind.EmitsBuildRows() && !slices.IsSortedFunc(got, byPlace) {
		t.Fatalf("the probe's order is lost:\n%.2000s", enginetest.Text(got))
	}
	if got, want := sorted(got), sorted(c.expected()); !slices.Equal(got, want) {
		t.Fatalf("got %d rows\n%.2000s\nwant %d\n%.2000s", len(got), strings.Join(got, ""), len(want), strings.Join(want, ""))
	}
	return metrics
}

func sorted(rows []enginetest.Row) []string {
	return slices.Sorted(strings.Lines(enginetest.Text(rows)))
}

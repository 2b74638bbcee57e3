package join_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/join"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

func drawJoinCase(r *rapid.T, kind join.Type) *joinCase {
	types := rapid.SampledFrom(enginetest.AllTypes)
	keys := rapid.SliceOfN(types, 0, 3).Draw(r, "keys")
	if kind == join.NullAwareAnti {
		keys = []vector.Type{types.Draw(r, "key")}
	}
	c := newJoinCase(kind, keys, types.Draw(r, "payload"))
	c.conditional = kind != join.NullAwareAnti && rapid.Bool().Draw(r, "conditional")
	c.probe = enginetest.Rows(r, c.types, rapid.Bool().Draw(r, "small probe"), 70)
	c.build = enginetest.Rows(r, c.types, rapid.Bool().Draw(r, "small build"), rapid.SampledFrom([]int{30, 3, 0}).Draw(r, "build rows"))
	// Large values would hardly ever match by chance.
	for _, row := range c.probe {
		if len(c.build) > 0 && rapid.Bool().Draw(r, "copy keys") {
			copy(row, rapid.SampledFrom(c.build).Draw(r, "from")[:c.keys])
		}
	}
	return c
}

func TestJoinsMatchTheReference(t *testing.T) {
	for kind := range join.BuildExistence + 1 {
		t.Run(fmt.Sprint("type ", kind), func(t *testing.T) {
			enginetest.Check(t, func(r *rapid.T) {
				c := drawJoinCase(r, kind)
				task := enginetest.NewTask(r, 64<<20)
				task.BatchRows = rapid.SampledFrom([]int{4096, 1, 5, 64}).Draw(r, "output rows")
				probe, build := enginetest.Layouts(r), enginetest.Layouts(r)
				c.arrange(false)
				for _, name := range []string{"", "shared"} {
					options := join.Options{SharedName: name, KeepOrder: !kind.EmitsBuildRows()}
					c.check(r, task, joinMethod{Options: options}, probe, build, task)
				}
				if kind != join.NullAwareAnti {
					c.arrange(true)
					c.check(r, task, joinMethod{merge: true}, probe, build, task)
				}
			})
		})
	}
}

// numberRows makes rows of a joinCase with one integer key from pairs of a key and a number.
func numberRows(c *joinCase, payload string, values ...[2]any) (rows []enginetest.Row) {
	for i, value := range values {
		rows = append(rows, enginetest.Row{
			enginetest.Of(c.types[0], value[0]), enginetest.Of(enginetest.Int32, i), enginetest.Of(enginetest.Int32, value[1]),
			enginetest.Of(enginetest.String, payload),
		})
	}
	return rows
}

func startJoin(t *testing.T, task *operator.Task, c *joinCase, spec *join.Spec) operator.Operator {
	t.Helper()
	layout := enginetest.Layout{BatchRows: 4096, Padded: true}
	top, err := join.NewHashJoin(task, enginetest.NewSource(task, layout, c.types, c.probe),
		enginetest.NewSource(task, layout, c.types, c.build), spec, join.Options{}, operator.Metrics{})
	if err != nil {
		t.Fatal(err)
	}
	return top
}

func TestAConditionFailsOnlyOnPairsThatSparkEvaluates(t *testing.T) {
	// The condition is 0 < probe % build. Spark meets a key's build rows last first.
	for name, test := range map[string]struct {
		kind         join.Type
		probe, build [][2]any
		rows         int
		fails        bool
	}{
		"other and NULL keys":          {join.Inner, [][2]any{{1, 3}, {nil, 3}}, [][2]any{{1, 2}, {1 << 40, 0}, {nil, 0}}, 1, false},
		"rows before the failure":      {join.Inner, [][2]any{{1, 3}, {2, 3}, {1, 3}}, [][2]any{{1, 2}, {2, 0}, {2, 2}}, 2, true},
		"no lone row from it on":       {join.FullOuter, [][2]any{{5, 3}, {2, 3}, {5, 3}}, [][2]any{{1, 2}, {2, 0}}, 1, true},
		"after a semi join's match":    {join.ProbeSemi, [][2]any{{1, 3}}, [][2]any{{1, 0}, {1, 0}, {1, 2}, {1, 3}}, 1, false},
		"before a semi join's match":   {join.ProbeSemi, [][2]any{{2, 3}, {1, 3}, {2, 3}}, [][2]any{{1, 2}, {1, 0}, {1, 3}, {2, 2}}, 1, true},
		"an earlier row's later pair":  {join.ProbeAnti, [][2]any{{1, 3}, {5, 3}, {2, 3}}, [][2]any{{1, 0}, {1, 3}, {2, 0}}, 0, true},
		"after the build row's match":  {join.BuildSemi, [][2]any{{1, 3}, {1, -1 << 31}}, [][2]any{{1, 2}, {1, 2}}, 2, false},
		"before the build row's match": {join.BuildSemi, [][2]any{{1, -1 << 31}, {1, 3}}, [][2]any{{1, 2}, {1, 2}}, 0, true},
	} {
		for _, batchRows := range []int{1, 2, 4096} {
			c := newJoinCase(test.kind, []vector.Type{enginetest.Int64}, enginetest.String)
			c.probe, c.build = numberRows(c, "", test.probe...), numberRows(c, "", test.build...)
			spec := c.spec()
			remainder := expr.Call("remainder", enginetest.Int32, expr.ANSI, expr.Call("abs", enginetest.Int32, expr.ANSI, c.number(join.Probe)), c.number(join.Build))
			spec.Condition = expr.Call("lt", enginetest.Bool, expr.ANSI, expr.Literal(enginetest.Of(enginetest.Int32, 0)), remainder)
			task := enginetest.NewTask(t, 64<<20)
			task.BatchRows = batchRows
			rows, err := enginetest.Collect(startJoin(t, task, c, spec))
			if _, failed := errors.AsType[*expr.RowError](err); len(rows) != test.rows || failed != test.fails {
				t.Errorf("%s, in batches of %d: got %v and\n%s", name, batchRows, err, enginetest.Text(rows))
			}
		}
	}
}

func TestAManyToManyJoinEmitsSmallBatches(t *testing.T) {
	for payload, most := range map[string]int{"": 4096, strings.Repeat("x", 20_000): 200} {
		c := newJoinCase(join.Inner, []vector.Type{enginetest.Int64}, enginetest.String)
		c.probe = numberRows(c, payload, slices.Repeat([][2]any{{1, 1}}, 100)...)
		c.build = c.probe
		top, total := startJoin(t, enginetest.NewTask(t, 64<<20), c, c.spec()), 0
		for batch, err := top.Next(); batch != nil || err != nil; batch, err = top.Next() {
			if err != nil || batch.Len > most {
				t.Fatalf("got %v after %d rows, or a batch of over %d rows", err, total, most)
			}
			total += batch.Rows()
		}
		if total != 100*100 {
			t.Errorf("got %d rows", total)
		}
	}
}

func TestLongStringsMakeBatchesSmallEvenAsCodes(t *testing.T) {
	long := strings.Repeat("x", 20_000)
	for side, payloads := range map[string][2]string{"probe": {long, ""}, "build": {"", long}} {
		c := newJoinCase(join.Inner, []vector.Type{enginetest.Int64}, enginetest.String)
		keys := slices.Repeat([][2]any{{1, 1}}, 100)
		task, layout := enginetest.NewTask(t, 64<<20), enginetest.Layout{BatchRows: 4096, Dictionaries: true}
		probe := enginetest.NewSource(task, layout, c.types, numberRows(c, payloads[0], keys...))
		build := enginetest.NewSource(task, layout, c.types, numberRows(c, payloads[1], keys...))
		top, err := join.NewHashJoin(task, probe, build, c.spec(), join.Options{SharedName: "shared"}, operator.Metrics{})
		if err != nil {
			t.Fatal(err)
		}
		total := 0
		for batch, err := top.Next(); batch != nil || err != nil; batch, err = top.Next() {
			if err != nil || batch.Len*len(long) > 4<<20 {
				t.Fatalf("from the %s: got %v after %d rows, or a batch of over 4 MiB", side, err, total)
			}
			total += batch.Rows()
		}
		if total != 100*100 {
			t.Errorf("from the %s: got %d rows", side, total)
		}
	}
}

func TestAJoinThatEmitsNothingCanBeCancelled(t *testing.T) {
	for _, kind := range []join.Type{join.Inner, join.ProbeSemi, join.BuildSemi} {
		c := newJoinCase(kind, []vector.Type{enginetest.Int64}, enginetest.String)
		c.probe, c.conditional = numberRows(c, "", slices.Repeat([][2]any{{1, 1}}, 2000)...), true
		c.build = c.probe
		task, polls := enginetest.NewTask(t, 64<<20), 0
		task.Cancelled = func() bool { polls++; return polls > 10 }
		if _, err := startJoin(t, task, c, c.spec()).Next(); !errors.Is(err, operator.ErrCancelled) {
			t.Errorf("type %d: got %v", kind, err)
		}
	}
}

func TestASemiJoinDoesNotTryEveryPairOfAFrequentKey(t *testing.T) {
	const rows = 20_000
	for _, kind := range []join.Type{join.ProbeSemi, join.BuildSemi} {
		c := newJoinCase(kind, []vector.Type{enginetest.String}, enginetest.String)
		c.probe = numberRows(c, "", slices.Repeat([][2]any{{"key", 1}}, rows)...)
		c.build = c.probe
		// The task is polled every few batches of pairs, so the polls count the work.
		task, polls := enginetest.NewTask(t, 64<<20), 0
		task.Cancelled = func() bool { polls++; return polls > 100 }
		if got, err := enginetest.Collect(startJoin(t, task, c, c.spec())); len(got) != rows || err != nil {
			t.Errorf("type %d: got %d rows, %v", kind, len(got), err)
		}
	}
}

func TestASharedTableEmitsEachStringOnceUnlessTheyAreTooLarge(t *testing.T) {
	for length, entries := range map[int]int{10: 50, 60_000: 100} {
		c := newJoinCase(join.Inner, []vector.Type{enginetest.Int64}, enginetest.String)
		for i := range 100 {
			c.build = append(c.build, numberRows(c, fmt.Sprintf("%0*d", length, i/2), [2]any{i, 0})...)
		}
		c.probe = c.build[99:]
		task, layout := enginetest.NewTask(t, 64<<20), enginetest.Layout{BatchRows: 4096}
		top, err := join.NewHashJoin(task, enginetest.NewSource(task, layout, c.types, c.probe),
			enginetest.NewSource(task, layout, c.types, c.build), c.spec(), join.Options{SharedName: "shared"}, operator.Metrics{})
		if err != nil {
			t.Fatal(err)
		}
		batch, err := top.Next()
		if err != nil || batch.Columns[7].Dictionary.Len != entries || batch.Columns[7].Value(0) != c.probe[0][3] {
			t.Errorf("strings of %d bytes are wrong, or in the wrong form: %v", length, err)
		}
	}
}

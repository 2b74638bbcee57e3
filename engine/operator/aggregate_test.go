package operator_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

func aggregateOf(name string, column int, t vector.Type) *expr.Aggregate {
	state := []vector.Type{t}
	summed := name == "sum" || name == "avg"
	switch {
	case name == "count":
		state[0] = Int64
	case summed && t.Kind == vector.Decimal:
		state[0].Precision = min(38, t.Precision+10)
	}
	if name == "avg" {
		state = append(state, Int64)
	} else if summed && t.Kind == vector.Decimal {
		state = append(state, Bool)
	}
	return &expr.Aggregate{Function: name, Args: []*expr.Expr{expr.Column(column, t)}, State: state}
}

func run(task *operator.Task, layout Layout, types []vector.Type, rows []Row, aggregation expr.Aggregation) ([]Row, error) {
	top, err := operator.NewAggregate(task, NewSource(task, layout, types, rows), aggregation, operator.Metrics{})
	if err != nil {
		return nil, err
	}
	return Collect(top)
}

// fold is the oracle for one function over one group's rows.
func fold(call *expr.Aggregate, rows []Row, grouped bool) Row {
	t := call.State[0]
	limit := Ten(t.Precision)
	best, sum, double, count, overflowed := Of(t, nil), new(big.Int), 0.0, 0, false
	for _, row := range rows {
		value := row[call.Args[0].Column]
		if value.Null || call.Filter != nil && row[call.Filter.Column] != Of(Bool, true) {
			continue
		}
		order := Big(value).Cmp(Big(best)) + strings.Compare(value.Text, best.Text) + vector.CompareFloats(value.Float, best.Float)
		if best.Null || order < 0 && call.Function == "min" || order > 0 && call.Function == "max" {
			best = value
		}
		count, double = count+1, double+value.Float
		overflowed = sum.Add(sum, Big(value)).CmpAbs(limit) >= 0 && grouped || overflowed
	}
	var total vector.Value
	switch {
	case call.Function == "count":
		return Row{Of(Int64, count)}
	case call.Function == "min" || call.Function == "max":
		return Row{best}
	case t.Kind == vector.Decimal && (overflowed || Big(Of(t, sum)).Cmp(sum) != 0), t.Kind != vector.Decimal && count == 0 && call.Function == "sum":
		total = Of(t, nil)
	case t == Float64:
		total = Of(t, double)
	case t == Int64:
		total = Of(t, int(FromBig(sum).Lo))
	default:
		total = Of(t, sum)
	}
	if call.Function == "avg" {
		return Row{total, Of(Int64, count)}
	}
	return Row{total, Of(Bool, count == 0)}[:len(call.State)]
}

func groupBy(aggregation expr.Aggregation, rows []Row) (result []Row) {
	keys := len(aggregation.Keys)
	members := map[string][]Row{}
	if keys == 0 {
		result, members[""] = []Row{{}}, []Row{}
	}
	for _, row := range rows {
		key := row[:keys:keys]
		if members[key.String()] == nil {
			result = append(result, key)
		}
		members[key.String()] = append(members[key.String()], row)
	}
	for i, key := range result {
		for _, call := range aggregation.Functions {
			result[i] = append(result[i], fold(call, members[key.String()], keys > 0)...)
		}
	}
	return result
}

func drawAggregation(r *rapid.T, exactSums bool) (aggregation expr.Aggregation, types []vector.Type) {
	keyTypes := rapid.SampledFrom(Types)
	if rapid.Bool().Draw(r, "only string keys") {
		keyTypes = rapid.Just(String)
	}
	for i, t := range rapid.SliceOfN(keyTypes, 0, 3).Draw(r, "keys") {
		aggregation.Keys, types = append(aggregation.Keys, expr.Column(i, t)), append(types, t)
	}
	filter := expr.Column(len(types), Bool)
	types = append(types, Bool)
	for _, t := range Types {
		names := []string{"count", "min", "max"}
		if t == Int64 {
			names = append(names, "sum")
		} else if t.Kind == vector.Decimal || t == Float64 && !exactSums {
			names = append(names, "sum", "avg")
		}
		for _, name := range names {
			call := aggregateOf(name, len(types), t)
			if rapid.Bool().Draw(r, "filtered") {
				call.Filter = filter
			}
			aggregation.Functions = append(aggregation.Functions, call)
		}
		types = append(types, t)
	}
	return aggregation, types
}

func TestAggregateAgreesWithAMap(t *testing.T) {
	Check(t, func(r *rapid.T) {
		aggregation, types := drawAggregation(r, false)
		rows := Rows(r, types, rapid.Bool().Draw(r, "small"), 150)
		got, err := run(NewTask(r, 64<<20), Layouts(r), types, rows, aggregation)
		if want := groupBy(aggregation, rows); err != nil || Text(got) != Text(want) {
			r.Fatalf("got %v\n%swant\n%s", err, Text(got), Text(want))
		}
	})
}

func TestMergingPartsGivesTheWhole(t *testing.T) {
	Check(t, func(r *rapid.T) {
		aggregation, types := drawAggregation(r, true)
		rows, task := Rows(r, types, true, 150), NewTask(r, 64<<20)
		cut := rapid.IntRange(0, len(rows)).Draw(r, "cut")
		states := append(groupBy(aggregation, rows[:cut]), groupBy(aggregation, rows[cut:])...)
		got, err := run(task, Layouts(r), aggregation.Output(), states, aggregation.Merging())
		if want := groupBy(aggregation, rows); err != nil || Text(got) != Text(want) {
			r.Fatalf("got %v\n%swant\n%s", err, Text(got), Text(want))
		}
	})
}

func TestOverflowOfSums(t *testing.T) {
	largest := new(big.Int).Sub(Ten(38), big.NewInt(1))
	least := new(big.Int).Neg(largest)
	wide, key := Decimal(38, 0), []*expr.Expr{expr.Literal(Of(Int32, 7))}
	for name, example := range map[string]struct {
		t      vector.Type
		keys   []*expr.Expr
		mode   expr.Mode
		values []any
		want   string
	}{
		"a bigint wraps":                   {Int64, nil, expr.Legacy, []any{math.MaxInt64, 1}, fmt.Sprintln(math.MinInt64)},
		"a bigint fails on the way":        {Int64, nil, expr.ANSI, []any{math.MaxInt64 - 1, 1, 1, -5}, "fails on 9223372036854775807 1"},
		"a grouped decimal stays NULL":     {wide, key, expr.ANSI, []any{largest, 1, -1}, "7 NULL 0\n"},
		"an ungrouped decimal comes back":  {wide, nil, expr.ANSI, []any{largest, largest, largest, least, least, least, 4}, "4 0\n"},
		"an ungrouped decimal is too wide": {wide, nil, expr.ANSI, []any{least, least, least, least}, "NULL 0\n"},
	} {
		for _, batchRows := range []int{1, 100} {
			call := aggregateOf("sum", 0, example.t)
			call.Mode = example.mode
			var rows []Row
			for _, value := range example.values {
				rows = append(rows, Row{Of(example.t, value)})
			}
			result, err := run(NewTask(t, 64<<20), Layout{BatchRows: batchRows}, []vector.Type{example.t}, rows,
				expr.Aggregation{Keys: example.keys, Functions: []*expr.Aggregate{call}})
			got := Text(result)
			if failure, failed := errors.AsType[*expr.RowError](err); failed {
				got = "fails on " + Row(failure.Operands).String()
			}
			if got != example.want {
				t.Errorf("%s, in batches of %d: got %q, %v", name, batchRows, got, err)
			}
		}
	}
}

func TestDecimalSumsOutgrowSixtyFourBits(t *testing.T) {
	types := []vector.Type{Int32, Decimal(18, 0)}
	var rows []Row
	for i := range 600 {
		// New groups keep coming, before and after the values grow.
		rows = append(rows, Row{Of(Int32, i%(i/40+1)), Of(types[1], Ten(min(17, i/10)))})
	}
	aggregation := expr.Aggregation{
		Keys:      []*expr.Expr{expr.Column(0, Int32)},
		Functions: []*expr.Aggregate{aggregateOf("sum", 1, types[1]), aggregateOf("avg", 1, types[1])},
	}
	for _, batchRows := range []int{1, 7, 4096} {
		got, err := run(NewTask(t, 64<<20), Layout{BatchRows: batchRows}, types, rows, aggregation)
		if want := groupBy(aggregation, rows); err != nil || Text(got) != Text(want) {
			t.Errorf("in batches of %d: got %v\n%swant\n%s", batchRows, err, Text(got), Text(want))
		}
	}
}

func TestGroupsOfSeveralStrings(t *testing.T) {
	types := []vector.Type{String, String, String, String, Int64}
	var rows []Row
	for i := range 12_000 {
		row := Row{Of(String, fmt.Sprint(i%3000)), Of(String, strings.Repeat("é", i%300)), Of(String, fmt.Sprint(i/5000)), Of(String, nil), Of(Int64, i)}
		if i%7 < 2 {
			row[i%7] = Of(String, nil)
		}
		rows = append(rows, row)
	}
	aggregation := expr.Aggregation{Functions: []*expr.Aggregate{aggregateOf("sum", 4, Int64)}}
	for i, t := range types[:4] {
		aggregation.Keys = append(aggregation.Keys, expr.Column(i, t))
	}
	want := Text(groupBy(aggregation, rows))
	for _, layout := range []Layout{{BatchRows: 4096}, {BatchRows: 4096, Dictionaries: true}, {BatchRows: 500, Dictionaries: true, Padded: true}} {
		if got, err := run(NewTask(t, 64<<20), layout, types, rows, aggregation); err != nil || Text(got) != want {
			t.Errorf("%+v: got %d other groups, %v", layout, len(got), err)
		}
	}
}

func TestAnOverflowedStateSpoilsTheMerge(t *testing.T) {
	for name, second := range map[string]vector.Value{"sum": Of(Bool, false), "avg": Of(Int64, 2)} {
		aggregation := expr.Aggregation{Functions: []*expr.Aggregate{aggregateOf(name, 0, Decimal(9, 2))}}
		types := aggregation.Output()
		states := []Row{{Of(types[0], 5), second}, {Of(types[0], nil), second}, {Of(types[0], 6), second}}
		got, err := run(NewTask(t, 64<<20), Layout{BatchRows: 2}, types, states, aggregation.Merging())
		if err != nil || len(got) != 1 || !got[0][0].Null {
			t.Errorf("%s gave %v, %v", name, got, err)
		}
	}
}

func TestMergingSumsOfDoubles(t *testing.T) {
	aggregation := expr.Aggregation{Functions: []*expr.Aggregate{aggregateOf("sum", 0, Float64), aggregateOf("avg", 0, Float64)}}
	empty := Row{Of(Float64, nil), Of(Float64, 0.0), Of(Int64, 0)}
	states := []Row{empty, {Of(Float64, 0.1), Of(Float64, 1.5), Of(Int64, 2)}, empty, {Of(Float64, 0.2), Of(Float64, 2.0), Of(Int64, 3)}}
	for count, want := range map[int]string{1: "NULL 0 0\n", 4: "0.30000000000000004 3.5 5\n"} {
		got, err := run(NewTask(t, 64<<20), Layout{BatchRows: 2, Padded: true}, aggregation.Output(), states[:count], aggregation.Merging())
		if err != nil || Text(got) != want {
			t.Errorf("%d states gave %v, %v", count, got, err)
		}
	}
}

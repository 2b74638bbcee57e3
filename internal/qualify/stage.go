package qualify

import (
	"cmp"
	"maps"
	"slices"

	"bellows.dev/bellows/internal/eventlog"
)

type stage struct {
	// execution is nil outside SQL.
	execution *execution
	// firstPlan is held while the stage runs, since it may be dropped from the plan before it ends.
	firstPlan *plan
	tasks     int64
	seconds   float64
	updates   map[int64]float64
	// division is by the plan that knew most of the stage's accumulators.
	division division
}

// division is a stage's time, operator by operator.
type division struct {
	portions []portion
	matches  int
	// rows is the most that any operator saw.
	rows float64
}

type portion struct {
	*operator
	// weight is the operator's part of the time, from 0 to 1.
	weight float64
}

func (s *stage) addTask(event *eventlog.Event, seconds float64) {
	s.tasks++
	s.seconds += seconds
	if s.execution == nil {
		return
	}
	for _, accumulable := range event.Task.Accumulables {
		if accumulable.Metadata == "sql" {
			s.updates[accumulable.ID] += float64(max(accumulable.Update, 0))
		}
	}
}

// divideBy keeps an earlier division if adaptive execution has since dropped the stage from the plan.
func (s *stage) divideBy(p *plan) {
	if s.firstPlan != nil && p != s.firstPlan {
		s.divideBy(s.firstPlan)
	}
	fragments, matches := s.fragmentsIn(p.updaters)
	if matches == 0 {
		fragments, matches = s.fragmentsIn(p.readers)
	}
	if matches == 0 || matches < s.division.matches {
		return
	}
	var operators []*operator
	for _, f := range fragments {
		operators = append(operators, f.operators...)
	}
	s.division = s.divide(operators)
	s.division.matches = matches
}

func (s *stage) fragmentsIn(byAccumulator map[int64]*fragment) (fragments []*fragment, matches int) {
	found := map[*fragment]bool{}
	for id := range s.updates {
		if f := byAccumulator[id]; f != nil {
			found[f] = true
			matches++
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b *fragment) int { return cmp.Compare(a.index, b.index) }), matches
}

// divide gives each operator what its timers measured, and splits the rest by rows.
func (s *stage) divide(operators []*operator) (d division) {
	measured, guessed := make([]float64, len(operators)), make([]float64, len(operators))
	var allMeasured, allGuessed float64
	onlyTimed := !slices.ContainsFunc(operators, func(op *operator) bool { return !op.timedWholly })
	for i, op := range operators {
		for _, t := range op.timers {
			measured[i] += s.updates[t.accumulator] * t.unitSeconds
		}
		rows := max(s.sum(op.rowsIn), s.sum(op.rowsOut))
		if !op.timedWholly || onlyTimed {
			guessed[i] = op.costOfRow * max(rows, 1)
		}
		d.rows, allMeasured, allGuessed = max(d.rows, rows), allMeasured+measured[i], allGuessed+guessed[i]
	}
	whole := max(s.seconds, allMeasured, 1e-9)
	for i, op := range operators {
		d.portions = append(d.portions, portion{op, (measured[i] + (whole-allMeasured)*guessed[i]/allGuessed) / whole})
	}
	return d
}

func (s *stage) sum(accumulators []int64) (total float64) {
	for _, id := range accumulators {
		total += s.updates[id]
	}
	return total
}

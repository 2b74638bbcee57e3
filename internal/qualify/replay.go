package qualify

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"bellows.dev/bellows/internal/eventlog"
)

// mostOpenNodes bounds the plans that are held, for a log that has lost the ends of its executions.
const mostOpenNodes = 100_000

const mostCompleted = 1000

// Read reports on a log. It has one application, unless several logs were joined into a file.
func Read(log *eventlog.Log, progress eventlog.Progress) ([]Application, error) {
	var applications []Application
	current := newReplay(log.Name)
	gaps, err := log.Read(progress, func(event *eventlog.Event) {
		if event.Kind == eventlog.LogStart && current.SparkVersion != "" {
			applications, current = append(applications, current.finish(eventlog.Gaps{})), newReplay(log.Name)
		}
		current.handle(event)
	})
	if err != nil {
		return nil, err
	}
	return append(applications, current.finish(gaps)), nil
}

// replay follows an application's events, and holds only the stages and executions that are under way.
type replay struct {
	tally
	stages     map[eventlog.StageKey]*stage
	executions map[int64]*execution
	openNodes  int
	// completed has the latest stages, whose killed tasks may still end.
	completed []eventlog.StageKey
}

type execution struct {
	id          int64
	description string
	situation   situation
	root        *eventlog.Node
	nodes       int
	// judged is made when it is first needed, since most of the plans of an adaptive query are not.
	judged  *plan
	stages  map[eventlog.StageKey]*stage
	running int
	ended   bool
}

func newReplay(log string) *replay {
	return &replay{tally: newTally(log), stages: map[eventlog.StageKey]*stage{}, executions: map[int64]*execution{}}
}

func (r *replay) handle(event *eventlog.Event) {
	switch e := r.executions[event.ExecutionID]; event.Kind {
	case eventlog.LogStart:
		r.SparkVersion = event.SparkVersion
	case eventlog.EnvironmentUpdate:
		r.settings = settings(nil).with(event.SparkProperties)
		r.RanOnBellows = r.RanOnBellows || r.settings.turnOnBellows()
	case eventlog.ApplicationStart:
		r.ID, r.Attempt, r.Name = event.AppID, event.AppAttempt, event.AppName
	case eventlog.ApplicationEnd:
		r.Finished = true
	case eventlog.StageSubmitted:
		r.submitStage(event)
	case eventlog.TaskEnd:
		r.endTask(event)
	case eventlog.StageCompleted:
		r.completeStage(event.Stage)
	case eventlog.ExecutionStart:
		if e != nil {
			r.settle(e)
		}
		r.startExecution(event)
	case eventlog.PlanUpdate:
		if e != nil && event.Plan != nil {
			r.setPlan(e, event.Plan)
		}
	case eventlog.ExecutionEnd:
		if e != nil {
			if e.ended = true; e.running == 0 {
				r.settle(e)
			}
		}
	}
}

func (r *replay) startExecution(event *eventlog.Event) {
	if event.Plan == nil {
		return
	}
	r.SQLExecutions++
	e := &execution{id: event.ExecutionID, description: firstWords(event.Description.Start), stages: map[eventlog.StageKey]*stage{}}
	e.situation.settings = r.settings.with(event.ModifiedConfigs)
	r.executions[e.id] = e
	r.setPlan(e, event.Plan)
	if r.openNodes <= mostOpenNodes {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(r.executions)) {
		if idle := r.executions[id]; idle != e && idle.running == 0 && r.openNodes > mostOpenNodes/2 {
			r.settle(idle)
		}
	}
}

func (r *replay) setPlan(e *execution, root *eventlog.Node) {
	r.openNodes -= e.nodes
	e.root, e.nodes, e.judged = root, countNodes(root, ""), nil
	r.openNodes += e.nodes
}

func (r *replay) planOf(e *execution) *plan {
	if e.judged == nil {
		onBellows := e.situation.settings.turnOnBellows() || countNodes(e.root, nativePrefix) > 0
		e.judged = judge(e.root, e.situation, onBellows)
		r.RanOnBellows, r.abridged = r.RanOnBellows || onBellows, r.abridged || e.judged.abridged
	}
	return e.judged
}

func countNodes(node *eventlog.Node, prefix string) (count int) {
	for i := range node.Children {
		count += countNodes(&node.Children[i], prefix)
	}
	if strings.HasPrefix(node.Name, prefix) {
		count++
	}
	return count
}

func (r *replay) submitStage(event *eventlog.Event) {
	if r.stages[event.Stage] != nil {
		return
	}
	id, err := strconv.ParseInt(event.Properties.ExecutionID, 10, 64)
	if err != nil {
		r.stages[event.Stage] = &stage{}
		return
	}
	e := r.executions[id]
	if e == nil || e.stages[event.Stage] != nil {
		return
	}
	if event.Properties.StreamingQuery != "" && !e.situation.streaming {
		e.situation.streaming, e.judged = true, nil
	}
	s := &stage{execution: e, firstPlan: r.planOf(e), updates: map[int64]float64{}}
	r.stages[event.Stage], e.stages[event.Stage] = s, s
	e.running++
}

func (r *replay) endTask(event *eventlog.Event) {
	seconds := float64(max(event.TaskMetrics.RunMillis, 0)) / 1000
	r.Tasks++
	r.TaskSeconds += seconds
	switch key := (eventlog.StageKey{ID: event.StageID, Attempt: event.StageAttempt}); {
	case r.stages[key] != nil:
		r.stages[key].addTask(event, seconds)
	case slices.Contains(r.completed, key):
		r.addFallback("Late tasks", endedLate, seconds)
	default:
		r.addFallback("Unknown tasks", notLogged, seconds)
	}
}

func (r *replay) completeStage(key eventlog.StageKey) {
	s := r.stages[key]
	if s == nil {
		return
	}
	delete(r.stages, key)
	r.completed = append(r.completed[max(0, len(r.completed)-mostCompleted):], key)
	e := s.execution
	if e == nil {
		r.addFallback("Tasks outside SQL", outsideSQL, s.seconds)
		return
	}
	s.divideBy(r.planOf(e))
	s.firstPlan = nil
	if e.running--; e.ended && e.running == 0 {
		r.settle(e)
	}
}

// settle counts an execution by its last plan, and forgets it.
func (r *replay) settle(e *execution) {
	var stages []*stage
	for _, key := range slices.SortedFunc(maps.Keys(e.stages), eventlog.StageKey.Compare) {
		e.stages[key].divideBy(r.planOf(e))
		stages = append(stages, e.stages[key])
		delete(r.stages, key)
	}
	r.addExecution(Execution{ID: e.id, Description: e.description}, stages)
	r.openNodes -= e.nodes
	delete(r.executions, e.id)
}

func (r *replay) finish(gaps eventlog.Gaps) Application {
	for _, id := range slices.Sorted(maps.Keys(r.executions)) {
		r.settle(r.executions[id])
	}
	for _, key := range slices.SortedFunc(maps.Keys(r.stages), eventlog.StageKey.Compare) {
		r.completeStage(key)
	}
	return r.report(gaps)
}

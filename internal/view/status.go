package view

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"bellows.dev/bellows/api/v1beta2"
)

const recentEvents = 15

// Status describes one application: its facts, conditions, pods and recent events.
func Status(ctx context.Context, cluster client.Reader, app *v1beta2.SparkApplication) (text string, warnings []string) {
	conditions := &View{header: "CONDITION\tSTATUS\tAGE\tREASON\tMESSAGE"}
	for _, c := range app.Status.Conditions {
		conditions.add(nil, c.Type, string(c.Status), age(c.LastTransitionTime), c.Reason, c.Message)
	}
	pods := &View{header: "POD\tSTATE\tNODE\tGPUS\tGPU FAULT"}
	for _, pod := range podsOf(app) {
		pods.add(nil, pod.PodName, string(app.Status.ExecutorState[pod.PodName]), pod.Node, strings.Join(pod.GPUs, ","), pod.GPUFault)
	}
	events, err := eventsOf(ctx, cluster, app)
	if err != nil {
		warnings = append(warnings, "events are left out: "+err.Error())
	}
	var out strings.Builder
	out.WriteString(facts(app))
	for _, table := range []*View{conditions, pods, events} {
		if len(table.rows) > 0 {
			out.WriteString("\n")
			_ = table.WriteTable(&out) // A Builder does not fail.
		}
	}
	return out.String(), warnings
}

func facts(app *v1beta2.SparkApplication) string {
	var out strings.Builder
	fact := func(name, value string) {
		const indent = 13
		if value != "" {
			fmt.Fprintf(&out, "%-*s%s\n", indent, name+":", strings.ReplaceAll(Text(strings.TrimSpace(value)), "\n", "\n"+strings.Repeat(" ", indent)))
		}
	}
	moment := func(name string, at metav1.Time) {
		if !at.IsZero() {
			fact(name, fmt.Sprintf("%s, %s ago", at.Local().Format(time.RFC3339), age(at)))
		}
	}
	status := &app.Status
	fact("Application", app.Namespace+"/"+app.Name)
	fact("State", state(app))
	fact("Cause", cause(app))
	fact("Queue", status.Queue)
	if status.PlaceInLine > 0 {
		fact("Place", fmt.Sprint(status.PlaceInLine))
	}
	moment("Created", app.CreationTimestamp)
	moment("Submitted", status.LastSubmissionAttemptTime)
	moment("Preempted", *cmp.Or(status.LastPreemptionTime, &metav1.Time{}))
	moment("Ended", status.TerminationTime)
	if status.SubmissionAttempts > 0 {
		fact("Attempts", fmt.Sprintf("%d submitted, %d run", status.SubmissionAttempts, status.ExecutionAttempts))
	}
	fact("Spark ID", status.SparkApplicationID)
	var executors []string
	counts := countExecutors(app)
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		executors = append(executors, fmt.Sprintf("%d %s", counts[state], strings.ToLower(string(state))))
	}
	fact("Executors", strings.Join(executors, ", "))
	if gpus := countGPUs(app); gpus > 0 {
		fact("GPUs", fmt.Sprint(gpus))
	}
	if status.Memory != nil {
		fact("Memory", fmt.Sprintf("%s of heap and %s for the engine in each executor", status.Memory.Heap, status.Memory.Engine))
	}
	fact("SQL", status.Acceleration)
	fact("UI", status.DriverInfo.WebUIIngressAddress)
	fact("UI service", status.DriverInfo.WebUIAddress)
	return out.String()
}

// eventsOf shows the latest events of an application and of its driver's pod, oldest first.
func eventsOf(ctx context.Context, cluster client.Reader, app *v1beta2.SparkApplication) (*View, error) {
	v := &View{header: "EVENT\tTYPE\tAGE\tOBJECT\tMESSAGE"}
	subjects := []client.MatchingFields{{"involvedObject.uid": string(app.UID)}}
	if driver := app.Status.DriverInfo.PodName; driver != "" {
		subjects = append(subjects, client.MatchingFields{"involvedObject.kind": "Pod", "involvedObject.name": driver})
	}
	var events []corev1.Event
	for _, subject := range subjects {
		var list corev1.EventList
		if err := cluster.List(ctx, &list, client.InNamespace(app.Namespace), subject); err != nil {
			return v, err
		}
		events = append(events, list.Items...)
	}
	// An earlier application of the same name had a driver of the same name.
	events = slices.DeleteFunc(events, func(event corev1.Event) bool { return lastSeen(event).Before(app.CreationTimestamp.Time) })
	slices.SortStableFunc(events, func(a, b corev1.Event) int { return lastSeen(a).Compare(lastSeen(b)) })
	for _, event := range events[max(0, len(events)-recentEvents):] {
		v.add(nil, event.Reason, event.Type, age(metav1.NewTime(lastSeen(event))), event.InvolvedObject.Name, event.Message)
	}
	return v, nil
}

// lastSeen reads the times of both versions of the events API.
func lastSeen(event corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	return cmp.Or(event.LastTimestamp.Time, event.EventTime.Time, event.CreationTimestamp.Time)
}

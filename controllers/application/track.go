package application

import (
	"context"
	"strings"
	"time"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"bellows.dev/bellows/api/v1beta2"
	"bellows.dev/bellows/controllers/condition"
	"bellows.dev/bellows/controllers/event"
	"bellows.dev/bellows/controllers/sparkpod"
	"bellows.dev/bellows/submit"
)

// track follows a submitted application's pods.
func (r *reconciler) track(ctx context.Context, a *run) error {
	driver, err := r.driver(ctx, a)
	if err != nil {
		return err
	}
	if driver != nil {
		a.noteNode(driver)
		a.app.Status.Acceleration = acceleration(driver)
	}
	if err := r.replaceFaulted(ctx, a); err != nil {
		return err
	}
	a.trackExecutors()
	if a.failedMounts, err = r.failedMounts(ctx, a); err != nil {
		return err
	}
	a.reportStuckPods(time.Now())
	a.noteEviction(driver)
	if err := r.recordGPUs(ctx, a); err != nil {
		return err
	}

	name := a.app.Status.DriverInfo.PodName
	state, failure := stateOfDriver(driver)
	switch {
	case state == a.state() || state == v1beta2.StateSubmitted:
	case state == v1beta2.StateRunning:
		a.enter(state, event.Normal("SparkDriverRunning", "Driver %s is running", name))
	case state == v1beta2.StateSucceeding:
		a.enter(state, event.Normal("SparkDriverCompleted", "Driver %s completed", name))
	case state == v1beta2.StateFailing:
		failure = r.explain(ctx, a, driver, failure)
		a.app.Status.ApplicationState.ErrorMessage = bounded(failure)
		a.app.Status.FailedRuns++
		a.enter(state, event.Warning("SparkDriverFailed", "Driver %s failed: %s", name, failure))
	default:
		a.enter(state, event.Warning("SparkDriverUnknown", "Driver %s is in an unknown state", name))
	}
	return nil
}

// The plugin writes this annotation, in diagnostics/PodSummary.scala.
const annotationAcceleration, maxAcceleration = "bellows.dev/acceleration", 512

// acceleration makes one safe line of what any code in the driver could have written.
func acceleration(driver *corev1.Pod) string {
	words := strings.FieldsFunc(driver.Annotations[annotationAcceleration], func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	return condition.Cut(redacted(strings.Join(words, " ")), maxAcceleration)
}

// usualStart is how long a driver's node goes unrecorded, in the hope that one write serves its start too.
const usualStart = 10 * time.Second

func (a *run) noteNode(driver *corev1.Pod) {
	left := usualStart - time.Since(sparkpod.PinnedAt(driver))
	if driver.Status.Phase == corev1.PodPending && left > 0 {
		a.recheck(left)
		return
	}
	a.app.Status.DriverInfo.Node = driver.Spec.NodeName
}

// driver returns the submission's driver, or nil if the API server too says that it is gone.
func (r *reconciler) driver(ctx context.Context, a *run) (*corev1.Pod, error) {
	if pod := a.pod(a.app.Status.DriverInfo.PodName); pod != nil {
		return pod, nil
	}
	var pod corev1.Pod
	err := r.live.Get(ctx, client.ObjectKey{Namespace: a.app.Namespace, Name: a.app.Status.DriverInfo.PodName}, &pod)
	if apierrors.IsNotFound(err) || err == nil && sparkpod.Submission(&pod) != a.app.Status.SubmissionID {
		return nil, nil
	}
	return &pod, err
}

func stateOfDriver(driver *corev1.Pod) (state v1beta2.ApplicationStateType, failure string) {
	if driver == nil {
		return v1beta2.StateFailing, "the driver's pod was deleted"
	}
	switch phase, failure := outcome(driver, submit.DriverContainer); phase {
	case corev1.PodRunning:
		return v1beta2.StateRunning, ""
	case corev1.PodSucceeded:
		return v1beta2.StateSucceeding, ""
	case corev1.PodFailed:
		return v1beta2.StateFailing, failure
	case corev1.PodUnknown:
		return v1beta2.StateUnknown, ""
	}
	return v1beta2.StateSubmitted, ""
}

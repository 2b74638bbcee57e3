package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The executors in a status are bounded, so that it always fits in etcd.
const (
	// MaxListedExecutors is how many have their node and GPUs listed.
	MaxListedExecutors = 200
	// MaxExecutorStates is how many have a state.
	MaxExecutorStates = 1000
)

// ConditionAdmitted is true once the whole gang is reserved. While false, its message says what is lacking.
const ConditionAdmitted = "Admitted"

// ApplicationStateType is a step in an application's life. Clients know exactly these, so none may be added.
type ApplicationStateType string

// The states. An application that waits for capacity has none.
const (
	StateNew              ApplicationStateType = ""
	StateSubmitted        ApplicationStateType = "SUBMITTED"
	StateRunning          ApplicationStateType = "RUNNING"
	StateSucceeding       ApplicationStateType = "SUCCEEDING"
	StateCompleted        ApplicationStateType = "COMPLETED"
	StateFailing          ApplicationStateType = "FAILING"
	StateFailed           ApplicationStateType = "FAILED"
	StateSubmissionFailed ApplicationStateType = "SUBMISSION_FAILED"
	StatePendingRerun     ApplicationStateType = "PENDING_RERUN"
	StateInvalidating     ApplicationStateType = "INVALIDATING"
	StateSuspending       ApplicationStateType = "SUSPENDING"
	StateSuspended        ApplicationStateType = "SUSPENDED"
	StateResuming         ApplicationStateType = "RESUMING"
	StateUnknown          ApplicationStateType = "UNKNOWN"
)

// ExecutorState is a step in an executor's life.
type ExecutorState string

// The executor states.
const (
	ExecutorPending   ExecutorState = "PENDING"
	ExecutorRunning   ExecutorState = "RUNNING"
	ExecutorCompleted ExecutorState = "COMPLETED"
	ExecutorFailed    ExecutorState = "FAILED"
	ExecutorUnknown   ExecutorState = "UNKNOWN"
)

// SparkApplicationStatus says how far an application has come.
type SparkApplicationStatus struct {
	// The application's state. It is empty while the application waits for capacity.
	// +optional
	ApplicationState ApplicationState `json:"applicationState"`
	// Why the application waits, and other things worth knowing.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// The Queue that the application counts against.
	Queue string `json:"queue,omitempty"`
	// While it waits, 1 if it is next in its queue. Absent if it cannot start whatever ends.
	PlaceInLine int32 `json:"placeInLine,omitempty"`
	// The room held for the gang on each node, from admission until the application ends.
	Reservation []NodeReservation `json:"reservation,omitempty"`

	// Where the driver runs.
	// +optional
	DriverInfo DriverInfo `json:"driverInfo"`
	// The states of up to 1,000 executors, by pod name.
	ExecutorState map[string]ExecutorState `json:"executorState,omitempty"`
	// The nodes and GPUs of up to 200 executors.
	// +kubebuilder:validation:MaxItems=200
	Executors []ExecutorInfo `json:"executors,omitempty"`
	// How each executor's memory is shared with the native engine. Absent when the engine is off.
	Memory *MemorySplit `json:"memory,omitempty"`
	// In one line, how much of this run's SQL was native. The driver reports it every half minute, and as it ends.
	Acceleration string `json:"acceleration,omitempty"`

	// Spark's own name for this run, spark.app.id.
	SparkApplicationID string `json:"sparkApplicationId,omitempty"`
	// Names this submission. Its pods carry it as a label.
	SubmissionID string `json:"submissionID,omitempty"`
	// Identifies the spec that this submission runs. An edit that changes it starts the application over.
	SpecDigest string `json:"specDigest,omitempty"`
	// How often the application was submitted since its spec last changed.
	SubmissionAttempts int32 `json:"submissionAttempts,omitempty"`
	// How often it was run since its spec last changed.
	ExecutionAttempts int32 `json:"executionAttempts,omitempty"`
	// How many of those runs failed. A run that was preempted is not among them.
	FailedRuns int32 `json:"failedRuns,omitempty"`
	// How many submissions have failed since the last that did not.
	FailedSubmissions int32 `json:"failedSubmissions,omitempty"`
	// When it was last submitted.
	// +nullable
	LastSubmissionAttemptTime metav1.Time `json:"lastSubmissionAttemptTime,omitempty,omitzero"`
	// When it was last preempted as a whole. Its age in line counts from then.
	LastPreemptionTime *metav1.Time `json:"lastPreemptionTime,omitempty"`
	// When it ended.
	// +nullable
	TerminationTime metav1.Time `json:"terminationTime,omitempty,omitzero"`
}

// ApplicationState is a state and, after a failure, its cause.
type ApplicationState struct {
	// Such as SUBMITTED, RUNNING, COMPLETED or FAILED.
	State ApplicationStateType `json:"state,omitempty"`
	// Why the application failed.
	ErrorMessage string `json:"errorMessage,omitempty"`
}

// NodeReservation is the part of a gang for which one node holds room.
type NodeReservation struct {
	// The node, or "(new node)" for those that an autoscaler is to add.
	Node string `json:"node"`
	// Whether it holds room for the driver.
	Driver bool `json:"driver,omitempty"`
	// How many executors it holds room for.
	Executors int32 `json:"executors,omitempty"`
}

// DriverInfo says where the driver runs and how its UI is reached.
type DriverInfo struct {
	// The driver's pod.
	PodName string `json:"podName,omitempty"`
	// The pod's node.
	Node string `json:"node,omitempty"`
	// The UUIDs of the pod's GPUs.
	GPUs []string `json:"gpus,omitempty"`
	// The fault of one of them, if there was one.
	GPUFault string `json:"gpuFault,omitempty"`

	// The service in front of the web UI.
	WebUIServiceName string `json:"webUIServiceName,omitempty"`
	// That service's address inside the cluster.
	WebUIAddress string `json:"webUIAddress,omitempty"`
	// That service's port.
	WebUIPort int32 `json:"webUIPort,omitempty"`
	// The ingress in front of the web UI.
	WebUIIngressName string `json:"webUIIngressName,omitempty"`
	// That ingress's URL.
	WebUIIngressAddress string `json:"webUIIngressAddress,omitempty"`
}

// ExecutorInfo says where an executor runs.
type ExecutorInfo struct {
	// The executor's pod.
	PodName string `json:"podName"`
	// The pod's node.
	Node string `json:"node,omitempty"`
	// The UUIDs of the pod's GPUs.
	GPUs []string `json:"gpus,omitempty"`
	// The fault of one of them, for which the executor is replaced.
	GPUFault string `json:"gpuFault,omitempty"`
}

// MemorySplit is how the heap that an executor asked for is divided. The parts add up to it.
type MemorySplit struct {
	// What the JVM keeps, in JVM units.
	Heap string `json:"heap"`
	// The native engine's budget, in JVM units.
	Engine string `json:"engine"`
}

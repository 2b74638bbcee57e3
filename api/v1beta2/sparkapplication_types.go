package v1beta2

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SparkApplication is one Spark job: a driver and its executors.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=sparkapp
// +kubebuilder:metadata:annotations="api-approved.kubernetes.io=https://github.com/kubeflow/spark-operator/pull/1298"
// +kubebuilder:printcolumn:name=Suspend,type=boolean,JSONPath=.spec.suspend
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=.status.applicationState.state
// +kubebuilder:printcolumn:name=Attempts,type=string,JSONPath=.status.executionAttempts
// +kubebuilder:printcolumn:name=Start,type=string,JSONPath=.status.lastSubmissionAttemptTime
// +kubebuilder:printcolumn:name=Finish,type=string,JSONPath=.status.terminationTime
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
// +kubebuilder:printcolumn:name=Admission,type=string,JSONPath=`.status.conditions[?(@.type=="Admitted")].reason`
// +kubebuilder:printcolumn:name=Queue,type=string,priority=1,JSONPath=.status.queue
// +kubebuilder:printcolumn:name=Place,type=integer,priority=1,JSONPath=.status.placeInLine
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Admitted")].message`
// +kubebuilder:printcolumn:name=Acceleration,type=string,priority=1,JSONPath=.status.acceleration
type SparkApplication struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	// What to run, and on what.
	Spec SparkApplicationSpec `json:"spec"`
	// How far the application has come.
	Status SparkApplicationStatus `json:"status,omitempty,omitzero"`
}

// SparkApplicationList is a list of applications.
//
// +kubebuilder:object:root=true
type SparkApplicationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []SparkApplication `json:"items"`
}

// ApplicationType is the language of an application.
//
// +kubebuilder:validation:Enum=Java;Python;Scala;R
type ApplicationType string

// The languages.
const (
	TypeJava   ApplicationType = "Java"
	TypePython ApplicationType = "Python"
	TypeScala  ApplicationType = "Scala"
	TypeR      ApplicationType = "R"
)

// DeployMode says where the driver runs.
//
// +kubebuilder:validation:Enum=cluster;client
type DeployMode string

// The deploy modes.
const (
	ModeCluster DeployMode = "cluster"
	ModeClient  DeployMode = "client"
)

// SparkApplicationSpec says what to run, and on what.
type SparkApplicationSpec struct {
	// The language of the main file.
	Type ApplicationType `json:"type"`
	// The release of Spark in the image, such as 4.1.2.
	SparkVersion string `json:"sparkVersion"`
	// Where the driver runs. In either mode it has a pod of its own.
	Mode DeployMode `json:"mode,omitempty"`
	// The major version of Python in the image.
	// +kubebuilder:validation:Enum="2";"3"
	PythonVersion string `json:"pythonVersion,omitempty"`
	// Keeps the application from running while true.
	Suspend *bool `json:"suspend,omitempty"`

	// The jar or script to run: local:// for a file in the image, or a URL that Hadoop can read.
	MainApplicationFile string `json:"mainApplicationFile"`
	// The class whose main method starts a Java or Scala application.
	MainClass string `json:"mainClass,omitempty"`
	// The application's own command line.
	Arguments []string `json:"arguments,omitempty"`
	// The Hadoop user to act as.
	ProxyUser string `json:"proxyUser,omitempty"`
	// Further jars, files and Maven packages.
	Deps Dependencies `json:"deps,omitempty,omitzero"`

	// The Spark image of the driver and the executors, unless they name their own.
	Image string `json:"image,omitempty"`
	// When the Spark image is pulled: Always, IfNotPresent or Never.
	ImagePullPolicy string `json:"imagePullPolicy,omitempty"`
	// The secrets that hold registry credentials.
	ImagePullSecrets []string `json:"imagePullSecrets,omitempty"`

	// Spark properties.
	SparkConf map[string]string `json:"sparkConf,omitempty"`
	// Hadoop properties, without the prefix spark.hadoop.
	HadoopConf map[string]string `json:"hadoopConf,omitempty"`
	// A config map of files such as log4j2.properties, which SPARK_CONF_DIR points to.
	SparkConfigMap string `json:"sparkConfigMap,omitempty"`
	// A config map of files such as core-site.xml, which HADOOP_CONF_DIR points to.
	HadoopConfigMap string `json:"hadoopConfigMap,omitempty"`

	// The driver's pod.
	Driver DriverSpec `json:"driver"`
	// The executors' pods.
	Executor ExecutorSpec `json:"executor"`
	// Volumes that the containers of either kind of pod may mount.
	Volumes []corev1.Volume `json:"volumes,omitempty"`
	// Labels that the nodes of the driver and of the executors must have.
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// A pod's memory beyond the heap, as a share of the heap. The default is 0.1, or 0.4 for Python and R.
	MemoryOverheadFactor string `json:"memoryOverheadFactor,omitempty"`
	// Lets Spark add and remove executors as the load changes.
	DynamicAllocation *DynamicAllocation `json:"dynamicAllocation,omitempty"`

	// Whether an application that has ended runs again.
	RestartPolicy RestartPolicy `json:"restartPolicy,omitempty,omitzero"`
	// An older spelling of restartPolicy.onFailureRetries.
	FailureRetries *int32 `json:"failureRetries,omitempty"`
	// An older spelling of restartPolicy.onSubmissionFailureRetryInterval.
	RetryInterval *int64 `json:"retryInterval,omitempty"`
	// How many seconds the object is kept once the application has ended.
	TimeToLiveSeconds *int64 `json:"timeToLiveSeconds,omitempty"`
	// Protects the running driver from voluntary eviction.
	DriverPodDisruptionBudget *bool `json:"driverPodDisruptionBudget,omitempty"`

	// Another gang scheduler to hand the pods to, such as volcano or yunikorn.
	BatchScheduler string `json:"batchScheduler,omitempty"`
	// The queue and priority to ask the gang scheduler for.
	BatchSchedulerOptions *BatchSchedulerOptions `json:"batchSchedulerOptions,omitempty"`

	// How Spark's metrics are exported.
	Monitoring *Monitoring `json:"monitoring,omitempty"`
	// The service and ingress of Spark's web UI.
	SparkUIOptions *SparkUIOptions `json:"sparkUIOptions,omitempty"`
	// Services and ingresses for other ports of the driver.
	DriverIngressOptions []DriverIngressOptions `json:"driverIngressOptions,omitempty"`
}

// Dependencies are what an application needs beside its main file.
type Dependencies struct {
	// Jars for the class paths of the driver and the executors.
	Jars []string `json:"jars,omitempty"`
	// Files to copy into each executor's working folder.
	Files []string `json:"files,omitempty"`
	// Python modules and archives for the import path.
	PyFiles []string `json:"pyFiles,omitempty"`
	// Archives to unpack into each executor's working folder.
	Archives []string `json:"archives,omitempty"`
	// Maven artifacts, as group:artifact:version, which the driver downloads.
	Packages []string `json:"packages,omitempty"`
	// Maven artifacts, as group:artifact, to leave out of the packages' dependencies.
	ExcludePackages []string `json:"excludePackages,omitempty"`
	// Further Maven repositories to find the packages in.
	Repositories []string `json:"repositories,omitempty"`
}

// DynamicAllocation bounds a changing number of executors.
type DynamicAllocation struct {
	// Turns dynamic allocation on.
	Enabled bool `json:"enabled,omitempty"`
	// The executors to start with. The largest of this, minExecutors and executor.instances counts.
	InitialExecutors *int32 `json:"initialExecutors,omitempty"`
	// The fewest executors to keep.
	MinExecutors *int32 `json:"minExecutors,omitempty"`
	// The most executors to ask for.
	MaxExecutors *int32 `json:"maxExecutors,omitempty"`
	// Keeps executors whose shuffle files are still needed. The default is true.
	ShuffleTrackingEnabled *bool `json:"shuffleTrackingEnabled,omitempty"`
	// How many milliseconds an idle executor is kept for its shuffle files.
	ShuffleTrackingTimeout *int64 `json:"shuffleTrackingTimeout,omitempty"`
}

// RestartPolicyType says which endings lead to another run.
//
// +kubebuilder:validation:Enum=Never;Always;OnFailure
type RestartPolicyType string

// The restart policies.
const (
	RestartNever     RestartPolicyType = "Never"
	RestartAlways    RestartPolicyType = "Always"
	RestartOnFailure RestartPolicyType = "OnFailure"
)

// RestartPolicy says whether an application that has ended runs again.
type RestartPolicy struct {
	// Which endings lead to another run. The default is Never.
	Type RestartPolicyType `json:"type,omitempty"`
	// How often a failed run is tried again.
	// +kubebuilder:validation:Minimum=0
	OnFailureRetries *int32 `json:"onFailureRetries,omitempty"`
	// The seconds to wait after a failed run, times the attempts so far.
	// +kubebuilder:validation:Minimum=1
	OnFailureRetryInterval *int64 `json:"onFailureRetryInterval,omitempty"`
	// How often a failed submission is tried again.
	// +kubebuilder:validation:Minimum=0
	OnSubmissionFailureRetries *int32 `json:"onSubmissionFailureRetries,omitempty"`
	// The seconds to wait after a failed submission, times the attempts so far.
	// +kubebuilder:validation:Minimum=1
	OnSubmissionFailureRetryInterval *int64 `json:"onSubmissionFailureRetryInterval,omitempty"`
}

// BatchSchedulerOptions are an application's wishes to a gang scheduler.
type BatchSchedulerOptions struct {
	// The queue to wait in.
	Queue string `json:"queue,omitempty"`
	// The PriorityClass of the whole gang.
	PriorityClassName string `json:"priorityClassName,omitempty"`
	// What the gang needs to start, in place of the sum of its pods.
	Resources corev1.ResourceList `json:"resources,omitempty"`
}

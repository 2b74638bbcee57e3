package operator

// Metrics are one plan node's counters, by the name of the SQL metric that shows them.
type Metrics map[string]int64

// Every node has OutputRows and Time.
const (
	OutputRows = "numOutputRows"
	// Time is in nanoseconds, without the time of the node's input.
	Time = "nativeTime"

	BytesRead       = "bytesRead"
	RowGroupsRead   = "rowGroupsRead"
	RowGroupsPruned = "rowGroupsPruned"
	// RowGroupsPrunedByBloomFilter are among RowGroupsPruned.
	RowGroupsPrunedByBloomFilter = "rowGroupsPrunedByBloomFilter"
	PagesPruned                  = "pagesPruned"
	StripesRead                  = "stripesRead"
	StripesPruned                = "stripesPruned"
	// SplitsInSpark counts the splits that Spark's reader served.
	SplitsInSpark = "splitsReadBySpark"

	// DataSize is about the bytes that a shuffle's or broadcast's rows would take in Spark.
	DataSize = "dataSize"

	// BuildRows and BuildTime are a join's, for the tables that the task built. The time includes the input's.
	BuildRows = "buildRows"
	BuildTime = "buildTime"

	PeakMemory = "peakMemory"
	SpillBytes = "spillSize"

	GPULaunches = "gpuLaunches"
	// GPUFallbacks, the bytes copied and the estimates, in nanoseconds, belong to the last node of a stage.
	GPUBytesUp   = "gpuBytesUp"
	GPUBytesDown = "gpuBytesDown"
	GPUFallbacks = "gpuFallbacks"
	GPUEstimate  = "gpuEstimate"
	CPUEstimate  = "cpuEstimate"
)

// These are 1 or 0. They say where a task that has a GPU ran the node, and why.
const (
	OnGPU = "gpuTasks"

	CPUUnsupported = "cpuTasksUnsupported"
	CPUSmall       = "cpuTasksSmall"
	CPUNotReady    = "cpuTasksNotReady"
	CPUCheaper     = "cpuTasksCheaper"
)

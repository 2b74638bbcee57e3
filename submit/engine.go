package submit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"bellows.dev/bellows/api/v1beta2"
)

// The properties that turn the engine on and size it.
const (
	KeyEnabled      = "spark.bellows.enabled"
	KeyEngineMemory = "spark.bellows.memory"
	KeyGPUMode      = "spark.bellows.gpu.mode"

	keyPlugins  = "spark.plugins"
	pluginClass = "dev.bellows.spark.BellowsPlugin"
)

// Where the plugin and the engine lie in an installation of Bellows. The loader is a Java agent, which
// finds the jar for its JVM's Spark beside it.
const (
	LoaderJar    = "jars/bellows-loader.jar"
	EngineBinary = "bin/bellows-executor"
)

const (
	installation = "/opt/bellows"
	// The init container cannot mount the volume on the installation that it copies from.
	injectTarget = "/mnt/bellows"
	injectVolume = "bellows"

	leastHeapMiB   = 512
	leastEngineMiB = 128
)

// AddPlugin makes Spark load the plugin from a jar, after the user's own plugins and classes.
func (p Properties) AddPlugin(jar string) {
	p.Append(keyPlugins, ",", pluginClass)
	p.Append("spark.driver.extraClassPath", ":", jar)
	p.Append("spark.executor.extraClassPath", ":", jar)
}

// addLoader gives a role's JVM the plugin for the Spark in its image, which sparkVersion often misnames.
func (r *renderer) addLoader(role *role) {
	jar := installation + "/" + LoaderJar
	r.properties.Append(role.key("extraClassPath"), ":", jar)
	r.properties.Append(role.key("defaultJavaOptions"), " ", "-javaagent:"+jar)
}

// AddEngineOverhead makes room for the engine's default budget, in a Spark whose plugins cannot.
func (p Properties) AddEngineOverhead() error {
	const keyOverhead = "spark.executor.memoryOverhead"
	s := settings{properties: maps.Clone(p)}
	offHeap := s.boolean("spark.memory.offHeap.enabled", false) && s.mebibytes("spark.memory.offHeap.size", 0, 0) >= leastEngineMiB
	heap := s.mebibytes("spark.executor.memory", mebibyteShift, 1024)
	derived := max(int64(s.decimal(keyOverhead+"Factor", "0.1", 0.1)*float64(heap)), s.mebibytes("spark.executor.minMemoryOverhead", mebibyteShift, 0), defaultOverheadMiB)
	overhead := s.mebibytes(keyOverhead, mebibyteShift, derived)
	if s.refusal != nil {
		return s.refusal
	}
	if !offHeap && !p.has(KeyEngineMemory) {
		p[keyOverhead] = jvmSize(overhead + max(heap/2, leastEngineMiB))
	}
	return nil
}

// splitMemory decides whether the engine runs, and moves its memory from the executor's heap to the
// overhead, which leaves the pod's size as it was.
func (r *renderer) splitMemory() {
	if !r.properties.has(KeyEnabled) && r.options.EngineByDefault && !slices.ContainsFunc(accelerators, r.uses) {
		r.properties[KeyEnabled] = "true"
		r.properties.setDefault(KeyGPUMode, "off") // The GPUs may be a trainer's.
	}
	switch mode := strings.ToLower(r.properties[KeyGPUMode]); mode {
	case "", "auto", "always", "off":
	default:
		r.refuse(KeyGPUMode, "%q is not a mode; use auto, always or off", r.properties[KeyGPUMode])
	}
	// Who lists the plugin may turn the engine on between queries.
	r.job.NeedsPlugin = r.properties.lists(keyPlugins, ",", pluginClass)
	if !r.boolean(KeyEnabled, false) && !r.job.NeedsPlugin {
		return
	}

	executor := &r.job.Executor
	spare := executor.HeapMiB - leastHeapMiB
	engine := r.mebibytes(KeyEngineMemory, mebibyteShift, max(min(executor.HeapMiB/2, spare), leastEngineMiB))
	if engine < leastEngineMiB {
		r.refuse(KeyEngineMemory, "%q is too little for the engine; use at least %dm", r.properties[KeyEngineMemory], leastEngineMiB)
	}
	if engine > spare {
		r.warn(r.origin("spark.executor.memory"), "%s cannot hold %dm of heap and %dm for the engine, so the application runs as stock Spark; use at least %dm",
			r.properties["spark.executor.memory"], leastHeapMiB, engine, leastHeapMiB+engine)
		r.properties[KeyEnabled] = "false"
		return
	}
	if r.boolean(KeyEnabled, false) {
		r.warnOfOtherAccelerators()
	}
	r.job.NeedsPlugin, r.job.EngineMiB = true, engine
	executor.HeapMiB -= engine
	executor.overheadMiB += engine
	r.properties["spark.executor.memory"] = jvmSize(executor.HeapMiB)
	r.properties["spark.executor.memoryOverhead"] = jvmSize(executor.overheadMiB)
	r.properties.setDefault(KeyEngineMemory, jvmSize(engine))
}

func (r *renderer) memorySplit() *v1beta2.MemorySplit {
	if r.job.EngineMiB == 0 {
		return nil
	}
	return &v1beta2.MemorySplit{Heap: jvmSize(r.job.Executor.HeapMiB), Engine: jvmSize(r.job.EngineMiB)}
}

// sqlRunsOnGPU reports whether Bellows's engine or RAPIDS will use the executors' GPUs.
func (r *renderer) sqlRunsOnGPU() bool {
	engine := r.job.EngineMiB > 0 && r.boolean(KeyEnabled, false) && !strings.EqualFold(r.properties[KeyGPUMode], "off")
	return engine || r.uses(rapids)
}

// inject has an init container copy the plugin and the engine into the pod.
func (r *renderer) inject(role *role) {
	spark := role.container()
	// With the Spark container's CPU, memory and security context, the init container leaves the pod's
	// size as it is, and passes the quotas and policies that the pod would pass without it.
	container := corev1.Container{
		Name:            InjectContainer,
		Image:           cmp.Or(r.options.Image, DefaultImage),
		ImagePullPolicy: r.options.ImagePullPolicy,
		Command:         []string{installation + "/bin/bellows", "inject", injectTarget},
		VolumeMounts:    []corev1.VolumeMount{{Name: injectVolume, MountPath: injectTarget}},
		Resources:       corev1.ResourceRequirements{Requests: cpuAndMemory(spark.Resources.Requests), Limits: cpuAndMemory(spark.Resources.Limits)},
		SecurityContext: spark.SecurityContext.DeepCopy(),

		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
	if r.job.NeedsPlugin && role.process.GPUs > 0 && !strings.EqualFold(r.properties[KeyGPUMode], "off") {
		container.Command = append(container.Command, "--nvrtc")
	}
	role.pod.Spec.InitContainers = append([]corev1.Container{container}, role.pod.Spec.InitContainers...)
	role.mount(injectVolume, installation, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	role.addPullSecrets(r.options.ImagePullSecrets)
}

func cpuAndMemory(resources corev1.ResourceList) corev1.ResourceList {
	kept := corev1.ResourceList{}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if quantity, found := resources[name]; found {
			kept[name] = quantity
		}
	}
	return kept
}

package submit_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"bellows.dev/bellows/api/v1beta2"
	"bellows.dev/bellows/submit"
)

func TestTheGangCountsAllOfAPodsMemory(t *testing.T) {
	for spec, mebibytes := range map[string]int64{
		``:                                       1024 + 384,
		`executor: {memory: 10g}`:                10240 + 1024,
		`executor: {memory: 10Gi}`:               10240 + 1024,
		`executor: {memory: "2048"}`:             2048 + 384,
		`type: Python, executor: {memory: 10G}`:  10240 + 4096,
		`executor: {memoryOverhead: 2g}`:         1024 + 2048,
		`memoryOverheadFactor: "0.5"`:            1024 + 512,
		`sparkConf: {spark.executor.memory: 2g}`: 2048 + 384,

		`memoryOverheadFactor: "0.5", sparkConf: {spark.executor.memoryOverheadFactor: "1"}`:         1024 + 1024,
		`sparkConf: {spark.executor.minMemoryOverhead: 1g}`:                                          1024 + 1024,
		`sparkConf: {spark.yarn.executor.memoryOverhead: "600"}`:                                     1024 + 600,
		`sparkConf: {spark.executor.pyspark.memory: 1g}`:                                             1024 + 384,
		`type: Python, sparkConf: {spark.executor.pyspark.memory: 1g}`:                               1024 + 409 + 1024,
		`sparkConf: {spark.memory.offHeap.size: 1g}`:                                                 1024 + 384,
		`sparkConf: {spark.memory.offHeap.enabled: "true", spark.memory.offHeap.size: "1073741824"}`: 1024 + 384 + 1024,
		`executor: {sidecars: [{name: s, resources: {limits: {memory: 100Mi}}}]}`:                    1024 + 384 + 100,
		`executor: {initContainers: [{name: i, resources: {requests: {memory: 4Gi}}}]}`:              4096,
	} {
		equal(t, spec, render(t, spec).Gang.Executor.MemoryBytes>>20, mebibytes)
	}
	equal(t, "Kubernetes's unit", render(t, `driver: {memory: 2Gi}`).Properties["spark.driver.memory"], "2048m")
}

func TestTheGangsExecutors(t *testing.T) {
	for spec, executors := range map[string]int{
		``:                         1,
		`executor: {instances: 3}`: 3,
		`sparkConf: {spark.executor.instances: "4"}`:                                    4,
		`dynamicAllocation: {enabled: true}`:                                            1,
		`dynamicAllocation: {enabled: true, minExecutors: 2}, executor: {instances: 5}`: 2,
	} {
		equal(t, spec, render(t, spec).Gang.MinExecutors, executors)
	}
}

func TestTheEngineTakesItsMemoryFromTheHeap(t *testing.T) {
	for _, c := range []struct {
		heap, conf string
		want       *v1beta2.MemorySplit
	}{
		{"8g", ``, &v1beta2.MemorySplit{Heap: "4096m", Engine: "4096m"}},
		{"12g", `spark.bellows.memory: 8g`, &v1beta2.MemorySplit{Heap: "4096m", Engine: "8192m"}},
		{"1g", ``, &v1beta2.MemorySplit{Heap: "512m", Engine: "512m"}},
		{"640m", ``, &v1beta2.MemorySplit{Heap: "512m", Engine: "128m"}},
		{"639m", ``, nil},
		{"1g", `spark.bellows.memory: 600m`, nil},
	} {
		s := render(t, `executor: {memory: `+c.heap+`}, sparkConf: {`+engineOn+`, `+c.conf+`}`)
		equal(t, c.heap, s.Memory, c.want)
		equal(t, "says that it runs as stock Spark", warns(s, "spec.executor.memory"), c.want == nil)
		equal(t, "injected", len(s.Executor.Spec.InitContainers) == 1, c.want != nil)
		if c.want == nil {
			equal(t, "heap", s.Properties["spark.executor.memory"], c.heap)
		} else {
			equal(t, "heap", s.Properties["spark.executor.memory"], c.want.Heap)
		}
	}
}

// The driver sizes executors from the properties, so those must add up to the pod without the engine.
func TestThePodKeepsItsSize(t *testing.T) {
	check(t, errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")))
	rapid.Check(t, func(r *rapid.T) {
		spec := fmt.Sprintf(`type: %s, executor: {memory: %dm, coreRequest: 50m, memoryOverhead: "%s"}`,
			rapid.SampledFrom([]string{"Scala", "Python"}).Draw(r, "type"), rapid.IntRange(640, 100_000).Draw(r, "heap"),
			rapid.SampledFrom([]string{"", "0m", "3g"}).Draw(r, "overhead"))
		stock, accelerated := render(t, spec), render(t, spec+`, sparkConf: {`+engineOn+`}`)
		var heap, overhead int64
		_, err := fmt.Sscanf(accelerated.Properties["spark.executor.memory"]+accelerated.Properties["spark.executor.memoryOverhead"], "%dm%dm", &heap, &overhead)
		if err != nil || accelerated.Gang != stock.Gang || (heap+overhead)<<20 != stock.Gang.Executor.MemoryBytes || heap < 512 {
			r.Fatalf("%dm + %dm in %+v, stock has %+v (%v)", heap, overhead, accelerated.Gang, stock.Gang, err)
		}
	})
}

func TestInjectionAppendsToWhatTheUserHas(t *testing.T) {
	app := application(t, `imagePullSecrets: [mine], executor: {initContainers: [{name: mine}]},
	  sparkConf: {`+engineOn+`, spark.plugins: Mine, spark.executor.extraClassPath: "/lib/*", spark.executor.defaultJavaOptions: -Da=b}`)
	s, err := submit.Render(app, submit.Options{Image: "registry/bellows:1", ImagePullSecrets: []string{"ours"}})
	check(t, err)
	equal(t, "plugins", s.Properties["spark.plugins"], "Mine,dev.bellows.spark.BellowsPlugin")
	equal(t, "executor class path", s.Properties["spark.executor.extraClassPath"], "/lib/*:/opt/bellows/jars/bellows-loader.jar")
	equal(t, "executor options", s.Properties["spark.executor.defaultJavaOptions"], "-Da=b -javaagent:/opt/bellows/jars/bellows-loader.jar")
	equal(t, "driver options", s.Properties["spark.driver.defaultJavaOptions"], "-javaagent:/opt/bellows/jars/bellows-loader.jar")
	equal(t, "driver class path", s.Properties["spark.driver.extraClassPath"], "/opt/bellows/jars/bellows-loader.jar")
	equal(t, "engine memory", s.Properties["spark.bellows.memory"], "512m")
	for _, pod := range []*corev1.Pod{s.Driver, s.Executor} {
		inject := pod.Spec.InitContainers[0]
		equal(t, "image", inject.Image, "registry/bellows:1")
		equal(t, "command", inject.Command, []string{"/opt/bellows/bin/bellows", "inject", inject.VolumeMounts[0].MountPath})
		equal(t, "volume", inject.VolumeMounts[0].Name, mounted(t, pod, "/opt/bellows").Name)
		equal(t, "has requests", inject.Resources.Requests.Memory().IsZero(), false)
		equal(t, "pull secrets", pod.Spec.ImagePullSecrets, []corev1.LocalObjectReference{{Name: "mine"}, {Name: "ours"}})
	}
}

func TestOnlyAPodThatMayUseItsGPUGetsTheCompiler(t *testing.T) {
	for mode, want := range map[string]bool{"auto": true, `"off"`: false} {
		s := render(t, `executor: {`+oneGPU+`}, sparkConf: {`+engineOn+`, spark.bellows.gpu.mode: `+mode+`}`)
		equal(t, "executor, "+mode, slices.Contains(s.Executor.Spec.InitContainers[0].Command, "--nvrtc"), want)
		equal(t, "driver, "+mode, slices.Contains(s.Driver.Spec.InitContainers[0].Command, "--nvrtc"), false)
	}
}

func TestTheEngineIsNeverASurprise(t *testing.T) {
	withDefault := func(spec string) *submit.Submission {
		s, err := submit.Render(application(t, spec), submit.Options{EngineByDefault: true})
		check(t, err)
		return s
	}
	trainer := `executor: {cores: 4, ` + oneGPU + `}`
	byDefault := withDefault(trainer)
	equal(t, "enabled", byDefault.Properties["spark.bellows.enabled"], "true")
	equal(t, "GPU mode", byDefault.Properties["spark.bellows.gpu.mode"], "off")
	equal(t, "task amount", byDefault.Properties[taskKey], "1")
	equal(t, "GPU mode when asked for", withDefault(trainer + `, sparkConf: {` + engineOn + `}`).Properties["spark.bellows.gpu.mode"], "")

	for _, off := range []*submit.Submission{render(t, trainer), withDefault(`sparkConf: {spark.bellows.enabled: "false"}`)} {
		equal(t, "untouched", off.Properties["spark.plugins"]+off.Properties["spark.executor.extraClassPath"]+off.Properties["spark.executor.memoryOverhead"], "")
		equal(t, "split", off.Memory, nil)
		equal(t, "init containers", off.Driver.Spec.InitContainers, nil)
	}
}

func TestAnotherAcceleratorKeepsItsApplication(t *testing.T) {
	for _, test := range []struct{ name, loads, switchKey string }{
		{"RAPIDS", `spark.plugins: "a.B, com.nvidia.spark.SQLPlugin"`, "spark.rapids.sql.enabled"},
		{"Auron", `spark.sql.extensions: org.apache.spark.sql.auron.AuronSparkSessionExtension`, "spark.auron.enable"},
		{"Comet", `spark.plugins: org.apache.spark.CometPlugin`, "spark.comet.enabled"},
		{"Comet", `spark.sql.extensions: org.apache.comet.CometSparkSessionExtensions`, "spark.comet.enabled"},
		{"Gluten", `spark.plugins: org.apache.gluten.GlutenPlugin`, "spark.gluten.enabled"},
	} {
		with := func(more string) *submit.Submission {
			s, err := submit.Render(application(t, `sparkConf: {`+test.loads+more+`}`), submit.Options{EngineByDefault: true})
			check(t, err)
			return s
		}
		alone, both, idle := with(""), with(", "+engineOn), with(", "+test.switchKey+`: "false"`)
		equal(t, test.name+" alone", alone.Memory, nil)
		equal(t, "warnings of "+test.name+" alone", alone.Warnings, nil)
		equal(t, "the engine beside an idle "+test.name, idle.Properties["spark.bellows.enabled"], "true")
		equal(t, "warnings of an idle "+test.name, idle.Warnings, nil)
		if both.Memory == nil || !strings.Contains(fmt.Sprint(both.Warnings), "loads "+test.name+" beside") {
			t.Errorf("%s with the engine gives the split %v and the warnings %q", test.name, both.Memory, both.Warnings)
		}
	}
}

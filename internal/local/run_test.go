package local

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"bellows.dev/bellows/api/v1beta2"
	"bellows.dev/bellows/gpu/nvml/nvmltest"
	"bellows.dev/bellows/internal/install"
	"bellows.dev/bellows/submit"
)

// echoingSubmit prints what spark-submit would have acted on.
const echoingSubmit = `#!/bin/sh
cat "$2"
sed -n 's/^spark.*discoveryScript=//p' "$2" | while read -r script; do echo "${script##*/} $("$script")"; done
shift 2
printf 'argument %s\n' "$@"
echo "devices $CUDA_VISIBLE_DEVICES"
echo "greeting $GREETING"
exit "${STATUS:-0}"
`

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)); err != nil {
		t.Fatal(err)
	}
}

// machine has 4 CPUs, no driver, Bellows, a manifest's folder with main.py, and a Spark that only echoes.
func machine(t *testing.T) *Run {
	t.Setenv(visibleDevices, "")
	os.Unsetenv(visibleDevices)
	t.Setenv("SPARK_CONF_DIR", "")
	home, bellows, folder := t.TempDir(), t.TempDir(), t.TempDir()
	write(t, filepath.Join(home, "bin", "spark-submit"), echoingSubmit)
	write(t, filepath.Join(home, "jars", "spark-core_2.13-4.1.2.jar"), "")
	for _, jar := range []string{submit.LoaderJar, install.PluginJar("3.5"), install.PluginJar("4.1")} {
		write(t, filepath.Join(bellows, jar), "")
	}
	write(t, filepath.Join(bellows, submit.EngineBinary), "")
	write(t, filepath.Join(folder, "main.py"), "")
	spark, err := FindSpark(home)
	if err != nil {
		t.Fatal(err)
	}
	return &Run{Spark: spark, Bellows: install.Root(bellows), Folder: folder, CPUs: 4, NVMLLibrary: filepath.Join(folder, "absent.so")}
}

// start runs a Python application, and returns all that was printed and the error.
func start(t *testing.T, run *Run, spec string, overrides ...string) (string, error) {
	t.Helper()
	app := &v1beta2.SparkApplication{Spec: v1beta2.SparkApplicationSpec{Type: v1beta2.TypePython, MainApplicationFile: "local:///opt/app/main.py"}}
	if err := errors.Join(yaml.UnmarshalStrict([]byte("{"+spec+"}"), &app.Spec), Override(app, overrides)); err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	run.Stdout, run.Stderr = &output, &output
	err := run.Application(t.Context(), app)
	if err != nil {
		output.WriteString(err.Error())
	}
	return output.String(), err
}

// expect checks that output holds each text, or lacks one that starts with "!".
func expect(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if wanted, lacks := strings.CutPrefix(text, "!"); strings.Contains(output, wanted) == lacks {
			t.Errorf("want %q in:\n%s", text, output)
		}
	}
}

const gpuJob = `executor: {instances: 3, cores: 2, memory: 4g, gpu: {name: nvidia.com/gpu, quantity: 1}}, sparkConf: {spark.bellows.enabled: "true"}`

func TestWithNoGPUTheRequestIsDropped(t *testing.T) {
	run := machine(t)
	output, _ := start(t, run, gpuJob+`, arguments: ["a b", --conf], driver: {env: [{name: GREETING, value: hello}]}`)
	expect(t, output, "no NVIDIA driver, so the GPU request is dropped", "!resource.gpu", "!spark.kubernetes",
		"spark.master=local[4,4]\n", "spark.driver.memory=2048m\n", "spark.bellows.memory=2048m\n", "greeting hello\n",
		"spark.driver.extraClassPath="+filepath.Join(string(run.Bellows), "jars/bellows-spark-4.1.jar"),
		"argument "+filepath.Join(run.Folder, "main.py")+"\nargument a b\nargument --conf\n")
}

func TestExecutorsGetTheHealthyVisibleGPUs(t *testing.T) {
	gpus := nvmltest.GPUs(1, 4)
	driver := nvmltest.New(t, gpus...)
	run := machine(t)
	run.NVMLLibrary = driver.Library

	output, _ := start(t, run, gpuJob+`, driver: {gpu: {name: nvidia.com/gpu, quantity: 1}}`)
	expect(t, output, "spark.master=local-cluster[1,6,6144]\n", "spark.task.resource.gpu.amount=0.5\n", "spark.worker.resource.gpu.amount=3\n",
		`worker-gpus.sh {"name": "gpu", "addresses": ["0", "1", "2"]}`, `driver-gpus.sh {"name": "gpu", "addresses": ["3"]}`)

	if err := driver.Lose(1); err != nil {
		t.Fatal(err)
	}
	t.Setenv(visibleDevices, "3,1,"+gpus[0].UUID)
	output, _ = start(t, run, gpuJob)
	expect(t, output, "GPUs for 2 of the 3 executors", "devices "+gpus[3].UUID+","+gpus[0].UUID+"\n", "local-cluster[1,4,4096]")

	output, _ = start(t, run, gpuJob, "spark.executor.resource.gpu.amount=3")
	expect(t, output, "asks for 3 GPUs, and this machine has 2", "!argument")

	t.Setenv(visibleDevices, "")
	output, _ = start(t, run, gpuJob)
	expect(t, output, "CUDA_VISIBLE_DEVICES names no healthy GPU", "!resource.gpu")
}

func TestFilesAreFoundOnThisMachine(t *testing.T) {
	run := machine(t)
	write(t, filepath.Join(run.Spark.Home, "examples", "pi.py"), "")
	write(t, filepath.Join(run.Folder, "lib", "env.zip"), "")
	output, _ := start(t, run, `mainApplicationFile: "local:///opt/spark/examples/pi.py", deps: {archives: ["lib/env.zip#env", "s3a://b/x.zip"]}`)
	expect(t, output, "argument "+run.Spark.Home+"/examples/pi.py\n", "spark.archives="+run.Folder+"/lib/env.zip#env,s3a://b/x.zip\n")

	output, _ = start(t, run, `mainApplicationFile: "local:///opt/app/other.py"`)
	expect(t, output, "spec.mainApplicationFile", "looked for /opt/app/other.py and "+run.Folder+"/other.py")
}

func TestConfReplacesTheManifestsFields(t *testing.T) {
	output, _ := start(t, machine(t), gpuJob, "spark.executor.memory=8g", "spark.executor.instances=1", "spark.a=b=c,d")
	expect(t, output, "spark.bellows.memory=4096m\n", "local[2,4]", "spark.a=b=c,d\n", "!no effect")
}

func TestFailuresComeBack(t *testing.T) {
	run := machine(t)
	t.Setenv("STATUS", "7")
	_, err := start(t, run, ``)
	if exit, isExit := errors.AsType[*exec.ExitError](err); !isExit || exit.ExitCode() != 7 {
		t.Errorf("got %v, want status 7", err)
	}
	output, _ := start(t, run, ``, "spark.task.resource.gpu.amount=0.6")
	expect(t, output, "use 0.5 or 1", "!argument")
}

func TestSpark35GetsItsOwnJarAndRoomForTheEngine(t *testing.T) {
	run := machine(t)
	run.Spark.Version, run.Spark.ScalaVersion = "3.5.6-vendor-1", "2.12"
	for defaults, want := range map[string]string{
		"":                                    "896m",
		"spark.executor.memory 10g":           "6144m",
		"spark.executor.minMemoryOverhead 1g": "1536m",
		"spark.executor.memory=2g\nspark.executor.memoryOverhead 100":     "1124m",
		"spark.bellows.memory 2g":                                         "",
		"spark.memory.offHeap.enabled true\nspark.memory.offHeap.size 3g": "",
	} {
		write(t, filepath.Join(run.Spark.Home, "conf", "spark-defaults.conf"), defaults)
		properties, err := run.Spark.EngineProperties(run.Bellows)
		if got := properties["spark.executor.memoryOverhead"]; err != nil || got != want {
			t.Errorf("%q gives an overhead of %q (%v), want %q", defaults, got, err, want)
		}
		expect(t, properties.File(), "/jars/bellows-spark-3.5.jar\n")
	}
	write(t, filepath.Join(run.Spark.Home, "conf", "spark-defaults.conf"), "spark.executor.memory 1.5g")
	if _, err := run.Spark.EngineProperties(run.Bellows); err == nil || !strings.Contains(err.Error(), `spark.executor.memory: "1.5g"`) {
		t.Errorf("got %v", err)
	}
}

func TestEnginePropertiesNeedAPatchThatThePluginAccepts(t *testing.T) {
	run := machine(t)
	run.Spark.ScalaVersion = "2.12"
	for version, isRefused := range map[string]bool{"3.5.0": true, "3.5.1-vendor-2": true, "3.5.2": true, "3.5.3": false, "3.5.10": false} {
		run.Spark.Version = version
		_, err := run.Spark.EngineProperties(run.Bellows)
		if (err != nil) != isRefused || isRefused && !strings.Contains(err.Error(), "needs Spark 3.5.3") {
			t.Errorf("%s: got %v", version, err)
		}
	}
}

func TestAnUnknownSparkRunsWithTheLoaderAlone(t *testing.T) {
	run := machine(t)
	run.Spark.Version = "5.0.0"
	output, err := start(t, run, ``, "spark.bellows.enabled=true")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, output, "spark.driver.extraClassPath="+filepath.Join(string(run.Bellows), submit.LoaderJar))
}

func TestEnginePropertiesKeepSparksDefaults(t *testing.T) {
	run := machine(t)
	write(t, filepath.Join(run.Spark.Home, "conf", "spark-defaults.conf"), "#spark.plugins Old\r\nspark.plugins  A,\\\r\n  B\r\nspark.driver.extraClassPath = /lib/*\r\n"+
		`spark.master yarn`+"\n"+`spark.hadoop.my-key a\\b é`)
	properties, err := run.Spark.EngineProperties(run.Bellows)
	if err != nil {
		t.Fatal(err)
	}
	jar := filepath.Join(string(run.Bellows), "jars/bellows-spark-4.1.jar")
	expect(t, properties.File(), "spark.bellows.enabled=true\n", "spark.plugins=A,B,dev.bellows.spark.BellowsPlugin\n",
		"spark.driver.extraClassPath=/lib/*:"+jar+"\n", "spark.executor.extraClassPath="+jar+"\n",
		"spark.master=yarn\n", `spark.hadoop.my-key=a\\b \u00e9`)

	run.Spark.Version = "3.5.5"
	if _, err := run.Spark.EngineProperties(run.Bellows); err == nil {
		t.Error("Spark 3.5.5 for Scala 2.13 was accepted")
	}
	for _, home := range []string{"", run.Folder} {
		if _, err := FindSpark(home); err == nil || !strings.Contains(err.Error(), "SPARK_HOME") {
			t.Errorf("%q: got %v", home, err)
		}
	}
}

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"bellows.dev/bellows/api/v1beta2"
	"bellows.dev/bellows/submit"
)

// workload is a kind of application in the soak.
type workload struct {
	name    string
	app     func(c *cluster, name string) *v1beta2.SparkApplication
	victims []victim
	// finish lets the application end, and checks what it did.
	finish func(s *soak, c *cluster, name string)
}

var everyQuery = []string{"q1", "q6", "shuffled", "broadcast", "rewritten"}

// Three of these want GPUs, of which there are two, so some wait in line.
var workloads = []workload{
	{
		name: "simd", victims: []victim{engineVictim, executorVictim}, finish: finishQueries(true),
		app: func(c *cluster, name string) *v1beta2.SparkApplication { return c.queryApp(name, 0, everyQuery...) },
	},
	{
		name: "gang", victims: []victim{engineVictim, executorVictim}, finish: finishQueries(true),
		app: func(c *cluster, name string) *v1beta2.SparkApplication {
			app := c.queryApp(name, 0, everyQuery...)
			app.Spec.Executor.GPU = c.load(tpchManifest, name).Spec.Executor.GPU
			return app
		},
	},
	{
		name: "cuda", victims: []victim{engineVictim, executorVictim},
		app: func(c *cluster, name string) *v1beta2.SparkApplication {
			app := c.queryApp(name, 0, "q6")
			app.Spec.Executor.GPU, app.Spec.Executor.Instances = c.load(tpchManifest, name).Spec.Executor.GPU, new(int32(1))
			c.addEmulator(app, node2GPUs[0].UUID, node2GPUs[1].UUID)
			return app
		},
		finish: func(s *soak, c *cluster, name string) {
			c.releaseQueries(name)
			if last := s.checkAnswers(c, name, true, []string{"q6"}); last.GPULaunches == 0 {
				c.Errorf("the last query of %s launched no kernel", name)
			}
		},
	},
	{
		name: "stock", victims: []victim{executorVictim}, finish: finishQueries(false),
		app: func(c *cluster, name string) *v1beta2.SparkApplication {
			app := c.queryApp(name, 0, everyQuery...)
			delete(app.Spec.SparkConf, "spark.bellows.enabled")
			app.Spec.Executor.Instances = new(int32(1))
			return app
		},
	},
	{
		name: "java", victims: []victim{executorVictim},
		app: func(c *cluster, name string) *v1beta2.SparkApplication { return c.busyApp(name, "") },
		finish: func(_ *soak, c *cluster, name string) {
			c.awaitWorking(name, 1)
			c.release(name)
		},
	},
	{name: "r", app: (*cluster).rApp, finish: func(_ *soak, c *cluster, name string) { c.checkR(name) }},
}

// answer is a line from soak.py.
type answer struct {
	Query                        string
	Answer                       []string
	Native                       bool
	TasksRunBySpark, GPULaunches int
}

const (
	answerPrefix = "soak: "
	onlyWarnings = `rootLogger = warn, console
appender.console.type = Console
appender.console.name = console
appender.console.target = SYSTEM_ERR
`
)

func ownFolder(app string) string { return filepath.Join(files, "soak", app) }

// queryApp runs soak.py on the engine, with two executors and no GPU.
func (c *cluster) queryApp(name string, pause time.Duration, queries ...string) *v1beta2.SparkApplication {
	own := ownFolder(name)
	c.must(errors.Join(os.MkdirAll(own, 0o777), os.Chmod(own, 0o777)))
	c.Cleanup(func() { os.RemoveAll(own) })

	app := c.load(tpchManifest, name)
	app.Spec.MainApplicationFile = "local:///opt/tpch/soak.py"
	app.Spec.Arguments = append([]string{app.Spec.Arguments[0], own, fmt.Sprint(pause.Seconds())}, queries...)
	app.Spec.Executor.GPU = nil
	// Spark's log of each task would be most of what grows on the disks.
	logging := filepath.Join(own, "log4j2.properties")
	c.must(os.WriteFile(logging, []byte(onlyWarnings), 0o644))
	app.Spec.SparkConf["spark.executor.extraJavaOptions"] = "-Dlog4j2.configurationFile=" + logging
	app.Spec.SparkConf["spark.log.level"] = "WARN"
	mount(app, &app.Spec.Driver.SparkPodSpec, "own", corev1.VolumeMount{MountPath: own})
	mount(app, &app.Spec.Executor.SparkPodSpec, "own", corev1.VolumeMount{MountPath: own})
	return app
}

func collectionLog(app, role string) string { return filepath.Join(ownFolder(app), role+".gc") }

// residentApp keeps little of its history for the UI, so that Spark's own heap levels off early.
func (c *cluster) residentApp() *v1beta2.SparkApplication {
	app := c.queryApp(resident, 2*time.Second, everyQuery...)
	app.Spec.Executor.Instances = new(int32(1))
	for _, kept := range []string{"sql.ui.retainedExecutions", "ui.retainedJobs", "ui.retainedStages"} {
		app.Spec.SparkConf["spark."+kept] = "30"
	}
	for _, role := range []string{submit.RoleExecutor, submit.RoleDriver} {
		app.Spec.SparkConf["spark."+role+".extraJavaOptions"] += " -Xlog:gc:file=" + collectionLog(resident, role)
	}
	return app
}

func finishQueries(native bool) func(*soak, *cluster, string) {
	return func(s *soak, c *cluster, name string) {
		c.releaseQueries(name)
		s.checkAnswers(c, name, native, everyQuery)
	}
}

func (c *cluster) awaitAnswer(name string) {
	c.Helper()
	c.awaitApp(name, "answering", func(v1beta2.SparkApplicationStatus) bool { return strings.Contains(c.driverLog(name), answerPrefix) })
}

func (c *cluster) releaseQueries(name string) {
	c.Helper()
	c.must(os.WriteFile(filepath.Join(ownFolder(name), "release"), nil, 0o644))
	c.awaitState(name, v1beta2.StateCompleted)
}

// whileResting calls a function while the application runs no query.
func (c *cluster) whileResting(name string, do func()) {
	c.Helper()
	rest := filepath.Join(ownFolder(name), "rest")
	awaitResting := func(want bool) {
		c.awaitApp(name, fmt.Sprint("resting=", want), func(v1beta2.SparkApplicationStatus) bool {
			_, err := os.Stat(filepath.Join(ownFolder(name), "resting"))
			return (err == nil) == want
		})
	}
	c.must(os.WriteFile(rest, nil, 0o644))
	awaitResting(true)
	do()
	c.must(os.Remove(rest))
	awaitResting(false)
}

// checkAnswers checks every answer of a finished application against DuckDB's, and returns the last.
func (s *soak) checkAnswers(c *cluster, name string, native bool, queries []string) (last answer) {
	c.Helper()
	count := 0
	for line := range strings.Lines(c.run("kubectl", "logs", name+"-driver")) {
		if strings.Contains(line, "Lost task") && strings.Contains(line, "Lost the Bellows engine") {
			s.count(lostTasks, 1)
		}
		text, found := strings.CutPrefix(line, answerPrefix)
		if !found {
			continue
		}
		last = answer{}
		c.must(json.Unmarshal([]byte(text), &last))
		count++
		want := answer{Query: last.Query, Answer: textAfter(s.answers, last.Query+" answer: "), Native: native, GPULaunches: last.GPULaunches}
		c.equal(fmt.Sprintf("answer %d of %s", count, name), want, last)
	}
	if count == 0 || count%len(queries) != 0 {
		c.Errorf("%s gave %d answers, which is not whole rounds of %v", name, count, queries)
	}
	s.count("answers compared with DuckDB's", count)
	return last
}

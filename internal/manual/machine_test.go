package manual_test

import (
	"flag"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bellows.dev/bellows/internal/manual"
	"bellows.dev/bellows/internal/toolcache"
)

var built = flag.Bool("built", false, "dist/ has the command, the engine and the plugin")

func needBuild(t *testing.T) {
	t.Helper()
	if !*built {
		t.Skip("make test-manual builds the programs and runs this")
	}
}

func tool(t *testing.T, name string) string {
	t.Helper()
	folder, err := toolcache.Fetch(name)
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

const job = `from pyspark.sql import SparkSession
total = SparkSession.builder.getOrCreate().sql("SELECT sum(id) AS total FROM range(1000)")
print(total.collect())
total.explain()
`

func TestCommandsOnAMachine(t *testing.T) {
	needBuild(t)
	s := manual.NewShell(t, manual.Machine, "--master yarn --deploy-mode cluster", "--master local")
	s.Env = []string{
		"SPARK_HOME=" + filepath.Join(tool(t, "spark"), "pyspark"), "SPARK_CONF_DIR=" + t.TempDir(), "SPARK_LOCAL_IP=127.0.0.1",
		"JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dspark.ui.enabled=false",
	}
	s.Write("job.py", job)
	s.Write("spark-events/app", strings.TrimSuffix(sources(t, "internal/qualify/testdata/spark-4.1.zstd"), "\n"))
	s.Write("nodes.csv", "sn,cpu_milli,memory_mib,gpu\nn1,8000,8192,1\n")
	s.Write("pods.csv", "name,cpu_milli,memory_mib,num_gpu,gpu_milli\np1,1000,1024,1,1000\n")

	s.Block("render", "kind: Pod", "nvidia.com/gpu")
	s.Block("qualify", "STAYS IN SPARK")
	s.Run("cat report.html", "<table")
	s.Block("simulate", "best-fit")
	s.Run("cat out.csv out.svg", "p1,n1,0", "<svg")
	s.Block("standalone", " the\n")
	s.Block("run", "Pi is roughly 3.1")
	s.Block("conf", "total=499500", "BellowsHashAggregate")
	s.Block("jar-alone", "total=499500", "BellowsHashAggregate")
}

func TestCommandsInSentencesExist(t *testing.T) {
	needBuild(t)
	mention := regexp.MustCompile(`^(?:kubectl )?bellows(?:( [a-z][a-z-]*)| -)`)
	helps := map[string]string{}
	for _, page := range manual.Pages(t) {
		for _, span := range codeSpan.FindAllStringSubmatch(page.Prose, -1) {
			parts := mention.FindStringSubmatch(span[1])
			if parts == nil {
				continue
			}
			subcommand := parts[1] // Empty where the flags are those of bellows itself.
			if helps[subcommand] == "" {
				help, _ := exec.Command(filepath.Join(toolcache.Root(), "dist", "bin", "bellows"), strings.Fields(subcommand+" --help")...).Output()
				helps[subcommand] = string(help)
			}
			for _, word := range append(regexp.MustCompile(` --?[a-z-]+`).FindAllString(span[1], -1), "  bellows"+subcommand) {
				if !strings.Contains(helps[subcommand], word) {
					t.Errorf("%s: the help of %q lacks %q", page.Path, span[1], word)
				}
			}
		}
	}
}

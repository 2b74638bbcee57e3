package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"text/tabwriter"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"bellows.dev/bellows/submit"
)

const (
	operatorSubject = "operator"
	agentSubject    = "agent"
	leastSamples    = 6
)

// gauge is a kind of figure. It is flat while it grows by no more than its slack and a share of itself.
type gauge struct {
	name         string
	slack, share float64
	// leastLeak is a growth in each wave that must fail, however few the waves are.
	leastLeak float64
}

var (
	memoryGauge     = gauge{"memory (MiB)", 8, 0.1, math.Inf(1)}
	heapGauge       = gauge{"live heap (MiB)", 8, 0.1, math.Inf(1)}
	descriptorGauge = gauge{"descriptors", 3, 0, 1}
	diskGauge       = gauge{"disk (MiB)", 8, 0, math.Inf(1)}
)

// series is one gauge of one subject, after each wave.
type series struct {
	subject string
	gauge   gauge
	values  []float64
	// pids are the processes that the values came from.
	pids []int
}

type figures []*series

func (c *cluster) measure(f *figures) {
	c.Helper()
	add := func(subject string, p process) {
		f.add(subject, memoryGauge, float64(p.memoryKiB)/1024, p.pid)
		f.add(subject, descriptorGauge, float64(p.descriptors), p.pid)
	}
	add(operatorSubject, c.onlyProcess(c.systemPod(c.leader(), "node1"), "bellows-operator"))
	add(agentSubject, c.onlyProcess(c.systemPod("bellows-agent", "node2"), "bellows-agent"))
	add("engine", c.onlyProcess(c.residentPod(submit.RoleExecutor), engineVictim.program))
	// A JVM's resident size grows to its limit by design, so what survives a collection is judged.
	for _, role := range []string{submit.RoleExecutor, submit.RoleDriver} {
		jvm := c.onlyProcess(c.residentPod(role), "java")
		f.add(role+"'s JVM", heapGauge, c.liveHeapMiB(collectionLog(resident, role)), jvm.pid)
		f.add(role+"'s JVM", descriptorGauge, float64(jvm.descriptors), jvm.pid)
	}
	for _, node := range []string{"node1", "node2"} {
		f.add(node, diskGauge, c.diskMiB(filepath.Join(c.state, node)), 0)
	}
}

func (c *cluster) residentPod(role string) corev1.Pod {
	c.Helper()
	pods := c.runningPods(jobs, client.MatchingLabels{submit.LabelAppName: resident, submit.LabelRole: role})
	if len(pods) != 1 {
		c.Fatalf("%s has %d pods as its %s", resident, len(pods), role)
	}
	return pods[0]
}

var fullCollection = regexp.MustCompile(`Pause Full \(System\.gc\(\)\) \d+M->(\d+)M`)

func (c *cluster) liveHeapMiB(log string) float64 {
	c.Helper()
	text, err := os.ReadFile(log)
	c.must(err)
	collections := fullCollection.FindAllSubmatch(text, -1)
	if len(collections) == 0 {
		c.Fatalf("%s has no full collection", log)
	}
	size, err := strconv.ParseFloat(string(collections[len(collections)-1][1]), 64)
	c.must(err)
	return size
}

// diskMiB covers a node's images, containers, volumes and container logs.
func (c *cluster) diskMiB(folder string) float64 {
	var blocks int64
	c.must(filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		var stat syscall.Stat_t
		if err = errors.Join(err, syscall.Lstat(path, &stat)); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		blocks += stat.Blocks
		return err
	}))
	return float64(blocks) * 512 / (1 << 20)
}

func (f *figures) add(subject string, gauge gauge, value float64, pid int) {
	i := slices.IndexFunc(*f, func(s *series) bool { return s.subject == subject && s.gauge == gauge })
	if i < 0 {
		i, *f = len(*f), append(*f, &series{subject: subject, gauge: gauge})
	}
	s := (*f)[i]
	s.values, s.pids = append(s.values, value), append(s.pids, pid)
}

// forget starts afresh for processes that were killed.
func (f figures) forget(subjects ...string) {
	for _, s := range f {
		if slices.Contains(subjects, s.subject) {
			s.values, s.pids = nil, nil
		}
	}
}

func (f figures) suffice() bool {
	return len(f) > 0 && !slices.ContainsFunc(f, func(s *series) bool { return len(s.values) < leastSamples })
}

func (f figures) latest() string {
	var parts []string
	for _, s := range f {
		parts = append(parts, fmt.Sprintf("%s %s %.0f", s.subject, s.gauge.name, s.values[len(s.values)-1]))
	}
	return strings.Join(parts, ", ")
}

// judge compares each series' last third with its middle one. The first third is for warming up.
func (f figures) judge() (table string, faults []string) {
	var text strings.Builder
	writer := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(writer, "SUBJECT\tFIGURE\tSAMPLES\tFIRST THIRD\tMIDDLE\tLAST\tLIMIT\tPEAK")
	for _, s := range f {
		n := len(s.values)
		if n < leastSamples {
			faults = append(faults, fmt.Sprintf("%s: %d samples of %s are too few", s.subject, n, s.gauge.name))
			continue
		}
		first, middle, last := median(s.values[:n/3]), median(s.values[n/3:n-n/3]), median(s.values[n-n/3:])
		wavesApart := float64(n-n/3) / 2
		limit := middle*(1+s.gauge.share) + min(s.gauge.slack, s.gauge.leastLeak*wavesApart*0.9)
		fmt.Fprintf(writer, "%s\t%s\t%d\t%.1f\t%.1f\t%.1f\t%.1f\t%.1f\n", s.subject, s.gauge.name, n, first, middle, last, limit, slices.Max(s.values))
		if last > limit {
			faults = append(faults, fmt.Sprintf("%s: %s grows: %.1f", s.subject, s.gauge.name, s.values))
		}
		if slices.Min(s.pids) != slices.Max(s.pids) {
			faults = append(faults, fmt.Sprintf("%s: restarted without a kill, as processes %v", s.subject, s.pids))
		}
	}
	writer.Flush()
	return text.String(), faults
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func TestFiguresTellALeakFromNoise(t *testing.T) {
	for _, test := range []struct {
		name  string
		gauge gauge
		value func(wave int) (value float64, pid int)
		fault string
	}{
		{"warming up", memoryGauge, func(wave int) (float64, int) { return float64(min(wave, 5) * 40), 1 }, ""},
		{"a spike", diskGauge, func(wave int) (float64, int) { return float64(900 + wave/17*500), 1 }, ""},
		{"a descriptor a wave", descriptorGauge, func(wave int) (float64, int) { return float64(10 + wave), 1 }, "grows"},
		{"3 MiB a wave", memoryGauge, func(wave int) (float64, int) { return float64(40 + 3*wave), 1 }, "grows"},
		{"2 MiB a wave", diskGauge, func(wave int) (float64, int) { return float64(3000 + 2*wave), 0 }, "grows"},
		{"a crash", memoryGauge, func(wave int) (float64, int) { return 40, wave / 9 }, "restarted"},
	} {
		var f figures
		for wave := range 18 {
			value, pid := test.value(wave)
			f.add("subject", test.gauge, value, pid)
		}
		_, faults := f.judge()
		if got := strings.Join(faults, "\n"); (got == "") != (test.fault == "") || !strings.Contains(got, test.fault) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.fault)
		}
	}
}

func TestADescriptorAWaveFailsAShortSoakToo(t *testing.T) {
	var f figures
	for wave := range 18 {
		f.add("subject", descriptorGauge, float64(10+wave), 1)
		if _, faults := f.judge(); f.suffice() && len(faults) == 0 {
			t.Errorf("it passes %d waves", wave+1)
		}
	}
}

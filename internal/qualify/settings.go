package qualify

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	keyEnabled      = "spark.bellows.enabled"
	keyEngineMemory = "spark.bellows.memory"
	keyGPUMode      = "spark.bellows.gpu.mode"
	keyPlugins      = "spark.plugins"
	keyEncryption   = "spark.io.encryption.enabled"
	keyHeap         = "spark.executor.memory"
	keyGPUs         = "spark.executor.resource.gpu.amount"

	// Under this share, the heap that the engine takes is likely to cost more than it gains.
	worthwhileShare = 0.2
	// A remedy is suggested once its cause has this share.
	notableShare                 = 0.01
	leastHeapMiB, leastEngineMiB = 512, 128
)

// settings are the few properties that matter here. The others, which may be secrets, are never kept.
type settings map[string]string

func (s settings) with(properties map[string]string) settings {
	merged := settings{}
	maps.Copy(merged, s)
	for _, key := range []string{keyEnabled, keyEngineMemory, keyGPUMode, keyPlugins, keyEncryption, keyHeap, keyGPUs, legacyWrite.remedy.Key} {
		if value, isSet := properties[key]; isSet {
			merged[key] = strings.TrimSpace(value)
		}
	}
	return merged
}

func (s settings) isTrue(key string) bool { return strings.EqualFold(s[key], "true") }

func (s settings) turnOnBellows() bool {
	return s.isTrue(keyEnabled) && strings.Contains(s[keyPlugins], "BellowsPlugin")
}

var heapSize = regexp.MustCompile(`^(\d{1,9})(?:([kmgt])i?b?)?$`)

// heapMiB is zero if the log does not say.
func (s settings) heapMiB() int64 {
	match := heapSize.FindStringSubmatch(strings.ToLower(s[keyHeap]))
	if match == nil {
		return 0
	}
	number, _ := strconv.ParseInt(match[1], 10, 64)
	return number << (10 * strings.Index("kmgt", cmp.Or(match[2], "m"))) >> 10
}

func (t *tally) suggest(a *Application) []Setting {
	gains := map[Setting]float64{}
	for c, seconds := range t.fallbacks {
		if c.reason.remedy != (Setting{}) {
			gains[c.reason.remedy] += share(seconds, a.TaskSeconds)
		}
	}
	maps.DeleteFunc(gains, func(_ Setting, gain float64) bool { return gain < notableShare })
	reachable := a.NativeShare
	for _, gain := range gains {
		reachable += gain
	}
	suggestions := []Setting{}
	if reachable < worthwhileShare {
		return suggestions
	}
	if !a.RanOnBellows {
		suggestions = append(suggestions, Setting{keyEnabled, "true", "Turns the engine on. Outside the operator, bellows conf prints the rest."})
		suggestions = append(suggestions, t.suggestMemory(reachable)...)
	}
	hasGPUs := t.settings[keyGPUs] != "" && t.settings[keyGPUs] != "0"
	switch {
	case a.GPU.Verdict == likely && !hasGPUs:
		suggestions = append(suggestions, Setting{keyGPUs, "1", "Try it with and without. The operator derives the other GPU settings."})
	case a.GPU.Verdict == unlikely && hasGPUs && t.settings[keyGPUMode] == "":
		suggestions = append(suggestions, Setting{keyGPUMode, "off", "Leaves the executors' GPUs to the application's own code."})
	}
	return append(suggestions, slices.SortedFunc(maps.Keys(gains), func(a, b Setting) int { return cmp.Compare(a.Key, b.Key) })...)
}

// suggestMemory is silent where the default, half of the heap, fits.
func (t *tally) suggestMemory(nativeShare float64) []Setting {
	caches := slices.ContainsFunc(slices.Collect(maps.Keys(t.fallbacks)), func(c cause) bool { return c.operator == "InMemoryTableScan" })
	switch heap := t.settings.heapMiB(); {
	case heap == 0 || t.settings[keyEngineMemory] != "":
	case heap < leastHeapMiB+leastEngineMiB:
		return []Setting{{keyHeap, "1g", "The executor is too small for both a heap and the engine."}}
	case heap >= 2*leastHeapMiB && (caches || nativeShare < 0.5):
		return []Setting{{keyEngineMemory, fmt.Sprintf("%dm", heap/4), "A quarter of the heap in place of half, since Spark keeps a cache or most of the work."}}
	}
	return nil
}

package device

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/join"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/sorting"
	"bellows.dev/bellows/engine/sortkey"
	"bellows.dev/bellows/engine/vector"
	sources "bellows.dev/bellows/kernels/cuda"
)

const (
	outOfMemory    = 2
	illegalAddress = 700
	launchRefused  = 701
	lostGPU        = 999
)

// trust skips the self-test.
func (r *rig) trust(t *testing.T) {
	device, err := r.resolve(r.address)
	if err != nil {
		t.Fatal(err)
	}
	r.verdicts[device] = nil
}

// failEachCall runs a stage once for each of its first driver calls and compilations, with that one failing. Units run side
// by side, so a number may mean another call from one run to the next.
func failEachCall(t *testing.T, codes []int, calls int, prepare func(*testing.T, *rig), build staged) {
	want, pool := runOnCPU(build), memory.NewPool(64<<20)
	for _, code := range codes {
		noticed := 0
		for nth, more := 1, true; more && nth <= calls; nth++ {
			more = t.Run(fmt.Sprintf("%d/call %d", code, nth), func(t *testing.T) {
				r := newEmulatedRig(t)
				// Without race detection and with one device, the many runs are quick.
				t.Setenv("BELLOWS_EMULATOR_RACES", "0")
				t.Setenv("BELLOWS_EMULATOR_LOG", "")
				t.Setenv("NVIDIA_VISIBLE_DEVICES", r.uuid)
				r.address, r.pool = "0", pool
				prepare(t, r)
				happened := r.machine.FailCall(nth, code)
				got := r.runOnGPU(build)
				agrees(t, got, want)
				logged, counted := strings.Count(r.log.String(), "fell back"), int(got.metrics[operator.GPUFallbacks])
				if more = happened(); !more && (counted != 0 || got.metrics[operator.GPULaunches] == 0) {
					t.Errorf("with no fault, got %v", got.metrics)
				}
				// A broken device also fails the stage above a merge.
				if broken := code == illegalAddress || code == lostGPU; logged > counted || logged == 0 && counted > 0 || counted > 1 && !broken {
					t.Errorf("got %v, and the log\n%s", got.metrics, &r.log)
				} else if held := r.machine.Held(); held != 0 && !broken {
					// A broken context releases nothing until the process ends.
					t.Errorf("%d resources were not released", held)
				}
				if held := r.pool.InUse(); held != 0 || len(r.residents) != 0 {
					t.Errorf("%d bytes of host memory and %d tables were not released", held, len(r.residents))
				}
				noticed += min(counted, 1)
			}) && more
		}
		if noticed < 10 {
			t.Errorf("the code %d made only %d stages fall back", code, noticed)
		}
	}
}

var allFaults = []int{outOfMemory, launchRefused, illegalAddress, lostGPU}

func TestEmulatedFaultAtEveryDriverCall(t *testing.T) {
	sample, err := sampleFile(100)
	if err != nil {
		t.Fatal(err)
	}
	inUnitsOf := func(bytes float64) func(*testing.T, *rig) {
		return func(t *testing.T, r *rig) {
			r.maxUnitBytes = bytes
			r.trust(t)
		}
	}
	t.Run("scan, shared join, aggregate and top-k", func(t *testing.T) {
		failEachCall(t, allFaults, math.MaxInt, inUnitsOf(8<<10), func(task *operator.Task) Stage {
			scan := sampleScan(task, sample, 2)
			c, j := expr.Columns(scan.Types), sampleJoin(scan.Types, samplePairs(task, 128, 1024))
			j.Spec.Type = join.ProbeOuter
			sums := expr.Aggregation{Keys: []*expr.Expr{expr.Column(4, bigint)}, Functions: []*expr.Aggregate{aggregateOf("sum", expr.ANSI, c[3])}}
			top := sorting.Spec{Types: sums.Output(), Keys: []int{0}, Orders: []sortkey.Order{{}}, Limit: 5}
			return Stage{scan, stepsOf(Filter{predicate("lt", c[2], constant(double, 1))}, j, Aggregate{sums}, Sort{top})}
		})
	})
	t.Run("full outer join and sort", func(t *testing.T) {
		failEachCall(t, []int{outOfMemory, illegalAddress}, math.MaxInt, inUnitsOf(16_000), func(task *operator.Task) Stage {
			probe := samplePairs(task, 1100, 64)
			j := sampleJoin(probe.Types, samplePairs(task, 100, 256))
			j.Spec.Type = join.FullOuter
			order := sorting.Spec{Types: j.output(nil), Keys: []int{2}, Orders: []sortkey.Order{{}}, Limit: sorting.NoLimit}
			return Stage{probe, stepsOf(j, Sort{order})}
		})
	})
	// The later calls of the self-test are those of any stage.
	t.Run("start-up", func(t *testing.T) {
		failEachCall(t, allFaults, 30, func(*testing.T, *rig) {}, q6(2400).over(source{batches: lineitem(t, 10, 4)}))
	})
}

// The CPU must go on from every kind of state that the GPU emitted.
func TestEmulatedFaultAfterTheFirstUnits(t *testing.T) {
	r, stage, batches := newEmulatedRig(t), mixedStage(0), mixedBatches(t, 4, 12_000)
	r.maxUnitBytes = smallUnit
	all := r.check(t, stage, batches...).units
	r.machine.FailCall(1500, launchRefused)
	if got := r.checkFallback(t, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", stage, batches...).units; got < 2 || got >= all {
		t.Errorf("the fault came after %d of %d units", got, all)
	}
}

func TestEmulatedMissingPiecesAreNamed(t *testing.T) {
	batches := lineitem(t, 500, 4)
	for cause, breakRig := range map[string]func(*rig){
		"spark.bellows.gpu.driverLibrary":  func(r *rig) { r.with("/absent/libcuda.so.1", r.machine.Library) },
		"spark.bellows.gpu.nvrtcLibrary":   func(r *rig) { r.with(r.machine.Library, "/absent/libnvrtc.so.13") },
		"too old or the wrong library":     func(r *rig) { r.with("libm.so.6", r.machine.Library) },
		"CUDA_ERROR_NO_DEVICE":             func(*rig) { t.Setenv("NVIDIA_VISIBLE_DEVICES", "none") },
		`the GPU address "4" names none`:   func(r *rig) { r.address = "4" },
		"NVRTC_ERROR_COMPILATION":          func(*rig) { t.Setenv("BELLOWS_EMULATOR_FAIL", "nvrtcCompileProgram:6") },
		"CUDA_ERROR_OUT_OF_MEMORY":         func(r *rig) { t.Setenv("BELLOWS_EMULATOR_MEMORY", "1000"); r.trust(t) },
		"spark.bellows.memory has no room": func(r *rig) { r.pool = memory.NewPool(600 << 10) },
	} {
		r := newEmulatedRig(t)
		breakRig(r)
		for range 2 {
			if got := r.checkFallback(t, cause, q6(2400), batches...); got.metrics[operator.GPULaunches] != 0 {
				t.Errorf("%s: got %v", cause, got.metrics)
			}
		}
	}
}

// miscalculate makes every device's self-test lose a carry.
func (r *rig) miscalculate(t *testing.T) {
	devices, err := r.devices()
	if err != nil {
		t.Fatal(err)
	}
	for _, device := range devices {
		for _, source := range selfTestSources(t) {
			withoutCarry := strings.Replace(source, "carry = before + operand < operand", "carry = 0", 1)
			r.cubins[shape{sha256.Sum256([]byte(source)), device.Architecture}] = r.compilation(withoutCarry, device.Architecture)
		}
	}
}

func TestDeviceThatMiscalculatesIsNeverUsed(t *testing.T) {
	r := newRig(t)
	r.miscalculate(t)
	for range 2 {
		if got := r.checkFallback(t, errWrongAnswer.Error(), q6(2400), lineitem(t, 100, 4)...); got.metrics[operator.GPULaunches] != 0 {
			t.Errorf("got %v", got.metrics)
		}
		clear(r.cubins)
	}
}

func TestEmulatedBugsPlantedInTheLibraryAreCaught(t *testing.T) {
	for name, bug := range map[string][2]string{
		"a missing atomic":    {"atomicAdd(&sizes[groups[row]], 1u)", "sizes[groups[row]]++"},
		"a missing barrier":   {"count, position);\n    }\n    __syncthreads();", "count, position);\n    }"},
		"a row past the end":  {"FOR_EACH(row, rows) flags[row] = slots", "FOR_EACH(row, rows + 1) flags[row] = slots"},
		"an unstable scatter": {"digit_places[digit] + before;", "digit_places[digit];"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newEmulatedRig(t)
			r.replaceInLibrary(t, bug[0], bug[1])
			r.checkFallback(t, "the self-test of "+r.uuid+" failed: cuStreamSynchronize failed", q6(2400), lineitem(t, 100, 4)...)
		})
	}
}

func TestEarlierErrorWins(t *testing.T) {
	r, b, x := newRig(t), newBatcher(t), expr.Column(0, integer)
	stage := query{Input: []vector.Type{integer}, Steps: []Operation{Project{x, ansi("remainder", integer, x, x)}}}
	stage.Aggregation.Keys = []*expr.Expr{x}
	unreadable := errors.New("the file is corrupt")
	if got := r.onGPU(stage, source{[]*vector.Batch{b.batch([]vector.Value{number(integer, 1)})}, unreadable}); !errors.Is(got.err, unreadable) || got.units != 1 {
		t.Errorf("got %v after %d units", got.err, got.units)
	}
	var rowError *expr.RowError
	if got := r.onGPU(stage, source{[]*vector.Batch{b.batch([]vector.Value{number(integer, 0)})}, unreadable}); !errors.As(got.err, &rowError) {
		t.Errorf("got %v", got.err)
	}
}

func TestEmulatedTasksUseTheirOwnGPUs(t *testing.T) {
	r, stage := newEmulatedRig(t), q6(2400).over(source{batches: lineitem(t, 10_000, 4)})
	first, second := r.machine.UUIDs[3], r.machine.UUIDs[0]
	t.Setenv("NVIDIA_VISIBLE_DEVICES", first+","+second)
	addresses := []string{"0", "0", first, "1"}
	outcomes := make([]outcome, len(addresses))
	var tasks sync.WaitGroup
	for i, address := range addresses {
		tasks.Go(func() { outcomes[i] = r.run(Always, address, stage) })
	}
	tasks.Wait()
	for _, got := range outcomes {
		agrees(t, got, runOnCPU(stage))
	}
	// Each device has also run one self-test.
	each := int(outcomes[0].metrics[operator.GPULaunches])
	if got := r.machine.Launches(t); len(got) != 2 || each == 0 || got[first]-got[second] != 2*each || got[second] <= each {
		t.Errorf("got the launches %v from tasks of %d\n%s", got, each, &r.log)
	}
}

func (r *rig) replaceInLibrary(t *testing.T, old, planted string) {
	if strings.Count(sources.Library, old) != 1 {
		t.Fatalf("the library does not have %q once", old)
	}
	const emulated = 90
	r.cubins[shape{sha256.Sum256([]byte(sources.Library)), emulated}] = r.compilation(strings.Replace(sources.Library, old, planted, 1), emulated)
}

package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"bellows.dev/bellows/api/v1beta2"
	"bellows.dev/bellows/submit"
)

var (
	soakMinutes = flag.Uint("soak-minutes", 0, "how long TestSoak lasts")
	soakSeed    = flag.Uint64("soak-seed", 0, "the seed of its applications and kills, or 0 for a new one")
)

const (
	// resident is the application that runs throughout, and is never a victim.
	resident    = "resident"
	appsPerWave = 2
	lostTasks   = "tasks lost with an engine"
)

// soak runs applications in waves, kills their parts and Bellows's, and takes measures between the waves.
type soak struct {
	random *rand.Rand
	// answers are DuckDB's.
	answers string
	deck    []workload
	figures figures

	mutex sync.Mutex
	tally map[string]int
}

func TestSoak(t *testing.T) {
	if os.Getenv("BELLOWS_E2E_STATE") == "" || *soakMinutes == 0 {
		t.Skip("make soak runs this")
	}
	seed := cmp.Or(*soakSeed, rand.Uint64N(1e9)+1)
	t.Logf("SOAK_SEED=%d", seed)
	c := connect(t)
	c.install()
	defer c.dumpOnFailure()
	c.startInspectors()
	c.buildJavaApp()
	s := &soak{random: rand.New(rand.NewPCG(seed, 0)), answers: c.prepareTPCH(), tally: map[string]int{}}

	c.apply(c.residentApp())
	c.awaitAnswer(resident)
	bare := c.objectCounts()

	length, start := time.Duration(*soakMinutes)*time.Minute, time.Now()
	measure := func() {
		c.whileResting(resident, func() { c.measure(&s.figures) })
		c.Logf("%s in: %s", time.Since(start).Round(time.Second), s.figures.latest())
	}
	for wave := 1; !c.Failed() && time.Since(start) < length; wave++ {
		// A process that keeps being killed could hide any leak, so only the first third kills the operator and the agent.
		killSystem := time.Since(start) < length/3
		s.wave(c, wave, killSystem)
		c.await("the wave's pods, services and config maps to go", func() bool { return c.objectCounts() == bare })
		c.await("the GPUs to be free", func() bool { return len(c.holders("node2")) == 0 })
		if killSystem {
			s.figures.forget(operatorSubject, agentSubject)
		}
		measure()
	}
	// A short soak has too few waves, so the rest of its samples come after rounds of the resident alone.
	for !c.Failed() && !s.figures.suffice() {
		measure()
	}

	c.releaseQueries(resident)
	s.checkAnswers(c, resident, true, everyQuery)
	c.checkPods(resident, 1)
	for _, name := range slices.Sorted(maps.Keys(s.tally)) {
		c.Logf("%6d %s", s.tally[name], name)
	}
	// A kill may come just as a task ends, but not every time.
	if kills := s.tally["kills of an "+engineVictim.name]; kills >= 3 && s.tally[lostTasks] == 0 {
		c.Errorf("none of %d kills of an engine met a task", kills)
	}
	table, faults := s.figures.judge()
	c.Logf("in %s:\n%s", time.Since(start).Round(time.Second), table)
	for _, fault := range faults {
		c.Error(fault)
	}
}

// wave draws every random number before anything runs, so that a seed gives the same plan.
func (s *soak) wave(c *cluster, number int, killSystem bool) {
	var running sync.WaitGroup
	for range appsPerWave {
		workload := s.draw()
		name := fmt.Sprintf("wave%d-%s", number, workload.name)
		kills := s.planKills(workload.victims)
		running.Go(func() { c.step(name, func(c *cluster) { s.runApplication(c, name, workload, kills) }) })
	}
	for _, victim := range []struct {
		name string
		kill func(*cluster)
	}{{"operator", (*cluster).killLeader}, {"agent", (*cluster).killAgent}} {
		delay := s.delay(time.Minute)
		if killSystem {
			running.Go(func() {
				c.step(fmt.Sprintf("wave%d-kill-%s", number, victim.name), func(c *cluster) {
					time.Sleep(delay)
					victim.kill(c)
					s.count("kills of the "+victim.name, 1)
				})
			})
		}
	}
	running.Wait()
}

// runApplication allows no rerun, so that none can hide a failure.
func (s *soak) runApplication(c *cluster, name string, workload workload, kills []kill) {
	c.apply(workload.app(c, name))
	for _, kill := range kills {
		c.killInExecutor(name, kill)
		s.count("kills of an "+kill.victim.name, 1)
	}
	workload.finish(s, c, name)
	c.equal("the state of "+name, v1beta2.StateCompleted, c.status(name).ApplicationState.State)
	c.equal("drivers ever made for "+name, 1, len(c.pods.of(name, submit.RoleDriver)))
	s.count("applications of the kind "+workload.name, 1)
}

// draw deals every workload once before it repeats any.
func (s *soak) draw() workload {
	if len(s.deck) == 0 {
		for _, i := range s.random.Perm(len(workloads)) {
			s.deck = append(s.deck, workloads[i])
		}
	}
	drawn := s.deck[0]
	s.deck = s.deck[1:]
	return drawn
}

func (s *soak) delay(longest time.Duration) time.Duration {
	return time.Duration(s.random.Int64N(int64(longest)))
}

func (s *soak) count(what string, number int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.tally[what] += number
}

package memory_test

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"bellows.dev/bellows/engine/memory"
)

func patient() error { return nil }

// megabytes builds a value of some size, and counts that it did.
func megabytes(size int, builds *int) func(*memory.Account) (any, error) {
	return func(account *memory.Account) (any, error) {
		*builds++
		var buffer memory.Buffer[byte]
		return buffer.Resize(account, size<<20-memory.Padding), nil
	}
}

func TestASharedValueIsEvictedOnlyWhenIdleAndInTheWay(t *testing.T) {
	pool, builds := memory.NewPool(16<<20), 0
	account := pool.NewAccount()
	defer account.Close()
	share := func() func() {
		_, release, err := account.Share("table", patient, megabytes(8, &builds))
		if err != nil {
			t.Fatal(err)
		}
		return release
	}
	share()()
	release := share()
	if !account.Allows(4<<20) || account.Allows(5<<20) || builds != 1 || pool.InUse() != 8<<20 {
		t.Fatalf("in use: %d builds, %d bytes", builds, pool.InUse())
	}
	if release(); !account.Allows(4<<20) || pool.InUse() != 8<<20 {
		t.Fatalf("idle: %d bytes", pool.InUse())
	}
	if !account.Allows(12<<20) || pool.InUse() != 0 {
		t.Fatalf("in the way of a request: %d bytes", pool.InUse())
	}
	share()()
	var buffer memory.Buffer[byte]
	if buffer.Resize(account, 12<<20); builds != 2 || pool.InUse() != account.Held() {
		t.Fatalf("in the way of an allocation: %d builds, %d bytes", builds, pool.InUse())
	}
}

func TestFinishedQueriesDoNotPileUpTheirTables(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, builds := memory.NewPool(1<<30), 0
		use := func(name string) {
			_, release, err := pool.NewAccount().Share(name, patient, megabytes(1, &builds))
			if err != nil {
				t.Fatal(err)
			}
			release()
		}
		for query := range 20 {
			time.Sleep(25 * time.Second)
			use("the table of a long query")
			use(fmt.Sprint(query))
		}
		if builds != 1+20 || pool.InUse() != (1+3)<<20 {
			t.Errorf("%d builds, %d bytes", builds, pool.InUse())
		}
	})
}

func TestAWaiterTakesOverFromABuilderThatGivesUp(t *testing.T) {
	cancelled := errors.New("cancelled")
	for name, giveUp := range map[string]func() (any, error){
		"error":   func() (any, error) { return nil, cancelled },
		"nothing": func() (any, error) { return nil, nil },
		"panic":   func() (any, error) { panic(cancelled) },
	} {
		pool, builds := memory.NewPool(16<<20), 0
		building, waiting := make(chan bool), make(chan bool, 1000)
		go func() {
			defer func() { _ = recover() }()
			_, _, _ = pool.NewAccount().Share("table", patient, func(account *memory.Account) (any, error) {
				_, _ = megabytes(4, new(int))(account)
				building <- true
				<-waiting
				return giveUp()
			})
		}()
		<-building
		if _, _, err := pool.NewAccount().Share("table", func() error { return cancelled }, nil); !errors.Is(err, cancelled) {
			t.Errorf("%s: a cancelled waiter got %v", name, err)
		}
		value, _, err := pool.NewAccount().Share("table", func() error { waiting <- true; return nil }, megabytes(1, &builds))
		if value == nil || err != nil || builds != 1 || pool.InUse() != 1<<20 {
			t.Errorf("%s: got %v, %d builds and %d bytes", name, err, builds, pool.InUse())
		}
	}
}

package memory

import (
	"slices"
	"time"
)

const (
	// These two bound what finished queries leave behind while memory is plentiful.
	maximumIdle  = 64
	idleLifetime = time.Minute

	waitInterval = 20 * time.Millisecond
)

// sharedValue is something that one task builds and others read, such as a broadcast join's table.
type sharedValue struct {
	name    string
	account *Account
	// value is nil until built is closed, and stays so if the builder gave up.
	value     any
	built     chan struct{}
	users     int
	idleSince time.Time
}

// Share returns the pool's value of a name, and a function to call once when done with it. If there
// is none, it calls build with an account of the value's own. A value that nobody uses stays until
// memory is short, or until the first allocation after a minute. When build returns nil, fails or
// panics, nothing is kept, and a caller that was waiting for it builds in turn. Waiting ends when check fails.
func (a *Account) Share(name string, check func() error, build func(*Account) (any, error)) (value any, release func(), err error) {
	for {
		shared, mine := a.pool.claim(name)
		if mine {
			err = a.pool.build(shared, build)
		} else {
			err = shared.wait(check)
		}
		if err == nil && shared.value != nil {
			return shared.value, func() { a.pool.leave(shared) }, nil
		}
		if a.pool.leave(shared); mine || err != nil {
			return nil, nil, err
		}
	}
}

func (p *Pool) claim(name string) (shared *sharedValue, mine bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if shared = p.shared[name]; shared == nil {
		account := &Account{pool: p, blocks: map[*byte][]byte{}, shared: true}
		shared, mine = &sharedValue{name: name, account: account, built: make(chan struct{})}, true
		p.shared[name] = shared
	}
	shared.users++
	p.idle = slices.DeleteFunc(p.idle, func(other *sharedValue) bool { return other == shared })
	return shared, mine
}

func (p *Pool) build(shared *sharedValue, build func(*Account) (any, error)) error {
	defer func() {
		if shared.value == nil {
			shared.account.Close()
			p.mutex.Lock()
			defer p.mutex.Unlock()
			delete(p.shared, shared.name)
		}
		close(shared.built)
	}()
	value, err := build(shared.account)
	if err == nil {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		shared.value = value
	}
	return err
}

func (s *sharedValue) wait(check func() error) error {
	for {
		select {
		case <-s.built:
			return nil
		case <-time.After(waitInterval):
			if err := check(); err != nil {
				return err
			}
		}
	}
}

func (p *Pool) leave(shared *sharedValue) {
	p.mutex.Lock()
	if shared.users--; shared.users == 0 && shared.value != nil {
		shared.idleSince = time.Now()
		p.idle = append(p.idle, shared)
	}
	p.mutex.Unlock()
	p.evict(0, p.limit)
}

// evict drops idle shared values, the longest idle first, until none is stale and size more bytes fit under a ceiling.
func (p *Pool) evict(size, ceiling int64) {
	for {
		p.mutex.Lock()
		if len(p.idle) == 0 || len(p.idle) <= maximumIdle && p.inUse+size <= ceiling && time.Since(p.idle[0].idleSince) < idleLifetime {
			p.mutex.Unlock()
			return
		}
		oldest := p.idle[0]
		p.idle = slices.Delete(p.idle, 0, 1)
		delete(p.shared, oldest.name)
		p.mutex.Unlock()
		oldest.account.Close()
	}
}

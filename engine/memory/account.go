package memory

// Account holds one fragment's blocks. Only one goroutine may use it at a time.
type Account struct {
	pool   *Pool
	blocks map[*byte][]byte
	held   int64
	peak   int64
	parked int64
	// shared marks the account of a value that outlives its task. It takes no part in the fair shares.
	shared bool
}

// NewAccount opens an account. Close returns all that it holds.
func (p *Pool) NewAccount() *Account {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.accounts++
	return &Account{pool: p, blocks: map[*byte][]byte{}}
}

// Allows reports whether the account may grow by size bytes and stay within its fair share. A
// quarter of the pool is kept back for what cannot spill, such as the buffers of a task that starts later.
func (a *Account) Allows(size int64) bool {
	p := a.pool
	shared := p.limit - p.limit/4
	p.evict(size, shared)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	sharers := p.accounts
	if a.shared {
		sharers = 2
	}
	return a.held+size <= shared/sharers && p.inUse+size <= shared
}

// Park asks to keep size more bytes of compressed data in memory rather than on disk. They may take
// a quarter of the account's share, even while the operator that spills them still fills the rest.
func (a *Account) Park(size int64) bool {
	p := a.pool
	p.mutex.Lock()
	defer p.mutex.Unlock()
	shared := p.limit - p.limit/4
	if a.parked+size > shared/p.accounts/4 || p.inUse+size > shared {
		return false
	}
	a.parked += size
	return true
}

// Unpark undoes Park.
func (a *Account) Unpark(size int64) { a.parked -= size }

// Pool returns where the account's memory comes from.
func (a *Account) Pool() *Pool { return a.pool }

// Budget returns the most that all accounts of the pool hold together.
func (a *Account) Budget() int64 { return a.pool.limit }

// Held returns the bytes that the account holds.
func (a *Account) Held() int64 { return a.held }

// Peak returns the most that the account has held.
func (a *Account) Peak() int64 { return a.peak }

// Close frees every block of the account. Nothing made from its buffers may be read afterwards.
func (a *Account) Close() {
	if a.blocks == nil {
		return
	}
	for _, block := range a.blocks {
		a.release(block)
	}
	if a.blocks = nil; a.shared {
		return
	}
	a.pool.mutex.Lock()
	defer a.pool.mutex.Unlock()
	a.pool.accounts--
}

func (a *Account) allocate(size int) []byte {
	a.pool.evict(int64(sizeClass(size)), a.pool.limit)
	block := a.pool.take(sizeClass(size))
	a.blocks[&block[0]] = block
	a.held += int64(len(block))
	a.peak = max(a.peak, a.held)
	return block
}

func (a *Account) release(block []byte) {
	delete(a.blocks, &block[0])
	a.held -= int64(len(block))
	a.pool.give(block)
}

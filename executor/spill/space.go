package spill

import (
	"hash/maphash"
	"math"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/types"
)

// Space is the memory and the temporary file of one statement. It is safe for concurrent use.
type Space struct {
	limit int
	held  atomic.Int64
	seed  maphash.Seed // of partitions
	file  file
}

const unlimited = math.MaxInt

// Open begins a statement that may hold so many bytes. The file is made at the first need.
func (s *Space) Open(engine *storage.Engine, limit int) {
	if s.file.engine, s.limit, s.seed = engine, limit, maphash.MakeSeed(); !engine.CanSpill() {
		s.limit = unlimited
	}
}

// PutIn says where the file of an open space goes.
func (s *Space) PutIn(tablespace storage.TablespaceID) { s.file.tablespace = tablespace }

// Close removes the file, once every goroutine is done with it. The space may be opened again.
func (s *Space) Close() {
	s.held.Store(0)
	s.file.close()
}

// Bounded reports whether there is a budget.
func (s *Space) Bounded() bool { return s.limit != unlimited }

// Spilled reports whether anything has been written.
func (s *Space) Spilled() bool {
	s.file.mu.Lock()
	defer s.file.mu.Unlock()
	return s.file.temp != nil
}

// extentSize is how many bytes a tape collects before it writes them.
func (s *Space) extentSize() int { return min(max(s.limit/512, 4<<10), 64<<10) }

// Usage counts the bytes that were moved to and from the file.
type Usage struct{ Read, Written int }

// Account is one goroutine's stake in a space.
type Account struct {
	// Waiter, unless nil, is said to wait while the file is read or written.
	Waiter waitevent.Waiter

	space *Space
	usage *Usage
	held  int
}

// Account returns an account that holds nothing, and adds what it reads and writes to usage.
func (s *Space) Account(usage *Usage) Account { return Account{space: s, usage: usage} }

// Space is the space that the account is in.
func (a *Account) Space() *Space { return a.space }

// BatchBytes is about the most that a batch should hold, unless it has only one row.
const BatchBytes = 1 << 20

// Hold records that the account now has so many rows and bytes, and reports whether it may keep them.
func (a *Account) Hold(rows, bytes int) bool {
	if !a.space.Bounded() {
		return true
	}
	if bytes != a.held {
		a.space.held.Add(int64(bytes - a.held))
		a.held = bytes
	}
	return int(a.space.held.Load()) <= a.space.limit || bytes <= a.space.limit/leastShare || rows <= 1 || rows <= types.BatchSize && bytes <= BatchBytes
}

// leastShare keeps those who come first from starving the others.
const leastShare = 16

// Release records that the account holds nothing.
func (a *Account) Release() {
	if a.held != 0 {
		a.Hold(0, 0)
	}
}

// Room is how many bytes the account could hold now.
func (a *Account) Room() int {
	return max(a.space.limit-int(a.space.held.Load())+a.held, a.space.limit/leastShare)
}

// FanIn is how many tapes the account can read at once.
func (a *Account) FanIn() int { return min(max(a.Room()/(4*a.space.extentSize()), 16), 256) }

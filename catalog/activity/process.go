package activity

import (
	"cmp"
	"context"
	"maps"
	"math"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/types"
)

// ProcessKind is pg_stat_activity.backend_type.
type ProcessKind string

// The kinds of process.
const (
	ClientBackend    ProcessKind = "client backend"
	AutovacuumWorker ProcessKind = "autovacuum worker"
	ParallelWorker   ProcessKind = "parallel worker"
	Startup          ProcessKind = "startup"
	WalReceiver      ProcessKind = "walreceiver"
	WalSender        ProcessKind = "walsender"
)

// State is pg_stat_activity.state.
type State string

// The states.
const (
	Active            State = "active"
	Idle              State = "idle"
	IdleInTransaction State = "idle in transaction"
	IdleInFailure     State = "idle in transaction (aborted)"
)

// Status is what a process is doing.
type Status struct {
	State              State
	Query, Application string
	// TransactionStart is zero between transactions.
	TransactionStart, QueryStart, StateChange time.Time
	// Transactions counts those that it has begun.
	Transactions uint64
	Counts       SessionCounts
}

// QuerySize is track_activity_query_size. As in PostgreSQL, a query is cut to one byte less.
const QuerySize = 1024

// ClipQuery returns as much of a query as is shown, in memory that does not keep the rest.
func ClipQuery(query string) string {
	if len(query) < QuerySize {
		return query
	}
	return strings.Clone(query[:QuerySize-1])
}

// Process is a session or a worker, as others see it. Its fields do not change once it is listed.
type Process struct {
	PID, LeaderPID int32
	Kind           ProcessKind
	Database       types.OID
	Role           types.OID      // that logged in, or 0
	Client         netip.AddrPort // zero unless it came over TCP
	Started        time.Time
	// Cancel stops its statement and Terminate ends it, with the cause. Neither waits.
	Cancel, Terminate context.CancelCauseFunc

	list  *Processes
	gone  chan struct{}
	waits waitevent.Slot

	mu     sync.Mutex // which only those who look at the process contend for
	status Status
	task   Task
}

// Publish says what the process is doing.
func (p *Process) Publish(status *Status) {
	p.mu.Lock()
	p.status = *status
	p.mu.Unlock()
}

// Status returns what was last published.
func (p *Process) Status() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.status
}

// Waits returns where the process publishes its waits. A nil Process publishes none.
func (p *Process) Waits() *waitevent.Slot {
	if p == nil {
		return nil
	}
	return &p.waits
}

// AddWorker lists a parallel worker of the process, unless that is nil.
func (p *Process) AddWorker(stop context.CancelCauseFunc) *Process {
	if p == nil {
		return nil
	}
	return p.list.Add(&Process{
		LeaderPID: cmp.Or(p.LeaderPID, p.PID), Kind: ParallelWorker, Database: p.Database, Role: p.Role,
		Cancel: stop, Terminate: stop, status: p.Status(),
	})
}

// Leave takes the process off its list, unless it is nil.
func (p *Process) Leave() {
	if p == nil {
		return
	}
	p.list.mu.Lock()
	defer p.list.mu.Unlock()
	delete(p.list.byPID, p.PID)
	close(p.gone)
}

// Gone is closed by Leave.
func (p *Process) Gone() <-chan struct{} { return p.gone }

// Processes lists those of an instance. The zero Processes is ready for use.
type Processes struct {
	mu      sync.Mutex
	byPID   map[int32]*Process
	lastPID int32
}

// Add gives a process its id and its start, and lists it until it leaves.
func (l *Processes) Add(p *Process) *Process {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byPID == nil {
		l.byPID = map[int32]*Process{}
	}
	for taken := true; taken; _, taken = l.byPID[l.lastPID] {
		l.lastPID = l.lastPID%math.MaxInt32 + 1
	}
	p.PID, p.Started, p.list, p.gone = l.lastPID, time.Now(), l, make(chan struct{})
	l.byPID[p.PID] = p
	return p
}

// Find returns the process with the id, or nil.
func (l *Processes) Find(pid int32) *Process {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byPID[pid]
}

// All returns the processes in the order of their ids.
func (l *Processes) All() []*Process {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.SortedFunc(maps.Values(l.byPID), func(a, b *Process) int { return cmp.Compare(a.PID, b.PID) })
}

// Canceled is the cause of a statement that is stopped for a reason.
func Canceled(reason string) error {
	return pgerr.New(pgerr.QueryCanceled, "canceling statement due to %s", reason)
}

// Terminated is the cause of a process that is ended from outside.
func Terminated() error {
	return pgerr.New(pgerr.AdminShutdown, "terminating connection due to administrator command")
}

package lock

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/pgcalf/pgcalf/storage/waitevent"
)

// Process is who an owner works for. It does not change once it is attached.
type Process struct {
	PID     int32
	Waits   *waitevent.Slot
	Session Session // nil for background work
	// Transactions returns the ids of the owners that have one.
	Transactions func() map[*Owner]uint64
}

// Session is asked only when its owner has to wait, and on that goroutine.
type Session interface {
	Patience() Patience
	// DescribeLock names a tag for a message.
	DescribeLock(Tag) string
	LogWait(message, detail string)
	LogDeadlock(detail string, pids []int32)
}

// Patience is the settings that bear on a wait.
type Patience struct {
	Timeout         time.Duration // 0 is for ever
	DeadlockTimeout time.Duration
	Log             bool // a wait that outlasts DeadlockTimeout
}

// Attach says who the owner works for.
func (o *Owner) Attach(p *Process) { o.process.Store(p) }

// Process returns who the owner works for, which is the zero Process if nobody does.
func (o *Owner) Process() Process {
	if p := o.process.Load(); p != nil {
		return *p
	}
	return Process{}
}

func (o *Owner) patience() Patience {
	if session := o.Process().Session; session != nil {
		return session.Patience()
	}
	return Patience{DeadlockTimeout: o.manager.deadlockTimeout}
}

// report calls f if the owner has a session, and lets go of the Manager's mutex meanwhile.
func (o *Owner) report(f func(*Process)) {
	if p := o.Process(); p.Session != nil {
		o.manager.mu.Unlock()
		defer o.manager.mu.Lock()
		f(&p)
	}
}

func (p *Process) describe(s Status) string {
	s.nameAwaited(p.Transactions())
	return fmt.Sprintf("%v on %s", s.Mode, p.Session.DescribeLock(s.Tag))
}

func (o *Owner) logWait(verb string, s Status, detail string) {
	o.report(func(p *Process) {
		p.Session.LogWait(fmt.Sprintf("process %d %s %s after %.3f ms", p.PID, verb, p.describe(s), time.Since(s.Since).Seconds()*1000), detail)
	})
}

// company says who holds what o waits for, and who else waits for it.
func (o *Owner) company() string {
	var holders, queue []*Owner
	if e := o.wait.entry; e != nil {
		queue = e.queue
		for _, h := range e.holders {
			if h.owner != o {
				holders = append(holders, h.owner)
			}
		}
	} else {
		holders, queue = []*Owner{o.wait.owner}, o.wait.owner.watchers
	}
	noun := "Processes"
	if len(holders) == 1 {
		noun = "Process"
	}
	return fmt.Sprintf("%s holding the lock: %s. Wait queue: %s.", noun, listPIDs(holders), listPIDs(queue))
}

func listPIDs(owners []*Owner) string {
	pids := make([]string, len(owners))
	for i, o := range owners {
		pids[i] = strconv.Itoa(int(o.Process().PID))
	}
	return strings.Join(pids, ", ")
}

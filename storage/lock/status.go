package lock

import (
	"slices"
	"time"
)

// Blocking reports whether another owner waits for a lock that o holds in the table.
func (o *Owner) Blocking() bool {
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	return slices.ContainsFunc(o.held, func(r request) bool {
		return slices.ContainsFunc(o.manager.locks[r.tag].queue, func(w *Owner) bool { return w.wait.mode.conflicts()&r.mode.set() != 0 })
	})
}

// Blockers returns the processes for which one waits. A prepared transaction among them is 0.
func (m *Manager) Blockers(pid int32) (pids []int32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for o := range m.sleepers {
		if o.Process().PID == pid {
			for blocker := range o.blockers {
				pids = append(pids, blocker.Process().PID)
			}
		}
	}
	slices.Sort(pids)
	return slices.Compact(pids)
}

// Status is a lock that is held or wanted.
type Status struct {
	Tag   Tag
	Mode  Mode
	PID   int32     // 0 if its owner has no process
	Noted bool      // and so not in the table
	Since time.Time // of a wait; zero once it is granted

	awaited *Owner
}

func (o *Owner) waitStatus() Status {
	w := o.wait
	s := Status{Tag: Tag{Kind: w.kind}, Mode: w.mode, PID: o.Process().PID, Since: w.since, awaited: w.owner}
	if w.entry != nil {
		s.Tag = w.entry.tag
	}
	return s
}

// nameAwaited completes the tag of a wait for a transaction. One that has no id goes by its process.
func (s *Status) nameAwaited(ids map[*Owner]uint64) {
	if s.awaited == nil {
		return
	}
	if s.Tag.A = ids[s.awaited]; s.Tag.A == 0 || s.Tag.Kind == VirtualTransaction {
		s.Tag = Tag{Kind: VirtualTransaction, A: uint64(s.awaited.Process().PID)}
	}
}

// List returns every lock, given the ids of the owners that have one. What is in the table, and so
// every conflict, is as of one instant.
func (m *Manager) List(ids map[*Owner]uint64) (list []Status) {
	for o, id := range ids {
		list = append(list, Status{Tag: Tag{Kind: Transaction, A: id}, Mode: Exclusive, PID: o.Process().PID})
	}
	for i := range m.stripes {
		s := &m.stripes[i]
		s.mu.Lock()
		defer s.mu.Unlock() // so that no note is moved, and listed twice
		for _, first := range s.first {
			for n := first; n != nil; n = n.next {
				list = append(list, Status{Tag: n.tag, Mode: n.mode, PID: n.owner.Process().PID, Noted: true})
			}
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range m.locks {
		for _, h := range e.holders {
			for mode := AccessShare; mode <= AccessExclusive; mode++ {
				if h.all()&mode.set() != 0 {
					list = append(list, Status{Tag: e.tag, Mode: mode, PID: h.owner.Process().PID})
				}
			}
		}
	}
	for o := range m.sleepers {
		if o.waiting() {
			s := o.waitStatus()
			s.nameAwaited(ids)
			list = append(list, s)
		}
	}
	return list
}

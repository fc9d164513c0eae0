package slot

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
)

// Store has the slots of an instance. The zero Store has none, and can have none until it is attached to a log.
type Store struct {
	fs      vfs.FS // nil in memory
	dir     string
	journal Journal // nil in memory
	logger  *slog.Logger

	files sync.Mutex // orders the changes of files, and the records

	mu     sync.Mutex
	log    *wal.Log
	limits Limits
	byName map[string]*Slot
	// quiet is the last stretch of the log that has only records of slots.
	quiet struct{ start, end wal.LSN }
	// uncopied are the primary's slots whose log a standby lacks.
	uncopied map[string]State
	wanted   atomic.Uint64
}

// Limits are the settings of slots.
type Limits struct {
	Slots int   // max_replication_slots
	Bytes int64 // max_slot_wal_keep_size; negative for none
}

// Configure sets the limits.
func (st *Store) Configure(limits Limits) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.limits = limits
}

// Create makes a slot with a state's name, plugin, database and lifetime. The caller gives it its
// first Progress, and then calls Persist and Release.
func (st *Store) Create(state State, by Holder) (*Slot, error) {
	if err := CheckName(state.Name); err != nil {
		return nil, err
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	switch {
	case st.log == nil:
		return nil, pgerr.Unsupported("a replication slot in an instance that has neither a directory nor wal_level=logical")
	case st.byName[state.Name] != nil:
		return nil, pgerr.New(pgerr.DuplicateObject, `replication slot "%s" already exists`, state.Name)
	case len(st.byName) >= st.limits.Slots:
		return nil, pgerr.New(pgerr.ConfigurationLimitExceeded, "all replication slots are in use").WithHint("Free one or increase max_replication_slots.")
	}
	s := st.add(State{
		Name: state.Name, Plugin: state.Plugin, Database: state.Database, Temporary: state.Temporary,
		Progress: Progress{TwoPhase: state.TwoPhase}, id: rand.Uint64(),
	})
	s.info.ActivePID, s.terminate = by.PID, by.Terminate
	return s, nil
}

func (st *Store) add(state State) *Slot {
	if st.byName == nil {
		st.byName = map[string]*Slot{}
	}
	s := &Slot{store: st, info: Info{State: state}}
	st.byName[state.Name] = s
	return s
}

// Acquire returns a slot that nobody else is using.
func (st *Store) Acquire(name string, by Holder) (*Slot, error) {
	inRecovery := st.inRecovery()
	st.mu.Lock()
	defer st.mu.Unlock()
	if s := st.byName[name]; s != nil && s.info.Copied && inRecovery {
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot use replication slot "%s" during recovery`, name).
			WithDetail("This replication slot is being synchronized from the primary server.")
	}
	s, err := st.take(name, by)
	if err == nil {
		s.info.Copied = false
	}
	return s, err
}

func (st *Store) take(name string, by Holder) (*Slot, error) {
	s := st.byName[name]
	switch {
	case s == nil:
		return nil, errUndefined(name)
	case s.info.ActivePID != 0 && s.info.ActivePID != by.PID:
		return nil, pgerr.New(pgerr.ObjectInUse, `replication slot "%s" is active for PID %d`, name, s.info.ActivePID)
	}
	s.info.ActivePID, s.terminate = by.PID, by.Terminate
	return s, nil
}

func errUndefined(name string) error {
	return pgerr.New(pgerr.UndefinedObject, `replication slot "%s" does not exist`, name)
}

// Drop removes a slot that nobody else is using.
func (st *Store) Drop(name string, by Holder) error {
	st.mu.Lock()
	s, err := st.take(name, by)
	st.mu.Unlock()
	if err != nil {
		return err
	}
	if err = s.drop(); err != nil {
		s.Release()
	}
	return err
}

// DropWhenFree is Drop that waits for the slot's holder.
func (st *Store) DropWhenFree(ctx context.Context, name string, by Holder, waits *waitevent.Slot) error {
	defer waits.End()
	for {
		if err := st.Drop(name, by); !pgerr.Is(err, pgerr.ObjectInUse) {
			return err
		}
		if freed := st.whenFree(name); freed != nil {
			waits.Begin(waitevent.SlotDrop)
			select {
			case <-freed:
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
	}
}

// whenFree returns nil unless the slot is in use.
func (st *Store) whenFree(name string) <-chan struct{} {
	st.mu.Lock()
	defer st.mu.Unlock()
	s := st.byName[name]
	if s == nil || s.info.ActivePID == 0 {
		return nil
	}
	if s.freed == nil {
		s.freed = make(chan struct{})
	}
	return s.freed
}

// DropTemporary removes the temporary slots of a process.
func (st *Store) DropTemporary(pid int32) {
	st.mu.Lock()
	defer st.mu.Unlock()
	for _, s := range st.byName {
		if s.info.Temporary && s.info.ActivePID == pid {
			s.forget()
		}
	}
}

// DropDatabase removes the slots of a database that is being dropped.
func (st *Store) DropDatabase(database types.OID, by Holder) error {
	for _, info := range st.List() {
		if info.Database == database {
			if err := st.Drop(info.Name, by); err != nil && !pgerr.Is(err, pgerr.UndefinedObject) {
				return err
			}
		}
	}
	return nil
}

// forget takes a slot out of memory. The store's mutex is held.
func (s *Slot) forget() {
	if s.store.byName[s.info.Name] == s {
		delete(s.store.byName, s.info.Name)
	}
	s.hold.Release()
	if s.horizon != nil {
		s.horizon.Close()
	}
	s.hold, s.horizon, s.finished, s.saved, s.logged = nil, nil, false, State{}, State{}
	s.info.Lost = true // for a holder that has not heard
	s.free()
}

// Find returns a slot as it is now.
func (st *Store) Find(name string) (Info, error) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if s := st.byName[name]; s != nil {
		return s.info, nil
	}
	return Info{}, errUndefined(name)
}

// List returns the slots in the order of their names.
func (st *Store) List() (list []Info) {
	st.mu.Lock()
	defer st.mu.Unlock()
	for _, s := range st.byName {
		list = append(list, s.info)
	}
	slices.SortFunc(list, func(a, b Info) int { return cmp.Compare(a.Name, b.Name) })
	return list
}

func (st *Store) all() []*Slot {
	st.mu.Lock()
	defer st.mu.Unlock()
	return slices.Collect(maps.Values(st.byName))
}

// ResetStats starts the statistics of a slot again, if it exists.
func (st *Store) ResetStats(name string) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if s := st.byName[name]; s != nil {
		s.info.Stats, s.info.StatsReset = Stats{}, time.Now()
	}
}

// complain logs the failure of work that nobody waits for.
func (st *Store) complain(err error) {
	if err != nil && !pgerr.Is(err, pgerr.AdminShutdown) {
		st.logger.Error("could not update a replication slot", "error", err)
	}
}

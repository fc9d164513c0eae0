package slots

import (
	"cmp"
	"context"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/slot"
)

// create makes a slot, which start gives its first Progress.
func (u User) create(wanted slot.State, start func(*slot.Slot) error) (slot.State, error) {
	created, err := u.Engine.Slots().Create(wanted, u.Holder)
	if err != nil {
		return slot.State{}, err
	}
	defer created.Release()
	if err := start(created); err != nil {
		return slot.State{}, err
	}
	return created.State(), created.Persist()
}

// reserve holds the log from the last checkpoint on. Another may finish meanwhile, and remove that.
func (u User) reserve(created *slot.Slot) error {
	for progress := created.State().Progress; ; {
		redo := u.Engine.Redo()
		progress.Restart = max(redo, 1) // 0 would be none.
		if err := created.Advance(progress); err == nil || u.Engine.Redo() == redo {
			return err
		}
	}
}

// CreatePhysical makes a physical slot, which holds the log at once only if it is to reserve.
func (u User) CreatePhysical(name string, reserve, temporary bool) (slot.State, error) {
	if err := u.Check(); err != nil {
		return slot.State{}, err
	}
	return u.create(slot.State{Name: name, Temporary: temporary}, func(created *slot.Slot) error {
		if u.Engine.TimeCommits(); !reserve {
			return nil
		}
		return u.reserve(created)
	})
}

// CreateLogical makes a slot with a state's name, plugin, lifetime and TwoPhase. It waits for the
// transactions that are writing. The snapshot, which the user's transaction pins, has exactly the commits
// that the slot will not give.
func (u User) CreateLogical(ctx context.Context, wanted slot.State) (_ slot.State, snapshot storage.Snapshot, err error) {
	if err := u.CheckLogical(); err != nil {
		return slot.State{}, snapshot, err
	}
	if u.Tx.ID() != 0 {
		return slot.State{}, snapshot, pgerr.New(pgerr.ActiveSQLTransaction, "cannot create logical replication slot in transaction that has performed writes")
	}
	if err := cmp.Or(slot.CheckName(wanted.Name), u.Decoding.CheckPlugin(wanted.Plugin)); err != nil {
		return slot.State{}, snapshot, err
	}
	wanted.Database = u.By.Database
	state, err := u.create(wanted, func(created *slot.Slot) error {
		if err := u.reserve(created); err != nil {
			return err
		}
		point, err := u.Tx.ConsistentPoint(ctx)
		if err != nil {
			return err
		}
		progress := slot.Progress{Restart: point.Restart, Confirmed: point.Confirmed, TwoPhase: wanted.TwoPhase}
		if snapshot = point.Snapshot; wanted.TwoPhase {
			progress.TwoPhaseAt = point.Confirmed
		}
		return created.Advance(progress)
	})
	return state, snapshot, err
}

// Copying says which slot to copy, and how the copy differs.
type Copying struct {
	From, To  string
	Logical   bool
	Temporary *bool  // nil is as the original
	Plugin    string // and so is ""
}

// Copy makes a slot at the same place as another, which may be in use.
func (u User) Copy(c Copying) (slot.State, error) {
	check := u.Check
	if c.Logical {
		check = u.CheckLogical
	}
	if err := check(); err != nil {
		return slot.State{}, err
	}
	original, err := u.Engine.Slots().Find(c.From)
	switch {
	case err != nil:
	case !c.Logical && original.Logical(): // PostgreSQL has these two messages this way round.
		err = pgerr.New(pgerr.FeatureNotSupported, `cannot copy physical replication slot "%s" as a logical replication slot`, c.From)
	case c.Logical && !original.Logical():
		err = pgerr.New(pgerr.FeatureNotSupported, `cannot copy logical replication slot "%s" as a physical replication slot`, c.From)
	case !original.Reserves():
		err = errNotReady("cannot copy a replication slot that doesn't reserve WAL")
	case c.Logical && original.Confirmed == 0:
		err = pgerr.New(pgerr.FeatureNotSupported, `cannot copy unfinished logical replication slot "%s"`, c.From).
			WithHint("Retry when the source replication slot's confirmed_flush_lsn is valid.")
	case c.Plugin != "":
		err = u.Decoding.CheckPlugin(c.Plugin)
	}
	if err != nil {
		return slot.State{}, err
	}
	wanted := slot.State{Name: c.To, Plugin: cmp.Or(c.Plugin, original.Plugin), Database: original.Database, Temporary: *cmp.Or(c.Temporary, &original.Temporary)}
	// As in PostgreSQL, a copy does not decode two-phase until a plugin asks for that.
	return u.create(wanted, func(created *slot.Slot) error {
		return created.Advance(slot.Progress{Restart: original.Restart, Confirmed: original.Confirmed})
	})
}

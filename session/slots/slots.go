// Package slots is what a session may do to replication slots, by SQL or by the replication protocol:
// the rules on top of storage/slot.
//
// Invariants:
//   - A slot holds the log before anything is learnt from it, so nothing that it needs is removed meanwhile.
//   - A slot whose creation fails or is cancelled leaves nothing behind.
//
// This package is internal to pgcalf; its API may change.
package slots

import (
	"context"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/slot"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// Decoding is what the layer above does for logical slots.
type Decoding interface {
	CheckPlugin(name string) error
	// Advance confirms a slot up to a position that can be read, with no output.
	Advance(ctx context.Context, held *slot.Slot, to wal.LSN) error
	// Read writes what a slot has to out, which it keeps until the transaction ends.
	Read(ctx context.Context, r Reading, out *Changes) error
}

// User is a session as a user of slots.
type User struct {
	Engine   *storage.Engine
	Tx       *storage.Tx
	By       catalog.Authority
	Settings *settings.Replication
	Holder   slot.Holder
	Decoding Decoding
}

// Check fails unless the user may use slots.
func (u User) Check() error {
	switch {
	case !u.By.Superuser() && !u.By.Attributes().Replication:
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to use replication slots").
			WithDetail("Only roles with the REPLICATION attribute may use replication slots.")
	case u.Settings.MaxReplicationSlots == 0:
		return errNotReady("replication slots can only be used if max_replication_slots > 0")
	case u.Settings.WalLevel == settings.WalMinimal:
		return errNotReady("replication slots can only be used if wal_level >= replica")
	}
	return nil
}

// CheckLogical fails unless the user may decode.
func (u User) CheckLogical() error {
	switch err := u.Check(); {
	case err != nil:
		return err
	case u.Settings.WalLevel != settings.WalLogical:
		return errNotReady("logical decoding requires wal_level >= logical")
	case u.By.Database == 0:
		return errNotReady("logical decoding requires a database connection")
	}
	return nil
}

func errNotReady(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, format, args...)
}

// Readable is how far a log may be decoded: as far as it is flushed, and on a standby replayed.
func Readable(e *storage.Engine) wal.LSN { return min(e.Log().Flushed(), e.LSN()) }

// Acquire returns a slot of either kind, which the caller releases.
func (u User) Acquire(name string) (*slot.Slot, error) {
	if err := u.Check(); err != nil {
		return nil, err
	}
	return u.Engine.Slots().Acquire(name, u.Holder)
}

// AcquireLogical returns a slot that the user can decode, which the caller releases.
func (u User) AcquireLogical(name string) (*slot.Slot, error) {
	if err := u.CheckLogical(); err != nil {
		return nil, err
	}
	held, err := u.Acquire(name)
	if err != nil {
		return nil, err
	}
	if err := held.CheckDecodable(u.By.Database); err != nil {
		held.Release()
		return nil, err
	}
	return held, nil
}

// Drop removes a slot. Unless it may wait, it fails if another is using that.
func (u User) Drop(ctx context.Context, name string, wait bool) error {
	switch err := u.Check(); {
	case err != nil:
		return err
	case wait:
		return u.Engine.Slots().DropWhenFree(ctx, name, u.Holder, u.Tx.Waits())
	}
	return u.Engine.Slots().Drop(name, u.Holder)
}

// Advance moves a slot on to a position, or to the end of the log, and returns where it then is.
func (u User) Advance(ctx context.Context, name string, to wal.LSN) (wal.LSN, error) {
	if to == 0 {
		return 0, pgerr.New(pgerr.InternalError, "invalid target WAL LSN")
	}
	held, err := u.Acquire(name)
	if err != nil {
		return 0, err
	}
	defer held.Release()
	state, to := held.State(), min(to, Readable(u.Engine))
	switch {
	case !state.Reserves():
		err = errNotReady(`replication slot "%s" cannot be advanced`, name).
			WithDetail("This slot has never previously reserved WAL, or it has been invalidated.")
	case to < Position(state):
		err = errNotReady("cannot advance replication slot to %s, minimum is %s", wal.FormatLSN(to), wal.FormatLSN(Position(state)))
	case !state.Logical():
		err = held.Advance(slot.Progress{Restart: to})
	default:
		if err = held.CheckDecodable(u.By.Database); err == nil {
			err = u.Decoding.Advance(ctx, held, to)
		}
	}
	if err != nil {
		return 0, err
	}
	return Position(held.State()), held.Save()
}

// Position is how far a slot's consumer has come, or 0.
func Position(state slot.State) wal.LSN {
	if state.Logical() {
		return state.Confirmed
	}
	return state.Restart
}

package session

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
)

// vacateTimeout is how long a statement that needs a database to itself waits for sessions to leave.
const vacateTimeout = 5 * time.Second

// A user is a session or a piece of background work, inside a database. It is admitted under the
// lock of the database's entrance, so whoever holds that lock against it knows every user.
type user struct {
	database      *database
	background    bool
	ctx           context.Context // ends when it is asked to leave
	stop          context.CancelCauseFunc
	gone          chan struct{}
	givePlaceBack func() // nil unless it counts against max_connections
}

func (d *database) admit(ctx context.Context, background bool) *user {
	u := &user{database: d, background: background, gone: make(chan struct{})}
	u.ctx, u.stop = context.WithCancelCause(ctx)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.users[u] = struct{}{}
	return u
}

// leave follows the end of the user's last transaction.
func (u *user) leave() {
	if u.stop(nil); u.givePlaceBack != nil {
		u.givePlaceBack()
	}
	u.database.mu.Lock()
	defer u.database.mu.Unlock()
	delete(u.database.users, u)
	close(u.gone)
}

func (d *database) usersBut(self *user) []*user {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(d.users)), func(u *user) bool { return u == self })
}

// enter admits a session to a database. It waits while that is being copied, renamed or dropped.
func (in *Instance) enter(ctx context.Context, name string) (u *user, err error) {
	for u == nil && err == nil {
		err = in.editShared(ctx, func(editor catalog.Editor, tx *storage.Tx) error {
			listed, err := editor.LockEntrance(catalog.ToEnter, catalog.DatabaseNamed(name))
			switch {
			case err != nil:
				return err
			case listed == nil:
				return catalog.UndefinedDatabase(name)
			case !listed.AllowConnections:
				return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `database "%s" is not currently accepting connections`, name)
			case listed.Storage == catalog.NoStorage && !in.engine.InRecovery():
				return giveStorage(editor, tx, name)
			}
			d, err := in.open(listed)
			if err == nil {
				u = d.admit(ctx, false)
			}
			return err
		})
	}
	return u, err
}

// giveStorage makes a built-in template real, unless somebody else just has.
func giveStorage(editor catalog.Editor, tx *storage.Tx, name string) error {
	listed, err := editor.LockDatabaseRow(catalog.DatabaseNamed(name))
	if err != nil || listed.Storage != catalog.NoStorage {
		return err
	}
	changed := *listed
	if changed.Storage, err = tx.CreateDatabase(nil); err != nil {
		return err
	}
	return editor.Put(&changed)
}

// editShared runs work on the shared catalog in a transaction of its own. What that writes need not
// wait for the disk, since it is in the log before any commit that depends on it.
func (in *Instance) editShared(ctx context.Context, work func(catalog.Editor, *storage.Tx) error) error {
	tx, changes := in.engine.Database(storage.SharedDatabase).NewTx(), in.shared.NewTx()
	if err := work(changes.Edit(ctx, tx), tx); err != nil {
		return cmp.Or(tx.Rollback(), err)
	}
	return changes.Commit(tx, false)
}

// workIn runs background work in a database, whose transactions must all end before it returns. It
// waits while the database is being copied, and fails if it has been dropped. The work's context
// ends when a statement needs the database to itself.
func (in *Instance) workIn(ctx context.Context, d *database, work func(context.Context) error) error {
	var u *user
	err := in.editShared(ctx, func(editor catalog.Editor, _ *storage.Tx) error {
		listed, err := editor.LockEntrance(catalog.ToEnter, func(s *catalog.Snapshot) *catalog.Database { return s.Database(d.oid) })
		if listed == nil {
			return cmp.Or[error](err, pgerr.New(pgerr.DatabaseDropped, "database %d has been dropped", d.oid))
		}
		u = d.admit(ctx, true)
		return nil
	})
	if err != nil {
		return err
	}
	defer u.leave()
	return work(u.ctx)
}

// vacate stops the background work in a database whose entrance the caller has locked, and with
// terminate its sessions. It returns how many besides self are still there after a short wait.
func (d *database) vacate(ctx context.Context, self *user, terminate bool) (remaining int, err error) {
	others := d.usersBut(self)
	for _, u := range others {
		if u.background {
			u.stop(activity.Canceled("a conflict with another command"))
		} else if terminate {
			u.stop(activity.Terminated())
		}
	}
	patience, cancel := context.WithTimeout(ctx, vacateTimeout)
	defer cancel()
	for _, u := range others {
		limit := patience
		if u.background {
			limit = ctx
		}
		select {
		case <-u.gone:
		case <-limit.Done():
		}
	}
	return len(d.usersBut(self)), context.Cause(ctx)
}

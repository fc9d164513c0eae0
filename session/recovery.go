package session

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/sysviews"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// This is an instance's part in recovery, which the layer above runs.

// Recovery is what runs it.
type Recovery interface {
	sysviews.Recovery
	// Reloaded follows a change of the instance's settings.
	Reloaded()
}

// SetRecovery comes before any session.
func (in *Instance) SetRecovery(r Recovery) { in.recovery = r }

// Refuse ends every session and turns new ones away with an error, or with nil lets them in again.
func (in *Instance) Refuse(reason *pgerr.Error) {
	if in.refusal.Store(reason); reason == nil {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, s := range in.sessions {
		s.user.stop(activity.Terminated())
	}
}

// Accepting fails with the error of Refuse.
func (in *Instance) Accepting() error {
	if reason := in.refusal.Load(); reason != nil {
		return reason
	}
	return nil
}

// Promoted starts the background work that a standby does without.
func (in *Instance) Promoted() {
	in.Refuse(nil)
	for _, d := range in.openDatabases() {
		d.autovacuum.ReviewAll()
	}
	in.reviewTheRest()
	in.ReviewSubscriptions()
}

// openBlank stands in for a built-in template that has no storage yet, which a standby cannot give it.
func (in *Instance) openBlank(listed *catalog.Database) (*database, error) {
	stored := in.engine.BlankDatabase()
	objects, err := catalog.Open(stored, in.config.builtinCatalog().InLocale(listed.LocaleNames))
	if err != nil {
		return nil, err
	}
	d := in.newDatabase(listed.OID, stored, objects)
	d.blank = true
	return d, nil
}

var obstacles = [...]struct {
	counter activity.Counter
	detail  string
}{
	storage.OldSnapshot: {activity.SnapshotConflicts, "User query might have needed to see row versions that must be removed."},
	storage.HeldLock:    {activity.LockConflicts, "User was holding a relation lock for too long."},
	storage.Deadlock:    {activity.DeadlockConflicts, "User transaction caused buffer deadlock with recovery."},
}

// Force is how hard Displace tries.
type Force uint8

// The forces.
const (
	// FirstRequest cancels a statement, or ends a session that is running none.
	FirstRequest Force = iota
	// Reminder only cancels, since the session may be on its way out of the transaction.
	Reminder
	// LastResort ends the session.
	LastResort
)

// Displace makes a process give way to replay. Work that is no session's is short, and is left to finish.
func (in *Instance) Displace(pid int32, why storage.Obstacle, force Force) {
	if p := in.processes.Find(pid); p != nil && p.LeaderPID != 0 {
		pid = p.LeaderPID
	}
	in.mu.Lock()
	s := in.sessions[pid]
	if in.mu.Unlock(); s == nil {
		return
	}
	obstacle := obstacles[why]
	if force == FirstRequest {
		s.database.activity.Count(obstacle.counter)
	}
	cancellation := pgerr.New(pgerr.TRSerializationFailure, "canceling statement due to conflict with recovery").WithDetail("%s", obstacle.detail)
	if force == LastResort || !s.interrupter.tryInterrupt(cancellation) && force == FirstRequest {
		s.user.stop(errTerminatedByRecovery(pgerr.TRSerializationFailure, obstacle.detail))
	}
}

func errTerminatedByRecovery(code pgerr.Code, detail string) error {
	return pgerr.New(code, "terminating connection due to conflict with recovery").WithDetail("%s", detail).
		WithHint("In a moment you should be able to reconnect to the database and repeat your command.")
}

// Committing is that of storage.Host. From then until the commit is done, no database is opened and
// no fork is made.
func (in *Instance) Committing(ctx context.Context, commit *storage.ReplayedCommit) (hooks storage.CommitHooks, err error) {
	entrances := in.engine.Database(storage.SharedDatabase).NewTx()
	dropped, err := in.vacateDropped(ctx, entrances, commit.Dropped)
	if err != nil {
		return hooks, errors.Join(err, entrances.Rollback())
	}
	release := in.shared.HoldOffFreeze()
	in.databases.Lock()
	var reviews []func()
	hooks.Done = func() {
		for _, oid := range dropped {
			delete(in.databases.open, oid)
		}
		in.databases.Unlock()
		release()
		_ = entrances.Rollback() // It has only locks.
		for _, review := range reviews {
			review()
		}
	}
	var changes []*catalog.Replayed
	for _, id := range slices.Sorted(maps.Keys(commit.Catalogs)) {
		objects, d := in.shared, in.openedIn(id)
		if d != nil {
			objects = d.catalog
		} else if id != storage.SharedDatabase {
			continue // Whoever opens it reads it all.
		}
		replayed, err := objects.Follow(commit.Catalogs[id])
		if err != nil {
			hooks.Done()
			return storage.CommitHooks{}, err
		}
		before := objects.Snapshot()
		changes, reviews = append(changes, replayed), append(reviews, func() { in.reviewReplayed(d, before, replayed.Changed()) })
	}
	hooks.Visible = func(first storage.Snapshot) {
		for _, replayed := range changes {
			replayed.Publish(first)
		}
	}
	return hooks, nil
}

// openedIn returns the open database that has a storage, or nil. The caller holds in.databases.
func (in *Instance) openedIn(id storage.DatabaseID) *database {
	for _, d := range in.databases.open {
		if d.storage.ID() == id {
			return d
		}
	}
	return nil
}

// vacateDropped locks the entrances of databases, and ends their sessions.
func (in *Instance) vacateDropped(ctx context.Context, tx *storage.Tx, ids []storage.DatabaseID) (dropped []types.OID, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	for listed := range catalog.All[*catalog.Database](in.shared.Snapshot()) {
		if !slices.Contains(ids, listed.Storage) {
			continue
		}
		if _, err := in.shared.NewTx().Edit(ctx, tx).LockEntrance(catalog.ToRemove, catalog.DatabaseNamed(listed.Name)); err != nil {
			return nil, err
		}
		var users []*user
		if d := in.opened(listed.OID); d != nil {
			users = d.usersBut(nil)
		}
		for _, u := range users {
			u.stop(errTerminatedByRecovery(pgerr.DatabaseDropped, "User was connected to a database that must be dropped."))
		}
		for _, u := range users {
			select {
			case <-u.gone:
			case <-ctx.Done():
				return nil, context.Cause(ctx)
			}
		}
		dropped = append(dropped, listed.OID)
	}
	return dropped, nil
}

// reviewReplayed forgets what is known of the relations that a commit has changed. D is nil for the shared catalog.
func (in *Instance) reviewReplayed(d *database, before *catalog.Snapshot, changed []types.OID) {
	if d == nil || slices.Contains(changed, types.StatementStatsExtension) {
		in.reviewStatementStats()
	}
	for _, oid := range changed {
		old := before.Relation(oid)
		if d == nil || old == nil {
			continue
		}
		if d.stats.Forget(old.Storage); d.catalog.Snapshot().Object(oid) == nil {
			d.activity.Forget(oid)
		}
	}
}

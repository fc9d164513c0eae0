package session

import (
	"context"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/session/autovacuum"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// lookAfter has autovacuum look after a database that has just been opened.
func (in *Instance) lookAfter(d *database) {
	d.autovacuum = &autovacuum.Database{
		Launcher: in.autovacuum, OID: d.oid, Storage: d.storage, Catalog: d.catalog, Stats: d.stats, Activity: d.activity,
		Enter: func(ctx context.Context, work func(context.Context, string)) {
			// It fails only if the database or the instance is gone.
			_ = in.workIn(ctx, d, func(ctx context.Context) error {
				work(ctx, in.shared.Snapshot().Database(d.oid).Name)
				return nil
			})
		},
	}
	d.autovacuum.ReviewAll()
}

// lookAfterTheRest has autovacuum look after the list of databases, and after those that have dead
// rows though nobody has used them yet.
func (in *Instance) lookAfterTheRest() {
	in.sharedAutovacuum = &autovacuum.Database{
		Launcher: in.autovacuum, Storage: in.engine.Database(storage.SharedDatabase), Catalog: in.shared, Activity: activity.NewDatabase(&in.vacuums),
		Enter: func(ctx context.Context, work func(context.Context, string)) { work(ctx, "") },
	}
	if !in.engine.InRecovery() {
		in.reviewTheRest()
	}
}

func (in *Instance) reviewTheRest() {
	in.sharedAutovacuum.ReviewCatalog()
	for listed := range catalog.All[*catalog.Database](in.shared.Snapshot()) {
		if stored := in.engine.Database(listed.Storage); listed.Storage != catalog.NoStorage && stored != nil && in.opened(listed.OID) == nil && stored.HasDeadRows() {
			in.autovacuum.AfterNap(func(ctx context.Context) error { return in.openIfThere(ctx, listed.OID) })
		}
	}
}

func (in *Instance) openIfThere(ctx context.Context, oid types.OID) error {
	return in.editShared(ctx, func(editor catalog.Editor, _ *storage.Tx) error {
		listed, err := editor.LockEntrance(catalog.ToEnter, func(s *catalog.Snapshot) *catalog.Database { return s.Database(oid) })
		if listed != nil {
			_, err = in.open(listed)
		}
		return err
	})
}

// catalogChanges are the changes to the catalogs that a commit or a rollback is about to end.
type catalogChanges struct {
	objects   []types.OID
	databases bool
}

func (s *Session) catalogChangesSince(point *savepoint) catalogChanges {
	return catalogChanges{s.tx.catalog.ChangedSince(point.catalog), s.tx.databases.Dirty()}
}

// review follows the end of changes, which leave dead rows in the catalogs and may move thresholds.
func (s *Session) review(changes catalogChanges) {
	if changes.databases {
		s.instance.sharedAutovacuum.ReviewCatalog()
		s.instance.ReviewSubscriptions()
	}
	if changes.databases || slices.Contains(changes.objects, types.StatementStatsExtension) {
		s.instance.reviewStatementStats()
	}
	if len(changes.objects) > 0 {
		s.database.autovacuum.ReviewCatalog()
	}
	for _, oid := range changes.objects {
		if s.Catalog().Object(oid) == nil {
			s.tx.activity.Forget(oid)
		} else {
			s.database.autovacuum.Review(oid)
		}
	}
}

package session

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/planner/stats"
	"github.com/pgcalf/pgcalf/session/autovacuum"
	"github.com/pgcalf/pgcalf/session/notify"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/toast"
	"github.com/pgcalf/pgcalf/types"
)

// A database is what the users of one database share. It is opened by the first of them.
type database struct {
	oid        types.OID
	storage    *storage.Database
	catalog    *catalog.Catalog
	toast      *toast.Store
	stats      *stats.Cache
	activity   *activity.Database
	autovacuum *autovacuum.Database
	statements statementCache
	blank      bool // see openBlank

	notifications notify.Queue
	orphans       sync.Once // of temporary schemas

	mu    sync.Mutex
	users map[*user]struct{}
}

// open returns a database, and loads its catalog if nobody has used it yet. The caller keeps it
// from being dropped.
func (in *Instance) open(listed *catalog.Database) (*database, error) {
	in.databases.Lock()
	defer in.databases.Unlock()
	if d := in.databases.open[listed.OID]; d != nil {
		return d, nil
	}
	if listed.Storage == catalog.NoStorage {
		return in.openBlank(listed)
	}
	stored := in.engine.Database(listed.Storage)
	stored.NameRelations(func(storage.RelID) string { return fmt.Sprintf("the catalog of database %q", listed.Name) })
	objects, err := catalog.Open(stored, in.config.builtinCatalog().InLocale(listed.LocaleNames))
	if err != nil {
		return nil, err
	}
	return in.add(listed.OID, stored, objects), nil
}

// add notes a database as open. The caller holds in.databases, or has the instance to itself.
func (in *Instance) add(oid types.OID, stored *storage.Database, objects *catalog.Catalog) *database {
	d := in.newDatabase(oid, stored, objects)
	in.databases.open[oid] = d
	return d
}

func (in *Instance) newDatabase(oid types.OID, stored *storage.Database, objects *catalog.Catalog) *database {
	d := &database{
		oid: oid, storage: stored, catalog: objects, toast: toast.NewStore(stored, in.config.Codecs), stats: stats.NewCache(stored),
		activity: activity.NewDatabase(&in.vacuums), users: map[*user]struct{}{},
	}
	stored.NameRelations(func(id storage.RelID) string { return in.describeRelation(d, id) })
	in.lookAfter(d)
	if d.hasStatementStats() {
		in.countsStatements.Store(true)
	}
	return d
}

// opened returns a database, or nil if nobody has used it yet.
func (in *Instance) opened(oid types.OID) *database {
	in.databases.Lock()
	defer in.databases.Unlock()
	return in.databases.open[oid]
}

// openDatabases returns the databases that have been used since the instance was opened.
func (in *Instance) openDatabases() []*database {
	in.databases.Lock()
	defer in.databases.Unlock()
	return slices.Collect(maps.Values(in.databases.open))
}

// forgetIfGone frees what is kept of a database that was dropped, or whose creation was rolled back.
func (in *Instance) forgetIfGone(oid types.OID) {
	if in.shared.Snapshot().Database(oid) == nil {
		in.databases.Lock()
		defer in.databases.Unlock()
		delete(in.databases.open, oid)
	}
}

// describeRelation tells storage what to call a relation in an error.
func (in *Instance) describeRelation(d *database, id storage.RelID) string {
	name, listed := d.relationName(id), in.shared.Snapshot().Database(d.oid)
	if name == "" || listed == nil {
		return name
	}
	return fmt.Sprintf("%s of database %q", name, listed.Name)
}

func (d *database) relationName(id storage.RelID) string {
	for r := range catalog.All[*catalog.Relation](d.catalog.Snapshot()) {
		switch id {
		case r.Storage:
			return fmt.Sprintf("relation %q", r.Name)
		case r.Toast:
			return fmt.Sprintf("the TOASTed values of relation %q", r.Name)
		}
	}
	return ""
}

package session

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/planner/stats"
	"github.com/pgcalf/pgcalf/session/sysviews"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/toast"
)

// A database is what the users of one database share. It is opened by the first of them.
type database struct {
	storage    *storage.Database
	catalog    *catalog.Catalog
	toast      *toast.Store
	stats      *stats.Cache
	activity   *activity.Database
	statements statementCache

	mu    sync.Mutex
	users map[*user]struct{}
}

// A user is a session or a piece of background work, inside a database.
type user struct {
	background bool
	stop       context.CancelCauseFunc
	gone       chan struct{}
}

// open returns a database, and loads its catalog if nobody has used it yet.
func (in *Instance) open(id storage.DatabaseID) (*database, error) {
	in.databases.Lock()
	defer in.databases.Unlock()
	if d := in.databases.open[id]; d != nil {
		return d, nil
	}
	stored := in.engine.Database(id)
	objects, err := catalog.Open(stored, sysviews.Catalog())
	if err != nil {
		return nil, err
	}
	d := &database{
		storage: stored, catalog: objects, toast: toast.NewStore(stored, in.config.Codecs), stats: stats.NewCache(stored),
		activity: activity.NewDatabase(&in.vacuums), users: map[*user]struct{}{},
	}
	in.databases.open[id] = d
	return d, nil
}

// openDatabases returns the databases that have been used since the instance was opened.
func (in *Instance) openDatabases() []*database {
	in.databases.Lock()
	defer in.databases.Unlock()
	return slices.Collect(maps.Values(in.databases.open))
}

// admit lets a user in until it calls leave. The context ends when it is asked to.
func (d *database) admit(ctx context.Context, background bool) (_ context.Context, leave func()) {
	ctx, stop := context.WithCancelCause(ctx)
	u := &user{background, stop, make(chan struct{})}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.users[u] = struct{}{}
	return ctx, func() {
		stop(nil)
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.users, u)
		close(u.gone)
	}
}

// workIn runs background work in a database, whose transactions must all end before it returns. It
// waits while the database is being copied, and fails if it has been dropped. The work's context
// ends when a statement needs the database to itself.
func (in *Instance) workIn(ctx context.Context, d *database, work func(context.Context) error) error {
	ctx, leave := d.admit(ctx, true)
	defer leave()
	return work(ctx)
}

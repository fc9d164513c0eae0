package storage

import (
	"math"
	"slices"
	"time"
)

// ReplayedCommit is what a commit that is about to be replayed means for the catalogs.
type ReplayedCommit struct {
	Catalogs map[DatabaseID][]CatalogChange // each in order
	Dropped  []DatabaseID
}

// CatalogChange is the insertion or deletion of a row of a CatalogTable, which AnyVersion can read.
type CatalogChange struct {
	Row      RowID
	Inserted bool
}

// CommitHooks are a Host's part in a commit. Neither may wait.
type CommitHooks struct {
	// Visible runs as the commit becomes so, before its locks go. The snapshot is the first that
	// sees it, and is only for Index.StartCompleting.
	Visible func(Snapshot)
	// Done runs last, even if the commit has failed.
	Done func()
}

// replayCommit makes a writer's commit visible.
func (e *replayer) replayCommit(w *writer) error {
	if r := e.standby; r != nil && (w.wroteCatalog || len(w.drops) > 0) {
		commit, err := e.describeCommit(w)
		if err != nil {
			return err
		}
		var hooks CommitHooks
		if err := r.outside(func() (err error) {
			hooks, err = r.host.Committing(r.ctx, commit)
			return err
		}); err != nil {
			return err
		}
		defer hooks.Done()
		w.visible = func() { hooks.Visible(e.txns.Current()) }
	}
	e.queueReplayed(w)
	e.publishThrough(w)
	e.standby.unlock(w)
	return nil
}

func (e *Engine) queueReplayed(w *writer) {
	e.commits.mu.Lock()
	defer e.commits.mu.Unlock()
	e.applyCommit(w)
}

func (e *Engine) describeCommit(w *writer) (*ReplayedCommit, error) {
	commit := &ReplayedCommit{Catalogs: map[DatabaseID][]CatalogChange{}}
	for position := w.last[Logged]; position != 0; {
		u, err := e.undoAt(position)
		if err != nil {
			return nil, err
		}
		if id := u.subject.database; u.subject.relation == CatalogTable {
			for _, slot := range slices.Backward(u.slots) {
				commit.Catalogs[id] = append(commit.Catalogs[id], CatalogChange{MakeRowID(int(u.block), slot), u.change == inserted})
			}
		}
		position = u.previous
	}
	for _, changes := range commit.Catalogs {
		slices.Reverse(changes)
	}
	for _, name := range w.drops {
		if name.relation == 0 {
			commit.Dropped = append(commit.Dropped, name.database)
		}
	}
	return commit, nil
}

func (r *Recovery) noteCommit(p Point) {
	if r.undecodable.Store(!p.decodable); !p.Time.IsZero() {
		r.lastCommit.Store(p.Time.UnixMicro())
	}
}

// LastCommit is the primary's time of the last replayed commit that had one, or zero.
func (r *Recovery) LastCommit() time.Time { return timeOrZero(r.lastCommit.Load()) }

// BlankDatabase returns an empty database that is not among the engine's, and can only be read.
func (e *Engine) BlankDatabase() *Database { return e.newDatabase(math.MaxUint64) }

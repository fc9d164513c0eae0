package ddl

import (
	"cmp"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A command with CONCURRENTLY takes an index through its states a transaction at a time. It locks the
// table only against other DDL and vacuum, and before each step waits out those who knew the index in
// its state before.

func (c *command) checkAlone(command string) error {
	if c.InBlock {
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", command)
	}
	return nil
}

// showProgress lists a statement in pg_stat_progress_create_index until finish is called.
func (c *command) showProgress(command string, concurrently bool) (finish func()) {
	if concurrently {
		command += " CONCURRENTLY"
	}
	return c.Env.Process.StartTask(activity.Task{Kind: activity.Indexing, Command: command})
}

// nextStep commits, waits for those who hold the index's table against a mode, and returns the index
// as it then is.
func (c *command) nextStep(index *catalog.Relation, against storage.LockMode) (*catalog.Relation, error) {
	if err := c.Commit(); err != nil {
		return nil, err
	}
	table := index.Index.Table
	c.Env.Process.Advance(activity.Indexing, func(t *activity.Task) {
		if t.Table, t.Index, t.Phase = table, index.OID, activity.WaitingForWriters; against == storage.AccessExclusive {
			t.Phase = activity.WaitingForReaders
		}
	})
	if _, err := c.lockOID(table, storage.ShareUpdateExclusive); err != nil {
		return nil, err
	}
	if err := c.Tx.WaitForLockers(c.Env.Context, catalog.RelationLock(table), against); err != nil {
		return nil, err
	}
	return c.lockIndexAgain(index)
}

func (c *command) lockIndexAgain(index *catalog.Relation) (*catalog.Relation, error) {
	now, err := c.lockOID(index.OID, storage.AccessExclusive)
	if now == nil && err == nil {
		err = pgerr.New(pgerr.UndefinedObject, `index "%s" was concurrently dropped`, index.Name)
	}
	return now, err
}

func inState(index *catalog.Relation, state catalog.IndexState) *catalog.Relation {
	index = index.Clone()
	index.Index = new(*index.Index)
	index.Index.State = state
	return index
}

// fillConcurrently publishes a named index to writers, and gives it the rows from before. It returns
// it whole, but still WriteOnly; a failure leaves it invalid too.
//
// It gets no entry until all who do not know of it are gone, since they could change that entry's key in place.
func (c *command) fillConcurrently(index *catalog.Relation) (_ *catalog.Relation, err error) {
	index = inState(index, catalog.IndexAnnounced)
	if index.OID, err = c.editor.NewOID(); err != nil {
		return nil, err
	}
	if err := c.createStorage(index); err != nil {
		return nil, err
	}
	for _, state := range []catalog.IndexState{catalog.IndexAnnounced, catalog.IndexWriteOnly} {
		if err := c.editor.Put(inState(index, state)); err != nil {
			return nil, err
		}
		if index, err = c.nextStep(index, storage.Share); err != nil {
			return nil, err
		}
	}
	return index, c.asIndexOwner(index, func() error { return access.CompleteIndex(c.access(), c.snapshot().Relation(index.Index.Table), index) })
}

func (c *command) buildConcurrently(index *catalog.Relation) error {
	index, err := c.fillConcurrently(index)
	if err != nil {
		return err
	}
	return c.editor.Put(inState(index, catalog.IndexValid))
}

// reindexConcurrently builds a twin and trades storage with it. Writers keep up both all the while,
// so it does not matter which way round they see them.
func (c *command) reindexConcurrently(oid, tablespace types.OID) error {
	index := c.snapshot().Relation(oid)
	twin := inState(index, catalog.IndexWriteOnly)
	twin.Index.Primary, twin.Index.Parent, twin.Tablespace = false, 0, tablespace
	for name := range defaultNames(index.Name, nil, "ccnew") {
		twin.Name = name
		if existing, err := c.lockName(twin); err != nil {
			return err
		} else if existing == nil {
			break
		}
	}
	twin, err := c.fillConcurrently(twin)
	if err == nil {
		index, err = c.lockIndexAgain(index)
	}
	if err != nil {
		return err
	}
	index, twin = inState(index, catalog.IndexValid), inState(twin, max(index.Index.State, catalog.IndexWriteOnly))
	index.Storage, twin.Storage = twin.Storage, index.Storage
	index.Tablespace, twin.Tablespace = twin.Tablespace, index.Tablespace
	if err := cmp.Or(c.editor.Put(index), c.editor.Put(twin)); err != nil {
		return err
	}
	return c.retire(twin)
}

// retire drops an index that no new query will read.
func (c *command) retire(index *catalog.Relation) (err error) {
	if index, err = c.nextStep(index, storage.AccessExclusive); err != nil {
		return err
	}
	c.bequeathReaders(index) // Writers are about to pass it by.
	if err := c.editor.Put(inState(index, catalog.IndexAbandoned)); err != nil {
		return err
	}
	if index, err = c.nextStep(index, storage.AccessExclusive); err != nil {
		return err
	}
	return c.remove(index)
}

func (c *command) dropConcurrently(stmt *pg_query.DropStmt) error {
	switch err := c.checkAlone("DROP INDEX CONCURRENTLY"); {
	case err != nil:
		return err
	case len(stmt.Objects) > 1:
		return pgerr.New(pgerr.FeatureNotSupported, "DROP INDEX CONCURRENTLY does not support dropping multiple objects")
	case stmt.Behavior == pg_query.DropBehavior_DROP_CASCADE:
		return pgerr.New(pgerr.FeatureNotSupported, "DROP INDEX CONCURRENTLY does not support CASCADE")
	}
	target, err := c.owning().lockTarget(stmt, stmt.Objects[0])
	if target == nil || err != nil {
		return err
	}
	index := target.(*catalog.Relation)
	for range c.snapshot().Dependents(index.OID) {
		return c.dropAll([]catalog.Object{index}, stmt.Behavior) // which says what needs it
	}
	if err := c.editor.Put(inState(index, max(index.Index.State, catalog.IndexWriteOnly))); err != nil {
		return err
	}
	return c.retire(index)
}

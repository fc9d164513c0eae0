package ddl

import (
	"cmp"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
)

// lockTables runs LOCK TABLE.
func (c *command) lockTables(stmt *pg_query.LockStmt) error {
	if !c.InBlock {
		return pgerr.New(pgerr.NoActiveSQLTransaction, "LOCK TABLE can only be used in transaction blocks")
	}
	locker := tableLocker{c, storage.LockMode(stmt.Mode), stmt.Nowait}
	for _, node := range stmt.Relations {
		if err := locker.lockNamed(node.GetRangeVar()); err != nil {
			return err
		}
	}
	return nil
}

// A tableLocker locks relations in one mode. As the catalog of a binder, it locks all that a view reads.
type tableLocker struct {
	*command
	mode   storage.LockMode
	nowait bool
}

func (l tableLocker) lockNamed(name *pg_query.RangeVar) error {
	anyOf := lockPrivileges(l.mode)
	if err := cmp.Or(l.checkDatabase(name), l.snapshot().CheckQualifier(name.Schemaname), l.requireOnRelation(l.finder(name)(l.snapshot()), anyOf)); err != nil {
		return err
	}
	relation, err := l.lock(name, written(name))
	switch err = cmp.Or(err, l.requireOnRelation(relation, anyOf)); {
	case err != nil:
		return err
	case relation == nil:
		return l.undefinedRelation(name, "relation", written(name))
	case !lockable(relation):
		return wrongKind(relation, `cannot lock relation "%s"`, relation.Name)
	case catalog.Pinned(relation.OID):
		return refuse(clause{l.mode > storage.RowShare, "keeping others out of a system catalog"})
	case relation.Kind != catalog.KindView:
		return nil
	}
	context := *l.Binder
	context.Catalog, context.Stored = l, true
	view := pg_query.MakeFullRangeVarNode(l.snapshot().Schema(relation.Schema).Name, relation.Name, relation.Name, -1)
	bound, err := binder.Bind(&context, &pg_query.Node{Node: &pg_query.Node_SelectStmt{SelectStmt: &pg_query.SelectStmt{
		FromClause: []*pg_query.Node{view}, Op: pg_query.SetOperation_SETOP_NONE,
	}}})
	if err != nil {
		return err
	}
	for _, need := range bound.Needs.Relations {
		if lockable(need.Relation) {
			err = cmp.Or(err, need.Of(l.authority()).Require(l.snapshot(), catalog.SecurableOf(need.Relation), anyOf))
		}
	}
	return err
}

func lockable(r *catalog.Relation) bool {
	return r.Kind == catalog.KindTable || r.Kind == catalog.KindView
}

func (l tableLocker) lock(name *pg_query.RangeVar, spelled string) (*catalog.Relation, error) {
	found := l.finder(name)(l.snapshot())
	switch {
	case found == nil || !lockable(found) || catalog.Pinned(found.OID):
		return found, nil
	case l.nowait && !l.Tx.TryLock(catalog.RelationLock(found.OID), l.mode):
		return nil, pgerr.New(pgerr.LockNotAvailable, `could not obtain lock on relation "%s"`, spelled)
	}
	relation, err := l.lockRelation(name, l.mode)
	if relation == nil || !name.Inh {
		return relation, err
	}
	for _, member := range l.snapshot().Hierarchy(relation)[1:] {
		if l.nowait && !l.Tx.TryLock(catalog.RelationLock(member.OID), l.mode) {
			return nil, pgerr.New(pgerr.LockNotAvailable, `could not obtain lock on relation "%s"`, member.Name)
		}
	}
	_, err = l.lockHierarchy(relation, l.mode)
	return relation, err
}

func (l tableLocker) Snapshot() *catalog.Snapshot { return l.snapshot() }

func (l tableLocker) Relation(name *pg_query.RangeVar, _ storage.LockMode) (*catalog.Relation, error) {
	return l.lock(name, name.Relname)
}

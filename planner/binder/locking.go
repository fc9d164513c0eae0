package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
)

var (
	rowLockModes = map[pg.LockClauseStrength]storage.RowLockMode{
		pg.LockClauseStrength_LCS_FORKEYSHARE:    storage.ForKeyShare,
		pg.LockClauseStrength_LCS_FORSHARE:       storage.ForShare,
		pg.LockClauseStrength_LCS_FORNOKEYUPDATE: storage.ForNoKeyUpdate,
		pg.LockClauseStrength_LCS_FORUPDATE:      storage.ForUpdate,
	}
	waitPolicies = map[pg.LockWaitPolicy]query.WaitPolicy{
		pg.LockWaitPolicy_LockWaitSkip:  query.SkipLocked,
		pg.LockWaitPolicy_LockWaitError: query.NoWait,
	}
)

func rowLockOf(node *pg.Node) query.RowLock {
	clause := node.GetLockingClause()
	return query.RowLock{Mode: rowLockModes[clause.Strength], Wait: waitPolicies[clause.WaitPolicy]}
}

// locksRows reports whether a locking clause, which is bound last, will apply to a FROM item.
func (s *scope) locksRows(alias string) bool {
	return s.parent != nil && s.parent.inLockedItem || slices.ContainsFunc(s.locking, func(node *pg.Node) bool {
		names := node.GetLockingClause().LockedRels
		return names == nil || slices.ContainsFunc(names, func(name *pg.Node) bool { return name.GetRangeVar().Relname == alias })
	})
}

// readMode is the table lock that a FROM item takes.
func (s *scope) readMode(alias string) storage.LockMode {
	if s.locksRows(alias) {
		return storage.RowShare
	}
	return storage.AccessShare
}

// refuseLockedOperand refuses a locking clause in an operand of a set operation.
func refuseLockedOperand(stmt *pg.SelectStmt) error {
	for _, operand := range []*pg.SelectStmt{stmt.Larg, stmt.Rarg} {
		if operand.LockingClause != nil {
			return errLockingWith(rowLockOf(operand.LockingClause[0]), setOperations)
		}
	}
	return nil
}

const setOperations = "UNION/INTERSECT/EXCEPT"

func errLockingWith(lock query.RowLock, construct string) error {
	return pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed with %s", lock, construct)
}

// lockingClauses applies FOR UPDATE and its like to a query that is otherwise bound.
func (b *binder) lockingClauses(sel *query.Select, stmt *pg.SelectStmt) error {
	for _, node := range stmt.LockingClause {
		lock := rowLockOf(node)
		if stmt.ValuesLists != nil {
			return pgerr.New(pgerr.FeatureNotSupported, "%s cannot be applied to VALUES", lock)
		}
		if err := checkLockable(sel, lock); err != nil {
			return err
		}
		items := lockableItems(nil, sel.From...)
		if names := node.GetLockingClause().LockedRels; names != nil {
			var err error
			if items, err = mapEach(names, func(name *pg.Node) (query.FromItem, error) { return b.lockedItem(sel, name.GetRangeVar(), lock) }); err != nil {
				return err
			}
		}
		for _, item := range items {
			if i := slices.IndexFunc(sel.Locking, func(l query.LockedItem) bool { return l.Item == item }); i >= 0 {
				sel.Locking[i].RowLock = lock.Merge(sel.Locking[i].RowLock)
			} else {
				sel.Locking = append(sel.Locking, query.LockedItem{Item: item, RowLock: lock})
			}
			if err := b.lockRows(item, lock, false); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkLockable refuses a query whose rows do not each stand for one row of each table.
func checkLockable(sel *query.Select, lock query.RowLock) error {
	switch {
	case isSetOperation(sel):
		return errLockingWith(lock, setOperations)
	case sel.Distinct || sel.DistinctOn != nil:
		return errLockingWith(lock, "DISTINCT clause")
	case sel.GroupBy != nil || sel.GroupingSets != nil:
		return errLockingWith(lock, "GROUP BY clause")
	case sel.Having != nil:
		return errLockingWith(lock, "HAVING clause")
	case sel.Aggregates != nil:
		return errLockingWith(lock, "aggregate functions")
	case sel.WindowCalls != nil:
		return errLockingWith(lock, "window functions")
	case sel.Sets != nil:
		return errLockingWith(lock, "set-returning functions in the target list")
	}
	return nil
}

func isSetOperation(sel *query.Select) bool {
	if !sel.Bare {
		return false
	}
	_, ok := sel.From[0].(*query.SetOp)
	return ok
}

// lockableItems appends the tables, views and subqueries that items are or join.
func lockableItems(found []query.FromItem, items ...query.FromItem) []query.FromItem {
	for _, item := range items {
		switch item := item.(type) {
		case *query.Table, *query.Derived:
			found = append(found, item)
		case *query.Join:
			found = lockableItems(found, item.Left, item.Right)
		}
	}
	return found
}

// lockedItem finds the item that OF names.
func (b *binder) lockedItem(sel *query.Select, name *pg.RangeVar, lock query.RowLock) (query.FromItem, error) {
	if name.Schemaname != "" {
		return nil, pgerr.New(pgerr.SyntaxError, "%s must specify unqualified relation names", lock).At(name.Location)
	}
	for _, item := range lockableItems(nil, sel.From...) {
		if table, ok := item.(*query.Table); ok && table.Alias == name.Relname {
			return item, nil
		}
		if derived, ok := item.(*query.Derived); ok && derived.Alias == name.Relname {
			return item, nil
		}
	}
	i := slices.IndexFunc(b.scope.items, func(item *rangeItem) bool { return item.name == name.Relname })
	if i < 0 {
		return nil, pgerr.New(pgerr.UndefinedTable, `relation "%s" in %s clause not found in FROM clause`, name.Relname, lock).At(name.Location)
	}
	kind := "a function"
	if item := b.scope.items[i]; item.joined {
		kind = "a join"
	} else if item.withQuery {
		kind = "a WITH query"
	}
	return nil, pgerr.New(pgerr.FeatureNotSupported, "%s cannot be applied to %s", lock, kind).At(name.Location)
}

// lockRows marks a table, or the tables that a view or subquery has in FROM. As in PostgreSQL, a set
// operation is refused unless it is in a view, and then locks nothing.
func (b *binder) lockRows(item query.FromItem, lock query.RowLock, inView bool) error {
	if table, ok := item.(*query.Table); ok {
		switch rel := table.Relation; {
		case rel.Kind == catalog.KindSequence:
			return pgerr.New(pgerr.WrongObjectType, `cannot lock rows in sequence "%s"`, rel.Name)
		case rel.Kind == catalog.KindMaterialized:
			return pgerr.New(pgerr.WrongObjectType, `cannot lock rows in materialized view "%s"`, rel.Name)
		case rel.Computed:
			return pgerr.Unsupported("%s on a system catalog", lock)
		}
		if table.Need != nil {
			table.Need.Privileges |= acl.Update
		}
		table.Lock, b.rowLock = table.Lock.Merge(lock), b.rowLock.Merge(lock)
		b.affected = append(b.affected, table.Relation)
		return nil
	}
	derived := item.(*query.Derived)
	if derived.Need != nil {
		derived.Need.Privileges |= acl.Update
	}
	inner := lockableItems(nil, derived.Query.From...)
	if inView = inView || derived.View != nil; inView && inner == nil {
		return nil
	}
	err := checkLockable(derived.Query, lock)
	for i := 0; err == nil && i < len(inner); i++ {
		err = b.lockRows(inner[i], lock, inView)
	}
	return err
}

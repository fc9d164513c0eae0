package session

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
)

func (s *Session) serializable() bool { return s.isolation == settings.Serializable }

// onlyReads reports whether the transaction is read-only, whatever savepoint it rolls back to.
func (s *Session) onlyReads() bool {
	if len(s.tx.savepoints) > 0 {
		return s.tx.savepoints[0].state.readOnly
	}
	return s.readOnly
}

// takeFirstSnapshot takes the snapshot that a transaction above READ COMMITTED keeps, if a statement is
// its first to need one. As in PostgreSQL that comes before any lock, so DDL is tracked too, and a
// deferrable transaction does not hold up the writers that it waits for.
func (s *Session) takeFirstSnapshot(node *pg_query.Node) (err error) {
	switch {
	case !s.repeatableRead() || s.tx.queried || !needsSnapshot(node):
		return nil
	case !s.serializable():
		s.tx.first = s.tx.storage.Snapshot()
	case s.standby:
		return errDefaultIsolationOnStandby()
	case s.deferrable && s.onlyReads():
		s.tx.first, err = s.tx.storage.BeginDeferred(s.interrupter.ctx)
	default:
		s.tx.first = s.tx.storage.BeginSerializable(s.onlyReads())
	}
	s.tx.queried = err == nil
	return err
}

func needsSnapshot(node *pg_query.Node) bool {
	switch n := node.GetNode().(type) {
	case nil, *pg_query.Node_TransactionStmt, *pg_query.Node_LockStmt, *pg_query.Node_VariableSetStmt,
		*pg_query.Node_VariableShowStmt, *pg_query.Node_ConstraintsSetStmt, *pg_query.Node_FetchStmt,
		*pg_query.Node_ListenStmt, *pg_query.Node_NotifyStmt, *pg_query.Node_UnlistenStmt, *pg_query.Node_CheckPointStmt:
		return false
	case *pg_query.Node_VacuumStmt: // It would keep the rows that it is to remove.
		return !n.VacuumStmt.IsVacuumcmd
	}
	return true
}

func (s *Session) setDeferrable(value string) error {
	switch {
	case len(s.tx.savepoints) > 0:
		return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION [NOT] DEFERRABLE cannot be called within a subtransaction")
	case s.tx.queried:
		return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION [NOT] DEFERRABLE must be called before any query")
	}
	s.deferrable = value == settings.FormatBool(true)
	return nil
}

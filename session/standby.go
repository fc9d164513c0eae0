package session

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/sysviews"
	"github.com/pgcalf/pgcalf/storage"
)

// This is what a session may not do on a standby. Storage refuses whatever else would write.

// followPromotion comes between two transactions of a session that began in recovery.
func (s *Session) followPromotion() {
	in := s.instance
	switch listed := in.shared.Snapshot().Database(s.database.oid); {
	case s.database.blank && (listed == nil || listed.Storage != catalog.NoStorage || !in.engine.InRecovery()):
		s.user.stop(errTerminatedByRecovery(pgerr.TRSerializationFailure, "The database has been made anew."))
	case !in.engine.InRecovery():
		s.standby = false
		s.initial, s.settings, s.lasting = s.initial.OnStandby(false), s.settings.OnStandby(false), s.lasting.OnStandby(false)
		s.dropOrphans()
	}
}

func (s *Session) checkNotStandby(command string) error {
	if s.standby {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s during recovery", command)
	}
	return nil
}

// checkOnStandby refuses the statements that a read-only transaction may run, but only on a primary.
func (s *Session) checkOnStandby(node *pg_query.Node) error {
	var command string
	switch n := node.GetNode().(type) {
	case *pg_query.Node_ListenStmt:
		command = "LISTEN"
	case *pg_query.Node_NotifyStmt:
		command = "NOTIFY"
	case *pg_query.Node_ClusterStmt:
		command = "CLUSTER"
	case *pg_query.Node_ReindexStmt:
		command = "REINDEX"
	case *pg_query.Node_VacuumStmt:
		if command = "ANALYZE"; n.VacuumStmt.IsVacuumcmd {
			command = "VACUUM"
		}
	case *pg_query.Node_LockStmt:
		if storage.LockMode(n.LockStmt.Mode) > storage.RowExclusive {
			command = "LOCK TABLE"
		}
	case *pg_query.Node_TransactionStmt:
		switch n.TransactionStmt.Kind {
		case pg_query.TransactionStmtKind_TRANS_STMT_PREPARE:
			command = "PREPARE TRANSACTION"
		case pg_query.TransactionStmtKind_TRANS_STMT_COMMIT_PREPARED:
			command = "COMMIT PREPARED"
		case pg_query.TransactionStmtKind_TRANS_STMT_ROLLBACK_PREPARED:
			command = "ROLLBACK PREPARED"
		}
	}
	if command == "" {
		return nil
	}
	return s.checkNotStandby(command)
}

// checkReplayed refuses a relation whose contents a standby does not have.
func (s *Session) checkReplayed(relation *catalog.Relation) error {
	if relation != nil && relation.Unlogged && s.instance.engine.InRecovery() {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot access temporary or unlogged relations during recovery")
	}
	return nil
}

func errSerializableOnStandby() *pgerr.Error {
	return pgerr.New(pgerr.FeatureNotSupported, "cannot use serializable mode in a hot standby")
}

func errDefaultIsolationOnStandby() error {
	return errSerializableOnStandby().WithDetail(`"default_transaction_isolation" is set to "serializable".`).
		WithHint(`You can use "SET default_transaction_isolation = 'repeatable read'" to change the default.`)
}

func (b backend) Recovery() sysviews.Recovery { return b.s.instance.recovery }

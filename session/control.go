package session

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
)

// endsFailure reports whether a statement may run in a failed transaction.
func endsFailure(node *pg_query.Node) bool {
	switch node.GetTransactionStmt().GetKind() {
	case pg_query.TransactionStmtKind_TRANS_STMT_COMMIT, pg_query.TransactionStmtKind_TRANS_STMT_ROLLBACK,
		pg_query.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO, pg_query.TransactionStmtKind_TRANS_STMT_PREPARE:
		return true
	}
	return false
}

// control runs BEGIN, COMMIT and their kin.
func (s *Session) control(stmt *pg_query.TransactionStmt) (command string, err error) {
	switch stmt.Kind {
	case pg_query.TransactionStmtKind_TRANS_STMT_BEGIN:
		return "BEGIN", s.beginBlock(stmt.Options)
	case pg_query.TransactionStmtKind_TRANS_STMT_START:
		return "START TRANSACTION", s.beginBlock(stmt.Options)
	case pg_query.TransactionStmtKind_TRANS_STMT_COMMIT:
		if s.tx.phase != failed {
			return "COMMIT", s.endBlock(true, stmt.Chain)
		}
		fallthrough
	case pg_query.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return "ROLLBACK", s.endBlock(false, stmt.Chain)
	case pg_query.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		return "SAVEPOINT", s.addSavepoint(stmt.SavepointName)
	case pg_query.TransactionStmtKind_TRANS_STMT_RELEASE:
		return "RELEASE", s.releaseSavepoint(stmt.SavepointName)
	case pg_query.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return "ROLLBACK", s.rollbackToSavepoint(stmt.SavepointName)
	case pg_query.TransactionStmtKind_TRANS_STMT_PREPARE:
		return s.prepareTransaction(stmt.Gid)
	case pg_query.TransactionStmtKind_TRANS_STMT_COMMIT_PREPARED:
		return "COMMIT PREPARED", s.finishPrepared("COMMIT PREPARED", stmt.Gid, true)
	default:
		return "ROLLBACK PREPARED", s.finishPrepared("ROLLBACK PREPARED", stmt.Gid, false)
	}
}

func errNeedsBlock(command string) *pgerr.Error {
	return pgerr.New(pgerr.NoActiveSQLTransaction, "%s can only be used in transaction blocks", command)
}

func (s *Session) beginBlock(options []*pg_query.Node) error {
	if s.tx.phase == inBlock {
		s.warn(pgerr.New(pgerr.ActiveSQLTransaction, "there is already a transaction in progress"))
	}
	if err := s.setModes("transaction_", options, true); err != nil {
		return err
	}
	s.tx.phase = inBlock
	return nil
}

func (s *Session) endBlock(commit, chain bool) error {
	switch {
	case s.tx.phase != implicit:
	case chain && commit:
		return errNeedsBlock("COMMIT AND CHAIN")
	case chain:
		return errNeedsBlock("ROLLBACK AND CHAIN")
	default:
		s.warn(pgerr.New(pgerr.NoActiveSQLTransaction, "there is no transaction in progress"))
	}
	modes := s.modes
	if !commit {
		s.rollback()
	} else if err := s.commit(); err != nil {
		return err
	}
	if chain {
		s.begin()
		s.modes, s.tx.phase = modes, inBlock
	}
	return nil
}

func (s *Session) addSavepoint(name string) error {
	if s.tx.phase == implicit {
		return errNeedsBlock("SAVEPOINT")
	}
	s.pushSavepoint(name)
	return nil
}

func (s *Session) pushSavepoint(name string) {
	s.tx.savepoints = append(s.tx.savepoints, savepoint{name, s.tx.storage.Savepoint(), s.tx.catalog.Savepoint(), s.tx.databases.Savepoint(), s.tx.activity.Savepoint(), s.deferred.Savepoint(), s.channels.Savepoint(), s.state})
}

func (s *Session) findSavepoint(command, name string) (index int, err error) {
	if s.tx.phase == implicit {
		return 0, errNeedsBlock(command)
	}
	for index, point := range slices.Backward(s.tx.savepoints) {
		if point.name == name {
			return index, nil
		}
	}
	return 0, pgerr.New(pgerr.SEInvalidSpecification, `savepoint "%s" does not exist`, name)
}

func (s *Session) releaseSavepoint(name string) error {
	index, err := s.findSavepoint("RELEASE SAVEPOINT", name)
	if err != nil {
		return err
	}
	s.popSavepoints(index)
	return nil
}

// popSavepoints releases a savepoint and those after it.
func (s *Session) popSavepoints(index int) {
	s.tx.storage.Release(s.tx.savepoints[index].storage)
	s.modes, s.tx.savepoints = s.tx.savepoints[index].state.modes, s.tx.savepoints[:index]
	for _, p := range s.portals {
		p.depth = min(p.depth, index)
	}
}

func (s *Session) rollbackToSavepoint(name string) error {
	index, err := s.findSavepoint("ROLLBACK TO SAVEPOINT", name)
	if err != nil {
		return err
	}
	s.tx.phase = inBlock
	return s.rollbackTo(index)
}

// setModes applies a list of transaction modes as the settings with the given prefix.
func (s *Session) setModes(prefix string, options []*pg_query.Node, local bool) error {
	for _, option := range options {
		mode := option.GetDefElem()
		if err := s.set(prefix+mode.Defname[len("transaction_"):], constantText(mode.Arg), local); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) setIsolation(level string) error {
	switch {
	case level == s.isolation:
	case s.tx.queried:
		return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query")
	case len(s.tx.savepoints) > 0:
		return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction")
	case level == settings.Serializable && s.standby:
		return errSerializableOnStandby().WithHint("You can use REPEATABLE READ instead.")
	}
	s.isolation = level
	return nil
}

func (s *Session) setReadOnly(value string) error {
	readOnly := value == settings.FormatBool(true)
	switch {
	case readOnly || !s.readOnly:
	case len(s.tx.savepoints) > 0:
		return pgerr.New(pgerr.ActiveSQLTransaction, "cannot set transaction read-write mode inside a read-only transaction")
	case s.tx.queried:
		return pgerr.New(pgerr.ActiveSQLTransaction, "transaction read-write mode must be set before any query")
	case s.standby:
		return pgerr.New(pgerr.FeatureNotSupported, "cannot set transaction read-write mode during recovery")
	}
	s.readOnly = readOnly
	return nil
}

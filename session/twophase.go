package session

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
)

// maxTransactionName is the length of the longest name of a prepared transaction.
const maxTransactionName = 199

// prepareTransaction ends the block, and leaves its transaction for any session to finish.
func (s *Session) prepareTransaction(name string) (command string, err error) {
	switch {
	case s.tx.phase == failed || s.tx.phase == implicit:
		return "ROLLBACK", s.endBlock(s.tx.phase == implicit, false)
	case len(name) > maxTransactionName:
		err = pgerr.New(pgerr.InvalidParameterValue, `transaction identifier "%s" is too long`, name)
	case s.settings.MaxPreparedTransactions == 0:
		err = pgerr.New(pgerr.ObjectNotInPrerequisiteState, "prepared transactions are disabled").
			WithHint("Set max_prepared_transactions to a nonzero value.")
	default:
		err = s.handOver(name)
	}
	if err != nil {
		s.rollback()
	}
	return "PREPARE TRANSACTION", err
}

func (s *Session) handOver(name string) error {
	if err := s.checkPreparable(); err != nil {
		return err
	}
	if err := s.checkDeferred(); err != nil {
		return err
	}
	s.closePortals(0)
	if s.tx.catalog.UsedTemporary() {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot PREPARE a transaction that has operated on temporary objects")
	}
	if len(s.tx.exported) > 0 {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot PREPARE a transaction that has exported snapshots")
	}
	if s.tx.databases.Dirty() {
		return pgerr.Unsupported("PREPARE TRANSACTION after a change to a database or a role")
	}
	if err := s.tx.storage.Prepare(name, s.tx.catalog.AppendChanges(nil, s.settings.Users.Current), s.settings.MaxPreparedTransactions); err != nil {
		return err
	}
	level := s.settings.SynchronousCommit
	s.restore(state{s.lasting, s.lasting, s.modes})
	s.tx.activity.Commit()
	s.resetTransaction()
	return s.awaitPrepared(level)
}

// finishPrepared is COMMIT PREPARED or ROLLBACK PREPARED.
func (s *Session) finishPrepared(command, name string, commit bool) error {
	err := databaseCommands{s}.Alone(command, func() error {
		prepared, err := s.database.storage.ClaimPrepared(name)
		if err != nil {
			return err
		}
		return prepared.Finish(func(tx *storage.Tx) error {
			if by := s.Authority(); by.Role != catalog.PreparedBy(prepared.Note) && !by.Superuser() {
				return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to finish prepared transaction").
					WithHint("Must be superuser or the user that prepared the transaction.")
			}
			changes, err := s.database.catalog.Resume(prepared.Note)
			if err != nil {
				return err
			}
			defer s.review(catalogChanges{objects: changes.ChangedSince(0)})
			if tx.SetOrigin(s.tx.storage.Origin()); commit {
				return changes.Commit(tx, true)
			}
			return tx.Rollback()
		})
	})
	if err != nil {
		return err
	}
	return s.awaitPrepared(s.settings.SynchronousCommit)
}

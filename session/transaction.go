package session

import (
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/notify"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A phase is where a session stands towards transactions.
type phase uint8

const (
	idle     phase = iota
	implicit       // in a transaction that ends with the Query message, or at Sync
	inBlock        // after BEGIN
	failed         // in a block that can only roll back
)

type transaction struct {
	storage   *storage.Tx
	catalog   *catalog.Tx
	databases *catalog.Tx // of the shared catalog
	activity  *activity.Recorder

	phase      phase
	started    time.Time
	before     state // as it began
	savepoints []savepoint
	// shared is set while an implicit transaction has more than one statement.
	shared bool
	// pipelined is set once an implicit transaction has run a portal and waits for Sync.
	pipelined bool

	// doubtful is an open database that the transaction creates or drops.
	doubtful types.OID
	// held names the cursors that its commit has made ready to outlast it.
	held []string

	queried  bool             // a statement has taken a snapshot
	first    storage.Snapshot // that snapshot, which REPEATABLE READ and SERIALIZABLE keep
	exported []string         // the names of its exported snapshots
}

// state is the part of a session that a rollback restores.
type state struct {
	settings *settings.Values
	lasting  *settings.Values // without the effects of SET LOCAL
	modes
}

// modes are a transaction's characteristics.
type modes struct {
	isolation            string
	readOnly, deferrable bool
}

type savepoint struct {
	name      string
	storage   storage.Savepoint
	catalog   catalog.Savepoint
	databases catalog.Savepoint
	activity  activity.Savepoint
	deferred  event.Savepoint
	channels  notify.Savepoint
	state     state
}

// Status is the transaction status of ReadyForQuery.
func (s *Session) Status() byte {
	return [...]byte{idle: 'I', implicit: 'I', inBlock: 'T', failed: 'E'}[s.tx.phase]
}

// repeatableRead reports whether the transaction keeps to one snapshot.
func (s *Session) repeatableRead() bool {
	return s.isolation == settings.RepeatableRead || s.serializable()
}

// sharesTransaction reports whether other statements run in the current one's transaction.
func (s *Session) sharesTransaction() bool { return s.tx.phase != implicit || s.tx.shared }

func (s *Session) begin() {
	if s.settings.Users.Current != catalog.SuperuserOID {
		s.followRename()
	}
	s.modes = modes{s.settings.DefaultTransactionIsolation, s.settings.DefaultTransactionReadOnly || s.standby, s.settings.DefaultTransactionDeferrable}
	s.tx.phase, s.tx.started, s.tx.before = implicit, s.received, s.state
}

func (s *Session) commit() error { return s.commitWith(s.settings.SynchronousCommit != "off") }

func (s *Session) commitWith(sync bool) error {
	err := s.checkDeferred()
	if err == nil && len(s.portals) > 0 {
		err = s.holdCursors()
	}
	if err == nil {
		s.closePortals(0)
		err = s.actOnCommit()
	}
	if err != nil {
		s.rollback()
		return err
	}
	changes := s.catalogChangesSince(&savepoint{})
	if err := s.channels.Commit(func() error { return s.tx.databases.CommitWith(s.tx.catalog, s.tx.storage, sync) }); err != nil {
		s.rollback()
		return err
	}
	committed, level := s.tx.storage.Committed(), s.settings.SynchronousCommit
	s.restore(state{s.lasting, s.lasting, s.modes})
	s.tx.activity.Commit()
	s.presence.status.Counts[activity.Commits]++
	s.resetTransaction()
	s.review(changes)
	return s.awaitStandbys(committed, level)
}

// commitAndGoOn commits in the middle of a statement that has its transaction to itself.
func (s *Session) commitAndGoOn() error {
	defer s.begin()
	return s.commit()
}

func (s *Session) rollback() {
	if s.tx.phase == idle {
		return
	}
	s.closePortals(0)
	for _, name := range s.tx.held {
		s.ClosePortal(name)
	}
	if !s.tx.started.IsZero() { // Otherwise it failed, and was rolled back then.
		s.presence.status.Counts[activity.Rollbacks]++
	}
	s.logRollback(s.tx.storage.Rollback())
	s.restore(s.tx.before)
	s.review(s.undoInMemory(&savepoint{}))
	s.resetTransaction()
}

func (s *Session) restore(earlier state) {
	s.state = state{s.settings.Restore(earlier.settings), s.settings.Restore(earlier.lasting), earlier.modes}
}

// logRollback notes an error that has stopped the storage, which reports it to every later write.
func (s *Session) logRollback(err error) {
	if err != nil {
		s.instance.config.Logger.Error("could not roll back a transaction", "error", err)
	}
}

func (s *Session) resetTransaction() {
	tx := &s.tx
	if tx.doubtful != 0 {
		s.instance.forgetIfGone(tx.doubtful)
	}
	s.deferred.Clear()
	s.instance.exports.close(tx.exported)
	s.closeSlotResults()
	tx.catalog.Discard()
	tx.catalog.ForgetUses()
	tx.databases.Discard()
	*tx = transaction{storage: tx.storage, catalog: tx.catalog, databases: tx.databases, activity: tx.activity}
}

// rollbackTo undoes what was done since a savepoint, which stays.
func (s *Session) rollbackTo(index int) error {
	s.unnamed.close()
	return s.undoTo(index)
}

// undoTo is rollbackTo in the middle of a statement.
func (s *Session) undoTo(index int) error {
	point := &s.tx.savepoints[index]
	s.closeNamedPortals(index + 1)
	s.tx.savepoints = s.tx.savepoints[:index+1]
	s.restore(point.state)
	defer s.review(s.undoInMemory(point)) // undone while its locks are still held
	return s.tx.storage.RollbackTo(point.storage)
}

// undoInMemory goes with storage's rollback to a savepoint.
func (s *Session) undoInMemory(point *savepoint) catalogChanges {
	changes := s.catalogChangesSince(point)
	s.tx.catalog.RollbackTo(point.catalog)
	s.tx.databases.RollbackTo(point.databases)
	s.tx.activity.RollbackTo(point.activity)
	s.deferred.RollbackTo(point.deferred)
	s.channels.RollbackTo(point.channels)
	return changes
}

// Abort follows an error. The work that it doomed is undone at once, so that others stop waiting for it.
func (s *Session) Abort() {
	s.dropTemporarySlots()
	switch last := len(s.tx.savepoints) - 1; {
	case s.tx.phase == idle || s.tx.phase == implicit:
		s.rollback()
		return
	case last >= 0:
		s.logRollback(s.rollbackTo(last))
	default:
		modes := s.modes // for ROLLBACK AND CHAIN
		s.rollback()
		s.modes, s.tx.before = modes, s.state
	}
	s.tx.phase = failed
}

func errFailedTransaction() error {
	return pgerr.New(pgerr.InFailedSQLTransaction, "current transaction is aborted, commands ignored until end of transaction block")
}

func (s *Session) checkWritable(command string) error {
	if s.isWorker() {
		return s.refuseInWorker("execute " + command)
	}
	if s.readOnly {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", command)
	}
	return nil
}

// takeSnapshot starts a command in f. Its relations must be locked.
func (s *Session) takeSnapshot(f *frame) {
	if s.isWorker() {
		f.Catalog, f.Snapshot, f.RepeatableRead = s.Catalog(), *s.lent, true
		return
	}
	tx := &s.tx
	tx.storage.NextCommand()
	f.Catalog = s.Catalog()
	if !tx.queried && s.serializable() { // in a statement that admit did not expect to need one
		tx.queried, tx.first = true, tx.storage.BeginSerializable(s.onlyReads())
	}
	if tx.queried && s.repeatableRead() {
		f.Snapshot = tx.storage.Refresh(tx.first)
		return
	}
	f.Snapshot = tx.storage.Snapshot()
	tx.queried, tx.first = true, f.Snapshot
}

// releaseSnapshots lets old versions of rows go between the statements of a block, if nothing needs them.
func (s *Session) releaseSnapshots() {
	if s.tx.phase == inBlock && !s.repeatableRead() && len(s.portals) == 0 && !s.unnamed.holdsSnapshot() {
		s.tx.storage.ReleaseSnapshots()
	}
}

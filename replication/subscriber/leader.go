package subscriber

import (
	"cmp"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/pgoutput"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// A leader is the worker that follows a subscription's own slot.
type leader struct {
	*worker
	job       *job
	reception *reception

	// What it last found in the catalogs.
	seen     [2]*catalog.Snapshot
	skipLSN  wal.LSN
	allReady bool
	readyAt  wal.LSN // the position at which a table can next become Ready, or 0

	open, skipping bool // it is within a transaction
	hasTurn        bool

	streams     map[uint32]*streamed
	streaming   *streamed // between its start and its stop
	chunk       []byte    // of that one's messages
	spooled     atomic.Int64
	parallel    int // how many streams have workers
	hadParallel bool
	canParallel bool
}

func (l *leader) lead() error {
	l.logf(`logical replication apply worker for subscription "%s" has started`, l.sub.Name)
	from, err := l.setUpOrigin(0)
	if err != nil {
		return err
	}
	p, err := connect(l.ctx(), l.sub, l.untrusted, l.sub.Name)
	if err != nil {
		return err
	}
	defer p.Close()
	if err := l.catchUpSequences(p); err != nil {
		return err
	}
	if l.reception, err = l.receive(p, l.sub.Slot, from, 0); err != nil {
		return err
	}
	defer l.reception.close()
	defer l.giveTurn()
	defer l.abandonStreams()
	l.ready, l.canParallel = true, l.sub.Streaming == catalog.StreamingParallel && p.conn.ServerVersion >= 16
	for err == nil {
		err = l.step()
	}
	return err
}

func (l *leader) step() error {
	if err := l.review(); err != nil {
		return err
	}
	m, err := l.reception.message(l.supervisor.wakeLeader)
	if m == nil {
		return err
	}
	if err := l.review(); err != nil { // What changed while it waited holds for this message.
		return err
	}
	if m.Data == nil {
		if !l.open && l.streaming == nil {
			l.reception.advance(m.End)
		}
		return nil
	}
	message, err := l.parser.Parse(m.Data)
	if err != nil {
		return err
	}
	if l.streaming != nil {
		return l.putAside(message, m.Data)
	}
	if l.open {
		return l.continueTransaction(message)
	}
	switch message := message.(type) {
	case *pgoutput.Begin:
		return l.beginTransaction(message.XID, message.FinalLSN)
	case *pgoutput.BeginPrepare:
		return l.beginTransaction(message.XID, message.LSN)
	case *pgoutput.CommitPrepared:
		return l.endTransaction(message.LSN, message.EndLSN, l.commitPrepared(message))
	case *pgoutput.RollbackPrepared:
		return l.endTransaction(message.EndLSN, message.EndLSN, l.rollbackPrepared(message))
	case *pgoutput.LogicalMessage:
		if !l.applier.ChangesSchema(message) {
			return nil
		}
		return l.replica.Transact(func() error { return l.applier.Apply(message) })
	}
	return l.steerStream(message, m.Data)
}

func (l *leader) takeTurn() error {
	if l.hasTurn {
		return nil
	}
	err := l.supervisor.turn.take(l.ctx())
	l.hasTurn = err == nil
	return err
}

func (l *leader) giveTurn() {
	if l.hasTurn {
		l.hasTurn = false
		l.supervisor.turn.give()
	}
}

func (l *leader) beginTransaction(xid uint32, finalLSN wal.LSN) error {
	if err := l.takeTurn(); err != nil {
		return err
	}
	// Whether or not it comes to commit: a table that is handed over from now on must have passed it.
	l.supervisor.passed = max(l.supervisor.passed, finalLSN+1)
	if l.open, l.skipping = true, finalLSN == l.skipLSN; l.skipping {
		l.logf("logical replication starts skipping transaction at LSN %s", wal.FormatLSN(finalLSN))
	}
	l.begin(xid, finalLSN)
	return nil
}

func (l *leader) continueTransaction(message pgoutput.Message) error {
	switch m := message.(type) {
	case *pgoutput.Commit:
		if m.LSN != l.applier.FinalLSN {
			return pgerr.New(pgerr.ProtocolViolation, "incorrect commit LSN %s in commit message (expected %s)", wal.FormatLSN(m.LSN), wal.FormatLSN(l.applier.FinalLSN))
		}
		return l.endTransaction(m.LSN, m.EndLSN, l.commit(m))
	case *pgoutput.Prepare:
		return l.endTransaction(m.LSN, m.EndLSN, l.prepare(&m.Phase))
	case *pgoutput.Relation:
	default:
		if l.skipping {
			return nil
		}
	}
	return l.applier.Apply(message)
}

// endTransaction follows the local end of a remote transaction, unless that failed.
func (l *leader) endTransaction(finalLSN, end wal.LSN, failure error) error {
	if failure != nil {
		return failure
	}
	if l.skipping {
		l.logf("logical replication completed skipping transaction at LSN %s", wal.FormatLSN(finalLSN))
	}
	if l.open, l.skipping = false, false; l.parallel == 0 {
		l.giveTurn()
	}
	if l.reception.advance(end); l.skipLSN == 0 {
		return nil
	}
	return l.clearSkipLSN(finalLSN)
}

// editWithProgress commits a change of the catalogs together with the leader's position, on which it depends.
func (l *leader) editWithProgress(mode storage.LockMode, work func(*catalog.Subscription) error) error {
	l.reception.report()
	l.replica.Origins().StampOrigin(l.reception.position, time.Time{})
	defer l.replica.Origins().StampOrigin(0, time.Time{})
	return l.editSubscription(mode, work)
}

func (l *leader) clearSkipLSN(finalLSN wal.LSN) error {
	return l.editWithProgress(storage.AccessExclusive, func(sub *catalog.Subscription) error {
		if sub.SkipLSN != l.skipLSN {
			return nil
		}
		if finalLSN != l.skipLSN {
			l.supervisor.instance.Log(slog.LevelWarn, pgerr.New(pgerr.Warning, `skip-LSN of subscription "%s" cleared`, sub.Name).
				WithDetail("Remote transaction's finish WAL location (LSN) %s did not match skip-LSN %s.", wal.FormatLSN(finalLSN), wal.FormatLSN(l.skipLSN)))
		}
		sub.SkipLSN = 0
		_, shared := l.replica.Editors()
		return shared.Put(sub)
	})
}

// review follows the catalogs, between transactions. While they stay as they are it costs two comparisons.
func (l *leader) review() error {
	if l.open || l.streaming != nil {
		return nil
	}
	now := [2]*catalog.Snapshot{l.replica.Catalog(), l.replica.SharedCatalog()}
	if now == l.seen && (l.readyAt == 0 || l.reception.position < l.readyAt) {
		return nil
	}
	sub := now[1].Subscription(l.sub.OID)
	if !sameStream(l.sub, sub) {
		return errDismissed
	}
	l.seen, l.skipLSN, l.allReady, l.readyAt = now, sub.SkipLSN, true, 0
	tables, origins := now[0].SubscribedTables(sub.OID), now[1].SyncOrigins(sub)
	for _, t := range tables {
		l.allReady = l.allReady && t.State == catalog.Ready
		switch {
		case t.State != catalog.Synchronized || origins[t.Table] != nil:
		case l.reception.position < t.LSN:
			l.readyAt = min(cmp.Or(l.readyAt, t.LSN), t.LSN)
		default:
			if err := l.editWithProgress(storage.AccessShare, func(*catalog.Subscription) error { return l.setState(t, catalog.Ready, t.LSN) }); err != nil {
				return err
			}
		}
	}
	if l.replica.Catalog() != now[0] && !l.allReady {
		signal(l.supervisor.wakeLeader) // to look again, though no message comes
	}
	if l.allReady && len(tables) > 0 && sub.TwoPhase == catalog.TwoPhasePending {
		return l.enableTwoPhase()
	}
	return nil
}

// enableTwoPhase ends the worker, since the next must ask the publisher for it.
func (l *leader) enableTwoPhase() error {
	return cmp.Or(l.editWithProgress(storage.AccessExclusive, func(sub *catalog.Subscription) error {
		if slices.ContainsFunc(l.replica.Catalog().SubscribedTables(sub.OID), func(t *catalog.SubscribedTable) bool { return t.State != catalog.Ready }) {
			return nil
		}
		sub.TwoPhase = catalog.TwoPhaseEnabled
		_, shared := l.replica.Editors()
		return shared.Put(sub)
	}), errDismissed)
}

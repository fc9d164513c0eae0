package subscriber

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/pgoutput"
	"github.com/pgcalf/pgcalf/replication/subscriber/apply"
	"github.com/pgcalf/pgcalf/session/ddl"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
)

// synchronize takes a table on from whatever state it is in to Synchronized, and then drops its slot and its origin.
// If the subscription no longer has the table, only that last is left.
func (w *worker) synchronize(table, entryOID types.OID) (err error) {
	if entry, _ := w.replica.Catalog().Object(entryOID).(*catalog.SubscribedTable); entry != nil && needsOwnWorker(entry) {
		w.ready = true
		if err := w.copyAndCatchUp(new(*entry)); err != nil {
			return err
		}
		w.ready = false
	}
	p, err := w.connectFor(table)
	if err != nil {
		return err
	}
	defer p.Close()
	if err := p.DropSyncSlot(table); err != nil {
		return err
	}
	w.replica.Origins().ResetOrigin()
	return w.editSubscription(storage.AccessShare, func(*catalog.Subscription) error {
		return w.replica.Origins().DropOrigin(w.sub.OriginName(table), true)
	})
}

// connectFor goes by the slot's name, so that synchronous_standby_names does not take the worker for the leader.
func (w *worker) connectFor(table types.OID) (*publisher, error) {
	return connect(w.ctx(), w.sub, w.untrusted, w.sub.SyncSlot(table))
}

// setState is for a transaction that has locked the subscription.
func (w *worker) setState(entry *catalog.SubscribedTable, state catalog.SyncState, lsn wal.LSN) error {
	own, _ := w.replica.Editors()
	found, err := own.SetSyncState(entry, state, lsn)
	if err == nil && !found {
		return errDismissed
	}
	return err
}

// copyAndCatchUp may change the entry.
func (w *worker) copyAndCatchUp(entry *catalog.SubscribedTable) error {
	table := w.replica.Catalog().Relation(entry.Table)
	if table == nil {
		return errDismissed
	}
	w.logf(`logical replication table synchronization worker for subscription "%s", table "%s" has started`, w.sub.Name, table.Name)
	p, err := w.connectFor(entry.Table)
	if err != nil {
		return err
	}
	defer p.Close()
	from, err := w.setUpOrigin(entry.Table)
	if err == nil && entry.State != catalog.Copied {
		from, err = w.copyTable(p, entry)
	}
	if err == nil {
		err = w.catchUpSequences(p)
	}
	if err == nil {
		err = w.catchUp(p, entry, from)
	}
	if err == nil {
		w.logf(`logical replication table synchronization worker for subscription "%s", table "%s" has finished`, w.sub.Name, table.Name)
	}
	return err
}

// copyTable returns the position as of which it has copied.
func (w *worker) copyTable(p *publisher, entry *catalog.SubscribedTable) (at wal.LSN, err error) {
	if entry.State == catalog.AwaitingCopy {
		if err := w.editSubscription(storage.AccessShare, func(*catalog.Subscription) error { return w.setState(entry, catalog.BeingCopied, 0) }); err != nil {
			return 0, err
		}
	} else if err := p.DropSyncSlot(entry.Table); err != nil {
		return 0, err
	}
	if at, err = p.beginCopy(entry.Table); err != nil {
		return 0, err
	}
	defer w.replica.Origins().StampOrigin(0, time.Time{})
	return at, w.replica.Transact(func() error {
		if err := w.load(p, entry); err != nil {
			return err
		}
		if _, err := p.query("table copy could not finish transaction on publisher", "COMMIT"); err != nil {
			return err
		}
		if _, err := w.lockSubscription(storage.AccessShare); err != nil {
			return err
		}
		w.replica.Origins().StampOrigin(at, time.Time{})
		return w.setState(entry, catalog.Copied, 0)
	})
}

// load joins the publisher's COPY TO with a COPY FROM.
func (w *worker) load(p *publisher, entry *catalog.SubscribedTable) error {
	own, _ := w.replica.Editors()
	table, err := catalog.LockFound(own, storage.RowExclusive, func(s *catalog.Snapshot) *catalog.Relation { return s.Relation(entry.Table) })
	if table == nil {
		return cmp.Or(err, errDismissed)
	}
	objects := w.replica.Catalog()
	entry.HadRows = slices.ContainsFunc(objects.Family(table), func(member *catalog.Relation) bool {
		stored := w.replica.Database().Table(member.Storage) // nil if it is partitioned, or was just dropped
		return stored != nil && stored.LiveRows() > 0
	})
	source, err := p.describe(ddl.RemoteTable{Schema: objects.Schema(table.Schema).Name, Name: table.Name}, w.sub.Publications)
	if err != nil {
		return err
	}
	if _, err := apply.MatchColumns(table, &source.Relation); err != nil {
		return err
	}
	name, columns, format := apply.QualifiedName(objects, table), "", ""
	if len(source.Columns) > 0 {
		columns = " (" + source.columnList() + ")"
	}
	if w.sub.Binary && p.conn.ServerVersion >= 16 {
		format = " (FORMAT binary)"
	}
	from := name + columns
	if source.partitioned || len(source.filters) > 0 || columns == "" || source.generated {
		from = "SELECT " + source.columnList() + " FROM "
		if !source.partitioned {
			from += "ONLY "
		}
		if from += name; len(source.filters) > 0 {
			from += " WHERE (" + strings.Join(source.filters, ") OR (") + ")"
		}
		from = "(" + from + ")"
	}
	return w.applier.AsWriterOf(table, func() error {
		if err := w.applier.CheckPrivilege(table, acl.Insert); err != nil {
			return err
		}
		rows, err := p.conn.CopyOut(w.ctx(), "COPY "+from+" TO STDOUT"+format)
		if err != nil {
			return remoteError(err, pgerr.ConnectionFailure, `could not start initial contents copy for table "%s.%s"`, source.Schema, source.Name)
		}
		if err := w.replica.Execute("COPY "+name+columns+" FROM STDIN"+format, rows); err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, rows)
		return err
	})
}

// catchUp applies the table's changes until the leader can take over. Leaders that have ended
// came no further than the publisher's present position, and the running one has noted how far it is.
func (w *worker) catchUp(p *publisher, entry *catalog.SubscribedTable, from wal.LSN) error {
	present, err := p.position()
	if err != nil {
		return err
	}
	r, err := w.receive(p, w.sub.SyncSlot(entry.Table), from, entry.Table)
	if err != nil {
		return err
	}
	defer r.close()
	if err := w.follow(r, present); err != nil {
		return err
	}
	if err := w.supervisor.turn.take(w.ctx()); err != nil {
		return err
	}
	defer w.supervisor.turn.give()
	if err := w.follow(r, w.supervisor.passed); err != nil {
		return err
	}
	return w.editSubscription(storage.AccessShare, func(sub *catalog.Subscription) error {
		if !sameStream(w.sub, sub) {
			return errDismissed
		}
		return w.setState(entry, catalog.Synchronized, r.position)
	})
}

// follow applies whole transactions until the position is at least until.
func (w *worker) follow(r *reception, until wal.LSN) error {
	for open := false; r.position < until; {
		m, err := r.message(nil)
		if err != nil {
			return err
		}
		if m.Data == nil {
			if !open {
				r.advance(m.End)
			}
			continue
		}
		message, err := w.parser.Parse(m.Data)
		if err != nil {
			return err
		}
		begin, begins := message.(*pgoutput.Begin)
		switch commit, commits := message.(*pgoutput.Commit); {
		case begins == open:
			err = errOutOfOrder()
		case begins:
			open = true
			w.begin(begin.XID, begin.FinalLSN)
		case commits:
			if open, err = false, w.commit(commit); err == nil {
				r.advance(commit.EndLSN)
			}
		default:
			err = w.applier.Apply(message)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

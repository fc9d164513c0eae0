package storage

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// Prepared is a transaction between the two phases of its commit. It belongs to no session, and stays
// open with its locks through restarts. A fork rolls it back.
type Prepared struct {
	Name     string
	Database DatabaseID
	ID       uint64
	Time     time.Time
	// Note is what the caller of Prepare wants back at the end.
	Note []byte

	tx           *Tx
	serializable bool
	tableLocks   []byte // encoded
	rowLockers   []*rowLocker

	// Under the list's mutex.
	listed, claimed bool
}

type preparedList struct {
	mu     sync.Mutex
	byName map[string]*Prepared
}

func (l *preparedList) add(p *Prepared, limit int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.byName[p.Name] != nil:
		return pgerr.New(pgerr.DuplicateObject, `transaction identifier "%s" is already in use`, p.Name)
	case len(l.byName) >= limit:
		return pgerr.New(pgerr.OutOfMemory, "maximum number of prepared transactions reached").
			WithHint("Increase max_prepared_transactions (currently %d).", limit)
	case l.byName == nil:
		l.byName = map[string]*Prepared{}
	}
	l.byName[p.Name] = p
	return nil
}

// release gives up the name of a transaction, unless another has it by now.
func (l *preparedList) release(p *Prepared) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byName[p.Name] == p {
		delete(l.byName, p.Name)
	}
}

// PreparedTransactions lists the prepared transactions, oldest first.
func (e *Engine) PreparedTransactions() []*Prepared {
	l := &e.commits.prepared
	l.mu.Lock()
	defer l.mu.Unlock()
	list := slices.DeleteFunc(slices.Collect(maps.Values(l.byName)), func(p *Prepared) bool { return !p.listed })
	slices.SortFunc(list, func(a, b *Prepared) int { return cmp.Compare(a.ID, b.ID) })
	return list
}

// Prepare makes the transaction durable without committing it, and gives it over to the engine, which
// keeps at most limit such. The Tx is then ready for the next; after an error the caller rolls back.
func (tx *Tx) Prepare(name string, note []byte, limit int) error {
	l := &tx.engine.commits.prepared
	p := &Prepared{Name: name, Database: tx.database.id, Time: time.Now(), Note: note}
	if err := l.add(p, limit); err != nil {
		return err
	}
	end, err := tx.logPrepared(p)
	if err == nil {
		err = tx.engine.flush(end)
	}
	if err != nil {
		l.release(p)
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	p.listed = true
	return nil
}

func (tx *Tx) logPrepared(p *Prepared) (end wal.LSN, err error) {
	if err := tx.locks.CheckDetach(); err != nil {
		return 0, err
	}
	// The record may be larger than the log's margin.
	loan := int64(tx.preparedSize(p.Note) / undoRecordSize)
	tx.engine.debt.Add(loan)
	defer tx.engine.debt.Add(-loan)
	if _, err := tx.AssignID(); err != nil {
		return 0, err
	}
	if err := tx.CheckSerializable(); err != nil {
		return 0, err
	}
	if tx.engine.Logical() {
		if err := tx.BeginDecodable(); err != nil {
			return 0, err
		}
	}
	// A Move copies row locks, so none may come between noting them and the record.
	e, gate := tx.engine, tx.engine.gate.RLocker()
	if len(tx.rowLockers) > 0 {
		gate = &e.gate
	}
	gate.Lock()
	defer gate.Unlock()
	if err := e.check(); err != nil {
		return 0, err
	}
	p.adopt(tx.detach())
	return p.tx.logEnd(recordPrepare, p), nil
}

// detach moves the open transaction to a Tx of its own.
func (tx *Tx) detach() *Tx {
	tx.ReleaseSnapshots()
	detached := &Tx{
		engine: tx.engine, database: tx.database, locks: tx.locks, command: tx.command,
		writer: tx.writer, serial: tx.serial, rowLockers: tx.rowLockers, origin: tx.origin,
	}
	tx.decodable.reset()
	tx.locks, tx.command, tx.writer, tx.serial, tx.rowLockers, tx.sealedLockers = tx.locks.Detach(), 0, nil, nil, nil, 0
	return detached
}

func (p *Prepared) adopt(tx *Tx) {
	p.tx, p.ID, p.serializable = tx, tx.ID(), tx.serial != nil
	p.tableLocks, p.rowLockers = appendTableLocks(nil, tx.locks), slices.Clone(tx.rowLockers)
	tx.writer.prepared, tx.writer.usage = p, nil
}

// ClaimPrepared returns a prepared transaction of the database, which the caller must then Finish.
func (d *Database) ClaimPrepared(name string) (*Prepared, error) {
	l := &d.engine.commits.prepared
	l.mu.Lock()
	defer l.mu.Unlock()
	switch p := l.byName[name]; {
	case p == nil || !p.listed:
		return nil, pgerr.New(pgerr.UndefinedObject, `prepared transaction with identifier "%s" does not exist`, name)
	case p.claimed:
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `prepared transaction with identifier "%s" is busy`, name)
	case p.Database != d.id:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "prepared transaction belongs to another database").
			WithHint("Connect to the database where the transaction was prepared to finish it.")
	default:
		p.claimed = true
		return p, nil
	}
}

// Finish ends a claimed transaction durably, if end commits or rolls back the Tx that it is given.
// Otherwise it stays prepared.
func (p *Prepared) Finish(end func(*Tx) error) error {
	e := p.tx.engine
	p.tx.origin, p.tx.decodable.finishing = logical.Origin{}, true
	err := end(p.tx)
	if p.tx.writer != nil {
		e.commits.prepared.mu.Lock()
		defer e.commits.prepared.mu.Unlock()
		p.claimed = false
		return err
	}
	defer e.commits.prepared.release(p)
	return cmp.Or(err, e.flush(e.LSN()))
}

package sysviews

import (
	"fmt"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/lock"
)

type pgLocks struct {
	LockType           string
	Database, Relation *oid
	Page               *int32
	Tuple              *int16
	VirtualXID         *string
	TransactionID      *xid
	ClassID, ObjID     *oid
	ObjSubID           *int16
	VirtualTransaction string
	PID                *int32
	Mode               string
	Granted, FastPath  bool
	WaitStart          *timestamptz
}

func listLocks(s *source, add func(pgLocks)) {
	namer := newLockNamer(s.env.Session)
	locks := s.env.Session.Database().Engine().Locks()
	for _, p := range namer.backend.Processes().All() {
		if !p.Status().TransactionStart.IsZero() {
			locks = append(locks, lock.Status{Tag: lock.Tag{Kind: lock.VirtualTransaction, A: uint64(p.PID)}, Mode: lock.Exclusive, PID: p.PID, Noted: true})
		}
	}
	for _, l := range locks {
		row := namer.target(l.Tag)
		row.VirtualTransaction, row.PID, row.Mode = namer.virtualID(l.PID), nonZero(l.PID), l.Mode.String()
		row.Granted, row.FastPath, row.WaitStart = l.Since.IsZero(), l.Noted, moment(l.Since)
		add(row)
	}
	namer.listReads(s.env.Session.Database().Engine().SerializableReads(), add)
}

// DescribeLock names what a lock is on, as PostgreSQL's messages do.
func DescribeLock(session expr.Session, tag lock.Tag) string {
	switch t := newLockNamer(session).target(tag); tag.Kind {
	case lock.Relation:
		return fmt.Sprintf("relation %d of database %d", *t.Relation, *t.Database)
	case lock.Row:
		return fmt.Sprintf("tuple (%d,%d) of relation %d of database %d", *t.Page, *t.Tuple, *t.Relation, *t.Database)
	case lock.Transaction:
		return fmt.Sprintf("transaction %d", *t.TransactionID)
	case lock.VirtualTransaction:
		return "virtual transaction " + *t.VirtualXID
	case lock.Advisory:
		return fmt.Sprintf("advisory lock [%d,%d,%d,%d]", *t.Database, *t.ClassID, *t.ObjID, *t.ObjSubID)
	default:
		return fmt.Sprintf("object %d of class %d of database %d", *t.ObjID, *t.ClassID, *t.Database)
	}
}

// A lockNamer turns storage's numbers into SQL's.
type lockNamer struct {
	backend    expr.Backend
	databases  map[uint64]oid   // by their storage
	virtualIDs map[int32]string // so that a process has the same in every row
}

func newLockNamer(session expr.Session) lockNamer {
	n := lockNamer{session.Backend(), map[uint64]oid{}, map[int32]string{}}
	for d := range catalog.All[*catalog.Database](session.SharedCatalog()) {
		if d.Storage != catalog.NoStorage {
			n.databases[d.Storage] = d.OID
		}
	}
	return n
}

// virtualID numbers a process's transaction among its own. It is 0 between transactions.
func (n lockNamer) virtualID(pid int32) string {
	if n.virtualIDs[pid] == "" {
		n.virtualIDs[pid] = "-1/0"
		if p := n.backend.Processes().Find(pid); p != nil {
			status := p.Status()
			if status.TransactionStart.IsZero() {
				status.Transactions = 0
			}
			n.virtualIDs[pid] = fmt.Sprintf("%d/%d", pid, status.Transactions)
		}
	}
	return n.virtualIDs[pid]
}

// target fills in the columns that say what a lock is on.
func (n lockNamer) target(tag lock.Tag) pgLocks {
	database := n.databases[tag.Database]
	row := pgLocks{LockType: tag.Kind.String(), Database: &database}
	object := func(class, id oid, part int16) { row.ClassID, row.ObjID, row.ObjSubID = &class, &id, &part }
	switch tag.Kind {
	case lock.Relation:
		row.Relation = new(oid(tag.A))
	case lock.Row:
		block, slot := storage.SplitRowID(storage.RowID(tag.B))
		row.Relation, row.Page, row.Tuple = new(n.tableStoredAs(database, tag.A)), new(int32(block)), new(int16(slot+1))
	case lock.Transaction:
		row.Database, row.TransactionID = nil, new(xid(tag.A))
	case lock.VirtualTransaction:
		row.Database, row.VirtualXID = nil, new(n.virtualID(int32(tag.A)))
	case lock.Advisory:
		object(oid(tag.A>>32), oid(tag.A), int16(tag.B))
	case lock.Object:
		object(n.classOf(database, oid(tag.A)), oid(tag.A), 0)
	case lock.Database:
		database = 0
		object(catalog.DatabaseCatalog, oid(tag.B), int16(tag.A))
	case lock.Name:
		object(0, oid(tag.B), 0)
	}
	return row
}

// tableStoredAs returns the OID of a table, or pg_class's if it is none that SQL names.
func (n lockNamer) tableStoredAs(database oid, id storage.RelID) oid {
	if objects := n.backend.CatalogOf(database); objects != nil {
		for r := range catalog.All[*catalog.Relation](objects) {
			if r.Storage == id {
				return r.OID
			}
		}
	}
	return catalog.ClassCatalog
}

// classOf returns the catalog that lists an object other than a relation, or 0 if it cannot be seen.
func (n lockNamer) classOf(database, id oid) oid {
	const methodCatalog, functionCatalog = 2601, 1255
	objects := n.backend.CatalogOf(database)
	if objects == nil {
		return 0
	}
	switch objects.Object(id).(type) {
	case nil:
		return 0
	case *catalog.Schema:
		return catalog.NamespaceCatalog
	case *catalog.AccessMethod:
		return methodCatalog
	}
	return functionCatalog
}

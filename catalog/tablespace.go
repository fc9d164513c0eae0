package catalog

import (
	"cmp"
	"math/rand/v2"

	"github.com/cespare/xxhash/v2"

	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// The OIDs of the built-in tablespaces, which both stand for the data directory.
const (
	DefaultTablespaceOID types.OID = 1663
	GlobalTablespaceOID  types.OID = 1664
)

// Tablespace is an object of the shared catalog. Storage knows where it is and what is in it.
type Tablespace struct {
	OID     types.OID
	Name    string
	Owner   types.OID
	Options []Option `json:",omitempty"`
}

// ID returns the OID.
func (t *Tablespace) ID() types.OID           { return t.OID }
func (t *Tablespace) name() name              { return name{class: tablespaceClass, text: t.Name} }
func (t *Tablespace) references() []types.OID { return nil }

func builtinTablespaces() []Object {
	return []Object{
		&Tablespace{OID: DefaultTablespaceOID, Name: "pg_default", Owner: SuperuserOID},
		&Tablespace{OID: GlobalTablespaceOID, Name: "pg_global", Owner: SuperuserOID},
	}
}

// StoredTablespace is storage's id of a tablespace.
func StoredTablespace(oid types.OID) storage.TablespaceID {
	if Pinned(oid) {
		return storage.DefaultTablespace
	}
	return storage.TablespaceID(oid)
}

// DefaultTablespace is where the database keeps the relations that name none.
func (d *Database) DefaultTablespace() types.OID { return cmp.Or(d.Tablespace, DefaultTablespaceOID) }

// Tablespace returns the tablespace with that OID.
func (s *Snapshot) Tablespace(oid types.OID) *Tablespace { return byOID[*Tablespace](s, oid) }

// TablespaceByName returns the tablespace with that name.
func (s *Snapshot) TablespaceByName(text string) *Tablespace {
	return byName[*Tablespace](s, name{class: tablespaceClass, text: text})
}

// UndefinedTablespace is the error for a name that no tablespace has.
func UndefinedTablespace(name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `tablespace "%s" does not exist`, name)
}

// LockTablespace keeps out others who change a tablespace, and returns its newest version or nil.
func (e Editor) LockTablespace(find func(*Snapshot) *Tablespace) (*Tablespace, error) {
	return lockFound(e, find, func(t *Tablespace) error { return e.lockShared(tablespaceRow, uint64(t.OID), storage.AccessExclusive) })
}

// LockTablespaceName waits for any transaction that gives a tablespace the name, and fails if one then has it.
func (e Editor) LockTablespaceName(text string) error {
	err := e.lockShared(tablespaceName, xxhash.Sum64String(text), storage.AccessExclusive)
	if err == nil && e.Snapshot().TablespaceByName(text) != nil {
		return pgerr.New(pgerr.DuplicateObject, `tablespace "%s" already exists`, text)
	}
	return err
}

// TemporaryTablespace picks one of those in temp_tablespaces that the role may use, or else the database's.
func (a Authority) TemporaryTablespace(names []string) types.OID {
	usual := a.Shared.Database(a.Database).DefaultTablespace()
	var usable []types.OID
	for _, text := range names {
		switch t := a.Shared.TablespaceByName(text); {
		case text == "":
			usable = append(usable, usual)
		case t != nil && t.OID != GlobalTablespaceOID && (t.OID == usual || a.Has(a.Shared, SecurableOf(t), acl.Create)):
			usable = append(usable, t.OID)
		}
	}
	if len(usable) == 0 {
		return usual
	}
	return usable[rand.IntN(len(usable))]
}

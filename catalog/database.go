package catalog

import (
	"hash/fnv"
	"sync"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// The OIDs of the databases of a new instance, which are PostgreSQL's.
const (
	Template1OID       types.OID = 1
	Template0OID       types.OID = 4
	DefaultDatabaseOID types.OID = 5
)

const (
	// DefaultLocale sorts text by its bytes, and maps case as Unicode does.
	DefaultLocale = "C.UTF-8"
	// NoConnectionLimit is the ConnectionLimit of most databases.
	NoConnectionLimit = -1
	// NoStorage is the Storage of a built-in template to which nobody has connected yet.
	NoStorage = storage.SharedDatabase
)

// Database is an object of the shared catalog, which storage.SharedDatabase holds.
type Database struct {
	OID        types.OID
	Name       string
	Owner      types.OID
	Storage    storage.DatabaseID
	Tablespace types.OID `json:",omitempty"` // see DefaultTablespace

	LocaleNames
	IsTemplate, AllowConnections bool
	ConnectionLimit              int32
	Settings                     []Option `json:",omitempty"`
}

// ID returns the OID.
func (d *Database) ID() types.OID           { return d.OID }
func (d *Database) name() name              { return name{class: databaseClass, text: d.Name} }
func (d *Database) references() []types.OID { return nil }

// NewDatabase returns a database with the default options.
func NewDatabase(oid types.OID, name string) *Database {
	return &Database{
		OID: oid, Name: name, Owner: SuperuserOID, LocaleNames: LocaleNames{Collate: DefaultLocale, Ctype: DefaultLocale},
		AllowConnections: true, ConnectionLimit: NoConnectionLimit,
	}
}

// SharedBuiltin returns the shared catalog of a new instance.
func SharedBuiltin() *Snapshot { return sharedBuiltin() }

var sharedBuiltin = sync.OnceValue(func() *Snapshot {
	first := NewDatabase(DefaultDatabaseOID, settings.Database)
	first.Storage = storage.FirstDatabase
	template0, template1 := NewDatabase(Template0OID, "template0"), NewDatabase(Template1OID, "template1")
	template0.IsTemplate, template1.IsTemplate, template0.AllowConnections = true, true, false
	return new(Snapshot).With(first, template0, template1).With(builtinRoles()...).With(builtinTablespaces()...)
})

// Database returns the database with that OID.
func (s *Snapshot) Database(oid types.OID) *Database { return byOID[*Database](s, oid) }

// DatabaseByName returns the database with that name.
func (s *Snapshot) DatabaseByName(text string) *Database {
	return byName[*Database](s, name{class: databaseClass, text: text})
}

// DatabaseNamed is DatabaseByName for whichever snapshot is the newest after a wait.
func DatabaseNamed(text string) func(*Snapshot) *Database {
	return func(s *Snapshot) *Database { return s.DatabaseByName(text) }
}

// UndefinedDatabase is the error for a name that no database has.
func UndefinedDatabase(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name)
}

// The locks of databases and roles are of the one kind that sessions of all databases share. These tell them apart.
const (
	databaseEntrance = iota
	databaseRow
	databaseName
	roleUse
	roleRow
	roleName
	tablespaceRow
	tablespaceName
	subscriptionRow
	subscriptionName
	originName
	originNumber
)

// The modes in which a database's entrance is locked.
const (
	// ToEnter is held only until the newcomer is listed among the database's users.
	ToEnter = storage.RowExclusive
	// ToCopy keeps newcomers out, but not others who copy.
	ToCopy = storage.Share
	// ToRemove is for dropping and renaming.
	ToRemove = storage.AccessExclusive
)

// LockEntrance locks the entrance of the database that find returns, and returns its newest
// version, or nil if there is none.
func (e Editor) LockEntrance(mode storage.LockMode, find func(*Snapshot) *Database) (*Database, error) {
	return e.lockDatabase(databaseEntrance, mode, find)
}

// LockDatabaseRow is LockEntrance for those who Put or Remove a database. It keeps out only each other.
func (e Editor) LockDatabaseRow(find func(*Snapshot) *Database) (*Database, error) {
	return e.lockDatabase(databaseRow, storage.AccessExclusive, find)
}

func (e Editor) lockDatabase(part uint64, mode storage.LockMode, find func(*Snapshot) *Database) (*Database, error) {
	return lockFound(e, find, func(d *Database) error {
		return e.lockShared(part, uint64(d.OID), mode)
	})
}

// LockDatabaseName waits for any transaction that gives a database the name, and fails if one then has it.
func (e Editor) LockDatabaseName(text string) error {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	err := e.lockShared(databaseName, hash.Sum64(), storage.AccessExclusive)
	if err == nil && e.Snapshot().DatabaseByName(text) != nil {
		return pgerr.New(pgerr.DuplicateDatabase, `database "%s" already exists`, text)
	}
	return err
}

// CommitWith is Commit for changes to the shared catalog, which become visible together with those
// to a database's own. Whoever freezes both must freeze the shared one first.
func (tx *Tx) CommitWith(own *Tx, storageTx *storage.Tx, sync bool) error {
	if !tx.Dirty() {
		return own.Commit(storageTx, sync)
	}
	for _, c := range []*Catalog{tx.catalog, own.catalog} {
		c.committing.RLock()
		defer c.committing.RUnlock()
	}
	return storageTx.Commit(sync, func() {
		tx.publish()
		own.publish()
	})
}

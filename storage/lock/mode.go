package lock

import "github.com/pgcalf/pgcalf/storage/waitevent"

// Mode is one of PostgreSQL's eight lock modes.
type Mode uint8

// The modes, weakest first.
const (
	AccessShare Mode = iota + 1
	RowShare
	RowExclusive
	ShareUpdateExclusive
	Share
	ShareRowExclusive
	Exclusive
	AccessExclusive
)

// modeSet has bit m-1 for mode m.
type modeSet uint8

const allModes modeSet = 0xff

var modes = [...]struct {
	name      string
	conflicts modeSet
}{
	AccessShare:          {"AccessShareLock", 0b1000_0000},
	RowShare:             {"RowShareLock", 0b1100_0000},
	RowExclusive:         {"RowExclusiveLock", 0b1111_0000},
	ShareUpdateExclusive: {"ShareUpdateExclusiveLock", 0b1111_1000},
	Share:                {"ShareLock", 0b1110_1100},
	ShareRowExclusive:    {"ShareRowExclusiveLock", 0b1111_1100},
	Exclusive:            {"ExclusiveLock", 0b1111_1110},
	AccessExclusive:      {"AccessExclusiveLock", allModes},
}

func (m Mode) String() string     { return modes[m].name }
func (m Mode) set() modeSet       { return 1 << (m - 1) }
func (m Mode) conflicts() modeSet { return modes[m].conflicts }
func (m Mode) weak() bool         { return m <= RowExclusive }

// strong reports whether the mode conflicts with a weak one.
func (m Mode) strong() bool { return m >= Share }

// Kind says what a Tag's numbers mean.
type Kind uint8

// The kinds of lock.
const (
	Relation Kind = iota + 1 // A is the relation's OID
	Name                     // a name in a schema, which DDL is creating or removing
	Object                   // any other catalog object
	Row                      // the head of the queue of writers of row B of table A
	Database                 // B is its OID; no database has these to itself
	Advisory                 // A is the key, and B says whether it was given as 1 number or as 2

	// Nobody asks for these two: they stand for a transaction's end in reports.
	Transaction        // A is its id
	VirtualTransaction // A is the process whose transaction it is
)

var kindEvents = [...]waitevent.Event{
	Relation: waitevent.LockRelation, Name: waitevent.LockObject, Object: waitevent.LockObject, Row: waitevent.LockTuple,
	Database: waitevent.LockObject, Advisory: waitevent.LockAdvisory,
	Transaction: waitevent.LockTransaction, VirtualTransaction: waitevent.LockVirtualTransaction,
}

// String is pg_locks.locktype.
func (k Kind) String() string { return kindEvents[k].String() }

// Tag names something to lock.
type Tag struct {
	Kind     Kind
	Database uint64
	A, B     uint64
}

// Scope says how long a lock is held.
type Scope uint8

// The scopes.
const (
	ForTransaction Scope = iota
	ForSession
)

// Package acl holds access control lists, and PostgreSQL's rules for reading and changing them.
//
// Invariants:
//   - A List never changes: each operation returns another. It has at most one item for a grantee and a grantor.
//   - An item's grant options are among its privileges, and PUBLIC has none.
//   - An owner has every grant option, whatever the list says.
//   - The bits of privileges and the letters of kinds are stored.
//
// This package is internal to pgcalf; its API may change.
package acl

import (
	"iter"
	"math/bits"
	"slices"
	"strings"
)

// Privileges is a set of them.
type Privileges uint32

// The privileges, in the order of types.PrivilegeLetters.
const (
	Insert Privileges = 1 << iota
	Select
	Update
	Delete
	Truncate
	References
	Trigger
	Execute
	Usage
	Create
	Temporary
	Connect
	Set
	AlterSystem

	// OfColumns are those that may be granted on a column.
	OfColumns = Insert | Select | Update | References
	// Every is all of them.
	Every = AlterSystem<<1 - 1
)

var words = []string{
	"INSERT", "SELECT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER",
	"EXECUTE", "USAGE", "CREATE", "TEMPORARY", "CONNECT", "SET", "ALTER SYSTEM",
}

// Named returns the privilege of that name, in any case. RULE, which is obsolete, is the empty set.
func Named(word string) (_ Privileges, known bool) {
	if word = strings.ToUpper(word); word == "TEMP" {
		return Temporary, true
	}
	if i := slices.Index(words, word); i >= 0 {
		return 1 << i, true
	}
	return 0, word == "RULE"
}

// String names the first privilege of a set that is not empty.
func (p Privileges) String() string { return words[bits.TrailingZeros32(uint32(p))] }

// Count is the size of the set.
func (p Privileges) Count() int { return bits.OnesCount32(uint32(p)) }

// Each yields the members of the set.
func (p Privileges) Each() iter.Seq[Privileges] {
	return func(yield func(Privileges) bool) {
		for rest := p; rest != 0 && yield(rest&-rest); {
			rest &= rest - 1
		}
	}
}

// Kind is a kind of object, by the letter that acldefault takes.
type Kind byte

// The kinds. Table includes views, and Function procedures.
const (
	Column     Kind = 'c'
	Table      Kind = 'r'
	Sequence   Kind = 's'
	Database   Kind = 'd'
	Function   Kind = 'f'
	Language   Kind = 'l'
	Schema     Kind = 'n'
	Type       Kind = 'T'
	Tablespace Kind = 't'
	// pgcalf grants nothing on these.
	LargeObject Kind = 'L'
	Parameter   Kind = 'p'
	Wrapper     Kind = 'F'
	Server      Kind = 'S'
)

// Shared reports whether objects of the kind belong to no one database.
func (k Kind) Shared() bool { return k == Database || k == Tablespace }

// All returns the privileges that apply to the kind, which are none if there is no such kind.
func (k Kind) All() Privileges {
	switch k {
	case Column:
		return OfColumns
	case Table:
		return OfColumns | Delete | Truncate | Trigger
	case Sequence:
		return Select | Update | Usage
	case Database:
		return Create | Temporary | Connect
	case Function:
		return Execute
	case Language, Type, Wrapper, Server:
		return Usage
	case Schema:
		return Usage | Create
	case Tablespace:
		return Create
	case LargeObject:
		return Select | Update
	case Parameter:
		return Set | AlterSystem
	}
	return 0
}

// Public returns what everybody may do with a new object of the kind.
func (k Kind) Public() Privileges {
	switch k {
	case Database:
		return Temporary | Connect
	case Function, Language, Type:
		return k.All()
	}
	return 0
}

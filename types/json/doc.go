// Package json holds the values of PostgreSQL's two JSON types. A [Text] is a json value: valid
// JSON, as it was written. A [Binary] is a jsonb value, in a stored form that must never change:
//
//	null, false, true  tag
//	string             UTF-8 bytes | tag
//	number             the numeric's encoded form | tag
//	array              elements | the start of each | count | tag
//	object             members | the start and end of each, in the order of the keys | count | tag
//	member             size of the key (uvarint) | key | value
//
// The low three bits of a tag say which of these it is. The next two give the width of the offsets
// and the count, 1, 2 or 4 bytes, little-endian. Offsets count from the start of their container.
// Keys are distinct, and ordered by their size and then by their bytes.
//
// What describes a value follows it, and members stay where they were added, so that building takes
// one pass however deep the nesting. For the same reason a large object may keep the bytes of a small
// member that a later one replaced. Equal values therefore need not have equal bytes.
//
// Invariants:
//   - Each element and member value of a Binary is a substring that is itself a Binary.
//   - No Binary nests deeper than MaxDepth, so that code may recurse over one. A Text that functions
//     have put together may.
//   - A Binary has at most MaxSize bytes, and its text is at most a small multiple of that.
//   - Strings hold no NUL.
//
// This package is internal to pgcalf; its API may change.
package json

import "github.com/pgcalf/pgcalf/pgerr"

// The limits of a value. MaxSize is in bytes, and applies to jsonb.
const (
	MaxDepth = 1 << 14
	MaxSize  = 1<<28 - 1
)

// Kind is the type of a JSON value. Kinds are in jsonb's order.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	String
	Number
	Boolean
	Array
	Object
)

// String is what json_typeof says.
func (k Kind) String() string {
	return [...]string{"null", "string", "number", "boolean", "array", "object"}[k]
}

// IsScalar reports whether the kind is neither Array nor Object.
func (k Kind) IsScalar() bool { return k < Array }

func errTooDeep() error {
	return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").
		WithDetail("JSON may be nested at most %d levels deep.", MaxDepth)
}

func errTooLarge() error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "total size of jsonb elements exceeds the maximum of %d bytes", MaxSize)
}

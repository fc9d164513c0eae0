// Package schemachange tells subscribers of changes to the definitions of published tables, and of
// how far published sequences have come. PostgreSQL does neither.
//
// It compares the catalog before and after a statement, and prints the difference as SQL, so nothing
// depends on how the statement was written. The steps go into the log as a message.
//
// Invariants:
//   - The SQL means the same under Settings anywhere: names are qualified, and nothing is left to be named.
//   - A value that the subscriber could not compute again is sent, as a constant or with all the rows.
//     The subscriber checks that those are the rows that it had.
//   - A publication is told nothing about a column that it does not have.
//   - No value of a sequence is given out before a bound at or past it is in the log as a message.
//
// This package is internal to pgcalf; its API may change.
package schemachange

import (
	"encoding/json"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/logical"
)

// Prefix is that of the messages, which SQL cannot emit.
const Prefix = logical.ReservedPrefix

// Settings are those under which steps are printed and run.
func Settings() []catalog.Option {
	return []catalog.Option{
		{Name: "search_path", Value: "pg_catalog, pg_temp"}, {Name: "DateStyle", Value: "ISO, MDY"}, {Name: "IntervalStyle", Value: "postgres"},
		{Name: "TimeZone", Value: "UTC"}, {Name: "extra_float_digits", Value: "3"}, {Name: "bytea_output", Value: "hex"},
		{Name: "standard_conforming_strings", Value: "on"},
	}
}

// Kind says what a step does to the relation that it names.
type Kind string

// The kinds of step.
const (
	Create  Kind = "create"  // SQL makes it
	Change  Kind = "change"  // SQL alters, indexes or drops it
	Rows    Kind = "rows"    // SQL inserts rows
	Advance Kind = "advance" // it is a sequence that has come to State
	// Empty deletes its rows, which are then sent again. By Refilled they must be as they were, but for Columns.
	Empty    Kind = "empty"
	Refilled Kind = "refilled"
	// Vacant says that no row may be left in it or its descendants, since the next step keeps no values.
	Vacant Kind = "vacant"
	// NeedSchema names only a schema, which a later step needs.
	NeedSchema Kind = "schema"
)

// Step is one thing for a subscriber to do.
type Step struct {
	Kind         Kind
	Schema, Name string
	SQL          string                `json:",omitempty"` // one statement
	Columns      []string              `json:",omitempty"`
	State        storage.SequenceState `json:",omitzero"`
	// Publications are those that it is for. The log has them, and a subscriber is not told.
	Publications []catalog.PublicationRef `json:",omitempty"`
}

// Encode returns the content of a message.
func Encode(steps []Step) ([]byte, error) { return json.Marshal(steps) }

// Decode reads what Encode made.
func Decode(content []byte) (steps []Step, err error) {
	if err := json.Unmarshal(content, &steps); err != nil {
		return nil, pgerr.New(pgerr.ProtocolViolation, "invalid message about a change of schema: %v", err)
	}
	return steps, nil
}

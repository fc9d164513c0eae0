// Package description describes a table for the log, so that its changes can be decoded without the
// catalog that they were made under.
//
// Invariants:
//   - A description is complete in itself: it has the types that DDL made, down to the built-in ones.
//   - Equal descriptions have equal bytes.
//   - Read trusts nothing, and what it returns refers only to columns that the table has.
//
// This package is internal to pgcalf; its API may change.
package description

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// Table is a table as a writer saw it. It is immutable.
type Table struct {
	OID          types.OID
	Schema, Name string
	// Columns has the dropped ones too. Only Name, Type, Typmod, Collation, Dropped and Generated are set.
	Columns     []catalog.Column        `json:"-"`
	Identity    catalog.ReplicaIdentity // never 0
	Key         []int                   `json:",omitempty"` // the columns of the identity, ascending
	Partitioned bool                    `json:",omitempty"`
	Ancestors   []types.OID             `json:",omitempty"` // of a partition, its parent first
	// Rewrite marks the description under which ALTER TABLE inserts the rows that the table had already.
	Rewrite   bool                `json:",omitempty"`
	Published []catalog.Published `json:",omitempty"`
}

// stored is the form of a Table in the log, as JSON.
type stored struct {
	Table
	Types  []storedType `json:",omitempty"` // each after those that it is made of
	Fields []storedField
}

// Encode describes a table of a snapshot.
func Encode(s *catalog.Snapshot, table *catalog.Relation, rewrite bool) ([]byte, error) {
	d := stored{Table: Table{
		Rewrite: rewrite, OID: table.OID, Schema: s.Schema(table.Schema).Name, Name: table.Name, Partitioned: table.Partitioning != nil,
		Identity: cmp.Or(table.ReplicaIdentity, catalog.ReplicaDefault), Key: s.IdentityColumns(table), Published: s.Published(table),
	}}
	for ancestor := range s.Lineage(s.Parent(table)) {
		d.Ancestors = append(d.Ancestors, ancestor.OID)
	}
	var list typeList
	for _, c := range table.Columns {
		field := list.field(types.Field{Name: c.Name, Type: c.Type, Typmod: c.Typmod, Collation: c.Collation, Dropped: c.Dropped})
		field.Generated = c.Generated
		d.Fields = append(d.Fields, field)
	}
	d.Types = list.stored
	return json.Marshal(d)
}

// Read reads what Encode made.
func Read(data []byte) (*Table, error) {
	var d stored
	if json.Unmarshal(data, &d) != nil {
		return nil, wire.ErrMalformed
	}
	known := typeSet{}
	for _, t := range d.Types {
		if !known.define(t) {
			return nil, wire.ErrMalformed
		}
	}
	fields, ok := known.fields(d.Fields)
	for i, f := range fields {
		d.Columns = append(d.Columns, catalog.Column{
			Name: f.Name, Type: f.Type, Typmod: f.Typmod, Collation: f.Collation, Dropped: f.Dropped, Generated: d.Fields[i].Generated,
		})
	}
	if !ok || !d.has(d.Key) || slices.ContainsFunc(d.Published, func(p catalog.Published) bool { return !d.has(p.Key) || !d.has(p.Columns) }) {
		return nil, wire.ErrMalformed
	}
	return new(d.Table), nil
}

func (t *Table) has(columns []int) bool {
	return !slices.ContainsFunc(columns, func(i int) bool { return i < 0 || i >= len(t.Columns) })
}

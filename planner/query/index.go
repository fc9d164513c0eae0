package query

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// IndexDefinition is what an index stores, as expressions over the columns of one Table.
type IndexDefinition struct {
	Keys      []expr.Expr
	Predicate expr.Expr // or nil
	// Err says why its SQL did not bind, as it may not while its table is being altered. The index
	// can then be neither read nor written.
	Err error
}

// IndexDefinitions has the definitions of the indexes that are not plain.
type IndexDefinitions map[types.OID]*IndexDefinition

// Definition returns that of one of the table's indexes.
func (t *Table) Definition(index *catalog.Relation) *IndexDefinition {
	if d := t.Definitions[index.OID]; d != nil {
		return d
	}
	d := &IndexDefinition{Keys: make([]expr.Expr, len(index.Index.Keys))}
	for i, key := range index.Index.Keys {
		d.Keys[i] = t.Ref(key.Column)
	}
	return d
}

// Ref returns an expression that reads one of the relation's columns.
func (t *Table) Ref(column int) *expr.Column {
	c := &t.Relation.Columns[column]
	return &expr.Column{Typed: expr.Typed{Typ: c.Type, Mod: c.Typmod}, ID: t.Columns[column]}
}

package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
)

// exclusionDefinition is pg_get_constraintdef for an exclusion constraint, up to its attributes.
func (s *source) exclusionDefinition(index *catalog.Relation, pretty bool) (string, error) {
	p := indexPrinter{source: s, index: index.Index, table: s.Relation(index.Index.Table), pretty: pretty, operators: true}
	sql := "EXCLUDE USING " + s.Object(p.index.Method()).(*catalog.AccessMethod).Name + " " + p.columns() + withOptions(index)
	if p.index.Predicate != "" {
		sql += " WHERE (" + p.sql(p.index.Predicate) + ")"
	}
	return sql, p.failure
}

// setExclusion fills in what a row of pg_constraint says of the keys of an exclusion constraint.
func (row *pgConstraint) setExclusion(s *source, index *catalog.Relation) {
	row.ConKey = nil
	for i, key := range index.Index.Keys {
		var id oid
		class := catalog.FindOperatorClass(index.Index.Method(), key.Class, index.Columns[i].Type)
		for o := range operatorsOf(s.Snapshot) {
			if class != nil && o.symbol == key.Operator && o.left == class.Input && o.right == class.Input {
				id = o.id
			}
		}
		row.ConKey, row.ConExclOp = append(row.ConKey, attnum(key.Column)), append(row.ConExclOp, id)
	}
}

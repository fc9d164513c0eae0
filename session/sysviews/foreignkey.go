package sysviews

import (
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
)

// hasTriggers reports whether PostgreSQL would have triggers on a relation, as it has for each end
// of a foreign key. Clients such as psql look for foreign keys only then.
func (s *source) hasTriggers(r *catalog.Relation) bool {
	return len(r.Triggers) > 0 || len(r.ForeignKeys()) > 0 || len(s.ReferencesInto(r)) > 0
}

func attnums(columns []int) (numbers []int16) {
	for _, column := range columns {
		numbers = append(numbers, attnum(column))
	}
	return numbers
}

func (row *pgConstraint) setReference(r *catalog.Reference) {
	row.ConDeferrable, row.ConDeferred, row.ConValidated = r.Deferrable, r.InitiallyDeferred, !r.NotValid
	row.ConIndID, row.ConFRelID, row.ConFKey, row.ConFDelSetCols = r.Index, r.Table, attnums(r.Columns), attnums(r.SetColumns)
	if row.ConFUpdType, row.ConFDelType, row.ConFMatchType = char(r.OnUpdate), char(r.OnDelete), 's'; r.MatchFull {
		row.ConFMatchType = 'f'
	}
}

var actionNames = map[catalog.Action]string{
	catalog.Restrict: "RESTRICT", catalog.Cascade: "CASCADE", catalog.SetNull: "SET NULL", catalog.SetDefault: "SET DEFAULT",
}

func columnList(table *catalog.Relation, columns []int) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = columnName(table, column)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func (s *source) foreignKeyDefinition(table *catalog.Relation, key *catalog.Constraint) string {
	r, referenced := key.Reference, s.Relation(key.Reference.Table)
	sql := "FOREIGN KEY " + columnList(table, key.Columns) + " REFERENCES " +
		relationName(s.Snapshot, referenced, !s.Visible(s.searchPath(), referenced)) + columnList(referenced, r.Columns)
	add := func(given bool, clause string) {
		if given {
			sql += " " + clause
		}
	}
	add(r.MatchFull, "MATCH FULL")
	add(r.OnUpdate != catalog.NoAction, "ON UPDATE "+actionNames[r.OnUpdate])
	add(r.OnDelete != catalog.NoAction, "ON DELETE "+actionNames[r.OnDelete])
	add(len(r.SetColumns) > 0, columnList(table, r.SetColumns))
	add(r.Deferrable, "DEFERRABLE")
	add(r.InitiallyDeferred, "INITIALLY DEFERRED")
	add(r.NotValid, "NOT VALID")
	return sql
}

package sysviews

import (
	"cmp"
	"iter"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
)

// keyColumns names the columns by which a system relation finds a few of its rows without computing the
// rest, for those that grow with the schema. The planner treats them as indexed.
func keyColumns(schema oid, relname string) []string {
	if schema == catalog.InformationSchemaOID {
		switch relname {
		case "tables", "columns", "views", "table_constraints", "column_domain_usage", "column_udt_usage", "table_privileges", "role_table_grants":
			return []string{"table_name"}
		case "key_column_usage", "constraint_column_usage", "constraint_table_usage":
			return []string{"table_name", "constraint_name"}
		case "referential_constraints", "check_constraints":
			return []string{"constraint_name"}
		case "view_table_usage", "view_column_usage":
			return []string{"view_name"}
		case "sequences":
			return []string{"sequence_name"}
		}
		return nil
	}
	switch relname {
	case "pg_class":
		return []string{"oid", "relname"}
	case "pg_type":
		return []string{"oid", "typname"}
	case "pg_proc":
		return []string{"oid", "proname"}
	case "pg_attribute":
		return []string{"attrelid"}
	case "pg_attrdef":
		return []string{"adrelid"}
	case "pg_index":
		return []string{"indexrelid", "indrelid"}
	case "pg_constraint":
		return []string{"oid", "conrelid", "confrelid", "conindid", "contypid", "conname"}
	case "pg_trigger":
		return []string{"tgrelid"}
	case "pg_depend":
		return []string{"objid", "refobjid"}
	case "pg_description":
		return []string{"objoid"}
	case "pg_rewrite":
		return []string{"oid", "ev_class"}
	case "pg_inherits":
		return []string{"inhrelid", "inhparent"}
	case "pg_partitioned_table":
		return []string{"partrelid"}
	case "pg_sequence":
		return []string{"seqrelid"}
	case "pg_statistic_ext":
		return []string{"stxrelid"}
	case "pg_enum":
		return []string{"enumtypid"}
	case "pg_tables":
		return []string{"tablename"}
	case "pg_views":
		return []string{"viewname"}
	case "pg_indexes":
		return []string{"tablename", "indexname"}
	}
	return nil
}

func keyPlaces(relation *catalog.Relation) (places []int) {
	for _, key := range keyColumns(relation.Schema, relation.Name) {
		places = append(places, slices.IndexFunc(relation.Columns, func(c catalog.Column) bool { return c.Name == key }))
	}
	return places
}

// constrainedTables yields the tables whose rows in pg_constraint can match the keys.
func (s *source) constrainedTables() iter.Seq[*catalog.Relation] {
	var found []*catalog.Relation
	owner := func(constraint oid) {
		if table, _ := s.Constraint(constraint); table != nil {
			found = append(found, table)
		}
	}
	withReferrers := func(table *catalog.Relation) {
		if table == nil {
			return
		}
		found = append(found, table)
		for _, link := range s.ReferencesTo(table) {
			found = append(found, link.From)
		}
	}
	switch {
	case s.keyedBy("conrelid"):
		return s.relations("conrelid", "")
	case s.keyedBy("oid"):
		owner(oidOf(s.key))
	case s.keyedBy("contypid") && s.key.Int != 0:
	case s.keyedBy("confrelid") && s.key.Int != 0:
		withReferrers(s.Relation(oidOf(s.key)))
	case s.keyedBy("conindid") && s.key.Int != 0:
		if index := s.Relation(oidOf(s.key)); index != nil && index.Index != nil {
			withReferrers(s.Relation(index.Index.Table))
		}
	case s.keyedBy("conname"):
		for schema := range s.Schemas() {
			for _, c := range s.ConstraintsNamed(schema.OID, s.key.Str) {
				owner(c.OID)
			}
		}
	default:
		return s.relations("", "")
	}
	return slices.Values(distinctRelations(found))
}

func distinctRelations(list []*catalog.Relation) []*catalog.Relation {
	slices.SortFunc(list, func(x, y *catalog.Relation) int { return cmp.Compare(x.OID, y.OID) })
	return slices.Compact(list)
}

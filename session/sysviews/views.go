package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

// views are the readable lists of tables, indexes and views.
func views() []definition {
	return []definition{
		declare(12033, "pg_tables", listTables),
		declare(12043, "pg_indexes", listIndexDefinitions),
		declare(12090, "pg_prepared_xacts", listPreparedXacts),
		declare(12122, "pg_timezone_abbrevs", listZoneAbbreviations),
		declare(12126, "pg_timezone_names", listZones),
		declare(12028, "pg_views", listViews),
		declare(12038, "pg_matviews", listMaterializedViews),
	}
}

func (s *source) schemaName(r *catalog.Relation) name { return name(s.Schema(r.Schema).Name) }

type pgTables struct {
	SchemaName, TableName, TableOwner              name
	Tablespace                                     *name
	HasIndexes, HasRules, HasTriggers, RowSecurity bool
}

func listTables(s *source, add func(pgTables)) {
	for r := range s.relations("", "tablename") {
		if r.Kind == catalog.KindTable && !r.IsView() {
			add(pgTables{SchemaName: s.schemaName(r), TableName: name(r.Name), TableOwner: s.roleName(r.Owner), Tablespace: s.tablespaceOf(r), HasIndexes: len(r.Indexes) > 0, HasTriggers: s.hasTriggers(r)})
		}
	}
}

type pgIndexes struct {
	SchemaName, TableName, IndexName name
	Tablespace                       *name
	IndexDef                         string
}

func listIndexDefinitions(s *source, add func(pgIndexes)) {
	for r := range s.indexes("", "") {
		table := s.Relation(r.Index.Table)
		add(pgIndexes{SchemaName: s.schemaName(r), TableName: name(table.Name), IndexName: name(r.Name), Tablespace: s.tablespaceOf(r), IndexDef: s.indexDefinition(r, false)})
	}
}

type pgViews struct {
	SchemaName, ViewName, ViewOwner name
	Definition                      *string
}

func listViews(s *source, add func(pgViews)) {
	for r := range s.relations("", "viewname") {
		if !r.IsView() {
			continue
		}
		text, err := s.viewDefinition(r, false)
		if err != nil {
			s.err = err
			return
		}
		add(pgViews{s.schemaName(r), name(r.Name), s.roleName(r.Owner), nonZero(text.Str)})
	}
}

type pgMatviews struct {
	SchemaName, MatviewName, MatviewOwner name
	Tablespace                            *name
	HasIndexes, IsPopulated               bool
	Definition                            string
}

func listMaterializedViews(s *source, add func(pgMatviews)) {
	for r := range s.relations("", "matviewname") {
		if r.Kind == catalog.KindMaterialized && s.err == nil {
			var definition types.Value
			definition, s.err = s.viewDefinition(r, false)
			add(pgMatviews{s.schemaName(r), name(r.Name), s.roleName(r.Owner), s.tablespaceOf(r), len(r.Indexes) > 0, !r.Unpopulated, definition.Str})
		}
	}
}

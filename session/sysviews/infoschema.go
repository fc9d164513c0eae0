package sysviews

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

// The columns of information_schema have the base types of PostgreSQL's domains, as clients see them there too.
// They are a row's fields in snake case. A struct stands for its own fields, after its name unless it is
// embedded, and an empty string is NULL.

// varchar is the Go type of character_data and yes_or_no.
type varchar string

func yesIf(condition bool) varchar {
	if condition {
		return "YES"
	}
	return "NO"
}

// qualified is the three columns that name an object.
type qualified struct{ Catalog, Schema, Name name }

func (s *source) catalogName() name { return name(s.env.Session.Identity().Database) }

func (s *source) qualify(schema oid, object string) qualified {
	return qualified{s.catalogName(), name(s.Schema(schema).Name), name(object)}
}

func (s *source) qualifyRelation(r *catalog.Relation) qualified { return s.qualify(r.Schema, r.Name) }

type informationViews struct {
	relations   []*catalog.Relation
	definitions map[oid]definition
}

var (
	informationOnce  sync.Once
	informationBuilt informationViews
)

func information() *informationViews {
	informationOnce.Do(func() {
		wordStart := regexp.MustCompile(`([a-z])([A-Z])`)
		snakeCase := func(field string) string { return strings.ToLower(wordStart.ReplaceAllString(field, "${1}_$2")) }
		informationBuilt.definitions = map[oid]definition{}
		for _, view := range slices.Concat(informationOnSchemas(), informationOnRelations(), informationOnConstraints(), informationOnTypes(), informationOnRoutines(), informationOnPrivileges()) {
			d := view(snakeCase)
			informationBuilt.definitions[d.relation.OID], informationBuilt.relations = d, append(informationBuilt.relations, d.relation)
		}
	})
	return &informationBuilt
}

// An informationView is defined given how to spell its columns.
type informationView func(spell func(field string) string) definition

func inform[Row any](id oid, relname string, list func(*source, func(Row))) informationView {
	return func(spell func(string) string) definition {
		return define(catalog.InformationSchemaOID, id, relname, spell, list)
	}
}

// relationsIn yields the relations that can match the keys, given the columns that hold the names of a relation's
// schema and of the relation. It leaves out indexes, the temporary relations of other sessions, and what the user may not see.
func (s *source) relationsIn(schemaColumn, nameColumn string) iter.Seq[*catalog.Relation] {
	var candidates iter.Seq[*catalog.Relation]
	if s.keyedBy(nameColumn) || !s.keyedBy(schemaColumn) {
		candidates = s.relations("", nameColumn)
	} else if schema := s.SchemaByName(s.key.Str); schema == nil {
		candidates = slices.Values([]*catalog.Relation(nil))
	} else if schema.OID == catalog.InformationSchemaOID {
		candidates = slices.Values(s.InformationViews())
	} else {
		candidates = s.Dependents(schema.OID)
	}
	return func(yield func(*catalog.Relation) bool) {
		for r := range candidates {
			if s.err != nil || r.Index == nil && !s.IsOthersTemporary(r) && s.mayList(r) && !yield(r) {
				return
			}
		}
	}
}

// tablesIn is relationsIn for tables and views, which are all that the standard knows.
func (s *source) tablesIn(prefix string) iter.Seq[*catalog.Relation] {
	return func(yield func(*catalog.Relation) bool) {
		for r := range s.relationsIn(prefix+"_schema", prefix+"_name") {
			if (r.Kind == catalog.KindTable || r.Kind == catalog.KindView) && !yield(r) {
				return
			}
		}
	}
}

// check keeps the first error, which ends the relation's rows.
func (s *source) check(err error) {
	if s.err == nil {
		s.err = err
	}
}

// shown is expression for a row, and is empty if nothing is stored.
func (s *source) shown(stored string, table *catalog.Relation) varchar {
	if stored == "" {
		return ""
	}
	sql, err := s.expression(stored, table, false)
	s.check(err)
	return varchar(sql)
}

func informationOnSchemas() []informationView {
	return []informationView{
		inform(12424, "information_schema_catalog_name", func(s *source, add func(struct{ CatalogName name })) {
			add(struct{ CatalogName name }{s.catalogName()})
		}),
		inform(12522, "enabled_roles", listEnabledRoles),
		inform(12433, "applicable_roles", listApplicableRoles),
		inform(12438, "administrable_role_authorizations", listAdministrableRoles),
		inform(12447, "character_sets", listCharacterSets),
		inform(12462, "collations", listStandardCollations),
		inform(12579, "schemata", listSchemata),
	}
}

type schemataRow struct {
	CatalogName, SchemaName, SchemaOwner name
	DefaultCharacterSet                  qualified
	SQLPath                              varchar `sql:"sql_path"`
}

func listSchemata(s *source, add func(schemataRow)) {
	for schema := range listed(s, s.Schemas()) {
		add(schemataRow{CatalogName: s.catalogName(), SchemaName: name(schema.Name), SchemaOwner: s.roleName(schema.Owner)})
	}
}

type characterSetRow struct {
	CharacterSet                   qualified
	CharacterRepertoire, FormOfUse name
	DefaultCollate                 qualified
}

func listCharacterSets(s *source, add func(characterSetRow)) {
	add(characterSetRow{qualified{Name: "UTF8"}, "UCS", "UTF8", qualified{Catalog: s.catalogName()}})
}

type collationRow struct {
	Collation    qualified
	PadAttribute varchar
}

func listStandardCollations(s *source, add func(collationRow)) {
	for c := range s.Collations() {
		add(collationRow{s.qualify(c.Schema, c.Name), "NO PAD"})
	}
}

// collationOf names a collation, unless it is the default.
func (s *source) collationOf(used types.Collation) qualified {
	if used.OID == 0 || used.OID == types.DefaultCollation {
		return qualified{}
	}
	c := s.Collation(used.OID)
	return s.qualify(c.Schema, c.Name)
}

package ddl

import (
	"strings"
	"unicode"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/pgerr"
)

// clause is a part of a statement that is not built, and whether it was given.
type clause struct {
	given bool
	name  string
}

// refuse returns an error that names the first clause that was given.
func refuse(clauses ...clause) error {
	for _, c := range clauses {
		if c.given {
			return pgerr.Unsupported("%s", c.name)
		}
	}
	return nil
}

// objectWords spells a kind of object as SQL does.
func objectWords(kind pg_query.ObjectType) string {
	switch kind {
	case pg_query.ObjectType_OBJECT_MATVIEW:
		return "MATERIALIZED VIEW"
	case pg_query.ObjectType_OBJECT_TSCONFIGURATION, pg_query.ObjectType_OBJECT_TSDICTIONARY:
		return strings.ToUpper(searchKindOf(kind).String())
	case pg_query.ObjectType_OBJECT_STATISTIC_EXT:
		return "STATISTICS"
	case pg_query.ObjectType_OBJECT_TABCONSTRAINT, pg_query.ObjectType_OBJECT_DOMCONSTRAINT:
		return "CONSTRAINT"
	}
	return strings.ReplaceAll(strings.TrimPrefix(kind.String(), "OBJECT_"), "_", " ")
}

// CommandWords names a statement as SQL does.
func CommandWords(stmt *pg_query.Node) string {
	if define := stmt.GetDefineStmt(); define != nil {
		return "CREATE " + objectWords(define.Kind)
	}
	node := stmt.ProtoReflect()
	kind := node.WhichOneof(node.Descriptor().Oneofs().Get(0)).Message().Name()
	return sqlWords(strings.TrimSuffix(string(kind), "Stmt"))
}

// spellings has the names of parse nodes and of ALTER TABLE's actions that are not their SQL words.
var spellings = map[string]string{
	"Create": "CREATE TABLE", "VariableSet": "SET", "VariableShow": "SHOW", "Index": "CREATE INDEX", "View": "CREATE VIEW",
	"CreateTrig":      "CREATE TRIGGER",
	"CreateEventTrig": "CREATE EVENT TRIGGER", "AlterEventTrig": "ALTER EVENT TRIGGER", "Rule": "CREATE RULE",
	"CompositeType": "CREATE TYPE",
	"CreateEnum":    "CREATE TYPE AS ENUM", "CreateRange": "CREATE TYPE AS RANGE", "AlterEnum": "ALTER TYPE",
	"CreateStats": "CREATE STATISTICS", "AlterStats": "ALTER STATISTICS",
	"ClosePortal": "CLOSE", "ConstraintsSet": "SET CONSTRAINTS", "SecLabel": "SECURITY LABEL",
	"CreateFdw": "CREATE FOREIGN DATA WRAPPER", "CreatePLang": "CREATE LANGUAGE",
	"CreateTableSpace": "CREATE TABLESPACE", "DropTableSpace": "DROP TABLESPACE", "AlterTableSpaceOptions": "ALTER TABLESPACE",
	"CreateOpClass": "CREATE OPERATOR CLASS", "CreateOpFamily": "CREATE OPERATOR FAMILY",

	"SetTableSpace": "SET TABLESPACE",
	"AddInherit":    "INHERIT",
	"DropInherit":   "NO INHERIT", "DropCluster": "SET WITHOUT CLUSTER", "DropOids": "SET WITHOUT OIDS",
}

// sqlWords turns a name such as AddColumn into ADD COLUMN.
func sqlWords(name string) string {
	if spelling, ok := spellings[name]; ok {
		return spelling
	}
	var words []rune
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			words = append(words, ' ')
		}
		words = append(words, unicode.ToUpper(r))
	}
	return string(words)
}

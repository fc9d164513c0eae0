package sysviews

import (
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/types"
)

// Definitions prints the parts of tables as the pg_get_ functions do.
type Definitions struct{ s *source }

// DefinitionsIn prints by a session's catalog and settings.
func DefinitionsIn(env *expr.Env) Definitions { return Definitions{sourceOf(env)} }

// Expression is pg_get_expr.
func (d Definitions) Expression(stored string, table *catalog.Relation) (string, error) {
	return d.s.expression(stored, table, false)
}

// Constraint is pg_get_constraintdef.
func (d Definitions) Constraint(k *catalog.Constraint) (string, error) {
	sql, err := getConstraintDef(d.s, []types.Value{oidValue(k.OID)})
	return sql.Str, err
}

// Index is pg_get_indexdef, but for a table's partitions too.
func (d Definitions) Index(index *catalog.Relation) (string, error) {
	named := "INDEX " + types.QuoteIdentifier(index.Name) + " ON "
	return strings.Replace(d.s.indexDefinition(index, false), named+"ONLY ", named, 1), d.s.err
}

// PartitionKey is pg_get_partkeydef.
func (d Definitions) PartitionKey(table *catalog.Relation) (string, error) {
	sql, err := getPartitionKeyDef(d.s, table, nil)
	return sql.Str, err
}

// PartitionBound is what follows the parent's name in PARTITION OF.
func (d Definitions) PartitionBound(table *catalog.Relation) (string, error) {
	return partition.FormatPartition(binderContext(d.s.Snapshot, d.s.env.Style), d.s.Parent(table), table.Partition)
}

package ddl

import (
	"strconv"

	pg_query "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
)

// IsSelectInto reports whether a statement is SELECT INTO, which Execute runs.
func IsSelectInto(node *pg_query.Node) bool { return binder.FirstSelect(node).GetIntoClause() != nil }

func selectIntoAsCreate(node *pg_query.Node) *pg_query.CreateTableAsStmt {
	stmt := &pg_query.CreateTableAsStmt{Query: proto.Clone(node).(*pg_query.Node), Objtype: pg_query.ObjectType_OBJECT_TABLE}
	first := binder.FirstSelect(stmt.Query)
	stmt.Into, first.IntoClause = first.IntoClause, nil
	return stmt
}

func (c *command) createTableAs(name string, stmt *pg_query.CreateTableAsStmt) (tag string, err error) {
	const tagWithoutRows = "CREATE TABLE AS"
	if err := c.checkWritable(name); err != nil {
		return "", err
	}
	source, err := c.BindSource(stmt.Query)
	if err != nil {
		return "", err
	}
	table, err := c.newTable(stmt.Into, stmt.IfNotExists)
	if table == nil {
		return tagWithoutRows, err
	}
	if err := c.chooseTablespace(table, stmt.Into.TableSpaceName, 0, false); err != nil {
		return "", err
	}
	if len(stmt.Into.ColNames) > len(source.Result) {
		return "", pgerr.New(pgerr.SyntaxError, "too many column names were specified")
	}
	if table.Columns, err = resultColumns(source, words(stmt.Into.ColNames), table.Kind); err != nil {
		return "", err
	}
	switch err := c.defineTable(&tableDefinition{table: table}); {
	case stmt.Into.SkipData && stmt.Query.GetExecuteStmt() != nil:
		return "SELECT 0", err
	case stmt.Into.SkipData || err != nil:
		return tagWithoutRows, err
	}
	rows, err := c.fill(c.snapshot().Relation(table.OID), source)
	return "SELECT " + strconv.FormatInt(rows, 10), err
}

// resultColumns makes columns of a query's result, the first ones under other names.
func resultColumns(source *query.Statement, names []string, kind catalog.RelationKind) ([]catalog.Column, error) {
	columns := make([]catalog.Column, len(source.Result))
	for i, result := range source.Result {
		if i < len(names) {
			result.Name = names[i]
		}
		columns[i] = newColumn(result.Name, result.Typed)
		if columns[i].Collation = result.Collation; result.Collation.OID != expr.NoCollation {
			continue
		}
		if kind == catalog.KindView {
			return nil, expr.ErrNoCollation(expr.CollationUse(`view column "` + result.Name + `"`))
		}
		return nil, pgerr.New(pgerr.IndeterminateCollation, `no collation was derived for column "%s" with collatable type %s`, result.Name, result.Typ).
			WithHint("Use the COLLATE clause to set the collation explicitly.")
	}
	return columns, nil
}

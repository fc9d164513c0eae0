package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
)

// elementOf returns the relation that an element of CREATE SCHEMA names, if any, and the element's turn.
func elementOf(node *pg_query.Node) (name *pg_query.RangeVar, turn int) {
	switch n := node.Node.(type) {
	case *pg_query.Node_CreateSeqStmt:
		return n.CreateSeqStmt.Sequence, 0
	case *pg_query.Node_CreateStmt:
		return n.CreateStmt.Relation, 1
	case *pg_query.Node_ViewStmt:
		return n.ViewStmt.View, 2
	case *pg_query.Node_IndexStmt:
		return n.IndexStmt.Relation, 3
	case *pg_query.Node_CreateTrigStmt:
		return n.CreateTrigStmt.Relation, 4
	}
	return nil, 5
}

// createElements runs the statements within CREATE SCHEMA, kind by kind, with the schema first in the search path.
func (c *command) createElements(schema string, written []*pg_query.Node) error {
	var elements []*pg_query.Node
	for _, node := range written {
		node = proto.Clone(node).(*pg_query.Node)
		if name, _ := elementOf(node); name != nil {
			if name.Schemaname = cmp.Or(name.Schemaname, schema); name.Schemaname != schema {
				return pgerr.New(pgerr.InvalidSchemaDefinition, "CREATE specifies a schema (%s) different from the one being created (%s)", name.Schemaname, schema)
			}
		}
		elements = append(elements, node)
	}
	slices.SortStableFunc(elements, func(x, y *pg_query.Node) int {
		_, first := elementOf(x)
		_, second := elementOf(y)
		return first - second
	})
	return c.SearchingFirst(schema, func(context *Context) error {
		context.InBlock = true // No element may commit.
		for _, node := range elements {
			if _, err := execute(context, parser.Statement{Node: node}); err != nil {
				return err
			}
		}
		return nil
	})
}

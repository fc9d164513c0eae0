package binder

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

const statementSeparator = ";\n"

// DefineParameterDefault checks the DEFAULT of a parameter of type t.
func DefineParameterDefault(c *Context, node *pg.Node, t *types.Type) (Definition, error) {
	b := newBinder(c)
	b.scope.clause = inDefault
	v, err := b.expr(node)
	if err == nil && t.Category == types.CategoryPseudo {
		err = b.polymorphicDefault(v, t)
	} else if err == nil {
		if _, err = b.coerce.Argument("DEFAULT", v, t); err == nil {
			v.Expr, err = b.typedDefault(v, catalog.Column{Type: t, Typmod: types.NoTypmod})
		}
	}
	if err != nil {
		return Definition{}, err
	}
	return b.define(v.Expr, nil), nil
}

// DefineBody binds the statements of RETURN or BEGIN ATOMIC, and returns them as the catalog keeps them.
func DefineBody(c *Context, f *catalog.Function, statements []*pg.Node) (d Definition, err error) {
	unstored := *f
	unstored.Form = catalog.StringBody // Its names are still those of the search path.
	context := *c
	if context.Routine, err = Declare(c, &unstored); err != nil {
		return d, err
	}
	context.BindAhead = nil
	texts, err := mapEach(statements, func(node *pg.Node) (string, error) {
		if node.GetSelectStmt() == nil {
			return qualify(context, node, &d.Uses)
		}
		stmt, err := Bind(&context, node)
		if err != nil {
			return "", err
		}
		d.Uses = append(d.Uses, Uses(c, stmt)...)
		return query.Print(c.Catalog.Snapshot(), stmt), nil
	})
	d.SQL = strings.Join(texts, statementSeparator)
	return d, err
}

// qualify prints a data-modifying statement with its names in full, and adds what they mean to uses.
func qualify(c Context, node *pg.Node, uses *[]types.OID) (string, error) {
	s, command, err := spell(c, node)
	if err != nil {
		return "", err
	}
	node, *uses = s.node, append(*uses, s.uses()...)
	if insert := node.GetInsertStmt(); insert != nil && insert.Cols == nil && insert.SelectStmt != nil {
		bound := command.(*query.Insert)
		given := len(bound.Source.Outputs())
		if rows := insert.SelectStmt.GetSelectStmt().ValuesLists; rows != nil {
			given = len(rows[0].GetList().Items)
		}
		insert.Cols = firstColumns(bound.Into.Relation, given)
	}
	for _, clause := range node.GetMergeStmt().GetMergeWhenClauses() {
		if when := clause.GetMergeWhenClause(); when.TargetList == nil && when.Values != nil {
			when.TargetList = firstColumns(command.(*query.Merge).Table.Relation, len(when.Values))
		}
	}
	return s.print(c.Catalog.Snapshot(), c.Routine.Name)
}

// firstColumns spells out the column list of an INSERT that has none.
func firstColumns(table *catalog.Relation, n int) (list []*pg.Node) {
	for _, column := range allColumns(table)[:n] {
		list = append(list, pg.MakeResTargetNodeWithName(table.Columns[column].Name, nowhere))
	}
	return list
}

// storedBody parses a body that DefineBody printed, and returns the context that binds it in a snapshot.
func storedBody(c *Context, snapshot *catalog.Snapshot, f *catalog.Function) (*Context, []parser.Statement, error) {
	context := &Context{Context: c.Context, Catalog: Unlocked(snapshot), Registry: c.Registry, Style: c.Style, Database: c.Database}
	statements, err := parser.Parse(f.Body)
	if err == nil {
		context.Routine, err = Declare(context, f)
	}
	return context, statements, unplaced(err)
}

// BodyReads reports whether a body that DefineBody printed names a column of a table.
func BodyReads(c *Context, f *catalog.Function, table *catalog.Relation, column int) (bool, error) {
	without := table.Clone()
	without.Columns[column].Name = ""
	context, statements, err := storedBody(c, c.Catalog.Snapshot().With(without), f)
	for i := 0; err == nil && i < len(statements); i++ {
		_, err = Bind(context, statements[i].Node)
	}
	if pgerr.Is(err, pgerr.UndefinedColumn) {
		return true, nil
	}
	return false, unplaced(err)
}

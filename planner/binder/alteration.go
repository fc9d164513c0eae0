package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// ColumnDefault returns a column's default, as a value of its type.
func ColumnDefault(c *Context, column catalog.Column) (expr.Expr, error) {
	return newBinder(c).columnDefault(column)
}

// RebindDefault checks the default or the generation expression of a column of rel whose type has changed.
func RebindDefault(c *Context, rel *catalog.Relation, column catalog.Column) (Definition, error) {
	node, err := parser.ParseExpr(column.Default)
	if err != nil {
		return Definition{}, unplaced(err)
	}
	var definition Definition
	what := "default"
	if column.Generated {
		what = "generation expression"
		definition, err = BindGenerated(c, node, rel, column)
	} else {
		definition, err = BindDefault(c, node, column)
	}
	if pgerr.Is(err, pgerr.DatatypeMismatch) {
		err = pgerr.New(pgerr.DatatypeMismatch, `%s for column "%s" cannot be cast automatically to type %s`, what, column.Name, column.Type)
	}
	return definition, unplaced(err)
}

// RebindCheck reads a stored CHECK over the columns of rel, and prints it with their names in renamed.
func RebindCheck(c *Context, sql string, rel, renamed *catalog.Relation) (Definition, error) {
	node, err := parser.ParseExpr(sql)
	if err != nil {
		return Definition{}, unplaced(err)
	}
	definition, err := newBinder(c).check(node, rel, renamed)
	return definition, unplaced(err)
}

// BindConversion returns what a row of rel gets in a column that has a new type: the value of using,
// or if that is nil of the column as it was. A column's id in the result is its place in rel.
func BindConversion(c *Context, rel *catalog.Relation, column catalog.Column, using *pg.Node) (_ expr.Expr, err error) {
	b := newBinder(c)
	table, item := b.scan(rel, rel.Name)
	b.scope.show(item)
	v := value{Expr: b.column(table.Columns[rel.FindColumn(column.Name)]), At: nowhere}
	if using != nil {
		if v, err = b.exprIn(inTransform, using); err != nil {
			return nil, err
		}
	}
	switch {
	case b.coerce.Can(v.Type(), column.Type, expr.Assignment):
		return b.coerce.To(v, columnType(column), expr.Assignment)
	case using != nil:
		return nil, pgerr.New(pgerr.DatatypeMismatch, `result of USING clause for column "%s" cannot be cast automatically to type %s`, column.Name, column.Type).
			WithHint("You might need to add an explicit cast.")
	}
	return nil, pgerr.New(pgerr.DatatypeMismatch, `column "%s" cannot be cast automatically to type %s`, column.Name, column.Type).
		WithHint(`You might need to specify "USING %s::%s".`, types.QuoteIdentifier(column.Name), types.FormatType(column.Type, column.Typmod))
}

// Unlocked finds the qualified names of stored SQL in one snapshot. It takes no lock, so the result
// may be examined but not run.
func Unlocked(snapshot *catalog.Snapshot) Resolver { return unlocked{snapshot} }

type unlocked struct{ snapshot *catalog.Snapshot }

func (u unlocked) Snapshot() *catalog.Snapshot { return u.snapshot }

func (u unlocked) Relation(name *pg.RangeVar, _ storage.LockMode) (*catalog.Relation, error) {
	return u.snapshot.FindRelation(nil, name.Schemaname, name.Relname), nil
}

// ExamineView binds a view's query in the newest snapshot, as Unlocked does.
func ExamineView(c *Context, view *catalog.Relation) (*query.Statement, error) {
	node, err := parseQuery(view.Query)
	if err != nil {
		return nil, unplaced(err)
	}
	stmt, err := Bind(&Context{Context: c.Context, Catalog: Unlocked(c.Catalog.Snapshot()), Registry: c.Registry, Style: c.Style, Routine: c.Routine}, node)
	return stmt, unplaced(err)
}

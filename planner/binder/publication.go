package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// BindRowFilter checks the WHERE clause with which a publication is to list rel. It may name only
// what is built in and immutable, so that it can run long after, without the catalog.
func BindRowFilter(c *Context, node *pg.Node, rel *catalog.Relation) (Definition, error) {
	b := newBinder(c)
	condition, err := b.rowFilter(node, rel)
	if err != nil {
		return Definition{}, err
	}
	var fault string
	expr.Walk(condition, func(e expr.Expr) bool {
		if fault == "" {
			fault = b.faultInRowFilter(e, rel)
		}
		return fault == ""
	})
	if fault != "" {
		return Definition{}, pgerr.New(pgerr.FeatureNotSupported, "invalid publication WHERE expression").WithDetail("%s", fault).At(locate(node))
	}
	return b.define(condition, rel.Columns), nil
}

// StoredRowFilter binds a filter that the catalog keeps. The id of a column is its place in columns.
func StoredRowFilter(c *Context, sql string, columns []catalog.Column) (expr.Expr, error) {
	node, err := parser.ParseExpr(sql)
	if err != nil {
		return nil, unplaced(err)
	}
	condition, err := newBinder(c).rowFilter(node, &catalog.Relation{Schema: catalog.SystemSchemaOID, Kind: catalog.KindTable, Columns: columns})
	return condition, unplaced(err)
}

func (b *binder) rowFilter(node *pg.Node, rel *catalog.Relation) (expr.Expr, error) {
	bare := *rel
	bare.Indexes = nil
	table, item := b.scan(&bare, rel.Name)
	b.showSystemColumns(item, table)
	b.scope.show(item)
	b.scope.clause = inWhere
	return b.typed("PUBLICATION WHERE", node, types.Bool)
}

// faultInRowFilter says what is wrong with one node, if anything.
func (b *binder) faultInRowFilter(e expr.Expr, rel *catalog.Relation) string {
	const (
		unfitNode      = "Only columns, constants, built-in operators, built-in data types, built-in collations, and immutable built-in functions are allowed."
		unfitOperator  = "User-defined operators are not allowed."
		unfitCollation = "User-defined collations are not allowed."
	)
	var called *expr.Func
	var collations []types.OID
	switch e := e.(type) {
	case *expr.Column:
		if int(e.ID) < len(rel.Columns) {
			collations = catalog.AppendCollation(nil, rel.Columns[e.ID].Collation.OID)
		} else if !e.Typ.IsRecord() {
			return "System columns are not allowed."
		}
	case *expr.Call:
		if called = e.Func; e.Syntax == expr.KeywordSyntax && len(e.Args) == 0 {
			return unfitNode
		}
	case *expr.Quantified:
		called = e.Func
	case *expr.Compare:
		if e.Left.Type().OfExtension() {
			return unfitOperator
		}
	case *expr.Cast:
		if collations = catalog.AppendCollation(nil, e.Collation); e.Method != expr.Relabel {
			return unfitNode
		}
	case *expr.Subquery, *expr.Subscript, *expr.Field, *expr.Param:
		return unfitNode
	}
	defined := called != nil && (called.Routine != nil || called.Extension != 0 || called.OID >= catalog.FirstHostOID)
	switch {
	case defined && called.Operator != "":
		return unfitOperator
	case e.Type().Definer != 0:
		return "User-defined types are not allowed."
	case defined || called != nil && called.Volatility != expr.Immutable:
		return "User-defined or built-in mutable functions are not allowed."
	case slices.ContainsFunc(collations, func(oid types.OID) bool { return !catalog.Predefined(oid) }):
		return unfitCollation
	}
	return ""
}

func (r *reprinter) listing(l catalog.Listing) *catalog.Listing {
	r.expression(&l.Filter, func(node *pg.Node) (Definition, error) {
		return newBinder(r.before).check(node, r.before.Catalog.Snapshot().Relation(l.Subject), r.after.Relation(l.Subject))
	})
	return &l
}

package binder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// BindType resolves a type's name and modifiers.
func BindType(c *Context, name *pg.TypeName) (expr.Typed, error) {
	b := binder{Context: c, scope: &scope{}, calls: &calls{stored: c.Stored}} // A name needs no more, and DDL binds many.
	return b.typeName(name)
}

// Definition is an expression as the catalog keeps it.
type Definition struct {
	SQL     string        // with one meaning
	Columns []int         // that it reads, in order of appearance
	Fields  []*expr.Field // that it selects
	Uses    []types.OID   // the functions that it calls, and the relations that its regclass constants name
}

// BindDefault checks a column's DEFAULT. The result is empty if that is NULL.
func BindDefault(c *Context, node *pg.Node, column catalog.Column) (Definition, error) {
	b := newBinder(c)
	v, err := b.exprIn(inDefault, node)
	if err != nil {
		return Definition{}, err
	}
	e, err := b.typedDefault(v, column)
	if err != nil || isNull(e) && column.Type.Form != types.Domain {
		return Definition{}, err
	}
	return b.define(e, nil), nil
}

// typedDefault checks that a value suits a column, and gives it a type if it has none.
func (b *binder) typedDefault(v value, column catalog.Column) (_ expr.Expr, err error) {
	if v.Type() == types.Unknown || v.Type() == types.Record && column.Type.IsRecord() {
		if v.Expr, err = b.coerce.To(v, expr.Of(column.Type.Underlying()), expr.Assignment); err != nil {
			return nil, err
		}
	}
	_, err = b.assign(value{Expr: v.Expr, At: nowhere}, column, "default expression")
	return v.Expr, err
}

// BindCheck checks a CHECK constraint of rel.
func BindCheck(c *Context, node *pg.Node, rel *catalog.Relation) (Definition, error) {
	return newBinder(c).check(node, rel, nil)
}

// check binds a new constraint or, given the table as it is about to be, a stored one.
func (b *binder) check(node *pg.Node, rel, renamed *catalog.Relation) (Definition, error) {
	item := b.showRow(rel)
	if renamed == nil {
		renamed = rel
	} else {
		b.scope.ownTable, item.name = item, renamed.Name
	}
	condition, err := b.conditionIn(inCheck, node)
	if err != nil {
		return Definition{}, err
	}
	return b.define(condition, renamed.Columns), nil
}

// define prints an expression in which the id of a column is its place in columns.
func (b *binder) define(e expr.Expr, columns []catalog.Column) Definition {
	d := b.defineWith(e, func(id expr.ColumnID) string {
		if int(id) >= len(columns) {
			return tableOID
		}
		return types.QuoteIdentifier(columns[id].Name)
	})
	d.Columns = slices.DeleteFunc(d.Columns, func(column int) bool { return column >= len(columns) })
	return d
}

func (b *binder) defineWith(e expr.Expr, columnName func(expr.ColumnID) string) (d Definition) {
	expr.Walk(e, func(e expr.Expr) bool {
		if column, ok := e.(*expr.Column); ok && !slices.Contains(d.Columns, int(column.ID)) {
			d.Columns = append(d.Columns, int(column.ID))
		}
		if field, ok := e.(*expr.Field); ok {
			d.Fields = append(d.Fields, field)
		}
		row, ok := e.(*expr.Row)
		return !ok || row.Whole == "" // A whole row depends on no one column.
	})
	b.collectNamed(&d.Uses).Exprs(e)
	printer := expr.Printer{Style: query.StoredStyle(cmp.Or(b.printedIn, b.Catalog.Snapshot())), Column: columnName}
	d.SQL = printer.Print(e)
	return d
}

// Uses lists the relations that a SELECT reads, or names in regclass constants, and the functions that it calls.
func Uses(c *Context, stmt *query.Statement) (uses []types.OID) {
	for _, rel := range query.Relations(stmt) {
		uses = append(uses, rel.OID)
	}
	c.collectNamed(&uses).Select(stmt.Command.(*query.Select))
	return uses
}

// collectNamed returns a visitor that adds to uses the functions that are called, the types that are named, and the relations that regclass constants name.
func (c *Context) collectNamed(uses *[]types.OID) query.Visitor {
	return query.Visitor{VisitFrom: func(item query.FromItem) { definedCollations(item, uses) }, VisitExpr: func(e expr.Expr) {
		c.namedTypes(e, uses)
		if cast, ok := e.(*expr.Cast); ok {
			*uses = catalog.AppendCollation(*uses, cast.Collation)
		}
		if called := c.calledObject(e); called != 0 && !slices.Contains(*uses, called) {
			*uses = append(*uses, called)
		}
		if constant, ok := e.(*expr.Const); ok && catalog.SearchKindOf(constant.Typ) != 0 {
			if o := c.Catalog.Snapshot().SearchObject(catalog.SearchKindOf(constant.Typ), types.OID(constant.Value.Int)); o != nil {
				*uses = catalog.AppendSearchObject(*uses, o.OID)
			}
		}
		if constant, ok := e.(*expr.Const); ok && constant.Typ == types.Regclass {
			if oid := types.OID(constant.Value.Int); c.Catalog.Snapshot().Relation(oid) != nil && !slices.Contains(*uses, oid) {
				*uses = append(*uses, oid)
			}
		}
	}}
}

// OpenRelation looks up and locks a table or a view, or says why it cannot.
func OpenRelation(c *Context, name *pg.RangeVar, mode storage.LockMode) (*catalog.Relation, error) {
	b := newBinder(c)
	if err := b.useSchema(name.Schemaname, name.Location); err != nil {
		return nil, err
	}
	return b.relation(name, mode)
}

// BindDestination describes rel as a table to be written, with the default of each of its columns.
func BindDestination(c *Context, rel *catalog.Relation) (dest *query.Destination, defaults []expr.Expr, err error) {
	b := newBinder(c)
	if dest, _, err = b.destination(rel, rel.Name); err != nil {
		return nil, nil, err
	}
	defaults = make([]expr.Expr, len(rel.Columns))
	return dest, defaults, b.fillDefaults(rel, defaults)
}

// InsertFrom makes the INSERT that fills rel, which was made from source's result, with source's rows.
func InsertFrom(c *Context, rel *catalog.Relation, source *query.Statement) (*query.Statement, error) {
	sel, ok := source.Command.(*query.Select)
	if !ok {
		return nil, pgerr.Unsupported("filling a new table from a data-modifying statement")
	}
	b := newBinder(c)
	b.columns, b.origins = slices.Clone(source.Columns), make([]origin, len(source.Columns))
	dest, _, err := b.destination(rel, rel.Name)
	if err != nil {
		return nil, err
	}
	insert := &query.Insert{Into: dest, Fills: true}
	if err := b.insertRow(&insertion{Insert: insert, columns: allColumns(rel)}, &selection{Select: sel}); err != nil {
		return nil, err
	}
	return &query.Statement{Command: insert, Columns: b.columns, Params: source.Params, Writes: source.Writes, Needs: source.Needs}, nil
}

// destination opens rel for writing, with its CHECK constraints.
func (b *binder) destination(rel *catalog.Relation, alias string) (*query.Destination, *rangeItem, error) {
	table, item := b.scan(rel, alias)
	if err := checkIndexVersions(table); err != nil {
		return nil, nil, err
	}
	dest := &query.Destination{Table: table, SchemaName: table.Schema}
	if rel.Kind == catalog.KindView {
		var err error
		dest.Rows, err = b.rowsOfView(rel, alias)
		return dest, item, err
	}
	defer b.showWrittenRow(item)()
	for _, constraint := range rel.Constraints {
		if constraint.Kind != catalog.Check {
			continue
		}
		node, err := b.stored.get(constraint.Check, parser.ParseExpr)
		if err != nil {
			return nil, nil, err
		}
		condition, err := b.conditionIn(inCheck, node)
		if err != nil {
			return nil, nil, unplaced(err)
		}
		dest.Checks = append(dest.Checks, query.Check{Name: constraint.Name, Condition: condition, NotValid: constraint.NotValid})
	}
	slices.SortFunc(dest.Checks, func(x, y query.Check) int { return strings.Compare(x.Name, y.Name) })
	var err error
	dest.Generated, err = b.generations(table)
	return dest, item, err
}

// fillDefaults gives each nil entry of a row its column's default.
func (b *binder) fillDefaults(rel *catalog.Relation, row []expr.Expr) (err error) {
	for i, column := range rel.Columns {
		if row[i] != nil {
			continue
		}
		if row[i], err = b.columnDefault(column); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) columnDefault(column catalog.Column) (expr.Expr, error) {
	sql := cmp.Or(column.Default, b.typeDefault(column.Type))
	switch {
	case column.Identity != 0 && column.Default == "": // A view may have its own over one.
		sql = fmt.Sprintf("pg_catalog.nextval('%d'::pg_catalog.regclass)", column.Sequence)
	case column.Dropped || column.Generated || sql == "" && column.Type.Form != types.Domain:
		return expr.NewNull(columnType(column)), nil
	case sql == "":
		sql = "NULL" // which the domain may refuse
	}
	node, err := b.stored.get(sql, parser.ParseExpr)
	if err != nil {
		return nil, err
	}
	defer b.enter(b.isolatedScope())()
	v, err := b.exprIn(inDefault, node)
	if err != nil {
		return nil, unplaced(err)
	}
	if call, ok := v.Expr.(*expr.Call); ok && column.Identity != 0 && column.Default == "" {
		asIdentity(call)
	}
	e, err := b.assign(v, column, "default expression")
	return e, unplaced(err)
}

// assign converts what is to be stored in a column.
func (b *binder) assign(v value, column catalog.Column, what string) (expr.Expr, error) {
	if !b.coerce.Can(v.Type(), column.Type, expr.Assignment) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, `column "%s" is of type %s but %s is of type %s`, column.Name, column.Type, what, v.Type()).
			WithHint("You will need to rewrite or cast the expression.").At(v.At)
	}
	return b.coerce.To(v, columnType(column), expr.Assignment)
}

func columnType(column catalog.Column) expr.Typed {
	return expr.Typed{Typ: column.Type, Mod: column.Typmod}
}

// storedTrees holds the parse trees of SQL from the catalog, which a statement may use many times.
type storedTrees map[string]*pg.Node

func (trees storedTrees) get(sql string, parse func(string) (*pg.Node, error)) (node *pg.Node, err error) {
	if node = trees[sql]; node == nil {
		node, err = parse(sql)
		trees[sql] = node
	}
	return node, unplaced(err)
}

func parseQuery(sql string) (*pg.Node, error) {
	statements, err := parser.Parse(sql)
	if err != nil {
		return nil, err
	}
	return statements[0].Node, nil
}

// unplaced drops the position of an error in stored SQL, which is not a place in the statement.
func unplaced(err error) error {
	if err == nil {
		return nil
	}
	e := *pgerr.From(err)
	e.Position = 0
	return &e
}

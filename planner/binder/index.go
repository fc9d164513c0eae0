package binder

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

const (
	inIndexExpression clause = "index expressions"
	inIndexPredicate  clause = "index predicates"
)

// IndexPart is an expression or the predicate of an index.
type IndexPart struct {
	Definition
	Expr expr.Expr // in which the id of a column is its place in the table
	Name string    // that it suggests for the index's column
	// Collation is that of Expr, and may be expr.NoCollation. Collate is the one that a key ended with, which is not in Expr.
	Collation types.Collation
	Collate   types.OID
}

// BindIndexKey checks an expression that a new index of rel is to have.
func BindIndexKey(c *Context, node *pg.Node, rel *catalog.Relation) (IndexPart, error) {
	return newBinder(c).indexPart(inIndexExpression, node, rel, nil)
}

// BindIndexPredicate checks the predicate of a new index of rel.
func BindIndexPredicate(c *Context, node *pg.Node, rel *catalog.Relation) (IndexPart, error) {
	return newBinder(c).indexPart(inIndexPredicate, node, rel, nil)
}

// RebindIndexKey reads a stored expression of an index over the columns of rel, whose types may have changed.
func RebindIndexKey(c *Context, sql string, rel *catalog.Relation) (IndexPart, error) {
	return newBinder(c).storedIndexPart(inIndexExpression, sql, rel, rel)
}

// RebindIndexPredicate is RebindIndexKey for a predicate.
func RebindIndexPredicate(c *Context, sql string, rel *catalog.Relation) (IndexPart, error) {
	return newBinder(c).storedIndexPart(inIndexPredicate, sql, rel, rel)
}

func (b *binder) storedIndexPart(in clause, sql string, rel, renamed *catalog.Relation) (IndexPart, error) {
	node, err := parser.ParseExpr(sql)
	if err != nil {
		return IndexPart{}, unplaced(err)
	}
	part, err := b.indexPart(in, node, rel, renamed)
	return part, unplaced(err)
}

// indexPart binds a new part or, given the table as it is about to be, a stored one.
func (b *binder) indexPart(in clause, node *pg.Node, rel, renamed *catalog.Relation) (part IndexPart, err error) {
	bare := *rel
	bare.Indexes = nil
	table, item := b.scan(&bare, rel.Name)
	if renamed == nil {
		renamed = rel
		b.showSystemColumns(item, table)
	} else {
		b.enter(b.isolatedScope())
		b.scope.ownTable, item.name = item, renamed.Name
	}
	b.scope.show(item)
	if part.Expr, err = b.indexExpr(in, node); err != nil {
		return part, err
	}
	part.Expr, part.Collate = withoutCollate(part.Expr)
	if part.Expr.Type().Collatable() {
		part.Collation = cmp.Or(b.collationOf(part.Expr).ofColumn().Collation, types.Collation{OID: expr.NoCollation})
	}
	if slices.ContainsFunc(table.SystemColumns(), logical.ColumnsOf(part.Expr).Has) {
		return part, pgerr.New(pgerr.FeatureNotSupported, "index creation on system columns is not supported")
	}
	if expr.VolatilityOf(part.Expr) != expr.Immutable && b.printedIn == nil {
		what := "expression"
		if in == inIndexPredicate {
			what = "predicate"
		}
		return part, pgerr.New(pgerr.InvalidObjectDefinition, "functions in index %s must be marked IMMUTABLE", what)
	}
	if part.Name, _ = b.suggestName(node); part.Name == "" || part.Name == "?column?" {
		part.Name = "expr"
	}
	part.Definition = b.define(part.Expr, renamed.Columns)
	return part, nil
}

// withoutCollate takes off the COLLATE clauses that a key ends with, and returns the one that counts, or 0.
func withoutCollate(e expr.Expr) (_ expr.Expr, collation types.OID) {
	for expr.IsCollate(e) {
		clause := e.(*expr.Cast)
		e, collation = clause.Arg, cmp.Or(collation, clause.Collation)
	}
	return e, collation
}

func (b *binder) indexExpr(in clause, node *pg.Node) (expr.Expr, error) {
	defer swap(&b.scope.clause, in)()
	if in == inIndexPredicate {
		return b.typed("WHERE", node, types.Bool)
	}
	v, err := b.expr(node)
	return v.Expr, err
}

// IndexedTable describes rel as a table whose only index is the given one, which need not be in the catalog.
func (c *Context) IndexedTable(rel, index *catalog.Relation) (*query.Table, error) {
	b, bare := newBinder(c), *rel
	bare.Indexes = nil
	table, item := b.scan(&bare, rel.Name)
	table.Indexes = []*catalog.Relation{index}
	b.defineIndexes(table, item)
	return table, table.Definition(index).Err
}

// defineIndexes binds the SQL of a table's indexes.
func (b *binder) defineIndexes(table *query.Table, item *rangeItem) {
	for _, index := range table.Indexes {
		if index == nil || index.Index.Plain() {
			continue
		}
		if table.Definitions == nil {
			table.Definitions = query.IndexDefinitions{}
		}
		table.Definitions[index.OID] = b.defineIndex(index.Index, table, item)
	}
}

func (b *binder) defineIndex(index *catalog.Index, table *query.Table, item *rangeItem) *query.IndexDefinition {
	defer b.enter(b.isolatedScope())()
	defer swap(&b.references, nil)()
	defer b.needless()()
	b.scope.show(item)
	b.scope.ownTable = item
	d := new(query.IndexDefinition)
	bind := func(in clause, sql string) (e expr.Expr) {
		node, err := b.stored.get(sql, parser.ParseExpr)
		if err == nil {
			e, err = b.indexExpr(in, node)
		}
		if err != nil {
			d.Err = unplaced(err)
		}
		return e
	}
	for _, key := range index.Keys {
		if key.Computed() {
			d.Keys = append(d.Keys, bind(inIndexExpression, key.Expression))
		} else {
			d.Keys = append(d.Keys, table.Ref(key.Column))
		}
	}
	if index.Predicate != "" {
		d.Predicate = bind(inIndexPredicate, index.Predicate)
	}
	return d
}

func (r *reprinter) index(rel *catalog.Relation) {
	if rel.Index == nil || rel.Index.Plain() {
		return
	}
	old, renamed := r.before.Catalog.Snapshot().Relation(rel.Index.Table), r.after.Relation(rel.Index.Table)
	reprint := func(in clause, sql *string) {
		r.text(sql, func() (string, error) {
			part, err := newBinder(r.before).storedIndexPart(in, *sql, old, renamed)
			return part.SQL, err
		})
	}
	rel.Index = rel.Index.Clone()
	for i := range rel.Index.Keys {
		reprint(inIndexExpression, &rel.Index.Keys[i].Expression)
	}
	reprint(inIndexPredicate, &rel.Index.Predicate)
}

// BindOperator resolves an operator between two values of a type.
func BindOperator(c *Context, operator string, t *types.Type) (expr.Expr, error) {
	b := newBinder(c)
	b.scope.show(&rangeItem{columns: []rangeColumn{{name: "key", value: b.newColumn(expr.Of(t), "key", "", origin{})}}})
	operand := pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode("key")}, nowhere)
	e, err := b.infix(symbol(operator, nowhere), operand, operand)
	return e, unplaced(err)
}

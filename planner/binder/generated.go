package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

const inGeneration clause = "column generation expressions"

// tableOID is the one system column that checks and generated columns may read.
const tableOID = "tableoid"

// showRow puts the columns of a table in sight of an expression that is to be stored with it.
func (b *binder) showRow(rel *catalog.Relation) *rangeItem {
	table, item := b.scan(rel, rel.Name)
	item.system = []rangeColumn{{tableOID, b.column(table.TableOID)}}
	b.scope.show(item)
	return item
}

// showWrittenRow is showRow for stored expressions that are to run, unplanned, on an item's rows.
func (b *binder) showWrittenRow(item *rangeItem) (leave func()) {
	oid := &expr.Const{Typed: expr.Of(types.Oid), Value: types.IntValue(int64(item.relation.OID))}
	restore, leaveScope := swap(&item.system, []rangeColumn{{tableOID, oid}}), b.enter(b.isolatedScope())
	b.scope.show(item)
	b.scope.ownTable = item
	return func() {
		leaveScope()
		restore()
	}
}

// BindGenerated checks the expression of a generated column of rel.
func BindGenerated(c *Context, node *pg.Node, rel *catalog.Relation, column catalog.Column) (Definition, error) {
	b := newBinder(c)
	b.showRow(rel)
	v, err := b.exprIn(inGeneration, node)
	if err != nil {
		return Definition{}, err
	}
	if err := checkGeneration(v, rel); err != nil {
		return Definition{}, err
	}
	if v.Expr, err = b.typedDefault(v, column); err != nil {
		return Definition{}, err
	}
	return b.define(v.Expr, rel.Columns), nil
}

func checkGeneration(v value, rel *catalog.Relation) (err error) {
	expr.Walk(v.Expr, func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Row:
			if e.Whole != "" {
				err = pgerr.New(pgerr.InvalidObjectDefinition, "cannot use whole-row variable in column generation expression").
					WithDetail("This would cause the generated column to depend on its own value.").At(v.At)
			}
		case *expr.Column:
			if int(e.ID) < len(rel.Columns) && rel.Columns[e.ID].Generated && err == nil {
				err = pgerr.New(pgerr.InvalidObjectDefinition, `cannot use generated column "%s" in column generation expression`, rel.Columns[e.ID].Name).
					WithDetail("A generated column cannot reference another generated column.").At(v.At)
			}
		}
		return err == nil
	})
	if err == nil && expr.VolatilityOf(v.Expr) != expr.Immutable {
		return pgerr.New(pgerr.InvalidObjectDefinition, "generation expression is not immutable")
	}
	return err
}

// Generation binds a generated column of rel. A column's id in the result is its place in rel.
func Generation(c *Context, rel *catalog.Relation, column int) (query.Generated, error) {
	b := newBinder(c)
	table, item := b.scan(rel, rel.Name)
	defer b.showWrittenRow(item)()
	return b.generation(table, column)
}

// generation binds a generated column of a table whose row is in sight.
func (b *binder) generation(table *query.Table, column int) (g query.Generated, err error) {
	definition := table.Relation.Columns[column]
	node, err := b.stored.get(definition.Default, parser.ParseExpr)
	if err != nil {
		return g, err
	}
	v, err := b.exprIn(inGeneration, node)
	if err == nil {
		g.Value, err = b.assign(v, definition, "default expression")
	}
	if err != nil {
		return g, unplaced(err)
	}
	g.Column = column
	expr.Walk(g.Value, func(e expr.Expr) bool {
		if read, ok := e.(*expr.Column); ok {
			g.Reads = append(g.Reads, slices.Index(table.Columns, read.ID))
		}
		return true
	})
	slices.Sort(g.Reads)
	g.Reads = slices.Compact(g.Reads)
	return g, nil
}

// generations binds all the generated columns of a table whose row is in sight.
func (b *binder) generations(table *query.Table) (all []query.Generated, err error) {
	for i, column := range table.Relation.Columns {
		if !column.Generated {
			continue
		}
		g, err := b.generation(table, i)
		if err != nil {
			return nil, err
		}
		all = append(all, g)
	}
	return all, nil
}

// reprintedGeneration binds a stored expression over old, and prints it with the names of renamed.
func (b *binder) reprintedGeneration(node *pg.Node, old, renamed *catalog.Relation) (Definition, error) {
	b.showRow(old)
	v, err := b.exprIn(inGeneration, node)
	if err != nil {
		return Definition{}, err
	}
	return b.define(v.Expr, renamed.Columns), nil
}

// withGenerated adds to SET a placeholder for each generated column that it changes, which the writer fills.
func withGenerated(dest *query.Destination, set []query.Assignment) []query.Assignment {
	if len(dest.Generated) == 0 || len(set) == 0 {
		return set
	}
	assigned := func(column int) bool {
		return slices.ContainsFunc(set, func(a query.Assignment) bool { return a.Column == column })
	}
	for _, g := range dest.Generated {
		// A child may have another expression than its parent.
		if !assigned(g.Column) && (slices.ContainsFunc(g.Reads, assigned) || dest.SpansTables()) {
			set = append(set, query.Assignment{Column: g.Column, Value: expr.NewNull(columnType(dest.Relation.Columns[g.Column]))})
		}
	}
	shared := set[0].Rows
	set[0].Rows = nil
	slices.SortFunc(set, func(x, y query.Assignment) int { return x.Column - y.Column })
	set[0].Rows = shared
	return set
}

// checkAssignable refuses a value other than DEFAULT for a column that makes its own. The message takes its name.
func checkAssignable(column catalog.Column, message string) *pgerr.Error {
	switch {
	case column.Generated:
		return pgerr.New(pgerr.GeneratedAlways, message, column.Name).WithDetail(`Column "%s" is a generated column.`, column.Name)
	case column.Identity == catalog.IdentityAlways:
		return pgerr.New(pgerr.GeneratedAlways, message, column.Name).
			WithDetail(`Column "%s" is an identity column defined as GENERATED ALWAYS.`, column.Name)
	}
	return nil
}

// checkInsertable is for a column to which an INSERT gives a value other than DEFAULT.
func checkInsertable(column catalog.Column, overriding pg.OverridingKind) error {
	if column.Identity != 0 && overriding > pg.OverridingKind_OVERRIDING_NOT_SET {
		return nil
	}
	switch err := checkAssignable(column, `cannot insert a non-DEFAULT value into column "%s"`); {
	case err == nil:
		return nil
	case column.Generated:
		return err
	default:
		return err.WithHint("Use OVERRIDING SYSTEM VALUE to override.")
	}
}

// ignores reports whether OVERRIDING USER VALUE sets aside what the source has for one of its columns.
func (in *insertion) ignores(i int) bool {
	return in.overriding == pg.OverridingKind_OVERRIDING_USER_VALUE && in.column(i).Identity != 0
}

// checkCopyWhere refuses to read generated columns, which have no values yet.
func checkCopyWhere(load *query.Load) (err error) {
	if load.Where == nil {
		return nil
	}
	expr.Walk(load.Where, func(e expr.Expr) bool {
		for _, g := range load.Into.Generated {
			if read, ok := e.(*expr.Column); ok && read.ID == load.Into.Columns[g.Column] {
				err = pgerr.New(pgerr.InvalidColumnReference, "generated columns are not supported in COPY FROM WHERE conditions").
					WithDetail(`Column "%s" is a generated column.`, load.Into.Relation.Columns[g.Column].Name)
			}
		}
		return err == nil
	})
	return err
}

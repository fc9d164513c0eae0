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

const (
	inPartitionKey   clause = "partition key expressions"
	inPartitionBound clause = "partition bound"
)

// BindPartitionKey checks an expression of PARTITION BY. If it is just a column, the result has no SQL.
func BindPartitionKey(c *Context, node *pg.Node, rel *catalog.Relation) (Definition, error) {
	b := newBinder(c)
	table, item := b.scan(rel, rel.Name)
	b.showSystemColumns(item, table)
	b.scope.show(item)
	v, err := b.exprIn(inPartitionKey, node)
	if err != nil {
		return Definition{}, err
	}
	invalid := func(message string) (Definition, error) {
		return Definition{}, pgerr.New(pgerr.InvalidObjectDefinition, "%s", message)
	}
	var columns []int
	whole := false
	expr.Walk(v.Expr, func(e expr.Expr) bool {
		if row, ok := e.(*expr.Row); ok && row.Whole != "" {
			whole = true
		}
		if column, ok := e.(*expr.Column); ok && !slices.Contains(columns, int(column.ID)) {
			columns = append(columns, int(column.ID))
		}
		return true
	})
	_, plain := v.Expr.(*expr.Column)
	switch {
	case whole: // Its fields would change with the table, and differ from one partition to another.
		return Definition{}, pgerr.Unsupported("a whole row in a partition key")
	case v.Type().Category == types.CategoryPseudo || v.Type() == types.Unknown:
		return Definition{}, pgerr.New(pgerr.InvalidTableDefinition, "partition key column has pseudo-type %s", v.Type())
	case slices.ContainsFunc(columns, func(column int) bool { return column >= len(rel.Columns) }):
		return invalid("partition key expressions cannot contain system column references")
	case plain:
		return Definition{Columns: columns}, nil
	case expr.VolatilityOf(v.Expr) != expr.Immutable:
		return invalid("functions in partition key expression must be marked IMMUTABLE")
	case columns == nil:
		return invalid("cannot use constant expression as partition key")
	}
	definition := b.define(v.Expr, rel.Columns)
	definition.Columns = columns
	return definition, nil
}

// PartitionKeys binds the keys of a table over another of its family. A column's id is its place there.
func PartitionKeys(c *Context, parent, over *catalog.Relation) ([]expr.Expr, error) {
	return mapEach(parent.Partitioning.Keys, func(key catalog.PartitionKey) (expr.Expr, error) {
		if key.Column >= 0 {
			place := catalog.MapColumn(parent, over, key.Column)
			return &expr.Column{Typed: columnType(over.Columns[place]), ID: expr.ColumnID(place)}, nil
		}
		node, err := parser.ParseExpr(key.Expr)
		if err != nil {
			return nil, unplaced(err)
		}
		return newBinder(c).storedPartitionKey(node, over)
	})
}

func (b *binder) storedPartitionKey(node *pg.Node, rel *catalog.Relation) (expr.Expr, error) {
	defer swap(&b.calls.stored, true)()
	_, item := b.scan(withoutIndexes(rel), rel.Name)
	b.scope.show(item)
	b.scope.ownTable = item
	v, err := b.exprIn(inPartitionKey, node)
	return v.Expr, unplaced(err)
}

func withoutIndexes(rel *catalog.Relation) *catalog.Relation {
	bare := *rel
	bare.Indexes = nil
	return &bare
}

func (r *reprinter) partitionKeys(old, rel *catalog.Relation) {
	if rel.Partitioning == nil {
		return
	}
	rel.Partitioning = new(*rel.Partitioning)
	rel.Partitioning.Keys = slices.Clone(rel.Partitioning.Keys)
	for i := range rel.Partitioning.Keys {
		r.expression(&rel.Partitioning.Keys[i].Expr, func(node *pg.Node) (Definition, error) {
			b := newBinder(r.before)
			key, err := b.storedPartitionKey(node, old)
			if err != nil {
				return Definition{}, err
			}
			return b.define(key, rel.Columns), nil
		})
	}
}

// BindPartitionBound converts a value of FOR VALUES to the type of a key, which has that name.
func BindPartitionBound(c *Context, node *pg.Node, key expr.Typed, name string) (expr.Expr, error) {
	b := newBinder(c)
	v, err := b.exprIn(inPartitionBound, node)
	if err != nil {
		return nil, err
	}
	if !b.coerce.Can(v.Type(), key.Typ, expr.Assignment) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, `specified value cannot be cast to type %s for column "%s"`, key.Typ, name).At(v.At)
	}
	return b.coerce.To(v, key, expr.Assignment)
}

// A Scanner adds tables to a statement that has been bound.
type Scanner struct{ b *binder }

// NewScanner returns a Scanner.
func NewScanner(c *Context) Scanner { return Scanner{newBinder(c)} }

// Scan makes a FROM item of a locked table, and appends its columns to the statement's.
func (s Scanner) Scan(rel *catalog.Relation, alias string, columns *[]query.ColumnInfo) *query.Table {
	b := s.b
	b.columns, b.origins, b.scope = *columns, append(b.origins, make([]origin, len(*columns)-len(b.origins))...), &scope{level: 1}
	table, _ := b.scan(rel, alias)
	*columns = b.columns
	return table
}

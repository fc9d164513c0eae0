package estimate

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/planner/stats"
	"github.com/pgcalf/pgcalf/types"
)

// Indexed records the expression that is a key of an index, which then has statistics as a column does.
// That of a partial index has none, since it may fail on other rows, and nor has one that runs SQL.
func (e *Estimator) Indexed(table *query.Table, index *catalog.Relation, key int, x expr.Expr) {
	read := logical.ColumnsOf(x).List()
	if index.Index.Predicate != "" || len(read) == 0 || !e.evaluable(x) || !x.Type().Ordered() {
		return
	}
	d := &stats.Derivation{Index: index.OID, Key: key, Type: x.Type()}
	for _, id := range read {
		d.Columns = append(d.Columns, slices.Index(table.Columns, id))
	}
	var program *expr.Program
	d.Compute = func(columns []*types.Vector, sel types.Selection) (*types.Vector, error) {
		if program == nil {
			program = expr.Compile(x, expr.Layout{Columns: read})
		}
		return program.Eval(e.env, columns, sel)
	}
	e.keys = append(e.keys, &source{table: table, column: -1, key: expr.Unwidened(x), derivation: d, isKey: index.Index.Unique && len(index.Index.Keys) == 1})
}

// indexedSource returns the key of an index that x is, or nil.
func (e *Estimator) indexedSource(x expr.Expr) *source {
	for _, s := range e.keys {
		if expr.Equal(s.key, x) {
			return s
		}
	}
	return nil
}

// onlySource finds the one column, or key of an index, that a condition reads. It returns the condition
// as it reads that from the given column, or a nil source.
func (e *Estimator) onlySource(condition expr.Expr) (_ *source, over expr.Expr, column expr.ColumnID) {
	columns := logical.ColumnsOf(condition).List()
	for _, s := range e.keys {
		if len(columns) > 0 && logical.ColumnsOf(replace(condition, s.key, expr.NewNull(expr.TypeOf(s.key)))).Empty() && s.key.Type() == s.derivation.Type {
			return s, replace(condition, s.key, &expr.Column{Typed: expr.TypeOf(s.key), ID: columns[0]}), columns[0]
		}
	}
	if len(columns) != 1 {
		return nil, nil, 0
	}
	return e.sources[columns[0]], condition, columns[0]
}

func replace(in, old, by expr.Expr) expr.Expr {
	if expr.Equal(in, old) {
		return by
	}
	return expr.MapChildren(in, func(child expr.Expr) expr.Expr { return replace(child, old, by) })
}

func (s *source) valueType() *types.Type {
	if s.derivation != nil {
		return s.derivation.Type
	}
	return s.table.Relation.Columns[s.column].Type
}

// Package estimate guesses how many rows pass a condition, match in a join or fall in distinct groups.
//
// A condition on one column is tried on a sample of its values, so any function or operator gets a
// real estimate. Conditions on different columns are taken to be independent.
//
// This package is internal to pgcalf; its API may change.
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

// What is assumed where nothing is known.
const (
	defaultDistinct     = 200
	defaultComputedRows = 200
	defaultKeyedRows    = 10000 // of a system relation that grows with the schema
	defaultSetRows      = 100
	defaultArrayLength  = 10
	defaultLimit        = 100
)

// Estimator makes the estimates for one statement.
type Estimator struct {
	stats      *stats.Cache
	env        *expr.Env
	sources    map[expr.ColumnID]*source
	distinct   map[expr.ColumnID]float64 // of the columns that are not a table's
	known      map[expr.Expr]float64     // selectivities
	keys       []*source                 // that indexes compute
	usedParams bool
}

// A source is the table column that a column of the statement reads, or a key that an index computes.
type source struct {
	table   *query.Table
	column  int
	summary *stats.Column
	sample  *types.Vector

	key        expr.Expr
	derivation *stats.Derivation
	isKey      bool // no two rows have the same
	// If it stands for a parent's column: how many times its rows the other partitions have, and
	// whether it is in the partition key.
	siblings float64
	divides  bool
}

// New returns an estimator for a statement that reads the tables.
func New(statistics *stats.Cache, env *expr.Env, tables []*query.Table) *Estimator {
	e := &Estimator{
		stats: statistics, env: env,
		sources: map[expr.ColumnID]*source{}, distinct: map[expr.ColumnID]float64{}, known: map[expr.Expr]float64{},
	}
	for _, table := range tables {
		e.AddTable(table)
	}
	return e
}

// AddTable makes a table's columns known.
func (e *Estimator) AddTable(table *query.Table) {
	if !table.Relation.Computed {
		for i, id := range table.Columns {
			e.sources[id] = &source{table: table, column: i}
		}
	}
	for _, key := range table.Relation.Keys {
		e.distinct[table.Columns[key]] = defaultKeyedRows
	}
}

// UsedParams reports whether other parameter values could give very different estimates.
func (e *Estimator) UsedParams() bool { return e.usedParams }

// Size returns the size of a table.
func (e *Estimator) Size(table *query.Table) stats.Table {
	if table.Relation.Keys != nil {
		return stats.Table{Rows: defaultKeyedRows, Blocks: 1}
	}
	if table.Relation.Computed {
		return stats.Table{Rows: defaultComputedRows, Blocks: 1}
	}
	return e.stats.Table(table.Relation)
}

func (e *Estimator) rows(s *source) float64 { return max(1, e.Size(s.table).Rows) }

func (e *Estimator) summary(s *source) *stats.Column {
	switch {
	case s.summary != nil:
	case s.derivation != nil:
		s.summary = e.stats.Derived(s.table.Relation, s.derivation)
	default:
		s.summary = e.stats.Column(s.table.Relation, s.column)
	}
	return s.summary
}

func (s *source) unique() bool {
	return s.isKey || slices.ContainsFunc(s.table.Indexes, func(index *catalog.Relation) bool {
		return index.Index.Unique && index.Index.Valid() && index.Index.Plain() && len(index.Index.Keys) == 1 && index.Index.Keys[0].Column == s.column
	})
}

// sourceOf returns the table column that x is, or nil.
func (e *Estimator) sourceOf(x expr.Expr) *source {
	if column := PlainColumn(x); column != nil {
		return e.sources[column.ID]
	}
	return e.indexedSource(expr.Unwidened(x))
}

// PlainColumn returns the column that x is, apart from widening. Otherwise it returns nil.
func PlainColumn(x expr.Expr) *expr.Column {
	column, _ := expr.Unwidened(x).(*expr.Column)
	return column
}

// Correlation says how closely a table column's values follow the order of its rows, from -1 to 1.
// It is 0 for any other column.
func (e *Estimator) Correlation(id expr.ColumnID) float64 {
	if s := e.sources[id]; s != nil {
		return e.summary(s).Correlation
	}
	return 0
}

// IsGuessed reports whether a column is no table's, and so has no statistics.
func (e *Estimator) IsGuessed(id expr.ColumnID) bool { return e.sources[id] == nil }

// Derived records that the columns come from a node with so many rows.
func (e *Estimator) Derived(columns []expr.ColumnID, rows float64) {
	for _, id := range columns {
		if _, ok := e.distinct[id]; !ok {
			e.distinct[id] = max(1, rows)
		}
	}
}

// Computed records the expression behind a column.
func (e *Estimator) Computed(id expr.ColumnID, x expr.Expr) { e.distinct[id] = e.Distinct(x) }

// Distinct is the number of values that x takes, before any filter.
func (e *Estimator) Distinct(x expr.Expr) float64 {
	if column, ok := x.(*expr.Column); ok {
		return e.columnDistinct(column.ID)
	}
	if s := e.indexedSource(expr.Unwidened(x)); s != nil {
		return e.sourceDistinct(s)
	}
	if x.Type() == types.Bool {
		return 2
	}
	distinct := 1.0
	for id := range logical.ColumnsOf(x).All() {
		distinct = max(distinct, e.columnDistinct(id))
	}
	return distinct
}

func (e *Estimator) columnDistinct(id expr.ColumnID) float64 {
	switch s := e.sources[id]; {
	case s != nil:
		return e.overSiblings(s, e.sourceDistinct(s))
	case e.distinct[id] > 0:
		return e.distinct[id]
	}
	return defaultDistinct
}

func (e *Estimator) sourceDistinct(s *source) float64 {
	if s.unique() {
		return e.rows(s)
	}
	return e.summary(s).Distinct
}

// value evaluates an expression that reads no column, if that can be done now.
func (e *Estimator) value(x expr.Expr) (types.Value, bool) {
	if c, ok := x.(*expr.Const); ok {
		return c.Value, true
	}
	if !logical.ColumnsOf(x).Empty() || !e.evaluable(x) {
		return types.Value{}, false
	}
	value, err := expr.Evaluate(e.env, x)
	return value, err == nil // The error is raised if execution meets it.
}

func (e *Estimator) evaluable(x expr.Expr) bool {
	return !logical.Volatile(x) && !logical.HasSubquery(x) && !expr.CallsRoutine(x) && (e.env.Params != nil || !hasParam(x))
}

func hasParam(x expr.Expr) (found bool) {
	expr.Walk(x, func(x expr.Expr) bool {
		_, isParam := x.(*expr.Param)
		found = found || isParam
		return !found
	})
	return found
}

// RowCount is the value of LIMIT or OFFSET, or absent if it is nil or NULL.
func (e *Estimator) RowCount(x expr.Expr, absent float64) float64 {
	if x == nil {
		return absent
	}
	switch value, ok := e.value(x); {
	case !ok:
		return defaultLimit
	case value.Null:
		return absent
	default:
		return max(0, float64(value.Int))
	}
}

// ArrayLength is the number of elements of an array.
func (e *Estimator) ArrayLength(x expr.Expr) float64 {
	if array, ok := x.(*expr.Array); ok {
		return max(1, float64(len(array.Elements)))
	}
	if value, ok := e.value(x); ok && !value.Null {
		return max(1, float64(len(types.DecodeArray(x.Type().Elem, value.Str).Elements)))
	}
	return defaultArrayLength
}

// SetRows is the number of rows that a call gives.
func (e *Estimator) SetRows(call *expr.Call) float64 {
	switch {
	case call.Func.NewRows == nil:
		return 1
	case call.Func.Routine != nil:
		return max(1, float64(call.Func.Routine.Rows))
	case call.Func.Name == "unnest" && call.Args[0].Type().Elem != nil:
		return e.ArrayLength(call.Args[0])
	case call.Func.Name == "generate_series" && len(call.Args) == 2 && call.Typ != types.Numeric:
		first, firstKnown := e.value(call.Args[0])
		if last, lastKnown := e.value(call.Args[1]); firstKnown && lastKnown {
			return max(1, float64(last.Int)-float64(first.Int)+1)
		}
	}
	return defaultSetRows
}

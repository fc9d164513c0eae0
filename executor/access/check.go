package access

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// check is a compiled CHECK constraint.
type check struct {
	name    string
	columns []int // that it reads
	mutable bool  // a row may fail it although those columns do not change
	program *expr.Program
	input   []*types.Vector
}

func compileChecks(dest *query.Destination) []check {
	checks := make([]check, len(dest.Checks))
	for i, bound := range dest.Checks {
		k := check{name: bound.Name, mutable: bound.NotValid || expr.VolatilityOf(bound.Condition) != expr.Immutable}
		var layout expr.Layout
		expr.Walk(bound.Condition, func(e expr.Expr) bool {
			if column, ok := e.(*expr.Column); ok && !slices.Contains(layout.Columns, column.ID) {
				layout.Columns = append(layout.Columns, column.ID)
				k.columns = append(k.columns, slices.Index(dest.Columns, column.ID))
			}
			return true
		})
		k.program, k.input = expr.Compile(bound.Condition, layout), make([]*types.Vector, len(k.columns))
		checks[i] = k
	}
	return checks
}

// dependsOn reports whether a row that passed the check might fail it after a change of columns.
func (k *check) dependsOn(changed []int) bool {
	return k.mutable || len(k.columns) == 0 ||
		slices.ContainsFunc(k.columns, func(column int) bool { return slices.Contains(changed, column) })
}

// firstFailure returns the first selected row for which the condition is false or an error, or -1.
func (k *check) firstFailure(env *expr.Env, row []*types.Vector, sel types.Selection) (int, error) {
	if len(sel) == 0 {
		return -1, nil
	}
	for i, column := range k.columns {
		k.input[i] = row[column]
	}
	result, err := k.program.Eval(env, k.input, sel)
	if err != nil {
		for i := 0; len(sel) > 1 && i < len(sel); i++ {
			if failed, err := k.firstFailure(env, row, sel[i:i+1]); failed >= 0 {
				return failed, err
			}
		}
		return int(sel[0]), err
	}
	passed := types.Values[bool](result)
	for _, i := range sel {
		if !passed[i] && !result.IsNull(i) {
			return int(i), nil
		}
	}
	return -1, nil
}

// fault is why a row cannot be stored. Exactly one of its fields is set.
type fault struct {
	nullColumn, failedCheck string
	outside                 bool // its partition's bounds
	err                     error
}

// checkRows applies to n rows the constraints that changed columns can break. It returns the
// number of rows before the first faulty one.
func (w *Writer) checkRows(c *Context, changed []int, n int) (good int, f *fault) {
	if w.guard != nil {
		n, f = w.checkGuard(n)
	}
	for _, i := range changed {
		if column := &w.dest.Relation.Columns[i]; column.NotNull && w.row[i].HasNulls() {
			if row := slices.Index(w.row[i].Nulls[:n], true); row >= 0 {
				n, f = row, &fault{nullColumn: column.Name}
			}
		}
	}
	for i := range w.checks {
		k := &w.checks[i]
		if !k.dependsOn(changed) {
			continue
		}
		if row, err := k.firstFailure(c.Env, w.row, types.All(n)); err != nil {
			n, f = row, &fault{err: err}
		} else if row >= 0 {
			n, f = row, &fault{failedCheck: k.name}
		}
	}
	if w.confinement != nil {
		return w.checkConfinement(c, changed, n, f)
	}
	return n, f
}

// Validate applies a table's NOT NULL and CHECK constraints to the rows that it has. The caller
// holds a lock that keeps out other writers.
func Validate(c *Context, dest *query.Destination) error {
	w := NewWriter(dest)
	w.confinement = nil
	var columns []int
	for i, column := range dest.Relation.Columns {
		if column.NotNull {
			columns = append(columns, i)
		}
	}
	for _, k := range w.checks {
		columns = include(columns, k.columns...)
	}
	return eachBlock(c, dest.Relation, columns, func(loaded []*types.Vector, sel types.Selection) error {
		w.take(columns, loaded, sel)
		if _, f := w.checkRows(c, columns, len(sel)); f != nil {
			return w.report(f, `column "%s" of relation "%s" contains null values`,
				`check constraint "%s" of relation "%s" is violated by some row`)
		}
		return nil
	})
}

// report words a fault. Each message takes the name of the column or constraint, then the table's.
func (w *Writer) report(f *fault, nullMessage, checkMessage string) *pgerr.Error {
	var e *pgerr.Error
	switch table := w.dest.Relation.Name; {
	case f.err != nil:
		return pgerr.From(f.err)
	case f.outside:
		e = pgerr.New(pgerr.CheckViolation, `new row for relation "%s" violates partition constraint`, table)
	case f.nullColumn != "":
		e = pgerr.New(pgerr.NotNullViolation, nullMessage, f.nullColumn, table)
	default:
		e = pgerr.New(pgerr.CheckViolation, checkMessage, f.failedCheck, table)
	}
	e.Schema, e.Table, e.Column, e.Constraint = w.dest.SchemaName, w.dest.Relation.Name, f.nullColumn, f.failedCheck
	return e
}

// describe words the fault of a row of the batch, all of whose columns must be in hand.
func (w *Writer) describe(c *Context, f *fault, row int32) error {
	if f.err != nil {
		return f.err
	}
	var live []*types.Vector
	for i, column := range w.dest.Relation.Columns {
		if !column.Dropped {
			live = append(live, w.row[i])
		}
	}
	return expr.WithFailingRow(c.Env, w.report(f, `null value in column "%s" of relation "%s" violates not-null constraint`,
		`new row for relation "%[2]s" violates check constraint "%[1]s"`), w.dest.Relation, live, row)
}

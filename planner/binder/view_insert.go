package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

func (b *binder) hasOwnDefault(column catalog.Column) bool {
	return column.Default != "" || b.typeDefault(column.Type) != ""
}

// inheriting returns a view whose columns have the defaults, and the rules for generated values, of those beneath.
func (b *binder) inheriting(v *writtenView) *catalog.Relation {
	view, base := v.Clone(), v.Base
	if v.below != nil {
		base = b.inheriting(v.below)
	}
	for i, found := range v.Updatable.Columns {
		if !found.IsUpdatable() {
			continue
		}
		column, below := &view.Columns[i], base.Columns[found.Place]
		if !b.hasOwnDefault(*column) {
			column.Default = below.Default
		}
		column.Generated, column.Identity, column.Sequence = below.Generated, below.Identity, below.Sequence
	}
	return view
}

// insertThrough binds the rows of an INSERT as rows of a view, and then takes them down to insert.Into.
func (b *binder) insertThrough(top *writtenView, insert *query.Insert, stmt *pg.InsertStmt) error {
	shown := &query.Insert{Into: &query.Destination{Table: &query.Table{Relation: b.inheriting(top)}}}
	if err := b.insertedRows(shown, stmt.Cols, stmt.SelectStmt.GetSelectStmt(), stmt.Override); err != nil {
		return err
	}
	given, err := insertColumns(top.Relation, stmt.Cols)
	if err != nil {
		return err
	}
	row := make([]expr.Expr, len(shown.Row))
	for _, column := range given[:len(shown.Source.Outputs())] {
		row[column] = shown.Row[column]
		b.noteWrite(acl.Insert, insert.Into, column)
		if b.hasOwnDefault(top.Relation.Columns[column]) { // Even DEFAULT is a value then.
			if err := checkInsertable(shown.Into.Relation.Columns[column], stmt.Override); err != nil {
				return err
			}
		}
	}
	for v := top; v != nil; v = v.below {
		if row, err = b.rowBelow(v, row, stmt.Override); err != nil {
			return err
		}
	}
	insert.Source, insert.Row = shown.Source, row
	return b.fillDefaults(insert.Into.Relation, row)
}

// rowBelow completes a row of a view with the view's own defaults, and returns it as a row of Base. Other columns stay nil.
func (b *binder) rowBelow(v *writtenView, row []expr.Expr, overriding pg.OverridingKind) (below []expr.Expr, err error) {
	below = make([]expr.Expr, len(v.Base.Columns))
	for i, column := range v.Relation.Columns {
		if row[i] == nil && b.hasOwnDefault(column) {
			if err := checkInsertable(b.inheriting(v).Columns[i], overriding); err != nil {
				return nil, err
			}
			if row[i], err = b.columnDefault(column); err != nil {
				return nil, err
			}
		}
		if row[i] == nil {
			continue
		}
		place, err := v.placeBelow(i, catalog.OnInsert)
		if err != nil {
			return nil, err
		}
		if below[place] != nil {
			return nil, errAssignedTwice(v.Base.Columns[place].Name)
		}
		below[place] = row[i]
	}
	return below, nil
}

// checkOption returns an expression that fails unless a new row meets the condition of a view.
func checkOption(view string, condition expr.Expr, table *catalog.Relation, row *rangeItem) expr.Expr {
	violation := &expr.Call{Typed: expr.Of(types.Bool)}
	var argTypes []*types.Type
	for _, column := range row.columns {
		violation.Args, argTypes = append(violation.Args, column.value), append(argTypes, column.value.Type())
	}
	violation.Func = &expr.Func{Name: "check_option", Args: slices.Clip(argTypes), Result: types.Bool, Volatility: expr.Stable}
	violation.Func.Kernel = func(env *expr.Env, args []*types.Vector, sel types.Selection, _ *types.Vector) error {
		if len(sel) == 0 {
			return nil
		}
		return expr.WithFailingRow(env, pgerr.New(pgerr.WithCheckOptionViolation, `new row violates check option for view "%s"`, view), table, args, sel[0])
	}
	return &expr.Case{Typed: violation.Typed, Whens: []expr.When{{Condition: condition, Result: expr.NewBool(true)}}, Else: violation}
}

package ddl

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/toast"
	"github.com/pgcalf/pgcalf/types"
)

// changeRows brings the table's storage and indexes in line with its new columns, rewriting it only
// if it must.
func (a *alteration) changeRows() error {
	if a.recorder != nil {
		a.recorder.NoteValues(a.table.OID, a.values)
	}
	staleIndexes, err := a.retypeIndexes()
	if err != nil {
		return err
	}
	fills, inPlace, err := a.fills()
	switch {
	case err != nil:
		return err
	case !inPlace:
		return a.rewrite(a.old, a.table, a.values)
	}
	for i, column := range a.old.Columns {
		if a.table.Columns[i].Dropped && !column.Dropped {
			if err := access.FreeColumn(a.access(), a.old, i); err != nil {
				return err
			}
		}
	}
	for i, fill := range fills {
		if err := a.Database.Table(a.table.Storage).AddColumn(a.Tx, a.table.Columns[len(a.old.Columns)+i].Layout(), fill); err != nil {
			return err
		}
	}
	if a.table.Toast == 0 && slices.ContainsFunc(a.table.Columns, toastable) {
		if a.table.Toast, err = toast.CreateTable(a.Tx, a.snapshot().Persistence(a.table)); err == nil {
			err = a.place(a.table)
		}
		if err != nil {
			return err
		}
	}
	if len(a.values) > 0 {
		a.Stats.Forget(a.table.Storage)
	}
	if len(staleIndexes) == 0 {
		return nil
	}
	if err := a.putTable(a.table); err != nil {
		return err
	}
	return a.rebuildIndexes(staleIndexes)
}

// fills returns what the existing rows read as in each new column, if they can all stay where they are.
func (a *alteration) fills() (fills []storage.Cell, inPlace bool, err error) {
	if a.table.Unlogged != a.old.Unlogged {
		return nil, false, nil
	}
	for i := range a.old.Columns {
		if a.retyped(i) && !a.keepsValues(i) {
			return nil, false, nil
		}
	}
	for i := len(a.old.Columns); i < len(a.table.Columns); i++ {
		constant, ok := a.values[i].(*expr.Const)
		if !ok {
			return nil, false, nil
		}
		fill, err := access.InlineCell(a.access(), a.table, i, constant.Value)
		if err != nil || len(fill.Text) > storage.MaxFillSize {
			return nil, false, err
		}
		fills = append(fills, fill)
	}
	return fills, true, nil
}

// retypeIndexes gives indexes the new types of their keys, and returns those whose entries that spoils.
func (a *alteration) retypeIndexes() (stale []types.OID, err error) {
	for _, oid := range a.table.Indexes {
		index := a.snapshot().Relation(oid)
		if !slices.ContainsFunc(index.Index.Inputs(), a.retyped) {
			if slices.Contains(index.Uses, a.table.OID) && a.reshapesRows() { // It may read the whole row.
				stale = append(stale, oid)
			}
			continue
		}
		retyped, err := a.newIndex(a.table, index.Index, nil)
		if err != nil {
			return nil, err
		}
		keepsOrder := index.Index.Plain() && slices.Equal(index.Index.Keys, retyped.Index.Keys)
		index = index.Clone()
		index.Columns, index.Index, index.Uses = retyped.Columns, retyped.Index, retyped.Uses
		if err := a.editor.Put(index); err != nil {
			return nil, err
		}
		if !keepsOrder || slices.ContainsFunc(index.Index.Inputs(), func(column int) bool {
			return !keepsKeys(a.old.Columns[column].Type, a.table.Columns[column].Type)
		}) {
			stale = append(stale, oid)
		}
	}
	return stale, nil
}

func (a *alteration) reshapesRows() bool {
	return len(a.values) > 0 || !slices.EqualFunc(a.old.Columns, a.table.Columns, func(x, y catalog.Column) bool { return x.Dropped == y.Dropped })
}

// validate applies to the rows those constraints that they are not known to meet.
func (a *alteration) validate() error {
	doubtful, needed := a.table.Clone(), false
	for i := range doubtful.Columns {
		column := &doubtful.Columns[i]
		column.NotNull = column.NotNull && a.mayBeNull(i)
		needed = needed || column.NotNull
	}
	doubtful.Constraints = slices.DeleteFunc(doubtful.Constraints, func(c catalog.Constraint) bool {
		wasValid := a.old.FindConstraint(func(old catalog.Constraint) bool { return old.OID == c.OID && !old.NotValid }) != nil
		return c.Kind != catalog.Check || c.NotValid || wasValid && !slices.ContainsFunc(c.Columns, a.retyped)
	})
	if !needed && len(doubtful.Constraints) == 0 {
		return nil
	}
	destination, _, err := binder.BindDestination(a.Binder, doubtful)
	if err != nil {
		return err
	}
	return access.Validate(a.access(), destination)
}

func (a *alteration) mayBeNull(column int) bool {
	if column < len(a.old.Columns) {
		return !a.old.Columns[column].NotNull || a.retyped(column) && !a.keepsValues(column)
	}
	constant, ok := a.values[column].(*expr.Const)
	return !ok || constant.Value.Null
}

package trigger

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

// packed, in the Int of a string, marks a TOAST header. It passes through a function that does not read its column.
const packed = math.MinInt64

func (t *Table) get(v *types.Vector, row int32) types.Value {
	if v.IsPacked(row) && !v.IsNull(row) {
		return types.Value{Int: packed, Str: types.Values[string](v)[row]}
	}
	return t.hold(v.GetIn(&t.arena, row))
}

// hold notes a value that the table's buffers should not keep past the statement.
func (t *Table) hold(value types.Value) types.Value {
	const large = 64 << 10
	if len(value.Str) > large {
		t.statement.holdsLarge = true
	}
	return value
}

func (t *Table) load(values []types.Value, columns []*types.Vector, row int32) {
	for i := range values {
		if values[i] = types.Null(); !t.Columns[i].Dropped {
			values[i] = t.get(columns[i], row)
		}
	}
}

// store makes v one value of a column.
func (t *Table) store(v *types.Vector, column int, value types.Value) *types.Vector {
	v.Reset(t.Columns[column].Type.Kind, 0)
	if v.AppendValue(value); v.Kind == types.KindBytes && value.Int == packed {
		v.PackedMarks()[0] = true
	}
	return v
}

// expand unpacks what the function may read. A value that two rows share stays equal in them.
func (a *armed) expand(newRow, oldRow []types.Value) error {
	for _, row := range [...][]types.Value{oldRow, newRow} {
		for i := 0; row != nil && i < len(a.table.packable); i++ {
			column := a.table.packable[i]
			header := row[column]
			if header.Int != packed || !a.function.Reads(column) {
				continue
			}
			value, err := a.table.statement.Env.Toast.Expand(header.Str)
			if err != nil {
				return err
			}
			if row[column] = a.table.hold(types.StringValue(value)); newRow != nil && newRow[column] == header {
				newRow[column] = row[column]
			}
		}
	}
	return nil
}

// Precedes reports whether the table has BEFORE ROW triggers for a command, or the view INSTEAD OF triggers.
func (t *Table) Precedes(command catalog.TriggerEvent) bool { return len(t.on(command).beforeRow) > 0 }

// precede fires those, and reports whether the row is still to be written.
func (t *Table) precede(command catalog.TriggerEvent, newRow, oldRow []types.Value) (bool, error) {
	t.changedBy = ""
	for _, a := range t.on(command).beforeRow {
		if command == catalog.OnUpdate {
			t.hideGenerated()
		}
		switch fires, err := a.firesFor(t.updated, newRow, oldRow); {
		case err != nil:
			return false, err
		case !fires:
			continue
		}
		switch returnedRow, err := a.call(newRow, oldRow, t.result, nil); {
		case err != nil:
			return false, err
		case !returnedRow:
			t.target.skipped++
			return false, nil
		case newRow != nil:
			if a.Parent != 0 && !slices.Equal(t.result, newRow) {
				t.changedBy = a.Name
			}
			t.takeResult(newRow, oldRow)
		}
	}
	return true, nil
}

// hideGenerated leaves out of the new row what is computed after the triggers.
func (t *Table) hideGenerated() {
	for _, column := range t.generated {
		t.newRow[column] = types.Null()
	}
}

func (t *Table) takeResult(newRow, oldRow []types.Value) {
	for _, i := range t.packable {
		if value := &t.result[i]; *value != newRow[i] && (oldRow == nil || *value != oldRow[i]) {
			value.Int = 0 // The function made it.
			t.hold(*value)
		}
	}
	copy(newRow, t.result)
}

// storeRow returns the new row as vectors, which are valid until the table's next trigger.
func (t *Table) storeRow() []*types.Vector {
	t.values = t.values[:0]
	for i, value := range t.newRow {
		t.values = append(t.values, t.store(&t.vectors[i], i, value))
	}
	if t.Kind == catalog.KindView {
		t.target.row = append(t.target.row[:0], t.values...)
	}
	return t.values
}

// BeforeInsert fires the triggers that precede the insertion of a row. It returns the row to insert, or nil.
func (t *Table) BeforeInsert(columns []*types.Vector, row int32) ([]*types.Vector, error) {
	t.load(t.newRow, columns, row)
	t.hideGenerated()
	if proceed, err := t.precede(catalog.OnInsert, t.newRow, nil); !proceed {
		return nil, err
	}
	return t.storeRow(), nil
}

// ChangedBy names the last trigger that a partition has from its parent and that has changed the row in hand, or is empty.
func (t *Table) ChangedBy() string { return t.changedBy }

// BeforeUpdate is BeforeInsert for a row of old, some of whose columns are to get a row of values. It returns
// those columns and the others that the triggers have changed, with their values.
func (t *Table) BeforeUpdate(old []*types.Vector, oldRow int32, assigned []int, values []*types.Vector, row int32) ([]int, []*types.Vector, error) {
	t.load(t.oldRow, old, oldRow)
	copy(t.newRow, t.oldRow)
	for i, column := range assigned {
		t.newRow[column] = t.get(values[i], row)
	}
	if proceed, err := t.precede(catalog.OnUpdate, t.newRow, t.oldRow); !proceed {
		return nil, nil, err
	}
	if t.Kind == catalog.KindView {
		return nil, t.storeRow(), nil
	}
	t.changed, t.values = t.changed[:0], t.values[:0]
	for i, value := range t.newRow {
		if value != t.oldRow[i] && !t.Columns[i].Generated && !t.Columns[i].Dropped || slices.Contains(assigned, i) {
			t.changed, t.values = append(t.changed, i), append(t.values, t.store(&t.vectors[i], i, value))
		}
	}
	return t.changed, t.values, nil
}

// BeforeDelete fires the triggers that precede the deletion of a row, and reports whether it is to go on.
func (t *Table) BeforeDelete(old []*types.Vector, row int32) (bool, error) {
	t.load(t.oldRow, old, row)
	return t.precede(catalog.OnDelete, nil, t.oldRow)
}

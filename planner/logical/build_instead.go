package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/planner/query"
)

// viewRows reads a view that INSTEAD OF triggers write.
func (b *builder) viewRows(view *query.Destination) Node {
	rows := b.fromItem(view.Rows, false)
	for i, output := range view.Rows.Query.Outputs() {
		b.inlined[view.Columns[i]] = b.resolve(b.Columns.Ref(output.ID))
	}
	return rows
}

// ChangesView reports whether the command is an UPDATE or a DELETE of such a view. Its rows have no ids.
func (m *Modify) ChangesView() bool { return m.Table.Rows != nil && m.Command != Insert }

// prepareTriggers makes real columns of those of such a view, as a table's are. A trigger that comes before
// each row may see what was computed for that row, and must see nothing of the next.
func (b *builder) prepareTriggers() {
	view := b.Modify.Table
	if b.Effects.Entangled = b.Effects.Entangled || view.Relation.InterceptsRows(); !b.Modify.ChangesView() {
		return
	}
	row := &Extend{Input: b.Root}
	for _, id := range view.Columns {
		row.Items = append(row.Items, Item{id, b.expr(b.Columns.Ref(id))})
		delete(b.inlined, id)
	}
	b.Root = row
}

// Events returns the kinds of trigger that the command fires, and the columns that it may update.
func (m *Modify) Events() (events catalog.TriggerEvent, updated []int) {
	add := func(command Command, assigned []int) {
		events |= [...]catalog.TriggerEvent{Insert: catalog.OnInsert, Update: catalog.OnUpdate, Delete: catalog.OnDelete, Nothing: 0}[command]
		if command == Update {
			updated = slices.Concat(updated, assigned)
		}
	}
	if add(m.Command, m.Assigned); m.OnConflict != nil && m.OnConflict.Updates() {
		add(Update, m.OnConflict.Assigned())
	}
	if m.Merging != nil {
		for _, action := range m.Merging.Actions {
			add(action.Command, action.Assigned)
		}
	}
	return events, updated
}

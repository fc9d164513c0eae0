package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

const everyWrite = catalog.OnInsert | catalog.OnUpdate | catalog.OnDelete

// A writability says which commands can change a relation.
type writability struct {
	relation *catalog.Relation
	*query.Updatable
	below *writability // of Base, for an automatically updatable view
}

func (s *source) writability(r *catalog.Relation) (*writability, error) {
	top := &writability{relation: r}
	if r.Kind != catalog.KindView {
		return top, nil
	}
	stmt, err := s.bind(r.Query)
	if err != nil {
		return nil, err
	}
	for w, body := top, stmt.Command.(*query.Select); body != nil; w, body = w.below, w.Query {
		if w.Updatable, _ = query.AsUpdatable(body, stmt.Columns, false); w.Updatable == nil {
			break
		}
		w.below = &writability{relation: w.Base}
	}
	return top, nil
}

// events returns the commands that can change one of the columns, or any column if that is nil.
func (w *writability) events(columns []int, withTriggers bool) (events catalog.TriggerEvent) {
	if w.relation.Kind == catalog.KindTable && !w.relation.IsView() {
		return everyWrite
	}
	for _, event := range catalog.TriggerEvents() {
		if withTriggers && w.relation.HasInsteadOf(event) {
			events |= event
		}
	}
	if w.below == nil {
		return events
	}
	below := []int{}
	add := func(column query.ViewColumn) {
		if column.IsUpdatable() {
			below = append(below, column.Place)
		}
	}
	for i := 0; columns == nil && i < len(w.Columns); i++ {
		add(w.Columns[i])
	}
	for _, i := range columns {
		if i < len(w.Columns) {
			add(w.Columns[i])
		}
	}
	if len(below) == 0 {
		return events | catalog.OnDelete&w.below.events(below, withTriggers)
	}
	return events | w.below.events(below, withTriggers)
}

func (w *writability) allows(wanted catalog.TriggerEvent, columns []int, withTriggers bool) bool {
	return w.events(columns, withTriggers)&wanted == wanted
}

func updatabilityFuncs() []*expr.Func {
	return []*expr.Func{
		stable(3842, "pg_relation_is_updatable", relationIsUpdatable, types.Int4, types.Regclass, types.Bool),
		stable(3843, "pg_column_is_updatable", columnIsUpdatable, types.Bool, types.Regclass, types.Int2, types.Bool),
	}
}

func relationIsUpdatable(s *source, args []types.Value) (types.Value, error) {
	var mask int64
	if r := s.Relation(oidOf(args[0])); r != nil {
		w, err := s.writability(r)
		if err != nil {
			return types.Value{}, err
		}
		for event, bit := range map[catalog.TriggerEvent]int64{catalog.OnUpdate: 4, catalog.OnInsert: 8, catalog.OnDelete: 16} {
			if w.allows(event, nil, args[1].Bool()) {
				mask |= bit
			}
		}
	}
	return types.IntValue(mask), nil
}

func columnIsUpdatable(s *source, args []types.Value) (types.Value, error) {
	r := s.Relation(oidOf(args[0]))
	if r == nil || args[1].Int <= 0 {
		return boolean(false)
	}
	w, err := s.writability(r)
	if err != nil {
		return types.Value{}, err
	}
	return boolean(w.allows(catalog.OnUpdate|catalog.OnDelete, []int{int(args[1].Int) - 1}, args[2].Bool()))
}

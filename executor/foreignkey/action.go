package foreignkey

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// An update is what an action sets in the referencing rows.
type update struct {
	columns  []int
	programs []*expr.Program
	sources  []int // under CASCADE, the column of the new key that each program reads
	inputs   []*types.Vector
	values   []*types.Vector
}

// actAsOwner is act for the owner of the referencing table, whose defaults, checks and triggers it runs.
func (e *Enforcer) actAsOwner(k *key, w event.Window, kind event.Kind) (int32, error) {
	if e.c.Env.Session.Settings().Users.Current == k.From.Owner {
		return e.act(k, w, kind)
	}
	var end int32
	err := e.c.Env.Caller.ActAs(k.From.Owner, settings.InDefiner, func() (err error) {
		end, err = e.act(k, w, kind)
		return err
	})
	return end, err
}

// act takes a key's action for the first events of a window, and returns where it ended.
func (e *Enforcer) act(k *key, w event.Window, kind event.Kind) (end int32, err error) {
	action := event.Action(kind, k.Reference)
	if err := e.prepareAction(k, kind, action); err != nil {
		return 0, err
	}
	if action == catalog.Cascade && kind == event.KeyUpdated {
		if w.End, err = e.endOfIndependent(k, w); err != nil {
			return 0, err
		}
	}
	newest := e.newest()
	current := &e.search.snapshot // which is renewed for each partition
	if e.repeatableRead {
		current = new(e.current(newest))
	}
	target, err := e.beginAction(k, kind)
	if err != nil {
		return 0, err
	}
	e.search.start(&k.referencing, newest)
	if err := e.eachKey(k, w, 0, func(values []*types.Vector, row, number int32) bool {
		e.search.add(&k.referenced, values, row, number)
		return true
	}); err != nil {
		return 0, err
	}
	e.acted = cleared(e.acted, int(w.End-w.First))
	err = e.search.claimEach(current, func(snapshot *storage.Snapshot, rows []storage.RowID, numbers []int32) (int, storage.Conflict, error) {
		u, sel := k.updates[kind], types.All(len(rows))
		if e.locate(k, len(rows)); u == nil {
			return refusing("deleted")(k.writer.Delete(&e.c, snapshot, rows, sel))
		}
		e.found = e.found[:0]
		for _, number := range numbers {
			e.acted[number], e.found = true, append(e.found, w.First+number)
		}
		if err := u.evaluate(e.c.Env, w.Values[len(k.Columns):], e.found); err != nil {
			return 0, storage.Conflict{}, err
		}
		return refusing("updated")(k.writer.Update(&e.c, snapshot, rows, u.columns, u.values, sel))
	})
	if err == nil {
		err = e.c.Triggers.End(target)
	}
	if err != nil || action != catalog.SetDefault {
		return w.End, err
	}
	f, err := e.checkUnreferenced(k, w, action) // The default may be the very key that went.
	return w.End, cmp.Or(err, f.err)
}

// endOfIndependent ends a window of updates before one that changes a key which an earlier one made.
func (e *Enforcer) endOfIndependent(k *key, w event.Window) (end int32, err error) {
	if end = w.End; w.End-w.First == 1 {
		return end, nil
	}
	made := &e.search
	made.start(&k.referenced, storage.Snapshot{})
	if err := e.eachKey(k, w, len(k.Columns), func(values []*types.Vector, row, number int32) bool {
		if countNulls(values, row) == 0 {
			made.add(&k.referenced, values, row, number)
		}
		return true
	}); err != nil {
		return 0, err
	}
	err = e.eachKey(k, w, 0, func(values []*types.Vector, row, number int32) bool {
		if made.add(&k.referenced, values, row, number) < number {
			end = w.First + number
		}
		return end == w.End
	})
	return end, err
}

func (u *update) evaluate(env *expr.Env, newKey []*types.Vector, rows []int32) (err error) {
	for i, source := range u.sources {
		u.inputs[i].Gather(newKey[source], rows)
	}
	for i := 0; i < len(u.programs) && err == nil; i++ {
		u.values[i], err = u.programs[i].Eval(env, u.inputs[i:i+1], types.All(len(rows)))
	}
	return err
}

func (e *Enforcer) prepareAction(k *key, kind event.Kind, action catalog.Action) error {
	deletes := action == catalog.Cascade && kind == event.KeyDeleted
	if k.writer != nil && (deletes || k.updates[kind] != nil) {
		return nil
	}
	c := e.Session.Binder()
	destination, defaults, err := binder.BindDestination(c, k.From)
	if err != nil {
		return err
	}
	if k.writer = access.NewWriter(destination); deletes {
		return nil
	}
	u, only := new(update), k.Reference.SetColumns
	for i, column := range k.Columns {
		if slices.Contains(u.columns, column) || kind == event.KeyDeleted && len(only) > 0 && !slices.Contains(only, column) {
			continue
		}
		var program *expr.Program
		switch action {
		case catalog.SetDefault:
			program = expr.Compile(defaults[column], expr.Layout{})
		case catalog.SetNull:
			program = expr.Compile(expr.NewNull(expr.Of(k.From.Columns[column].Type)), expr.Layout{})
		default:
			if program, err = compileAssignment(c, k.referenced.column(i), k.From.Columns[column]); err != nil {
				return err
			}
			u.sources = append(u.sources, i)
		}
		u.columns, u.programs = append(u.columns, column), append(u.programs, program)
	}
	u.inputs, u.values = types.NewVectors(len(u.columns)), make([]*types.Vector, len(u.columns))
	k.updates[kind] = u
	return nil
}

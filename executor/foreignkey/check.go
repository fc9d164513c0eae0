package foreignkey

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/types"
)

// A fault is the first of some rows that violates a key. The zero fault is none.
type fault struct {
	row int32
	err error
}

// scratch is the space that a check needs beside its search.
type scratch struct {
	loaded, compared []*types.Vector
	found, numbers   []int32
	marks, acted     []bool
}

func (s *scratch) vectors(n int) []*types.Vector {
	for len(s.loaded) < n {
		s.loaded = append(s.loaded, new(types.Vector))
	}
	return s.loaded[:n]
}

// checkWritten checks the referencing rows that are still there, as they are now.
func (e *Enforcer) checkWritten(k *key, w event.Window) (f fault, err error) {
	newest, values := e.newest(), e.vectors(len(k.Columns))
	rows := types.Values[int64](w.Values[0])[w.First:w.End]
	if e.found, err = e.c.Database.Table(k.From.Storage).Fetch(&newest, rows, k.Columns, values, e.found[:0], nil); err != nil {
		return f, err
	}
	e.search.start(&k.referenced, e.current(newest))
	e.search.pinned = e.repeatableRead
	if f, err = e.checkPresent(k, values, types.All(len(e.found)), true); f.err != nil {
		f.row = w.First + e.found[f.row]
	}
	return f, err
}

// checkPresent looks for what some referencing values refer to, in a search that has been started.
func (e *Enforcer) checkPresent(k *key, values []*types.Vector, sel types.Selection, lock bool) (f fault, err error) {
	const exempt, mixed = -1, -2
	if e.compared, err = k.referencing.comparable(e.c.Env, values, sel, e.compared); err != nil {
		return f, err
	}
	e.numbers = e.numbers[:0]
	for i, row := range sel {
		number := int32(exempt)
		if nulls := countNulls(values, row); nulls == 0 {
			number = e.search.add(&k.referencing, e.compared, row, int32(i))
		} else if nulls < len(values) && k.Reference.MatchFull {
			number = mixed
		}
		e.numbers = append(e.numbers, number)
	}
	if lock {
		e.marks, err = e.search.lockMatches(e.marks, len(sel))
	} else {
		e.marks = cleared(e.marks, len(sel))
		err = e.search.each(func() error {
			mark(e.marks, e.search.numbers)
			return nil
		})
	}
	i := slices.IndexFunc(e.numbers, func(number int32) bool { return number == mixed || number != exempt && !e.marks[number] })
	if err != nil || i < 0 {
		return f, err
	}
	violated := e.errViolation(k, `insert or update on table "%s" violates foreign key constraint "%s"`, k.From.Name, k.Name)
	if e.numbers[i] == mixed {
		return fault{sel[i], violated.WithDetail("MATCH FULL does not allow mixing of null and nonnull key values.")}, nil
	}
	text, err := k.referencing.describe(e.c.Env, values, sel[i])
	return fault{sel[i], violated.WithDetail(`%s is not present in table "%s".`, text, k.referenced.table.Name)}, err
}

// eachKey gives visit the referenced keys of a window as comparable values, until it returns false.
// They are in the window's columns from first on, and number is a key's place in the window.
func (e *Enforcer) eachKey(k *key, w event.Window, first int, visit func(values []*types.Vector, row, number int32) bool) (err error) {
	values := e.vectors(len(k.Columns))
	for start := w.First; start < w.End; start += types.BatchSize {
		e.found = e.found[:0]
		for row := start; row < min(w.End, start+types.BatchSize); row++ {
			e.found = append(e.found, row)
		}
		for i, v := range values {
			v.Gather(w.Values[first+i], e.found)
		}
		sel := types.All(len(e.found))
		if e.compared, err = k.referenced.comparable(e.c.Env, values, sel, e.compared); err != nil {
			return err
		}
		for _, row := range sel {
			if !visit(e.compared, row, start-w.First+row) {
				return nil
			}
		}
	}
	return nil
}

// checkUnreferenced checks that nothing refers to keys that have gone. Except under RESTRICT,
// something may if another row has taken the key since. After SET DEFAULT only the keys acted on count.
func (e *Enforcer) checkUnreferenced(k *key, w event.Window, action catalog.Action) (f fault, err error) {
	n := int(w.End - w.First)
	e.marks, e.numbers = cleared(e.marks, n), e.numbers[:0]
	if action != catalog.Restrict {
		e.search.start(&k.referenced, e.newest())
		if err := e.eachKey(k, w, 0, func(values []*types.Vector, row, number int32) bool {
			e.numbers = append(e.numbers, e.search.add(&k.referenced, values, row, number))
			return true
		}); err != nil {
			return f, err
		}
		if e.marks, err = e.search.lockMatches(e.marks, n); err != nil {
			return f, err
		}
	}
	e.search.start(&k.referencing, e.newest())
	if err := e.eachKey(k, w, 0, func(values []*types.Vector, row, number int32) bool {
		if action == catalog.Restrict || !e.marks[e.numbers[number]] && (action != catalog.SetDefault || e.acted[number]) {
			e.search.add(&k.referenced, values, row, number)
		}
		return true
	}); err != nil {
		return f, err
	}
	e.marks, err = e.search.lockMatches(e.marks, n)
	i := slices.Index(e.marks, true)
	if err != nil || i < 0 {
		return f, err
	}
	f.row = w.First + int32(i)
	text, err := k.referenced.describe(e.c.Env, w.Values, f.row)
	f.err = e.errViolation(k, `update or delete on table "%s" violates foreign key constraint "%s" on table "%s"`, k.referenced.table.Name, k.Name, k.From.Name).
		WithDetail(`%s is still referenced from table "%s".`, text, k.From.Name)
	return f, err
}

package apply

import (
	"errors"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/pgoutput"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Flush writes the changes that are waiting.
func (a *Applier) Flush() error {
	b := &a.batch
	if b.rows == 0 {
		return nil
	}
	err := a.AsWriterOf(b.target.table, a.writeBatch)
	b.old.release()
	b.new.release()
	if b.rows, b.bytes = 0, 0; err == nil {
		return nil
	}
	failed, _ := errors.AsType[columnError](err)
	return a.explainFor(err, b.command.String(), b.target.remote, failed.column)
}

func (a *Applier) writeBatch() error {
	b, c := &a.batch, a.Replica.Command()
	if err := c.Env.Interrupted(); err != nil {
		return err
	}
	if err := b.parseNew(c); err != nil {
		return err
	}
	if b.command == catalog.OnInsert {
		return b.insert(c)
	}
	if err := a.parseKeys(c); err != nil {
		return err
	}
	b.listUpdated()
	return a.change(c)
}

func (b *batch) parseNew(c *executor.Context) error {
	t := b.target
	for i, source := range t.sources {
		if source < 0 || len(b.new) == 0 {
			continue
		}
		f, column := &b.new[source], &t.table.Columns[i]
		if err := f.parse(c.Env.Style, column, &t.parsed[i]); err != nil {
			return err
		}
		if t.row[i] = &t.parsed[i]; column.Type.Form == types.Domain && f.kind != pgoutput.Unchanged && slices.Contains(f.nulls, true) {
			if err := types.CheckNull(c.Env.Style, column.Type); err != nil {
				return columnError{err, column.Name}
			}
		}
	}
	return nil
}

// parseKeys readies the values by which rows are found: the old ones, unless the key is as it was.
func (a *Applier) parseKeys(c *executor.Context) (err error) {
	b, t := &a.batch, a.batch.target
	for i, source := range t.sources {
		if source < 0 || !t.remote.Columns[source].Key {
			continue
		}
		if t.keys[i] = t.row[i]; len(b.old) > 0 {
			if t.keys[i], err = &t.oldParsed[i], b.old[source].parse(c.Env.Style, &t.table.Columns[i], &t.oldParsed[i]); err != nil {
				return err
			}
		}
	}
	if t.finder == nil {
		t.finder, err = newFinder(&c.Context, t, t.table)
	}
	return err
}

// listUpdated leaves out the columns that are known to keep their values.
func (b *batch) listUpdated() {
	t := b.target
	b.columns, b.values = b.columns[:0], b.values[:0]
	for i, source := range t.sources {
		if source < 0 || len(b.new) == 0 || b.new[source].kind == pgoutput.Unchanged {
			continue
		}
		if len(b.old) > 0 || t.fires || !t.finder.matchesExactly(i) {
			b.columns, b.values = append(b.columns, i), append(b.values, t.row[i])
		}
	}
}

// firing runs a write with the row triggers that it fires.
func (b *batch) firing(c *executor.Context, write func() error) (err error) {
	defer c.ClearEvents()
	if !b.target.fires {
		err = write()
	} else if b.command == catalog.OnUpdate {
		err = c.Triggers.RowsOnly(b.target.table, b.command, b.columns, write)
	} else {
		err = c.Triggers.RowsOnly(b.target.table, b.command, nil, write)
	}
	if err != nil {
		return err
	}
	return c.FireEvents()
}

func (b *batch) insert(c *executor.Context) (err error) {
	t, sel := b.target, types.All(b.rows)
	for i, program := range t.defaults {
		if program != nil {
			if t.row[i], err = program.Eval(c.Env, nil, sel); err != nil {
				return err
			}
		}
	}
	return b.firing(c, func() error { return t.writer.Insert(&c.Context, t.row, sel) })
}

// change updates or deletes the batch's rows. The window follows how far it gets with one snapshot, so that
// a row which is changed again and again is not looked up again and again.
func (a *Applier) change(c *executor.Context) error {
	b, t := &a.batch, a.batch.target
	b.places = slices.Grow(b.places[:0], b.rows)[:b.rows]
	b.homes.Reset(types.KindInt64, b.rows)
	t.writer.Locate(&b.homes)
	for rest, window := types.All(b.rows), b.rows; ; c = a.Replica.Command() {
		sel := rest[:min(window, len(rest))]
		for _, row := range sel {
			b.places[row] = missing
		}
		if err := t.finder.find(&c.Context, b, sel); errors.Is(err, errStale) {
			continue
		} else if err != nil {
			return err
		}
		passed := 0
		for ; passed < len(sel) && b.places[sel[passed]] == missing; passed++ {
			a.reportMissing(c, sel[passed])
		}
		end := passed
		for end < len(sel) && b.places[sel[end]] != missing {
			end++
		}
		done, err := b.write(c, sel[passed:end])
		if rest, window = rest[passed+done:], 2*(passed+done)+1; err != nil || len(rest) == 0 {
			return err
		}
	}
}

// write returns how many rows come before the first that must be looked up again.
func (b *batch) write(c *executor.Context, sel types.Selection) (done int, err error) {
	if len(sel) == 0 || b.command == catalog.OnUpdate && len(b.columns) == 0 {
		return len(sel), nil
	}
	err = b.firing(c, func() (err error) {
		var stop storage.Conflict
		outcome := "updated"
		if b.command == catalog.OnUpdate {
			done, stop, err = b.target.writer.Update(&c.Context, &c.Snapshot, b.places, b.columns, b.values, sel)
		} else {
			done, stop, err = b.target.writer.Delete(&c.Context, &c.Snapshot, b.places, sel)
			outcome = "deleted"
		}
		if err == nil && (stop.Kind == storage.ModifiedLater || stop.Kind == storage.SelfModified && done == 0) {
			return access.ErrModifiedLater(outcome)
		}
		return err
	})
	return done, err
}

func (a *Applier) reportMissing(c *executor.Context, row int32) {
	const maxShown = 64
	b, t := &a.batch, a.batch.target
	var names, texts []string
	for i, key := range t.keys {
		if key == nil {
			continue
		}
		column, text := t.table.Columns[i], "null"
		if !key.IsNull(row) {
			if text = string(types.AppendText(nil, c.Env.Style, column.Type, key, row)); len(text) > maxShown {
				text = catalog.ClipName(text, maxShown) + "..."
			}
		}
		names, texts = append(names, column.Name), append(texts, text)
	}
	verb := strings.ToLower(b.command.String())
	conflict := pgerr.New(pgerr.SuccessfulCompletion, `conflict detected on relation "%s": conflict=%s_missing`, nameOf(t.remote), verb).
		WithDetail("Could not find the row to be %sd: replica identity (%s)=(%s).", verb, strings.Join(names, ", "), strings.Join(texts, ", "))
	a.Conflict(pgerr.From(a.explainFor(conflict, b.command.String(), t.remote, "")))
}

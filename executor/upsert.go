package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// upsert is modify for an INSERT with ON CONFLICT.
type upsert struct {
	*worker
	stash
	triggered
	node      *plan.Modify
	counters  *explain.Counters
	input     operator
	values    picker
	upserter  *access.Upserter
	returning *programs // over system, and then the table's columns
	system    systemColumns
	newRow    []*types.Vector

	// For DO UPDATE.
	writer      *access.Writer
	assigned    []int
	where       *expr.Program // or nil
	set         *programs
	pair        []*types.Vector // the columns of the rivals, those of the proposed rows, and rivalSystem
	rival       columnSubset
	excluded    columnSubset
	rivalSystem systemColumns
	found       []int32
	afterward   []*types.Vector
}

// columnSubset has those of a table's columns that something reads.
type columnSubset struct {
	columns []int
	vectors []*types.Vector
}

func newColumnSubset(ids []expr.ColumnID, vectors []*types.Vector, read logical.ColumnSet) (s columnSubset) {
	for column, id := range ids {
		if read.Has(id) {
			s.columns, s.vectors = append(s.columns, column), append(s.vectors, vectors[column])
		}
	}
	return s
}

func (w *worker) newUpsert(n *plan.Modify, counters *explain.Counters) *upsert {
	clause, returning := n.OnConflict, logical.ItemExprs(n.Returning)
	u := &upsert{
		worker: w, node: n, counters: counters, input: w.build(n.Input()), values: newPicker(n.Values, n.Input().Info().Output),
		upserter: access.NewUpserter(n.Table, clause, slices.ContainsFunc(clause.Exprs(), logical.Volatile)),
		system:   newSystemColumns(n.Table.Table, logical.ColumnsOf(returning...)),
	}
	u.upserter.Guard(w.newGuard(n, n.Inserted))
	u.returning = w.compileAll(returning, slices.Concat(u.system.ids, n.Table.Columns))
	if u.stash = w.newStash(counters, len(n.Returned()), u.around(w, n, func() error { return drain(u.input, u.write) })); !clause.Updates() {
		return u
	}
	u.rivalSystem = newSystemColumns(n.Table.Table, logical.ColumnsOf(clause.Exprs()...))
	layout, read := slices.Concat(n.Table.Columns, clause.Excluded, u.rivalSystem.ids), logical.ColumnsOf(append(clause.Exprs(), returning...)...)
	u.writer, u.assigned, u.set = access.NewRivalWriter(n.Table), clause.Assigned(), w.compileSet(clause.Values(), query.SharedRows(clause.Set), layout)
	u.writer.Guard(w.newGuard(n, n.Updated))
	if u.pair = append(types.NewVectors(2*len(clause.Excluded)), u.rivalSystem.vectors...); clause.Where != nil {
		u.where = w.compile(clause.Where, layout)
	}
	u.rival = newColumnSubset(n.Table.Columns, u.pair, read)
	u.excluded = newColumnSubset(clause.Excluded, u.pair[len(n.Table.Columns):], read)
	return u
}

func (u *upsert) close() {
	u.stash.close()
	u.input.close()
}

func (u *upsert) write(batch *types.Batch) error { return u.insert(batch, u.writeRows) }

func (u *upsert) writeRows(batch *types.Batch) error {
	c := &u.Context.Context
	u.upserter.RepeatableRead = u.RepeatableRead
	if err := u.upserter.Propose(c, u.values.pick(batch.Columns), batch.Sel); err != nil {
		return err
	}
	for u.counters.Conflicting += len(batch.Sel); ; {
		step, err := u.upserter.Next(c)
		switch u.counters.Conflicting -= u.target.TakeSkipped(); {
		case step == nil:
			return err
		case step.Inserted:
			u.counters.Inserted, u.counters.Conflicting = u.counters.Inserted+len(step.Rows), u.counters.Conflicting-len(step.Rows)
			u.system.homes = step.Homes
			err = u.wrote(step.Proposed, step.Places, step.Rows)
		default:
			err = u.updateRivals(step)
		}
		if err != nil {
			return err
		}
	}
}

func (u *upsert) updateRivals(step *access.Step) (err error) {
	relation, columns := u.node.Table.Relation, u.rival.columns
	if step.Homes != nil {
		relation, columns = step.Homes[0], catalog.MapColumns(relation, step.Homes[0], columns)
		u.system.homes, u.rivalSystem.homes = step.Homes, step.Homes
		u.writer.Locate(step.Tables)
	}
	if u.found, err = u.Database.Table(relation.Storage).Fetch(&step.Snapshot, step.Places, columns, u.rival.vectors, u.found[:0], u.blockUsage(u.counters)); err != nil {
		return err
	}
	if len(u.found) != len(step.Places) {
		return errLostRival()
	}
	for i, column := range u.excluded.columns {
		u.excluded.vectors[i].Gather(step.Proposed[column], step.Rows)
	}
	rest := types.All(len(step.Rows))
	for err = u.rivalSystem.loadAt(u.Database, step.Snapshot, step.Places, rest); len(rest) > 0 && err == nil; {
		sel := expandable(u.pair, rest)
		rest, err = rest[len(sel):], u.update(step, sel)
	}
	return err
}

func (u *upsert) update(step *access.Step, sel types.Selection) (err error) {
	if before := len(sel); u.where != nil {
		sel, err = u.where.Filter(&u.env, u.pair, sel)
		if u.counters.Removed += before - len(sel); err != nil || len(sel) == 0 {
			return err
		}
	}
	values, err := u.set.eval(u.pair, sel)
	if err != nil {
		return err
	}
	return u.overwrite(step, values, sel)
}

func (u *upsert) overwrite(step *access.Step, values []*types.Vector, sel types.Selection) error {
	for len(sel) > 0 {
		done, stop, err := u.writer.Update(&u.Context.Context, &step.Snapshot, step.Places, u.assigned, values, sel)
		switch {
		case err != nil:
			return err
		case stop.Kind == storage.NoConflict:
			return u.overwrote(values, sel)
		case stop.Kind != storage.SelfModified: // That is the work of a CTE that SET reads, and stands.
			return errLostRival()
		}
		if err := u.overwrote(values, sel[:done]); err != nil {
			return err
		}
		sel = sel[done+1:]
	}
	return nil
}

func (u *upsert) overwrote(values []*types.Vector, sel types.Selection) error {
	switch {
	case len(sel) == 0 || u.target.TakeSkipped() > 0:
		return nil
	case u.target.Intercepts():
		return u.wrote(u.target.LastRow(), u.writer.Places(), sel)
	}
	u.afterward = append(u.afterward[:0], u.pair[:len(u.node.Table.Columns)]...)
	for i, column := range u.assigned {
		u.afterward[column] = values[i]
	}
	return u.wrote(u.afterward, u.writer.Places(), sel)
}

// errLostRival is for a locked row that has changed, which only the statement's own functions can do.
func errLostRival() error { return access.ErrModifiedLater("updated") }

// wrote accounts for some rows, whose columns are given as they now are.
func (u *upsert) wrote(columns []*types.Vector, places []storage.RowID, sel types.Selection) error {
	if u.affected += int64(len(sel)); len(u.node.Returning) == 0 {
		return nil
	}
	if err := u.system.loadAt(u.Database, storage.AnyVersion(), places, sel); err != nil {
		return err
	}
	u.newRow = append(append(u.newRow[:0], u.system.vectors...), columns...)
	results, err := u.returning.eval(u.newRow, sel)
	if err != nil {
		return err
	}
	return u.keepReturned(u.node, results, sel)
}

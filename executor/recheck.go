package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A rowVersion is a row as some snapshot sees it.
type rowVersion struct {
	row      [1]storage.RowID
	snapshot storage.Snapshot
}

// newest makes v the last committed version of a row that a conflict has led to.
func (v *rowVersion) newest(c *access.Context, conflict storage.Conflict) {
	v.row[0], v.snapshot = conflict.Row, c.Tx.Newest(&c.Snapshot)
}

// A recheck runs the steps of a logical.Recheck.
type recheck struct {
	*worker
	copies  []*types.Vector // of the row as it was
	columns []*types.Vector // those of the input, and then those that only the steps have
	before  []recheckStep
	tables  []recheckTable
	steps   []recheckStep
	batch   types.Batch
}

type recheckTable struct {
	scan
	places []int // of its output in recheck.columns
	home   home
	// parentColumns are those that the scan reads, as its own table numbers them.
	parentColumns []int
}

type recheckStep struct {
	program *expr.Program
	isTest  bool
	places  []int           // the column that it computes, or those that it pads
	nulls   []*types.Vector // for each that it pads
}

func (w *worker) newRecheck(n *logical.Recheck, input []expr.ColumnID) *recheck {
	r, layout := &recheck{worker: w, copies: types.NewVectors(len(input))}, slices.Clone(input)
	placesOf := func(ids ...expr.ColumnID) []int {
		for _, id := range ids {
			if !slices.Contains(layout, id) {
				layout = append(layout, id)
			}
		}
		return newPicker(ids, layout).places
	}
	compute := func(item logical.Item) recheckStep {
		program := w.compile(item.Expr, layout)
		return recheckStep{program: program, places: placesOf(item.ID)}
	}
	for _, item := range n.Before {
		r.before = append(r.before, compute(item))
	}
	for i, table := range n.Tables {
		read := &plan.Scan{Base: plan.Base{Output: n.Fetched[i]}, Table: table}
		s := w.newScan(read, new(explain.Counters))
		r.tables = append(r.tables, recheckTable{s, placesOf(read.Output...), newHome(table, input), s.columns})
	}
	for _, step := range n.Steps {
		if !step.IsTest {
			r.steps = append(r.steps, compute(step.Item))
			continue
		}
		padded := among(step.Pads.List(), layout)
		test := recheckStep{program: w.compile(step.Expr, layout), isTest: true, places: placesOf(padded...), nulls: types.NewVectors(len(padded))}
		for i, id := range padded {
			test.nulls[i].Fill(w.typeOf(id).Kind, types.Null(), 1)
		}
		if step.Pads == nil || len(padded) > 0 {
			r.steps = append(r.steps, test)
		}
	}
	r.columns = make([]*types.Vector, len(layout))
	r.batch = types.Batch{Columns: r.columns[:len(input)], Sel: types.All(1)}
	return r
}

// run returns an input row as it is with other versions of its tables' rows. It returns nil if the
// row no longer qualifies, or if a version is gone.
func (r *recheck) run(input []*types.Vector, row int32, versions []rowVersion) (*types.Batch, error) {
	for i, v := range r.copies {
		v.Repeat(input[i], row, 1)
		r.columns[i] = v
	}
	if _, err := r.perform(r.before); err != nil {
		return nil, err
	}
	for i := range r.tables {
		table := &r.tables[i]
		relation := table.home.of(r.Catalog, input, row)
		table.moveTo(relation)
		if err := table.fetch(r.Database.Table(relation.Storage), &versions[i].snapshot, versions[i].row[:]); err != nil {
			return nil, err
		}
		fetched, err := table.filterPending(nil)
		if fetched == nil || err != nil {
			return nil, err
		}
		r.replace(table.places, fetched.Columns...)
	}
	if qualifies, err := r.perform(r.steps); !qualifies || err != nil {
		return nil, err
	}
	return &r.batch, nil
}

func (r *recheck) perform(steps []recheckStep) (qualifies bool, err error) {
	for i := range steps {
		step := &steps[i]
		if !step.isTest {
			if r.columns[step.places[0]], err = step.program.Eval(&r.env, r.columns, types.All(1)); err != nil {
				return false, err
			}
			continue
		}
		switch passed, err := step.program.Filter(&r.env, r.columns, types.All(1)); {
		case err != nil || len(passed) == 0 && len(step.nulls) == 0:
			return false, err
		case len(passed) == 0:
			r.replace(step.places, step.nulls...)
		}
	}
	return true, nil
}

func (r *recheck) replace(places []int, vectors ...*types.Vector) {
	for i, place := range places {
		r.columns[place] = vectors[i]
	}
}

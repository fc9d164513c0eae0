package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// merging is MERGE. It decides for a batch of rows at once, and then writes them in their order, each
// run of rows with one action together.
type merging struct {
	*worker
	stash
	triggered
	node     *plan.Modify
	counters *explain.Counters
	input    rationer
	step     int // the most rows that are decided at once
	rowID    int // its place in the input
	writer   tableWriter
	home     home
	decision *decision
	written  []*types.Vector // a copy of a clause's values, since the writer replaces some for the rows of one run

	// For a row that another transaction has changed. They are made at the first need.
	recheck *recheck
	second  *decision
	version [1]rowVersion
}

// A decision is what the WHEN clauses make of some rows.
type decision struct {
	whens  []when
	chosen []*when // by row; nil if no clause applies
	open   types.Selection
}

type when struct {
	*logical.MergeAction
	condition *expr.Program // or nil
	values    *programs
}

func (w *worker) newMerging(n *plan.Modify, counters *explain.Counters) *merging {
	m := &merging{
		worker: w, node: n, counters: counters, input: rationer{input: w.build(n.Input())}, step: types.BatchSize,
		rowID: slices.Index(n.Input().Info().Output, n.Table.RowID), writer: w.newTableWriter(n),
	}
	if !w.plan.BatchesVolatile && slices.ContainsFunc(n.Merging.Exprs(), logical.Volatile) {
		m.step = 1
	}
	m.home = newHome(n.Table.Table, n.Input().Info().Output)
	m.decision, m.stash = m.newDecision(), w.newStash(counters, 0, m.around(w, n, m.mergeAll))
	return m
}

func (m *merging) newDecision() *decision {
	d, layout := &decision{}, m.node.Input().Info().Output
	for i := range m.node.Merging.Actions {
		action := &m.node.Merging.Actions[i]
		clause := when{MergeAction: action, values: m.compileSet(action.Values, action.Shared, layout)}
		if action.Condition != nil {
			clause.condition = m.compile(action.Condition, layout)
		}
		d.whens = append(d.whens, clause)
	}
	return d
}

func (m *merging) close() {
	m.stash.close()
	m.input.input.close()
}

func (m *merging) mergeAll() error {
	return drain(&m.input, func(batch *types.Batch) error {
		m.counters.Candidates += len(batch.Sel)
		for sel := range slices.Chunk(batch.Sel, m.step) {
			if err := m.merge(batch.Columns, sel); err != nil {
				return err
			}
		}
		return m.env.Interrupted()
	})
}

func (m *merging) merge(columns []*types.Vector, sel types.Selection) error {
	d := m.decision
	for _, matched := range []bool{true, false} {
		d.open = d.open[:0]
		for _, row := range sel {
			if columns[m.rowID].IsNull(row) != matched {
				d.open = append(d.open, row)
			}
		}
		if err := d.decide(&m.env, columns, matched); err != nil {
			return err
		}
	}
	for len(sel) > 0 {
		clause, run := d.chosen[sel[0]], 1
		for run < len(sel) && d.chosen[sel[run]] == clause {
			run++
		}
		done, conflict, err := m.perform(clause, &m.Snapshot, columns, sel[:run])
		if done < run && err == nil {
			err = m.resolve(conflict, columns, sel[done])
			done++
		}
		if sel = sel[done:]; err != nil {
			return err
		}
	}
	return nil
}

// decide chooses the first clause that applies to each of the open rows, and computes its values.
func (d *decision) decide(env *expr.Env, columns []*types.Vector, matched bool) (err error) {
	if span := types.Span(d.open); span > len(d.chosen) {
		d.chosen = append(d.chosen, make([]*when, span-len(d.chosen))...)
	}
	for _, row := range d.open {
		d.chosen[row] = nil
	}
	for i := 0; i < len(d.whens) && len(d.open) > 0; i++ {
		clause, rows := &d.whens[i], d.open
		if clause.Matched != matched {
			continue
		}
		if clause.condition != nil {
			if rows, err = clause.condition.Filter(env, columns, rows); err != nil {
				return err
			}
		}
		if len(rows) == 0 {
			continue
		}
		if _, err := clause.values.eval(columns, rows); err != nil {
			return err
		}
		for _, row := range rows {
			d.chosen[row] = clause
		}
		d.open = slices.DeleteFunc(d.open, func(row int32) bool { return d.chosen[row] != nil })
	}
	return nil
}

// perform does what a clause, which may be nil, says for rows, up to the first that meets a conflict.
func (m *merging) perform(clause *when, snapshot *storage.Snapshot, columns []*types.Vector, sel types.Selection) (done int, conflict storage.Conflict, err error) {
	if clause == nil || clause.Command == logical.Nothing {
		return len(sel), conflict, nil
	}
	m.writer.Locate(m.home.oids(columns))
	m.written = append(m.written[:0], clause.values.values...)
	done, conflict, err = m.writer.write(&m.Context.Context, clause.Command, snapshot, columns[m.rowID], clause.Assigned, m.written, sel)
	written := done - m.target.TakeSkipped()
	m.affected += int64(written)
	m.counters.Merged[clause.Command] += written
	return done, conflict, err
}

// resolve deals with a matched row that could not be written. Under READ COMMITTED, one that another
// transaction has updated is locked, and the clauses are tried on it afresh. If it is gone or no longer
// matches, the source's row counts as not matched.
func (m *merging) resolve(conflict storage.Conflict, columns []*types.Vector, row int32) (err error) {
	if m.recheck == nil {
		m.recheck, m.second = m.newRecheck(m.node.Recheck, m.node.Input().Info().Output), m.newDecision()
	}
	version, table := &m.version[0], m.Database.Table(m.home.of(m.Catalog, columns, row).Storage)
	for conflict.Kind != storage.NoConflict {
		if err := m.check(conflict); err != nil {
			return err
		}
		if conflict.Kind == storage.Deleted {
			_, err = m.decideAgain(columns, row, false)
			return err
		}
		version.newest(&m.Context.Context, conflict)
		if _, conflict, err = table.Lock(m.env.Context, m.Tx, &version.snapshot, version.row[:], types.All(1), m.lockMode(), true); err != nil {
			return err
		}
		if conflict.Kind != storage.NoConflict {
			continue
		}
		switch batch, err := m.recheck.run(columns, row, m.version[:]); {
		case err != nil:
			return err
		case batch == nil:
			conflict.Kind = storage.Deleted
		default:
			if conflict, err = m.decideAgain(batch.Columns, 0, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// check returns the error of a conflict that cannot be resolved.
func (m *merging) check(conflict storage.Conflict) error {
	switch {
	case conflict.Kind == storage.SelfModified:
		return pgerr.New(pgerr.CardinalityViolation, "MERGE command cannot affect row a second time").
			WithHint("Ensure that not more than one source row matches any one target row.")
	case conflict.Kind == storage.ModifiedLater:
		return access.ErrModifiedLater("updated or deleted")
	case !m.RepeatableRead:
		return nil
	case conflict.Kind == storage.Deleted:
		return access.ErrConcurrent("delete")
	}
	return access.ErrConcurrent("update")
}

func (m *merging) decideAgain(columns []*types.Vector, row int32, matched bool) (conflict storage.Conflict, err error) {
	d := m.second
	d.open = append(d.open[:0], row)
	if err = d.decide(&m.env, columns, matched); err == nil {
		_, conflict, err = m.perform(d.chosen[row], &m.version[0].snapshot, columns, types.Only(row))
	}
	return conflict, err
}

// lockMode is the strongest lock that any of the UPDATE actions takes.
func (m *merging) lockMode() storage.RowLockMode {
	mode := storage.ForNoKeyUpdate
	for _, action := range m.node.Merging.Actions {
		mode = max(mode, m.writer.UpdateLockMode(action.Assigned))
	}
	return mode
}

package executor

import (
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/hashtable"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// recursiveUnion keeps the rows that it gives in a queue. The work table is the stretch of it that the
// last iteration added. No iteration starts before its rows are wanted, since it might fail.
type recursiveUnion struct {
	*worker
	node  *plan.RecursiveUnion
	terms [2]*projection
	term  int
	seen  *seenRows // nil for UNION ALL

	queue      *pagedRows
	first, end int   // of the work table
	iteration  int64 // never goes back, not even on a restart
	batch      types.Batch
}

func (w *worker) newRecursiveUnion(n *plan.RecursiveUnion, counters *explain.Counters) *recursiveUnion {
	u := &recursiveUnion{worker: w, node: n, queue: w.newPagedRows(counters, len(n.Output))}
	w.unions[n.CTE.Index] = u
	u.terms[0] = w.results(plan.Body{Root: n.Inputs[0], Result: n.Sources[0]})
	w.forRestarts(func() { u.terms[1] = w.results(plan.Body{Root: n.Inputs[1], Result: n.Sources[1]}) })
	if !n.All {
		keys := w.newHashKeys(w.refs(n.Output), n.Output)
		u.seen = &seenRows{keys: keys, groups: hashtable.NewGroups(keys.kinds(), true), account: w.newAccount(counters)}
		u.seen.overflow = spill.NewGrowingSet(w.newAccount(counters))
	}
	return u
}

func (u *recursiveUnion) open() error {
	u.forget()
	u.term = 0
	return u.terms[0].open()
}

func (u *recursiveUnion) forget() {
	u.queue.reset()
	if u.first, u.end = 0, 0; u.seen != nil {
		u.seen.reset()
	}
}

func (u *recursiveUnion) close() {
	u.forget()
	u.terms[0].close()
	u.terms[1].close()
}

func (u *recursiveUnion) next(wanted int) (*types.Batch, error) {
	for u.term < len(u.terms) {
		u.env.Outer[u.node.Iteration] = types.IntValue(u.iteration)
		batch, err := u.terms[u.term].next(wanted)
		switch {
		case err != nil:
		case batch == nil:
			err = u.iterate()
		case u.seen == nil:
			return batch, u.queue.add(batch.Columns, batch.Sel)
		default:
			u.batch.Columns = batch.Columns
			if u.batch.Sel, err = u.seen.add(batch); len(u.batch.Sel) > 0 && err == nil {
				return &u.batch, u.queue.add(batch.Columns, u.batch.Sel)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// iterate starts the recursive term on the rows that were just given, if there are any.
func (u *recursiveUnion) iterate() error {
	if u.first, u.end = u.end, u.queue.end; u.first == u.end {
		u.forget()
		u.term = len(u.terms)
		return nil
	}
	u.queue.dropBefore(u.first)
	u.term, u.iteration = 1, u.iteration+1
	u.env.Outer[u.node.Iteration] = types.IntValue(u.iteration)
	return u.terms[1].open()
}

type workTableScan struct {
	*worker
	node    *plan.WorkTableScan
	union   *recursiveUnion
	reader  pagedReader
	columns picker
	batch   types.Batch
}

func (w *worker) newWorkTableScan(n *plan.WorkTableScan) *workTableScan {
	return &workTableScan{worker: w, node: n, columns: newPicker(n.Output, n.Columns)}
}

func (s *workTableScan) open() error {
	s.union = s.unions[s.node.Union.CTE.Index]
	s.reader.cursor, s.reader.row = pageCursor{rows: s.union.queue}, s.union.first
	return nil
}

func (s *workTableScan) close() { s.reader.cursor.page = nil }

func (s *workTableScan) next(wanted int) (*types.Batch, error) {
	batch, err := s.reader.next(s.union.end, wanted)
	if batch == nil {
		return nil, err
	}
	s.batch = types.Batch{Columns: s.columns.pick(batch.Columns), Sel: batch.Sel}
	return &s.batch, nil
}

// seenRows is a set of rows. They go in a hash table until that is full, and the later ones to overflow.
type seenRows struct {
	keys     *hashKeys
	account  spill.Account
	groups   *hashtable.Groups
	scratch  hashtable.Scratch
	full     bool
	overflow *spill.GrowingSet
	absent   []int32
}

// add returns the rows that are new.
func (s *seenRows) add(batch *types.Batch) (types.Selection, error) {
	keys, err := s.keys.eval(batch.Columns, batch.Sel)
	if err != nil {
		return nil, err
	}
	if !s.full {
		confine(s.groups, &s.account)
		_, added := s.groups.Insert(keys, batch.Sel, &s.scratch)
		s.full = !s.account.Hold(s.groups.Len(), 2*s.groups.Bytes()) // The overflow gets as much.
		s.account.Hold(s.groups.Len(), s.groups.Bytes())
		return added, nil
	}
	s.absent = s.absent[:0]
	for i, number := range s.groups.Find(keys, batch.Sel, &s.scratch) {
		if number == hashtable.Absent {
			s.absent = append(s.absent, batch.Sel[i])
		}
	}
	added := s.absent[:0]
	err = s.overflow.Add(s.keys.env.Context, s.keys.encode(keys, s.absent), func(i int) { added = append(added, s.absent[i]) })
	return added, err
}

func (s *seenRows) reset() {
	s.groups.Reset()
	s.account.Release()
	s.overflow.Reset()
	s.full = false
}

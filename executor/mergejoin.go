package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// mergeJoin lists, for each outer row in turn, the inner rows with its key and then a mark. It tests
// a batch of such candidates at once. An outer row that is given by whether it matched takes the
// place of its mark, so the outer order is kept.
type mergeJoin struct {
	*worker
	node     *plan.MergeJoin
	counters *explain.Counters
	outer    rationer
	keys     sortKeys
	inner    mergeCursor
	output   *pairColumns
	tested   *pairColumns // what filter reads
	filter   *expr.Program
	nulls    []*types.Vector // one row of the inner columns

	batch   *types.Batch
	rest    types.Selection // of batch: the current row and those after it
	ended   bool            // the outer input
	key     []byte
	listing bool // the current row's candidates, of which those from at up to end are left
	at, end int
	quota   int  // how many of them to list before testing, if the first match settles the row
	matched bool // the row whose mark is yet to be reached

	left, right []int32 // candidates: a row of batch, and one of inner.taken or a mark
	numbers     []int   // of the rows of inner.taken, if unmatched ones are given
	pairs       [2][]int32
}

// The marks that end an outer row's candidates.
const (
	endOfRow        = -1
	endOfMatchedRow = -2 // whose matches needed no listing
)

// firstQuota keeps a semi-join from listing all of a large group, of which an early row may pass.
const firstQuota = 32

func (w *worker) newMergeJoin(n *plan.MergeJoin, counters *explain.Counters) *mergeJoin {
	outer, inner := n.Inputs[0].Info().Output, n.Inputs[1].Info().Output
	j := &mergeJoin{
		worker: w, node: n, counters: counters, outer: rationer{input: w.build(n.Inputs[0])}, keys: w.newColumnSortKeys(n.OuterKeys, outer),
		inner: w.newMergeCursor(n, counters), output: w.newPairColumns(n.Output, outer, inner), nulls: w.nullRow(inner),
	}
	if len(n.Filter) > 0 {
		tested := among(logical.ColumnsOf(n.Filter...).List(), slices.Concat(outer, inner))
		j.tested, j.filter = w.newPairColumns(tested, outer, inner), w.compile(logical.And(n.Filter), tested)
	}
	return j
}

func (j *mergeJoin) open() error {
	j.rest, j.ended, j.listing, j.matched = nil, false, false, false
	j.inner.reset()
	return j.outer.open()
}

func (j *mergeJoin) close() {
	j.batch = nil
	j.inner.reset()
	j.inner.input.close()
	j.outer.close()
}

func (j *mergeJoin) next(wanted int) (out *types.Batch, err error) {
	for ; out == nil && err == nil; wanted = min(2*wanted, types.BatchSize) {
		if err := j.env.Interrupted(); err != nil {
			return nil, err
		}
		switch j.inner.taken.reset(); {
		case j.inner.owesRows():
			if err = j.inner.takeUnmatched(); err == nil && j.inner.taken.rows > 0 {
				out = j.output.innerOnly(j.inner.taken.columns, types.All(j.inner.taken.rows))
			}
		case len(j.rest) > 0:
			if err = j.list(wanted); err == nil {
				out, err = j.settle()
			}
		case !j.ended:
			err = j.readOuter(wanted)
		case j.node.Kind.KeepsUnmatchedInner() && !j.inner.exhausted():
			err = j.inner.skipBatch()
		default:
			j.inner.release()
			return nil, nil
		}
	}
	return out, err
}

func (j *mergeJoin) readOuter(wanted int) (err error) {
	if j.ended = j.inner.exhausted() && !j.node.Kind.KeepsUnmatchedOuter() && j.node.Workers == 0; j.ended {
		return nil // The others may be waiting for a partial input to end.
	}
	if j.batch, err = j.outer.next(wanted); j.batch == nil || err != nil {
		j.ended = true
		return err
	}
	j.rest = j.batch.Sel
	_, err = j.keys.eval(j.batch.Columns, j.rest)
	return err
}

// list makes up to wanted candidates, which may be none.
func (j *mergeJoin) list(wanted int) error {
	kind := j.node.Kind
	j.left, j.right, j.numbers = j.left[:0], j.right[:0], j.numbers[:0]
	if j.listing && j.matched && kind.TestsExistence() {
		j.at = j.end
	}
	defer j.inner.flush()
	for taken := int32(0); len(j.rest) > 0 && len(j.left) < wanted; {
		row, mark := j.rest[0], int32(endOfRow)
		if !j.listing {
			if found, err := j.findGroup(row); !found || err != nil {
				return err
			}
		}
		stop := min(j.end, j.at+wanted-len(j.left))
		if kind.TestsExistence() && j.at < j.end {
			if j.filter == nil {
				j.at, mark = j.end, endOfMatchedRow
			} else {
				stop, j.quota = min(stop, j.at+j.quota), min(j.quota*sweepGrowth, types.BatchSize)
			}
		}
		for ; j.at < stop; j.at, taken = j.at+1, taken+1 {
			if err := j.inner.take(j.at); err != nil {
				return err
			}
			if j.left, j.right = append(j.left, row), append(j.right, taken); j.inner.tracks {
				j.numbers = append(j.numbers, j.at)
			}
		}
		if j.at < j.end {
			break
		}
		if kind.KeepsUnmatchedOuter() || kind == plan.SemiJoin {
			if len(j.left) == types.BatchSize {
				break
			}
			j.left, j.right = append(j.left, row), append(j.right, mark)
		}
		j.rest, j.listing = j.rest[1:], false
	}
	return nil
}

// findGroup starts on an outer row, unless unmatched inner rows must be given first.
func (j *mergeJoin) findGroup(row int32) (found bool, err error) {
	j.at, j.end, j.quota = 0, 0, firstQuota
	for _, v := range j.keys.values {
		if v.IsNull(row) {
			j.listing = true
			return true, nil
		}
	}
	j.key = j.keys.fields.append(j.key[:0], j.keys.values, row)
	if j.listing, err = j.inner.advance(j.key); j.listing {
		j.at, j.end = j.inner.first, j.inner.end
	}
	return j.listing, err
}

// passing returns the rows of inner.taken whose pairs satisfy the filter.
func (j *mergeJoin) passing() (types.Selection, error) {
	all := types.All(j.inner.taken.rows)
	if j.filter == nil || len(all) == 0 {
		return all, nil
	}
	outer := j.pairs[0][:0]
	for i, row := range j.left {
		if j.right[i] >= 0 {
			outer = append(outer, row)
		}
	}
	j.pairs[0] = outer
	tested := j.tested.pairs(j.batch.Columns, outer, j.inner.taken.columns, all)
	passed, err := j.filter.Filter(&j.env, tested.Columns, tested.Sel)
	j.counters.Removed += len(all) - len(passed)
	return passed, err
}

// settle returns the rows that the candidates give, or nil.
func (j *mergeJoin) settle() (*types.Batch, error) {
	passed, err := j.passing()
	if err != nil {
		return nil, err
	}
	kind, padding, padded := j.node.Kind, int32(j.inner.taken.rows), false
	left, right := j.pairs[0][:0], j.pairs[1][:0]
	for i, candidate := range j.right {
		switch {
		case candidate < 0:
			if (j.matched || candidate == endOfMatchedRow) == (kind == plan.SemiJoin) {
				left, right, padded = append(left, j.left[i]), append(right, padding), true
			}
			j.matched = false
		case len(passed) > 0 && passed[0] == candidate:
			if passed, j.matched = passed[1:], true; j.inner.tracks {
				j.inner.markMatched(j.numbers[candidate])
			}
			if !kind.TestsExistence() {
				left, right = append(left, j.left[i]), append(right, candidate)
			}
		}
	}
	switch j.pairs = [2][]int32{left, right}; {
	case len(left) == 0:
		return nil, nil
	case kind.TestsExistence():
		return j.output.outerOnly(j.batch.Columns, left, &j.inner.taken), nil
	case padded:
		j.inner.taken.add(j.nulls, types.All(1))
	}
	return j.output.pairs(j.batch.Columns, left, j.inner.taken.columns, right), nil
}

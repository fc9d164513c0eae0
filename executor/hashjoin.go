package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/hashtable"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

type joinPhase uint8

const (
	building  joinPhase = iota
	probing             // the next outer batch
	pairing             // the current outer batch with its matches
	innerRows           // that are given by whether they matched
	claiming            // likewise, by all the participants
	spilled             // and run by a spilledJoin
	joined
)

// hashJoin pairs each outer batch with the inner rows that have its keys.
type hashJoin struct {
	*worker
	node     *plan.HashJoin
	counters *explain.Counters
	outer    operator
	keys     *hashKeys
	builder  *hashBuilder
	reusable bool // its table outlives a restart
	output   *pairColumns
	tested   *pairColumns // what filter reads
	filter   *expr.Program

	phase   joinPhase
	table   *hashTable
	inner   *innerSide // being probed
	scratch hashtable.Scratch
	batch   *types.Batch
	// hits are the rows of batch that have a key, and numbers those keys. Of the first, paired
	// matches are done.
	hits, numbers []int32
	paired        int
	matched       []bool // by row of batch
	left, right   []int32
	sweep         sweep
	given         int // inner rows

	nextSpilled func() (*types.Batch, error, bool)
	stopSpilled func()
}

// A sweep tries some of the matches of each outer row, in a join that the first match settles. Each
// tries more than the last, so that a key with many rows costs little if an early one passes.
type sweep struct {
	first, end    int     // among a key's rows
	hits, numbers []int32 // that have more, for the next sweep
}

const sweepGrowth = 8

func (w *worker) newHashJoin(n *plan.HashJoin, counters *explain.Counters) *hashJoin {
	outer, inner := n.Input().Info().Output, n.Hash().Output
	j := &hashJoin{
		worker: w, node: n, counters: counters, reusable: n.Hash().Reusable && w.restarted && n.Workers == 0,
		outer: w.build(n.Input()), keys: w.newHashKeys(n.OuterKeys, outer), builder: w.newHashBuilder(n.Hash()),
		output: w.newPairColumns(n.Output, outer, inner),
	}
	if len(n.Filter) > 0 {
		tested := among(logical.ColumnsOf(n.Filter...).List(), slices.Concat(outer, inner))
		j.tested, j.filter = w.newPairColumns(tested, outer, inner), w.compile(logical.And(n.Filter), tested)
	}
	return j
}

func (j *hashJoin) open() error {
	j.stop()
	if j.phase, j.given = building, 0; j.table != nil && j.reusable {
		j.table.restart(&j.space)
	} else {
		j.dropTable()
		j.table = sharedState(j.worker, j.node, new(hashTable))
	}
	return nil
}

func (j *hashJoin) stop() {
	if j.stopSpilled != nil {
		j.stopSpilled()
		j.nextSpilled, j.stopSpilled = nil, nil
	}
}

// dropTable leaves a shared table to its Gather.
func (j *hashJoin) dropTable() {
	if j.table != nil && j.node.Workers == 0 {
		j.table.release(&j.space)
	}
	j.table, j.inner, j.batch = nil, nil, nil
}

func (j *hashJoin) close() {
	j.stop()
	j.dropTable()
	j.outer.close()
	j.builder.input.close()
}

func (j *hashJoin) givesPairs() bool { return j.node.Kind <= plan.FullJoin }

func (j *hashJoin) givesInnerRows() bool {
	kind := j.node.Kind
	return kind == plan.RightJoin || kind == plan.FullJoin || kind == plan.RightSemiJoin || kind == plan.RightAntiJoin
}

func (j *hashJoin) givesOuterRows() bool {
	return j.node.Kind == plan.SemiJoin || j.node.Kind.KeepsUnmatchedOuter()
}

func (j *hashJoin) next(wanted int) (out *types.Batch, err error) {
	for out == nil && err == nil && j.phase != joined {
		switch j.phase {
		case building:
			err = j.start()
		case probing:
			err = j.probe(wanted)
			wanted = min(2*wanted, types.BatchSize)
		case pairing:
			if len(j.hits) > 0 {
				out, err = j.pair()
			} else {
				out, j.phase = j.outerRows(), probing
			}
		case innerRows:
			if out = j.nextInnerRows(len(j.inner.matched)); out == nil {
				j.finish()
			}
		case claiming:
			out, err = j.claimInnerRows()
		case spilled:
			if out, err, _ = j.nextSpilled(); out == nil && err == nil {
				if j.phase = joined; !j.reusable {
					j.dropTable()
				}
			}
		}
	}
	return out, err
}

func (j *hashJoin) start() error {
	if err := j.builder.await(j.table, j.givesInnerRows()); err != nil {
		return err
	}
	switch j.inner = &j.table.innerSide; {
	case j.table.spilled.Load():
		j.phase = spilled
		j.startSpilled()
	case !j.table.startProbing():
		j.phase = joined
	case j.inner.index.Empty() && !j.node.Kind.KeepsUnmatchedOuter():
		j.endProbing()
	default:
		j.phase = probing
		return j.outer.open()
	}
	return nil
}

func (j *hashJoin) endProbing() {
	if j.phase = joined; j.table.endProbing() {
		j.phase = innerRows
	}
	// A join that gives nothing while it probes has no suspended prober, so it is safe to wait for them all.
	if j.node.Workers > 0 && j.givesInnerRows() && !j.givesPairs() {
		j.phase = claiming
	}
}

// claimInnerRows may give nothing before the end. It leaves the table for the Gather to release.
func (j *hashJoin) claimInnerRows() (*types.Batch, error) {
	if err := j.table.awaitMarks(&j.env); err != nil {
		return nil, err
	}
	end := int(j.table.swept.Add(types.BatchSize))
	if j.given = end - types.BatchSize; j.given >= len(j.inner.matched) {
		j.phase = joined
	}
	return j.nextInnerRows(min(end, len(j.inner.matched))), nil
}

// finish is for the last participant to use the table.
func (j *hashJoin) finish() {
	if j.phase = joined; !j.reusable {
		j.table.release(&j.space)
	}
}

func (j *hashJoin) probe(wanted int) error {
	batch, err := j.outer.next(wanted)
	if err != nil {
		return err
	}
	if batch == nil {
		j.endProbing()
		return nil
	}
	keys, err := j.keys.eval(batch.Columns, batch.Sel)
	if err == nil {
		j.phase = pairing
		j.lookUp(batch, keys)
	}
	return err
}

// lookUp makes an outer batch the current one.
func (j *hashJoin) lookUp(batch *types.Batch, keys []*types.Vector) {
	j.hits, j.numbers = j.inner.index.Probe(keys, batch.Sel, &j.scratch)
	j.sweep.first, j.sweep.end, j.sweep.hits, j.sweep.numbers = 0, sweepGrowth, j.sweep.hits[:0], j.sweep.numbers[:0]
	if j.batch, j.paired = batch, 0; j.givesOuterRows() {
		j.matched = resized(j.matched, types.Span(j.batch.Sel))
		clear(j.matched)
	}
	if j.filter == nil && !j.givesPairs() {
		j.markByKeys()
	}
}

// markByKeys settles a semi-join or an anti-join that needs no pairs, since equal keys are enough.
func (j *hashJoin) markByKeys() {
	if j.givesOuterRows() {
		for _, row := range j.hits {
			j.matched[row] = true
		}
	} else {
		for _, number := range j.numbers {
			if rows := j.inner.index.Rows(number); !j.inner.matched[rows[0]].Load() {
				j.markInner(rows)
			}
		}
	}
	j.hits = nil
}

func (j *hashJoin) markInner(rows []int32) {
	for _, row := range rows {
		if mark := &j.inner.matched[row]; !mark.Load() {
			mark.Store(true)
		}
	}
}

// pair does one batch of work on the current outer batch, which may give no rows.
func (j *hashJoin) pair() (*types.Batch, error) {
	if err := j.env.Interrupted(); err != nil {
		return nil, err
	}
	if j.nextPairs(); j.filter != nil && len(j.left) > 0 {
		tested := j.tested.pairs(j.batch.Columns, j.left, j.inner.rows.columns, j.right)
		passed, err := j.filter.Filter(&j.env, tested.Columns, tested.Sel)
		if err != nil {
			return nil, err
		}
		j.counters.Removed += len(j.left) - len(passed)
		for i, pair := range passed {
			j.left[i], j.right[i] = j.left[pair], j.right[pair]
		}
		j.left, j.right = j.left[:len(passed)], j.right[:len(passed)]
	}
	if j.givesOuterRows() {
		for _, row := range j.left {
			j.matched[row] = true
		}
	}
	if j.givesInnerRows() {
		j.markInner(j.right)
	}
	if !j.givesPairs() || len(j.left) == 0 {
		return nil, nil
	}
	return j.output.pairs(j.batch.Columns, j.left, j.inner.rows.columns, j.right), nil
}

// nextPairs puts up to a batch of pairs with equal keys in left and right.
func (j *hashJoin) nextPairs() {
	if unique := j.inner.index.UniqueRows(); unique != nil {
		j.left, j.right = append(j.left[:0], j.hits...), resized(j.right, len(j.hits))
		for i, number := range j.numbers {
			j.right[i] = unique[number]
		}
		j.hits = nil
		return
	}
	firstMatchSettles := j.givesOuterRows() && !j.givesPairs()
	left, right, done := j.left[:0], j.right[:0], 0
	for ; done < len(j.hits); done, j.paired = done+1, 0 {
		row := j.hits[done]
		matches, more := j.inner.index.Rows(j.numbers[done]), false
		if firstMatchSettles {
			if j.matched[row] {
				continue
			}
			matches, more = matches[j.sweep.first:min(j.sweep.end, len(matches))], len(matches) > j.sweep.end
		}
		matches = matches[j.paired:]
		some := matches[:min(len(matches), types.BatchSize-len(left))]
		for _, match := range some {
			left, right = append(left, row), append(right, match)
		}
		if len(some) < len(matches) {
			j.paired += len(some)
			break
		}
		if more {
			j.sweep.hits, j.sweep.numbers = append(j.sweep.hits, row), append(j.sweep.numbers, j.numbers[done])
		}
	}
	j.left, j.right, j.hits, j.numbers = left, right, j.hits[done:], j.numbers[done:]
	if s := &j.sweep; len(j.hits) == 0 && len(s.hits) > 0 { // The next sweep's list overwrites this one's, behind its reading.
		j.hits, j.numbers, *s = s.hits, s.numbers, sweep{s.end, s.end * sweepGrowth, s.hits[:0], s.numbers[:0]}
	}
}

// outerRows returns the rows of the outer batch that are given by whether they matched, or nil.
func (j *hashJoin) outerRows() *types.Batch {
	if !j.givesOuterRows() {
		return nil
	}
	j.left = j.left[:0]
	for _, row := range j.batch.Sel {
		if j.matched[row] == (j.node.Kind == plan.SemiJoin) {
			j.left = append(j.left, row)
		}
	}
	if len(j.left) == 0 {
		return nil
	}
	return j.output.outerOnly(j.batch.Columns, j.left, &j.inner.rows)
}

func (j *hashJoin) nextInnerRows(end int) *types.Batch {
	matched := j.inner.matched
	for j.right = j.right[:0]; j.given < end && len(j.right) < types.BatchSize; j.given++ {
		if matched[j.given].Load() == (j.node.Kind == plan.RightSemiJoin) {
			j.right = append(j.right, int32(j.given))
		}
	}
	if len(j.right) == 0 {
		return nil
	}
	return j.output.innerOnly(j.inner.rows.columns, j.right)
}

package executor

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

const (
	// fanOut is how many nodes of a level make one of the next.
	fanOut = 8
	// shortSpan is the most rows that are taken one by one although the tree could be used.
	shortSpan = 3 * fanOut
	// shortRoundedSpan is that for floats, whose sums are PostgreSQL's only if added in order.
	shortRoundedSpan = 512
)

// slidingAggregate is an aggregate over any frames. Each frame of a batch is a group of one
// accumulator. Long ones are put together from a segment tree of partial results, so that the cost
// of a frame grows with the logarithm of its size. A group gets its parts from left to right.
type slidingAggregate struct {
	*window
	accumulator expr.Accumulator
	// levels[0] is the rows. Node n of each level after it stands for the nodes from n*fanOut of the level before.
	levels  []*aggregateRows
	short   int
	builder expr.Accumulator
	states  []*types.Vector

	chosen  []int32   // the group of each row
	spans   [][]piece // by level: what is wanted of it
	sides   [][]piece // by level: the right sides, which must wait for the levels above
	results types.Vector

	places, groups []int32 // of the nodes that are about to be applied
	gathered       []*types.Vector
}

// A piece is some nodes of a level that belong to a group.
type piece struct {
	span
	group int32
}

func (w *window) newSlidingAggregate(call *query.WindowCall, rows aggregateRows, accumulator expr.Accumulator) *slidingAggregate {
	a := &slidingAggregate{window: w, accumulator: accumulator, levels: []*aggregateRows{&rows}, short: endless}
	a.spans, a.sides = make([][]piece, 1), make([][]piece, 1)
	// The result of a collecting aggregate is as large as its frame anyway.
	if how, args := call.Func.Aggregate, typesOf(call.Args); !how.Collects && how.StateTypes != nil && how.StateTypes(args) != nil {
		a.builder, a.states, a.short = how.New(args, call.Typ), types.NewVectors(len(how.StateTypes(args))), shortSpan
		if expr.Rounds(call.Typ) {
			a.short = shortRoundedSpan
		}
	}
	a.gathered = types.NewVectors(max(rows.endTested, len(a.states)))
	return a
}

func (a *slidingAggregate) reset() {
	a.accumulator.Resize(0)
	for _, level := range a.levels[1:] {
		level.rows.reset()
	}
}

func (a *slidingAggregate) compute(out *types.Vector) (oldest int, err error) {
	groups := int32(0)
	a.chosen = resized(a.chosen, a.size())
	for i := range a.chosen {
		if !a.frame.repeats(i) {
			groups++
		}
		a.chosen[i] = groups - 1
	}
	a.accumulator.Resize(0)
	a.accumulator.Resize(int(groups))
	for _, part := range a.frame.parts {
		a.spans[0] = a.spans[0][:0]
		for i, s := range part {
			if s.rows() > 0 && (i == 0 || a.chosen[i] != a.chosen[i-1]) {
				a.spans[0] = append(a.spans[0], piece{s, a.chosen[i]})
			}
		}
		if err := a.take(0, a.frame.starts.places[0], a.short); err != nil {
			return 0, err
		}
	}
	if err := a.accumulator.Final(&a.env, 0, int(groups), &a.results); err != nil {
		return 0, err
	}
	out.Gather(&a.results, a.chosen)
	return a.frame.oldest(), nil
}

// take adds the spans of a level to their groups. No frame to come has a node of it before oldest.
func (a *slidingAggregate) take(level, oldest, short int) error {
	spans, end := a.spans[level], 0
	for i, p := range spans {
		if p.rows() <= short {
			continue
		}
		if end == 0 {
			a.startLevel(level + 1)
		}
		above := span{(p.start + fanOut - 1) / fanOut, p.end / fanOut}
		a.spans[level+1] = append(a.spans[level+1], piece{above, p.group})
		a.sides[level+1] = append(a.sides[level+1], piece{span{above.end * fanOut, p.end}, p.group})
		spans[i].end, end = above.start*fanOut, max(end, above.end)
	}
	if err := a.feed(a.accumulator, a.levels[level], spans); err != nil || end == 0 {
		return err
	}
	oldest = (oldest + fanOut - 1) / fanOut
	if err := a.build(level+1, oldest, end); err != nil {
		return err
	}
	if err := a.take(level+1, oldest, shortSpan); err != nil {
		return err
	}
	return a.feed(a.accumulator, a.levels[level], a.sides[level+1])
}

func (a *slidingAggregate) startLevel(level int) {
	if level == len(a.levels) {
		nodes := pageCursor{rows: a.newPagedRows(a.counters, len(a.states))}
		a.levels = append(a.levels, &aggregateRows{pageCursor: nodes, partial: true, endTested: len(a.states)})
		a.spans, a.sides = append(a.spans, nil), append(a.sides, nil)
	}
	a.spans[level], a.sides[level] = a.spans[level][:0], a.sides[level][:0]
}

// build makes a level have the nodes from oldest up to end.
func (a *slidingAggregate) build(level, oldest, end int) error {
	nodes := a.levels[level].rows
	for nodes.dropBefore(oldest); nodes.end < end; {
		count := min(end-nodes.end, types.BatchSize/fanOut)
		a.builder.Resize(0)
		a.builder.Resize(count)
		var pieces [types.BatchSize / fanOut]piece
		for i := range count {
			pieces[i] = piece{span{(nodes.end + i) * fanOut, (nodes.end + i + 1) * fanOut}, int32(i)}
		}
		if err := a.feed(a.builder, a.levels[level-1], pieces[:count]); err != nil {
			return err
		}
		if err := a.builder.Partial(0, count, a.states); err != nil {
			return err
		}
		if err := nodes.add(a.states, types.All(count)); err != nil {
			return err
		}
	}
	return nil
}

// feed gives an accumulator the nodes of some pieces, a batch at a time.
func (a *slidingAggregate) feed(to expr.Accumulator, from *aggregateRows, pieces []piece) error {
	a.places, a.groups = a.places[:0], a.groups[:0]
	for _, p := range pieces {
		for p.start < p.end {
			if !from.holds(p.start) || len(a.places) == types.BatchSize {
				if err := a.flush(to, from); err != nil {
					return err
				}
			}
			sel, err := from.stretch(p.start, min(p.end, p.start+types.BatchSize-len(a.places)))
			if err != nil {
				return err
			}
			for _, place := range sel {
				a.places, a.groups = append(a.places, place), append(a.groups, p.group)
			}
			p.start += len(sel)
		}
	}
	return a.flush(to, from)
}

func (a *slidingAggregate) flush(to expr.Accumulator, from *aggregateRows) error {
	if err := a.env.Interrupted(); err != nil || len(a.places) == 0 {
		return err
	}
	for column := from.first; column < from.endTested; column++ {
		a.gathered[column].Gather(from.page.columns[column], a.places)
	}
	err := from.apply(to, a.groups, a.gathered[:from.endTested], types.All(len(a.places)))
	a.places, a.groups = a.places[:0], a.groups[:0]
	return err
}

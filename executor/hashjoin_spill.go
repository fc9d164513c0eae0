package executor

import (
	"cmp"
	"errors"
	"iter"
	"math"

	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/types"
)

// A spilledJoin runs a hash join whose inner side is in partitions on disk. It partitions the outer
// rows alike, and joins each pair of partitions in memory. A pair that is still too large is split
// again or, if that does not help, joined a piece of its inner side at a time.
//
// It runs as a coroutine of the join's operator, so that the splitting can be plain recursion.
type spilledJoin struct {
	*hashJoin
	account spill.Account
	// An inner row is followed by its keys. So is an outer row and then, if the join keeps their
	// order, by its ordinal.
	innerScan, outerScan   tapeScan
	innerWidth, outerWidth int

	yield    func(*types.Batch, error) bool
	reorder  *sorter // of the joined rows by their ordinals, or nil
	ordinals types.Vector
}

// errAbandoned unwinds a spilledJoin whose rows are no longer wanted.
var errAbandoned = errors.New("the join was closed")

func (j *hashJoin) startSpilled() {
	s := &spilledJoin{hashJoin: j, account: j.newAccount(j.counters), innerWidth: len(j.node.Hash().Output), outerWidth: len(j.node.Input().Info().Output)}
	keys, ordinals := len(j.node.OuterKeys), 0
	if j.node.KeepsOrder {
		s.reorder, ordinals = new(j.newSorter(j.counters, sortFields{{typ: types.Int8}}, len(j.node.Output))), 1
	}
	s.innerScan, s.outerScan = j.newTapeScan(j.counters, s.innerWidth+keys), j.newTapeScan(j.counters, s.outerWidth+keys+ordinals)
	j.nextSpilled, j.stopSpilled = iter.Pull2(s.run)
}

func (s *spilledJoin) run(yield func(*types.Batch, error) bool) {
	defer func() {
		if s.account.Release(); s.reorder != nil {
			s.reorder.reset()
		}
	}()
	s.yield = yield
	join := s.joinTogether
	if s.node.KeepsOrder || len(s.node.OuterKeys) == 0 && !s.givesInnerRows() {
		join = s.joinInRounds
	}
	if err := join(); err != nil && !errors.Is(err, errAbandoned) {
		yield(nil, err)
	}
}

// joinTogether waits until all participants have partitioned their outer rows, which they do without
// giving any, and then takes its share of the partitions.
func (s *spilledJoin) joinTogether() error {
	t := s.table
	if t.startProbing() {
		if err := s.outer.open(); err != nil {
			return err
		}
		tapes, _, err := s.partitionOuter(math.MaxInt)
		if err != nil {
			return err
		}
		t.addOuter(tapes)
	}
	select {
	case <-t.partitioned:
	case <-s.env.Context.Done():
		return s.env.Interrupted()
	}
	for i := int(t.claimed.Add(1)) - 1; i < len(t.inner); i = int(t.claimed.Add(1)) - 1 {
		if err := s.join(t.inner[i], t.outer[i], 1, true); err != nil {
			return err
		}
		if s.space.Free(&t.outer[i]); !s.reusable {
			s.space.Free(&t.inner[i])
		}
	}
	return nil
}

// joinInRounds joins ever more of the participant's own outer rows with all the inner ones, so that
// the first rows come soon.
func (s *spilledJoin) joinInRounds() error {
	const growth = 8
	err := s.outer.open()
	for rows, more := types.BatchSize, true; more && err == nil; rows *= growth {
		var tapes []spill.Tape
		if tapes, more, err = s.partitionOuter(rows); err == nil {
			err = s.joinRound(tapes)
		}
	}
	return err
}

func (s *spilledJoin) joinRound(outer []spill.Tape) error {
	defer freeTapes(&s.space, outer)
	for i, inner := range s.table.inner {
		if err := s.join(inner, outer[i], 1, true); err != nil {
			return err
		}
	}
	if s.reorder == nil {
		return nil
	}
	s.account.Release()
	if err := s.reorder.finish(); err != nil {
		return err
	}
	return consumeAll(s.reorder, s.give)
}

// partitionOuter reads the outer input until it ends or has given so many rows.
func (s *spilledJoin) partitionOuter(limit int) (tapes []spill.Tape, more bool, err error) {
	out := newJoinPartitioner(&s.account, s.node.Hash())
	var columns []*types.Vector
	rows := 0
	for rows < limit {
		batch, err := s.outer.next(types.BatchSize)
		if err != nil {
			return nil, false, err
		}
		if batch == nil {
			break
		}
		keys, err := s.keys.eval(batch.Columns, batch.Sel)
		if err != nil {
			return nil, false, err
		}
		if columns = append(append(columns[:0], batch.Columns[:s.outerWidth]...), keys...); s.reorder != nil {
			s.ordinals.Reset(types.KindInt64, types.Span(batch.Sel))
			for i, row := range batch.Sel {
				types.Values[int64](&s.ordinals)[row] = int64(rows + i)
			}
			columns = append(columns, &s.ordinals)
		}
		if err := out.Add(keys, columns, batch.Sel); err != nil {
			return nil, false, err
		}
		rows += len(batch.Sel)
	}
	tapes, err = out.Finish()
	return tapes, rows >= limit, err
}

// join gives the rows of a pair of partitions. maySplit is false if the last split did little good.
func (s *spilledJoin) join(inner, outer spill.Tape, level int, maySplit bool) error {
	if inner.Rows == 0 && !s.node.Kind.KeepsUnmatchedOuter() || outer.Rows == 0 && !s.givesInnerRows() {
		return nil
	}
	var matched []uint64 // a bit for each outer row, if there are several pieces
	s.innerScan.start(inner)
	for first, last := true, false; !last; first = false {
		piece, err := s.loadPiece()
		if err != nil {
			return err
		}
		if last = s.innerScan.reader.Done(); first && !last {
			if maySplit && len(s.node.OuterKeys) > 0 && outer.Rows > types.BatchSize {
				return s.split(inner, outer, level, spill.FanOut(inner.Rows, piece.rows))
			}
			if s.givesOuterRows() {
				matched = make([]uint64, outer.Rows/64+1)
			}
		}
		if err := s.joinPiece(piece, outer, matched, last); err != nil {
			return err
		}
	}
	return nil
}

// loadPiece reads as many inner rows as fit.
func (s *spilledJoin) loadPiece() (store, error) {
	piece := newStore(s.innerScan.columns)
	for fits := true; fits; {
		batch, err := s.innerScan.next(types.BatchSize)
		if batch == nil || err != nil {
			return piece, err
		}
		piece.keep(&s.space, batch.Columns, batch.Sel)
		fits = s.account.Hold(piece.rows, s.builder.bytesOf(&piece))
	}
	return piece, nil
}

func (s *spilledJoin) split(inner, outer spill.Tape, level, n int) error {
	s.account.Release()
	s.table.batches.Add(int64(n - 1))
	inners, err := s.repartition(&s.innerScan, inner, s.innerWidth, level, n)
	if err != nil {
		return err
	}
	defer freeTapes(&s.space, inners)
	outers, err := s.repartition(&s.outerScan, outer, s.outerWidth, level, n)
	if err != nil {
		return err
	}
	defer freeTapes(&s.space, outers)
	for i := range n {
		helped := 4*inners[i].Rows < 3*inner.Rows || 4*outers[i].Rows < 3*outer.Rows
		if err := s.join(inners[i], outers[i], level+1, helped); err != nil {
			return err
		}
	}
	return nil
}

func (s *spilledJoin) repartition(scan *tapeScan, tape spill.Tape, width, level, n int) ([]spill.Tape, error) {
	out := s.account.NewPartitioner(n, level)
	out.ScattersNulls = true
	scan.start(tape)
	err := consumeAll(scan, func(batch *types.Batch) error {
		return out.Add(s.keysOf(batch, width), batch.Columns, batch.Sel)
	})
	if err != nil {
		return nil, err
	}
	return out.Finish()
}

func (s *spilledJoin) keysOf(batch *types.Batch, width int) []*types.Vector {
	return batch.Columns[width:][:len(s.node.OuterKeys)]
}

// joinPiece probes some inner rows with every outer row. Those that are given by whether they
// matched must wait for the last piece.
func (s *spilledJoin) joinPiece(piece store, outer spill.Tape, matched []uint64, last bool) error {
	side := newInnerSide(piece, s.innerWidth, s.givesInnerRows())
	s.inner, s.given = &side, 0
	defer func() { s.inner = nil }()
	s.builder.report(s.table, &side)
	s.outerScan.start(outer)
	before := 0
	err := consumeAll(&s.outerScan, func(batch *types.Batch) error {
		s.lookUp(batch, s.keysOf(batch, s.outerWidth))
		s.exchangeMatches(matched, before)
		for len(s.hits) > 0 {
			pairs, err := s.pair()
			if err = cmp.Or(err, s.emit(pairs)); err != nil {
				return err
			}
		}
		s.exchangeMatches(matched, before)
		if before += len(batch.Sel); !last {
			return nil
		}
		return s.emit(s.outerRows())
	})
	for err == nil && s.given < len(side.matched) {
		err = s.emit(s.nextInnerRows(len(side.matched)))
	}
	return err
}

// exchangeMatches unites the marks of the current outer batch with those that earlier pieces left.
func (s *spilledJoin) exchangeMatches(matched []uint64, before int) {
	if matched == nil {
		return
	}
	for row := range s.matched {
		word, bit := &matched[(before+row)/64], uint64(1)<<((before+row)%64)
		if s.matched[row] || *word&bit != 0 {
			s.matched[row], *word = true, *word|bit
		}
	}
}

// emit gives joined rows, if there are any, or keeps them to be put in order.
func (s *spilledJoin) emit(batch *types.Batch) error {
	switch {
	case batch == nil:
		return nil
	case s.reorder == nil:
		return s.give(batch)
	}
	ordinals := s.batch.Columns[len(s.batch.Columns)-1:]
	if s.givesPairs() {
		s.ordinals.Gather(ordinals[0], s.left)
		ordinals = []*types.Vector{&s.ordinals}
	}
	return s.reorder.add(ordinals, batch.Columns, batch.Sel)
}

func (s *spilledJoin) give(batch *types.Batch) error {
	if !s.yield(batch, nil) {
		return errAbandoned
	}
	return nil
}

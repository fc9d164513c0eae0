package stats

import (
	"math"
	"math/rand/v2"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

const (
	// sampleSize is about how many values are sorted for a histogram.
	sampleSize = 10_000
	// maxBlocks bounds the cost of a survey, at two million rows.
	maxBlocks = 1024
	// maxSampledSize keeps long values out of a sample, as packed ones are.
	maxSampledSize = 256
)

// survey is what one pass over a column finds.
type survey struct {
	blocks, blocksRead int
	rows, nulls, bytes int // in the blocks read

	// Of the values that are not NULL, one in every step, on average, is taken.
	step, skip int
	random     *rand.Rand
	sample     []types.Value // in the order of their rows
	tooLong    int           // taken, but not in sample

	// halves counts the values of alternate blocks. It is nil if every value is taken.
	halves *[2]sketch

	undone int // changes that it had to read past

	notNull []int32
}

// survey reads the committed rows, or every row if most are not yet committed: a transaction that
// has just loaded a table needs good plans too.
func (c *Cache) survey(table *storage.Table, d *Derivation) (*survey, error) {
	tx := c.database.NewTx()
	defer tx.ReleaseSnapshots()
	s, err := surveyBlocks(table, tx.Snapshot(), d)
	if err == nil && float64(s.rows)*s.unread() < float64(table.LiveRows())/2 {
		undone := s.undone
		if s, err = surveyBlocks(table, storage.AnyVersion(), d); err == nil {
			s.undone = undone
		}
	}
	return s, err
}

func surveyBlocks(table *storage.Table, snapshot storage.Snapshot, d *Derivation) (*survey, error) {
	// The seed is fixed so that the same data gets the same plans.
	s := &survey{blocks: table.Blocks(), step: 1, random: rand.New(rand.NewPCG(1, 1))}
	if s.blocksRead = min(s.blocks, maxBlocks); d.Compute != nil {
		s.blocksRead = min(s.blocks, maxComputedBlocks)
	}
	if rows := int(float64(table.LiveRows()) / s.unread()); rows > sampleSize || s.blocksRead < s.blocks {
		s.step, s.halves = 1+rows/sampleSize, new([2]sketch)
	}
	var view storage.View
	loaded := types.NewVectors(len(d.Columns))
	for i := range s.blocksRead {
		if err := table.Read(&snapshot, i*s.blocks/s.blocksRead, d.Columns, nil, &view); err != nil {
			return nil, err
		}
		if s.undone += view.Undone; len(view.Visible) == 0 {
			continue
		}
		v, sel, err := d.load(&view, loaded)
		if err != nil {
			return nil, err
		}
		sel = s.count(v, sel)
		if s.take(v, sel); s.halves != nil {
			s.halves[i%2].addVector(v, sel)
		}
	}
	return s, nil
}

// unread is the number of blocks that each block read stands for.
func (s *survey) unread() float64 { return float64(max(s.blocks, 1)) / float64(max(s.blocksRead, 1)) }

// count adds up rows, NULLs and sizes, and returns the rows that are not NULL.
func (s *survey) count(v *types.Vector, sel types.Selection) types.Selection {
	if s.rows += len(sel); v.HasNulls() {
		s.notNull = s.notNull[:0]
		for _, row := range sel {
			if !v.Nulls[row] {
				s.notNull = append(s.notNull, row)
			}
		}
		s.nulls, sel = s.nulls+len(sel)-len(s.notNull), s.notNull
	}
	if v.Kind.Fixed() {
		s.bytes += len(sel) * v.Kind.Width()
		return sel
	}
	values := types.Values[string](v)
	for _, row := range sel {
		s.bytes += len(values[row])
	}
	return sel
}

// take samples at uneven steps, which cannot fall in with a period of the data.
func (s *survey) take(v *types.Vector, sel types.Selection) {
	for ; s.skip < len(sel); s.skip += 1 + s.random.IntN(2*s.step-1) {
		if row := sel[s.skip]; v.IsPacked(row) || !v.Kind.Fixed() && len(types.Values[string](v)[row]) > maxSampledSize {
			s.tooLong++
		} else {
			s.sample = append(s.sample, detach(v.Get(row)))
		}
	}
	s.skip -= len(sel)
}

// sketchedDistinct extends the count over the blocks read to the whole table. What the second half
// of those blocks added to the first tells how it grows: it doubles for a key, clustered or not,
// and stays for a column whose values have all been seen.
func (s *survey) sketchedDistinct() float64 {
	half := (s.halves[0].estimate() + s.halves[1].estimate()) / 2
	s.halves[0].merge(&s.halves[1])
	both := s.halves[0].estimate()
	if both == 0 {
		return 0
	}
	return both * math.Pow(s.unread(), min(max(math.Log2(both/half), 0), 1))
}

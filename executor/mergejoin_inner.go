package executor

import (
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// A mergeCursor is the inner side of a merge join. It numbers the rows of its input, and keeps them
// from the current group on, in pages that spill if the group is large.
type mergeCursor struct {
	input  rationer
	keys   sortKeys
	width  int
	opened bool
	ended  bool // the input
	wanted int  // of its next batch, which grows so that a LIMIT reads little

	rows       pageCursor
	first, end int    // the group; the rows before it are passed
	key        []byte // of the group
	// The keys of the newest batch, whose first row is base. Every row from end on is in it.
	base    int
	encoded []byte
	ends    []int

	taken   store
	pending []int32 // to be taken from the cursor's page

	// For a join that gives the unmatched rows. Those before swept have been dealt with.
	tracks  bool
	swept   int
	matched []bool // from swept on
}

const firstMergeBatch = 32

func (w *worker) newMergeCursor(n *plan.MergeJoin, counters *explain.Counters) mergeCursor {
	layout := n.Inputs[1].Info().Output
	return mergeCursor{
		input: rationer{input: w.build(n.Inputs[1])}, keys: w.newColumnSortKeys(n.InnerKeys, layout), width: len(layout),
		rows: pageCursor{rows: w.newPagedRows(counters, len(layout))}, taken: newStore(len(layout)), tracks: n.Kind.KeepsUnmatchedInner(),
	}
}

func (c *mergeCursor) reset() {
	c.release()
	c.opened, c.ended, c.wanted = false, false, firstMergeBatch
}

// release lets go of the rows.
func (c *mergeCursor) release() {
	c.rows.rows.reset()
	c.taken.reset()
	c.rows.page, c.pending, c.matched = nil, c.pending[:0], nil
	c.first, c.end, c.base, c.swept, c.ends = 0, 0, 0, 0, c.ends[:0]
}

func (c *mergeCursor) count() int { return c.rows.rows.end }

// exhausted reports whether every row has been passed.
func (c *mergeCursor) exhausted() bool { return c.ended && c.first == c.count() }

func (c *mergeCursor) keyOf(row int) []byte {
	return c.encoded[c.ends[row-c.base]:c.ends[row-c.base+1]]
}

// read adds a batch of rows, unless the input has ended.
func (c *mergeCursor) read() error {
	if !c.opened {
		c.opened = true
		if err := c.input.open(); err != nil {
			return err
		}
	}
	batch, err := c.input.next(c.wanted)
	if c.ended = batch == nil; c.ended || err != nil {
		return err
	}
	keys, err := c.keys.eval(batch.Columns, batch.Sel)
	if err != nil {
		return err
	}
	c.wanted, c.base, c.encoded, c.ends = min(2*c.wanted, types.BatchSize), c.count(), c.encoded[:0], append(c.ends[:0], 0)
	for _, row := range batch.Sel {
		c.encoded = c.keys.fields.append(c.encoded, keys, row)
		c.ends = append(c.ends, len(c.encoded))
	}
	if c.flush(); c.tracks {
		c.matched = append(c.matched, make([]bool, len(batch.Sel))...)
	} else {
		c.swept = c.first
	}
	c.rows.rows.dropBefore(c.swept)
	return c.rows.rows.add(batch.Columns[:c.width], batch.Sel)
}

// advance makes the rows with a key, which may be none, the group. Keys must not descend. It returns
// false if it has stopped short because many unmatched rows are owed.
func (c *mergeCursor) advance(key []byte) (arrived bool, err error) {
	if c.first < c.end && string(key) == string(c.key) {
		return true, nil
	}
	for c.first = c.end; c.end < c.count() || !c.ended; {
		if c.end == c.count() {
			if c.first == c.end && c.owesRows() {
				return false, nil
			}
			if err := c.read(); err != nil {
				return false, err
			}
			continue
		}
		if next := c.keyOf(c.end); string(next) == string(key) {
			c.end++
		} else if string(next) < string(key) {
			c.first, c.end = c.end+1, c.end+1
		} else {
			break
		}
	}
	c.key = append(c.key[:0], key...)
	return true, nil
}

// skipBatch passes the rows that have been read or, if there are none, reads more.
func (c *mergeCursor) skipBatch() error {
	if c.first == c.count() {
		return c.read()
	}
	c.first, c.end = c.count(), c.count()
	return nil
}

// take adds a row to taken, by the next flush.
func (c *mergeCursor) take(row int) error {
	if !c.rows.holds(row) {
		c.flush()
		if err := c.rows.seek(row); err != nil {
			return err
		}
	}
	c.pending = append(c.pending, c.rows.place(row))
	return nil
}

func (c *mergeCursor) flush() {
	if len(c.pending) > 0 {
		c.taken.add(c.rows.page.columns, c.pending)
		c.pending = c.pending[:0]
	}
}

func (c *mergeCursor) markMatched(row int) { c.matched[row-c.swept] = true }

// owesRows reports whether some passed rows may yet have to be given as unmatched.
func (c *mergeCursor) owesRows() bool { return c.tracks && c.swept < c.first }

// takeUnmatched takes those of a batch of passed rows that have not matched.
func (c *mergeCursor) takeUnmatched() error {
	defer c.flush()
	some := c.matched[:min(c.first-c.swept, types.BatchSize)]
	for i, matched := range some {
		if matched {
			continue
		}
		if err := c.take(c.swept + i); err != nil {
			return err
		}
	}
	c.swept, c.matched = c.swept+len(some), c.matched[len(some):]
	return nil
}

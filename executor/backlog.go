package executor

import (
	"sort"

	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Backlog keeps a cursor's rows, to be read in any order while more are added. It has a budget and
// a temporary file of its own, so it can outlast its statement and its transaction.
type Backlog struct {
	space   spill.Space
	usage   spill.Usage
	account spill.Account

	pages   []page
	spilled int64 // the rows in pages
	recent  store // the rows after those

	loaded      store // a copy of the page that was read last
	loadedFirst int64
	reader      storeReader
}

// A page is at most a batch of rows.
type page struct {
	first int64
	tape  spill.Tape
}

// NewBacklog returns an empty backlog that holds about so many bytes in memory.
func NewBacklog(engine *storage.Engine, budget, columns int) *Backlog {
	b := &Backlog{recent: newStore(columns), loaded: newStore(columns)}
	b.space.Open(engine, budget)
	b.account = b.space.Account(&b.usage)
	return b
}

// Add appends rows, of which none may be packed.
func (b *Backlog) Add(batch *types.Batch) error {
	if b.recent.keep(&b.space, batch.Columns, batch.Sel); b.account.Hold(b.recent.rows, b.recent.bytes()) {
		return nil
	}
	defer b.account.Release()
	defer b.recent.reset()
	return b.recent.eachBatch(func(columns []*types.Vector, rows []int32) error {
		writer := b.account.NewWriter()
		if err := writer.Add(columns, rows); err != nil {
			return err
		}
		tape, err := writer.Finish()
		b.pages, b.spilled = append(b.pages, page{b.spilled, tape}), b.spilled+int64(len(rows))
		return err
	})
}

// Read returns the row with a number, counted from 0, and some of those after it, or with backward
// before it. They are at most wanted, and valid until the next call.
func (b *Backlog) Read(number int64, wanted int, backward bool) (*types.Batch, error) {
	from, row := &b.recent, int(number-b.spilled)
	if row < 0 {
		if err := b.load(number); err != nil {
			return nil, err
		}
		from, row = &b.loaded, int(number-b.loadedFirst)
	}
	step, rows := 1, b.reader.rows[:0]
	if backward {
		step = -1
	}
	for ; row >= 0 && row < from.rows && len(rows) < wanted; row += step {
		rows = append(rows, int32(row))
	}
	b.reader.rows = rows
	return b.reader.gather(from, rows), nil
}

// load reads the page that has a row.
func (b *Backlog) load(number int64) error {
	found := &b.pages[sort.Search(len(b.pages), func(i int) bool { return b.pages[i].first > number })-1]
	if b.loaded.rows > 0 && b.loadedFirst == found.first {
		return nil
	}
	rows, err := readTape(&b.account, found.tape, len(b.loaded.columns))
	b.loaded, b.loadedFirst = rows, found.first
	return err
}

// Close removes the file.
func (b *Backlog) Close() { b.space.Close() }

package executor

import (
	"slices"
	"sort"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

const (
	pageBytes = spill.BatchBytes / 8
	// residentPages is how many of the newest pages stay in memory, and how many of those read back.
	residentPages = 4
)

// pagedRows is a stretch of a sequence of rows that grows at one end and is dropped at the other.
// Any of its rows can be read, by its number in the sequence. Past the budget, pages go to tapes.
type pagedRows struct {
	env     *expr.Env
	account spill.Account
	columns int

	pages  []*rowPage
	end    int // the number after the last row's
	bytes  int // of the pages that are not on tape
	loaded []*rowPage
	spare  *rowPage
}

// A rowPage is at most a batch of rows. Its store is empty while they are only on tape, and once they are dropped.
type rowPage struct {
	store
	first, end int
	tape       spill.Tape
}

func (w *worker) newPagedRows(counters *explain.Counters, columns int) *pagedRows {
	return &pagedRows{env: &w.env, account: w.newAccount(counters), columns: columns}
}

func (r *pagedRows) add(columns []*types.Vector, sel types.Selection) error {
	last := len(r.pages) - 1
	if last < 0 || r.pages[last].rows+len(sel) > types.BatchSize || r.pages[last].bytes() > pageBytes {
		r.startPage()
		last++
	}
	p := r.pages[last]
	r.bytes -= p.bytes()
	p.keep(r.account.Space(), columns, sel)
	r.end += len(sel)
	p.end, r.bytes = r.end, r.bytes+p.bytes()
	for i := last - residentPages; !r.account.Hold(r.end-r.pages[0].first, r.bytes) && i >= 0 && r.pages[i].tape.Rows == 0; i-- {
		if err := r.write(r.pages[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *pagedRows) startPage() {
	p := r.spare
	if r.spare = nil; p == nil {
		p = &rowPage{store: newStore(r.columns)}
	}
	r.bytes += p.bytes()
	p.first, r.pages = r.end, append(r.pages, p)
}

func (r *pagedRows) write(p *rowPage) (err error) {
	writer := r.account.NewWriter()
	if err := writer.Add(p.columns, types.All(p.rows)); err != nil {
		return err
	}
	p.tape, err = writer.Finish()
	r.bytes -= p.bytes()
	p.store = store{}
	return err
}

func (r *pagedRows) load(p *rowPage) (err error) {
	if len(r.loaded) == residentPages {
		r.loaded[0].store = store{}
		r.loaded = slices.Delete(r.loaded, 0, 1)
	}
	r.loaded = append(r.loaded, p)
	p.store, err = readTape(&r.account, p.tape, r.columns)
	return err
}

// readTape returns all the rows of a tape, or none if it fails.
func readTape(account *spill.Account, tape spill.Tape, columns int) (store, error) {
	rows, reader := newStore(columns), account.NewReader(columns)
	for reader.Open(tape); !reader.Done(); {
		batch, err := reader.Next()
		if err != nil {
			return newStore(columns), err
		}
		rows.add(batch.Columns, batch.Sel)
	}
	return rows, nil
}

// dropBefore lets go of the pages that end before a row. If that is past the end, the sequence skips to it.
func (r *pagedRows) dropBefore(row int) {
	for ; len(r.pages) > 0 && r.pages[0].end <= row; r.pages = r.pages[1:] {
		p := r.pages[0]
		if r.pages[0] = nil; p.tape.Rows > 0 {
			r.account.Space().Free(&p.tape)
			p.store = store{}
		} else {
			r.bytes -= p.bytes()
			p.reset()
			r.spare = p
		}
	}
	r.end = max(r.end, row)
}

func (r *pagedRows) reset() {
	r.dropBefore(r.end)
	r.account.Release()
	r.pages, r.loaded, r.end = nil, nil, 0
}

// A pageCursor remembers the page that it read last.
type pageCursor struct {
	rows *pagedRows
	page *rowPage
}

// holds reports whether a row is in the cursor's page, and that is in memory.
func (c *pageCursor) holds(row int) bool {
	return c.page != nil && uint(row-c.page.first) < uint(c.page.rows)
}

// seek makes the cursor hold a row. It may take the page of any other cursor out of memory.
func (c *pageCursor) seek(row int) error {
	if c.holds(row) {
		return nil
	}
	pages := c.rows.pages
	c.page = pages[sort.Search(len(pages), func(i int) bool { return pages[i].end > row })]
	if err := c.rows.env.Interrupted(); err != nil || c.page.rows > 0 {
		return err
	}
	return c.rows.load(c.page)
}

// place is where a row that the cursor holds is in its page.
func (c *pageCursor) place(row int) int32 { return int32(row - c.page.first) }

// stretch seeks a row, and selects it and the others of its page that come before end.
func (c *pageCursor) stretch(row, end int) (types.Selection, error) {
	if err := c.seek(row); err != nil {
		return nil, err
	}
	return types.All(min(end, c.page.end) - c.page.first)[c.place(row):], nil
}

func (c *pageCursor) value(column, row int) (types.Value, error) {
	if err := c.seek(row); err != nil {
		return types.Value{}, err
	}
	return c.page.columns[column].Get(c.place(row)), nil
}

// read resets each of out to the rows from first up to end of a column, from the given one on.
func (c *pageCursor) read(column, first, end int, out []*types.Vector) error {
	for _, v := range out {
		v.Resize(0)
	}
	for first < end {
		sel, err := c.stretch(first, end)
		if err != nil {
			return err
		}
		for i, v := range out {
			v.Append(c.page.columns[column+i], sel)
		}
		first += len(sel)
	}
	return nil
}

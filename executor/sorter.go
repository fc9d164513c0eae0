package executor

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/internal/keysort"
	"github.com/pgcalf/pgcalf/types"
)

// A sorter collects rows and orders them. Equal ones keep their order. Whenever those that it holds
// pass the budget, it writes them as a sorted run, and in the end it merges the runs.
type sorter struct {
	env     *expr.Env
	account spill.Account
	fields  sortFields
	// bound is how many of the first rows are needed. Once more are held, the others are dropped
	// from time to time, and no row that would come after cutoff is taken.
	bound  int64
	cutoff []byte

	rows    store
	encoded []byte
	ends    []int // in encoded, of each row's key
	taken   []int32
	runs    []spill.Tape // whose rows end with their keys

	order  []int32 // of the rows that are yet to be given, if there are no runs
	reader storeReader
	merger *merger
}

func (w *worker) newSorter(counters *explain.Counters, fields sortFields, columns int) sorter {
	return sorter{env: &w.env, account: w.newAccount(counters), fields: fields, bound: noLimit, rows: newStore(columns)}
}

func (s *sorter) reset() {
	if s.rows.isLarge() || len(s.encoded) > spill.BatchBytes/16 || len(s.runs) > 0 {
		s.dropMemory()
	}
	s.empty()
	freeTapes(s.account.Space(), s.runs)
	s.cutoff, s.runs, s.order, s.merger = nil, nil, nil, nil
}

// empty forgets the rows in memory, but keeps that for the next.
func (s *sorter) empty() {
	s.rows.rows, s.rows.text, s.encoded, s.ends = 0, 0, s.encoded[:0], s.ends[:0]
	s.account.Release()
}

func (s *sorter) dropMemory() { s.rows, s.encoded, s.ends = newStore(len(s.rows.columns)), nil, nil }

func (s *sorter) isEmpty() bool { return s.rows.rows == 0 && len(s.runs) == 0 }

// bytes allows for the entries that sorting needs.
func (s *sorter) bytes() int { return s.rows.bytes() + len(s.encoded) + 44*s.rows.rows }

func (s *sorter) onDisk() (bytes int) {
	for _, run := range s.runs {
		bytes += run.Bytes
	}
	return bytes
}

// add takes the selected rows of payload. keys has a vector for each field.
func (s *sorter) add(keys, payload []*types.Vector, sel types.Selection) error {
	s.taken = s.taken[:0]
	for _, row := range sel {
		start := len(s.encoded)
		if s.encoded = s.fields.append(s.encoded, keys, row); s.cutoff != nil && bytes.Compare(s.encoded[start:], s.cutoff) >= 0 {
			s.encoded = s.encoded[:start]
			continue
		}
		s.ends, s.taken = append(s.ends, len(s.encoded)), append(s.taken, row)
	}
	s.rows.keep(s.account.Space(), payload, s.taken)
	switch fits, half := s.account.Hold(s.rows.rows, s.bytes()), int64(s.rows.rows/2); {
	case half > s.bound && (half > types.BatchSize/4 || !fits):
		return s.trim()
	case !fits:
		return s.writeRun()
	}
	return nil
}

func (s *sorter) key(row int32) []byte {
	if row == 0 {
		return s.encoded[:s.ends[0]]
	}
	return s.encoded[s.ends[row-1]:s.ends[row]]
}

// sort returns the needed rows in order, and lowers the cutoff if there are enough of them.
func (s *sorter) sort() ([]int32, error) {
	entries := make([]keysort.Entry, s.rows.rows)
	for i := range entries {
		entries[i] = keysort.Entry{Prefix: keysort.Prefix(s.key(int32(i))), Tag: uint64(i)}
	}
	err := keysort.Sort(s.env.Context, 1, entries, func(e keysort.Entry) []byte { return s.key(int32(e.Tag)) })
	order := make([]int32, min(int64(len(entries)), s.bound))
	for i := range order {
		order[i] = int32(entries[i].Tag)
	}
	if len(order) > 0 && len(order) < len(entries) {
		s.cutoff = bytes.Clone(s.key(order[len(order)-1]))
	}
	return order, err
}

func (s *sorter) trim() error {
	order, err := s.sort()
	if err != nil {
		return err
	}
	kept, encoded, ends := newStore(len(s.rows.columns)), []byte(nil), make([]int, len(order))
	kept.keep(s.account.Space(), s.rows.columns, order)
	for i, row := range order {
		encoded = append(encoded, s.key(row)...)
		ends[i] = len(encoded)
	}
	s.rows, s.encoded, s.ends = kept, encoded, ends
	s.account.Hold(s.rows.rows, s.bytes())
	return nil
}

func (s *sorter) writeRun() error {
	order, err := s.sort()
	if err != nil {
		return err
	}
	out, keys, reader := s.account.NewWriter(), new(types.Vector), storeReader{}
	for rows := range slices.Chunk(order, types.BatchSize) {
		keys.Reset(types.KindBytes, len(rows))
		for i, values := 0, types.Values[string](keys); i < len(rows); i++ {
			values[i] = keys.Arena.Keep(s.key(rows[i])) // They are written before encoded changes.
		}
		batch := reader.gather(&s.rows, rows)
		if err := cmp.Or(s.env.Interrupted(), out.Add(append(batch.Columns, keys), batch.Sel)); err != nil {
			return err
		}
	}
	run, err := out.Finish()
	s.runs = append(s.runs, run)
	s.empty()
	return err
}

// finish ends the input.
func (s *sorter) finish() (err error) {
	if len(s.runs) == 0 {
		s.order, err = s.sort()
		return err
	}
	if err := s.writeRun(); err != nil {
		return err
	}
	s.dropMemory()
	if s.runs, err = spill.ReduceRuns(s.runs, s.account.FanIn(), s.mergeIntoRun); err == nil {
		s.merger, err = s.merge(s.runs, len(s.rows.columns))
	}
	return err
}

func (s *sorter) merge(runs []spill.Tape, columns int) (*merger, error) {
	streams := make([]stream, len(runs))
	for i, run := range runs {
		reader := s.account.NewMergeReader(len(s.rows.columns) + 1)
		reader.Open(run)
		streams[i].next = reader.Next
	}
	return newMerger(streams, columns)
}

func (s *sorter) mergeIntoRun(runs []spill.Tape) (spill.Tape, error) {
	out := s.account.NewWriter()
	merged, err := s.merge(runs, len(s.rows.columns)+1)
	if err == nil {
		err = consumeAll(merged, func(batch *types.Batch) error {
			return cmp.Or(s.env.Interrupted(), out.Add(batch.Columns, batch.Sel))
		})
	}
	if err != nil {
		return spill.Tape{}, err
	}
	freeTapes(s.account.Space(), runs)
	return out.Finish()
}

// next gives the rows after finish, and at their end lets go of them.
func (s *sorter) next(wanted int) (batch *types.Batch, err error) {
	if err := s.env.Interrupted(); err != nil {
		return nil, err
	}
	if rows := s.order[:min(wanted, len(s.order))]; len(rows) > 0 {
		batch, s.order = s.reader.gather(&s.rows, rows), s.order[len(rows):]
	} else if s.merger != nil {
		batch, err = s.merger.next(wanted)
	}
	if batch == nil {
		s.reset()
	}
	return batch, err
}

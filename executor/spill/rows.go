package spill

import (
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// Add writes some rows of the columns, in the order given.
func (w *Writer) Add(columns []*types.Vector, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	bytes := StringBytes(columns, rows)
	for _, v := range columns {
		if v.Kind.Fixed() {
			bytes += len(rows) * v.Kind.Width()
		}
	}
	// Frames smaller than an extent let a merge read many tapes in little memory.
	frames := max(1+bytes/w.account.space.extentSize(), (len(rows)+types.BatchSize-1)/types.BatchSize)
	if frames == 1 || len(rows) == 1 {
		w.buffer = appendFrame(w.buffer, columns, rows)
		return w.recorded(len(rows))
	}
	for some := range slices.Chunk(rows, (len(rows)+frames-1)/frames) {
		if err := w.Add(columns, some); err != nil {
			return err
		}
	}
	return nil
}

// Reader gives back the rows of a tape, in order.
type Reader struct {
	account        *Account
	extents        []extent
	buffer, unread []byte
	batchBytes     int
	batch          types.Batch
	scratch        types.Vector
}

// NewReader returns a reader for tapes of so many columns.
func (a *Account) NewReader(columns int) *Reader {
	return &Reader{account: a, batchBytes: BatchBytes / 4, batch: types.Batch{Columns: types.NewVectors(columns)}}
}

// NewMergeReader is NewReader for one of as many readers as FanIn allows.
func (a *Account) NewMergeReader(columns int) *Reader {
	r := a.NewReader(columns)
	r.batchBytes = a.space.extentSize() / 2
	return r
}

// Open starts on a tape.
func (r *Reader) Open(t Tape) { r.extents, r.unread = t.extents, nil }

// Done reports whether every row has been given.
func (r *Reader) Done() bool { return len(r.unread) == 0 && len(r.extents) == 0 }

// Next returns some rows, or nil at the end. The batch is valid until the next call, but its
// strings are never overwritten.
func (r *Reader) Next() (*types.Batch, error) {
	if r.Done() {
		return nil, nil
	}
	for _, v := range r.batch.Columns {
		v.Resize(0)
	}
	rows := 0
	for bytes := 0; bytes < r.batchBytes && !r.Done(); {
		if err := r.refill(); err != nil {
			return nil, err
		}
		more := frameRows(r.unread)
		if rows+more > types.BatchSize {
			break
		}
		rest, ok := decodeFrame(r.unread, r.batch.Columns, &r.scratch)
		if !ok {
			return nil, errDamaged()
		}
		if slices.ContainsFunc(r.batch.Columns, func(v *types.Vector) bool { return !v.Kind.Fixed() }) {
			r.buffer = nil // Strings point into it.
		}
		rows, bytes, r.unread = rows+more, bytes+len(r.unread)-len(rest), rest
	}
	r.batch.Sel = types.All(rows)
	return &r.batch, nil
}

func (r *Reader) refill() (err error) {
	if len(r.unread) > 0 {
		return nil
	}
	r.buffer, err = r.account.read(r.extents[0], r.buffer)
	r.unread, r.extents = r.buffer, r.extents[1:]
	return err
}

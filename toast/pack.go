package toast

import (
	"context"
	"runtime"
	"slices"

	"github.com/pgcalf/pgcalf/internal/parallel"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

const (
	// Threshold is the size of the largest value that is stored as it is.
	Threshold = 2000
	// MainThreshold is how much a column whose strategy is MAIN keeps in the row.
	MainThreshold = 8000

	chunkSize       = 64 << 10
	chunksPerInsert = 64
	// bytesPerGoroutine is the least work that repays starting one.
	bytesPerGoroutine = 64 << 10
)

// Policy says what becomes of a column's large values.
type Policy struct {
	Method Method
	// Data that is still longer than InlineLimit goes to the table Chunks.
	InlineLimit int
	Chunks      storage.RelID
}

// Pack replaces the given rows of v, each large or packed, by what a new row is to hold. A packed
// value keeps its codec, as in PostgreSQL, but gets chunks of its own.
func (s *Store) Pack(ctx context.Context, tx *storage.Tx, policy Policy, v *types.Vector, rows []int32) error {
	values, packed, total := types.Values[string](v), v.PackedMarks(), 0
	for _, row := range rows {
		total += len(values[row])
	}
	headers := make([]header, len(rows))
	goroutines := min(runtime.GOMAXPROCS(0), total/bytesPerGoroutine)
	err := parallel.For(ctx, goroutines, len(rows), func(scratch *[]byte, i int) (err error) {
		value := values[rows[i]]
		if packed[rows[i]] {
			if policy.Method.codec != nil && Handler(value) != "" {
				headers[i], err = s.load(value)
				return err
			}
			if value, err = s.Expand(value); err != nil {
				return err
			}
		}
		headers[i], err = policy.Method.compress(value, scratch)
		return err
	})
	if err != nil {
		return err
	}
	if err := s.moveOut(ctx, tx, policy, headers); err != nil {
		return err
	}
	for i, h := range headers {
		if packed[rows[i]] = h.handler != "" || h.place == placeChunks; packed[rows[i]] {
			values[rows[i]] = h.encode()
		} else {
			values[rows[i]] = h.body
		}
	}
	return nil
}

// compress leaves the value as it is unless that saves a sixteenth, to pay for every later reading.
func (m Method) compress(value string, scratch *[]byte) (h header, err error) {
	h = header{size: len(value), checksum: checksum(value), body: value}
	if m.codec == nil {
		return h, nil
	}
	if *scratch, err = m.codec.Compress((*scratch)[:0], bytesOf(value), m.options); err != nil {
		return h, pgerr.New(pgerr.SystemError, "compression handler %q failed: %v", m.handler, err)
	}
	if len(*scratch) <= len(value)-len(value)/16 {
		h.handler, h.body = m.handler, string(*scratch)
	}
	return h, nil
}

// moveOut stores the bodies that are too long in chunks, and puts pointers in their place.
func (s *Store) moveOut(ctx context.Context, tx *storage.Tx, policy Policy, headers []header) error {
	var chunks []string
	for _, h := range headers {
		for at := 0; len(h.body) > policy.InlineLimit && at < len(h.body); at += chunkSize {
			chunks = append(chunks, h.body[at:min(at+chunkSize, len(h.body))])
		}
	}
	rows, columns := make([]storage.RowID, 0, len(chunks)), types.NewVectors(1)
	for part := range slices.Chunk(chunks, chunksPerInsert) {
		columns[0].Reset(types.KindBytes, len(part))
		copy(types.Values[string](columns[0]), part)
		err := context.Cause(ctx)
		if err == nil {
			rows, err = s.database.Table(policy.Chunks).Insert(tx, columns, types.All(len(part)), rows)
		}
		if err != nil {
			return err
		}
	}
	for i := range headers {
		if h := &headers[i]; len(h.body) > policy.InlineLimit {
			n := (len(h.body) + chunkSize - 1) / chunkSize
			h.place, h.body = placeChunks, pointer{len(h.body), policy.Chunks, rows[:n]}.encode()
			rows = rows[n:]
		}
	}
	return nil
}

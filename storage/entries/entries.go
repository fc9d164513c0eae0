// Package entries has the lists of (key, row id) that go into and come out of an index.
//
// A run encodes, for each entry, the length of the prefix that its key shares with the one before,
// the rest of the key, and the difference of their row ids.
//
// This package is internal to pgcalf; its API may change.
package entries

import (
	"errors"

	"github.com/pgcalf/pgcalf/storage/wire"
)

// ErrDisorder is what the check of an index says of a block.
var ErrDisorder = errors.New("has entries that are out of order or do not belong there")

const (
	// MaxKeySize is the length of the longest key.
	MaxKeySize = 8191
	// MaxRow is the highest row id.
	MaxRow = 1<<48 - 2
)

// Run is a list of entries in encoded form, which is short when they are sorted. The zero Run is
// empty.
type Run struct {
	data, key []byte
	row       int64
	count     int
}

// Add appends an entry.
func (r *Run) Add(key []byte, row int64) {
	shared := wire.SharedPrefix(r.key, key)
	r.data = wire.AppendSigned(wire.AppendBytes(wire.Append(r.data, shared), key[shared:]), row-r.row)
	r.key, r.row = append(r.key[:shared], key[shared:]...), row
	r.count++
}

// Len is the number of entries.
func (r *Run) Len() int { return r.count }

// Bytes returns the encoded entries.
func (r *Run) Bytes() []byte { return r.data }

// Reset empties the run.
func (r *Run) Reset() { *r = Run{data: r.data[:0], key: r.key[:0]} }

// Read calls visit with each entry of a run, until it fails. A key is valid only during its call.
func Read(run []byte, visit func(key []byte, row int64) error) error {
	r := wire.NewReader(run)
	var key []byte
	for row := int64(0); r.Len() > 0; {
		key = append(key[:r.Int(len(key))], r.Bytes()...)
		if row += r.Signed(); !r.Check(len(key) <= MaxKeySize && row >= 0 && row <= MaxRow) {
			break
		}
		if err := visit(key, row); err != nil {
			return err
		}
	}
	return r.Err()
}

// Batch is the entries that one step of a scan has found.
type Batch struct {
	Rows []int64
	Keys [][]byte // as Rows, if WantKeys

	WantKeys bool
	limit    int
	arena    []byte
}

// Reset empties the batch, and says how many entries it takes.
func (b *Batch) Reset(limit int, wantKeys bool) {
	b.Rows, b.Keys, b.arena, b.limit, b.WantKeys = b.Rows[:0], b.Keys[:0], b.arena[:0], limit, wantKeys
}

// Room is how many more entries the batch takes.
func (b *Batch) Room() int { return b.limit - len(b.Rows) }

// AddKey adds the key that appendKey appends.
func (b *Batch) AddKey(appendKey func(dst []byte) []byte) {
	start := len(b.arena)
	b.arena = appendKey(b.arena)
	b.Keys = append(b.Keys, b.arena[start:len(b.arena):len(b.arena)])
}

// Without deletes some places, given in ascending order, from the entries of a node or page. What
// is left gets new memory if it needs much less.
func Without[T any](list []T, places []int) []T {
	kept := list[:places[0]]
	for i, at := range places {
		end := len(list)
		if i+1 < len(places) {
			end = places[i+1]
		}
		kept = append(kept, list[at+1:end]...)
	}
	if len(kept) < cap(kept)/2 {
		return append(make([]T, 0, len(kept)+len(kept)/4), kept...)
	}
	return kept
}

// Package exclusion makes the keys of an exclusion constraint's index, which is a B-tree whatever its
// method is called, and finds the entries that conflict with one. A key is:
//
//	the image of each column that is compared by =
//	the class (1 byte) and the start of the span of the first that is compared by && or -|-, if any
//	for each column that is not compared by =: a length (uvarint), and its image for <>, or else its value
//
// An image is a length (1 byte) and types.AppendKey, or the SHA-256 of that if it is longer.
//
// Invariants:
//   - Two keys alone tell whether their rows conflict, so a search reads no row.
//   - A span can meet those of one class only if they start within one stretch, which holds few others
//     unless they meet each other. A search thus takes a few descents for each class that is in use. It does not count on
//     entries being disjoint, as those of dead rows and under a deferred constraint are not.
//
// This package is internal to pgcalf; its API may change.
package exclusion

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Scheme is the layout of one index's keys. It serves one goroutine.
type Scheme struct {
	ordered     bool // the index is a B-tree by name too, and has the keys of any other
	equal, rest []column
	placed      int // in rest, or -1

	image, lower, upper []byte
	cursor              storage.Cursor
}

type column struct {
	key   int // its place among the index's
	t     *types.Type
	shape shape // nil for = and <>
}

// New returns the scheme of an index, whose keys have these types.
func New(index *catalog.Index, keys []*types.Type) *Scheme {
	s := &Scheme{ordered: index.Ordered()}
	for i, key := range index.Keys {
		switch c := (column{key: i, t: keys[i]}); key.Operator {
		case "=":
			s.equal = append(s.equal, c)
		case "<>":
			s.rest = append(s.rest, c)
		default:
			c.shape = shapeOf(c.t.Underlying(), key.Operator)
			s.rest = append(s.rest, c)
		}
	}
	s.placed = slices.IndexFunc(s.rest, func(c column) bool { return c.shape != nil })
	return s
}

// AppendKey appends the key of a row, which has a value in each vector. It returns nil if nothing can conflict with the row.
func (s *Scheme) AppendKey(dst []byte, values []*types.Vector, row int32) []byte {
	if slices.ContainsFunc(values, func(v *types.Vector) bool { return v.IsNull(row) }) ||
		slices.ContainsFunc(s.rest, func(c column) bool { return c.shape != nil && values[c.key].Get(row).Str == "" }) {
		return nil
	}
	for _, c := range s.equal {
		dst = s.appendImage(dst, c, values[c.key], row)
	}
	if s.placed >= 0 {
		c := s.rest[s.placed]
		dst = c.shape.appendPlace(dst, values[c.key].Get(row).Str)
	}
	for _, c := range s.rest {
		if c.shape == nil {
			dst = s.appendImage(dst, c, values[c.key], row)
			continue
		}
		value := values[c.key].Get(row).Str
		dst = append(binary.AppendUvarint(dst, uint64(len(value))), value...)
	}
	return dst
}

func (s *Scheme) appendImage(dst []byte, c column, v *types.Vector, row int32) []byte {
	if s.image = types.AppendKey(s.image[:0], c.t, v, row, types.Order{}); len(s.image) >= sha256.Size {
		sum := sha256.Sum256(s.image)
		s.image = append(s.image[:0], sum[:]...)
	}
	return append(append(dst, byte(len(s.image))), s.image...)
}

// cut returns the field that b starts with, and what follows it.
func cut(b []byte) (field, rest []byte) {
	size, n := binary.Uvarint(b)
	return b[n:][:size], b[n:][size:]
}

// Group returns the start of a key, which all that conflict with it share. The key has no included columns.
func (s *Scheme) Group(key []byte) []byte {
	if s.ordered {
		return key
	}
	rest := key
	for range s.equal {
		_, rest = cut(rest)
	}
	return key[:len(key)-len(rest)]
}

// fields returns the part of a key that has the columns of rest.
func (s *Scheme) fields(key, group []byte) []byte {
	if s.placed < 0 {
		return key[len(group):]
	}
	return key[len(group)+s.rest[s.placed].shape.placeSize():]
}

func (s *Scheme) conflict(a, b []byte) bool {
	for _, c := range s.rest {
		var x, y []byte
		x, a = cut(a)
		y, b = cut(b)
		if c.shape == nil && bytes.Equal(x, y) || c.shape != nil && !c.shape.meet(string(x), string(y)) {
			return false
		}
	}
	return true
}

// past returns the least key above all that start with prefix, in its place. That is nil if there is none.
func past(prefix []byte) []byte {
	if prefix = bytes.TrimRight(prefix, "\xff"); len(prefix) == 0 {
		return nil
	}
	prefix[len(prefix)-1]++
	return prefix
}

// A Visitor is shown an entry, whose key is valid only during the call. It says whether the search is over.
type Visitor func(key []byte, row storage.RowID) (found bool, err error)

// Search visits the entries that conflict with a key, whatever has become of their rows.
func (s *Scheme) Search(index *storage.Index, key []byte, visit Visitor) error {
	group := s.Group(key)
	own := s.fields(key, group)
	matching := func(other []byte, row storage.RowID) (bool, error) {
		if !s.conflict(own, s.fields(other, group)) {
			return false, nil
		}
		return visit(other, row)
	}
	if s.placed >= 0 {
		return s.searchClasses(index, group, own, matching)
	}
	s.upper = append(s.upper[:0], group...)
	lower := group
	if len(s.rest) > 0 { // Leave out those whose first column under <> is the same.
		_, others := cut(own)
		same := key[:len(key)-len(others)]
		if found, err := s.scan(index, group, same, matching); found || err != nil {
			return err
		}
		s.lower = append(s.lower[:0], same...)
		lower = past(s.lower)
	}
	_, err := s.scan(index, lower, past(s.upper), matching)
	return err
}

func (s *Scheme) searchClasses(index *storage.Index, group, fields []byte, visit Visitor) error {
	var field []byte
	for range s.placed + 1 {
		field, fields = cut(fields)
	}
	shape, value := s.rest[s.placed].shape, string(field)
	for class := byte(0); ; class++ {
		s.lower = append(append(s.lower[:0], group...), class)
		index.Seek(&s.cursor, s.lower, nil, false)
		_, next, err := s.cursor.Next(1, true)
		if err != nil || len(next) == 0 || !bytes.HasPrefix(next[0], group) {
			return err
		}
		class = next[0][len(group)]
		s.lower[len(group)] = class
		s.lower, s.upper = shape.appendStretch(s.lower, append(s.upper[:0], s.lower...), class, value)
		if found, err := s.scan(index, s.lower, past(s.upper), visit); found || err != nil {
			return err
		}
	}
}

func (s *Scheme) scan(index *storage.Index, lower, upper []byte, visit Visitor) (found bool, err error) {
	const entriesAtOnce = 16
	for index.Seek(&s.cursor, lower, upper, false); ; {
		rows, keys, err := s.cursor.Next(entriesAtOnce, true)
		for i := 0; i < len(rows) && err == nil && !found; i++ {
			found, err = visit(keys[i], rows[i])
		}
		if found || err != nil || len(rows) < entriesAtOnce {
			return found, err
		}
	}
}

package hashtable

import (
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// Index finds the rows of a join's inner side that have a given key. It never changes.
type Index struct {
	// Keys are numbered by ranks or by groups. With neither there are no key columns.
	ranks   *ranks
	groups  *Groups
	filters []*KeyFilter // for each key column of integers

	rows   []int32 // ordered by the numbers of their keys
	starts []int32 // in rows, for each number and one more; nil if no key repeats
}

// NewIndex indexes the first n rows of the key columns, leaving out those with a NULL.
func NewIndex(keys []*types.Vector, n int) *Index {
	rows := firstRows(n)
	rows = WithoutNulls(keys, rows, rows)
	x := &Index{filters: make([]*KeyFilter, len(keys))}
	if len(keys) == 0 || len(rows) == 0 {
		x.rows, x.starts = rows, []int32{0, int32(len(rows))}
		return x
	}
	kinds := make([]types.Kind, len(keys))
	for i, key := range keys {
		if kinds[i] = key.Kind; isInteger(key.Kind) {
			x.filters[i] = NewKeyFilter(key, rows)
		}
	}
	numbers, count := make([]int32, 0, len(rows)), 0
	if f := x.filters[0]; len(keys) == 1 && f != nil && f.exact {
		x.ranks, count = newRanks(f)
		numbers = numbers[:len(rows)]
		x.ranks.number(keys[0], rows, numbers)
	} else {
		x.groups = NewGroups(kinds, false)
		x.groups.reserve(len(rows))
		var scratch Scratch
		for chunk := range slices.Chunk(rows, types.BatchSize) {
			some, _ := x.groups.Insert(keys, chunk, &scratch)
			numbers = append(numbers, some...)
		}
		count = x.groups.Len()
	}
	x.arrange(rows, numbers, count)
	return x
}

// arrange sorts the rows by their keys' numbers, by counting.
func (x *Index) arrange(rows, numbers []int32, count int) {
	x.rows = make([]int32, len(rows))
	if count == len(rows) {
		for i, number := range numbers {
			x.rows[number] = rows[i]
		}
		return
	}
	x.starts = make([]int32, count+1)
	for _, number := range numbers {
		x.starts[number]++
	}
	for i := range count {
		x.starts[i+1] += x.starts[i]
	}
	for i, number := range slices.Backward(numbers) {
		x.starts[number]--
		x.rows[x.starts[number]] = rows[i]
	}
}

// Empty reports whether no row can match.
func (x *Index) Empty() bool { return len(x.rows) == 0 }

// Bytes is the memory that the index takes.
func (x *Index) Bytes() int {
	bytes := 4 * (len(x.rows) + len(x.starts))
	if x.groups != nil {
		return bytes + x.groups.Bytes()
	}
	if x.ranks != nil {
		bytes += 12 * len(x.ranks.words)
	}
	return bytes
}

// IndexBytes is about the memory that an index of so many rows and key columns takes.
func IndexBytes(rows, keys int) int { return rows * (4 + 12*keys) }

// Filter returns the filter of a key column of integers, or nil if the index is empty.
func (x *Index) Filter(key int) *KeyFilter { return x.filters[key] }

// Probe returns the rows of sel whose key is in the index, and the numbers of those keys.
func (x *Index) Probe(keys []*types.Vector, sel types.Selection, s *Scratch) (matched types.Selection, numbers []int32) {
	if x.Empty() {
		return nil, nil
	}
	s.matched = resized(s.matched, len(sel))
	sel = WithoutNulls(keys, sel, s.matched)
	for i, filter := range x.filters {
		if filter != nil {
			sel = filter.Select(keys[i], sel, s.matched)
		}
	}
	if x.groups == nil {
		if s.numbers = resized(s.numbers, len(sel)); x.ranks == nil {
			clear(s.numbers)
		} else {
			x.ranks.number(keys[0], sel, s.numbers)
		}
		return sel, s.numbers
	}
	numbers, n := x.groups.Find(keys, sel, s), 0
	for i, number := range numbers {
		s.matched[n], numbers[n] = sel[i], number
		n += int(uint32(^number) >> 31)
	}
	return s.matched[:n], numbers[:n]
}

// Rows returns the rows that have the key with a number.
func (x *Index) Rows(number int32) []int32 {
	if x.starts == nil {
		return x.rows[number : number+1]
	}
	return x.rows[x.starts[number]:x.starts[number+1]]
}

// UniqueRows returns the one row of each number, or nil if some key repeats.
func (x *Index) UniqueRows() []int32 {
	if x.starts == nil {
		return x.rows
	}
	return nil
}

// WithoutNulls returns the rows that are NULL in none of the vectors: rows itself, or a part of
// buffer, which is as long as rows and may be the same memory.
func WithoutNulls(vectors []*types.Vector, rows, buffer []int32) []int32 {
	for _, v := range vectors {
		if v.HasNulls() {
			kept := buffer[:0]
			for _, row := range rows {
				if !v.Nulls[row] {
					kept = append(kept, row)
				}
			}
			rows = kept
		}
	}
	return rows
}

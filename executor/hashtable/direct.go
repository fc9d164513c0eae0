package hashtable

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// direct numbers the values of one integer column by their place in an array, for as long as they
// lie close together. Ids mostly do, and neighbours then stay neighbours in memory.
type direct struct {
	inUse   bool
	least   int64
	numbers []int32 // one more than the number of each value from least on, or 0
	null    int32   // likewise
	// affordable is how long the array may be when it takes more memory than hashing would.
	affordable int
}

func isInteger(kind types.Kind) bool { return kind >= types.KindInt16 && kind <= types.KindInt64 }

func (d *direct) reset(inUse bool) {
	if cap(d.numbers) > keptSlots {
		d.numbers = nil
	}
	*d = direct{inUse: inUse, numbers: d.numbers[:0], affordable: math.MaxInt}
}

// searchDirect reports false, having changed nothing, if the rows' values lie too far apart.
func (g *Groups) searchDirect(v *types.Vector, rows []int32, s *Scratch, insert bool) bool {
	switch v.Kind {
	case types.KindInt16:
		return searchDirect(g, types.Values[int16](v), v.Nulls, rows, s, insert)
	case types.KindInt32:
		return searchDirect(g, types.Values[int32](v), v.Nulls, rows, s, insert)
	}
	return searchDirect(g, types.Values[int64](v), v.Nulls, rows, s, insert)
}

func searchDirect[T integer](g *Groups, values []T, nulls []bool, rows []int32, s *Scratch, insert bool) bool {
	d := &g.direct
	if insert {
		present := rows
		if len(nulls) > 0 {
			present = slices.DeleteFunc(append(s.numbers[:0], rows...), func(row int32) bool { return nulls[row] })
		}
		if r := rangeOf(values, present); r.count > 0 && !d.cover(r.least, r.most, g.Len()+len(rows)) {
			return false
		}
	}
	least, known, numbers := d.least, d.numbers, s.numbers[:len(rows)]
	var outside int32
	for i, row := range rows {
		place := &outside
		if offset := uint64(int64(values[row]) - least); len(nulls) > 0 && nulls[row] {
			place = &d.null
		} else if offset < uint64(len(known)) {
			place = &known[offset]
		}
		if *place == 0 && insert {
			g.count++
			*place, s.added = g.count, append(s.added, row)
		}
		numbers[i] = *place - 1
	}
	return true
}

// cover widens the array to take the values from least to most, unless it would then be too empty
// for so many keys.
func (d *direct) cover(least, most int64, keys int) bool {
	const farthest = 1 << 61 // from zero, so that no distance overflows
	if least < -farthest || most > farthest {
		return false
	}
	old := int64(len(d.numbers))
	if old == 0 {
		d.least = least
	}
	below, above := max(0, d.least-least), max(0, most-(d.least+old-1))
	if below == 0 && above == 0 {
		return true
	}
	if old+below+above > int64(min(max(32*keys, min(256*keys, 1<<20)), max(4*keys, d.affordable))) {
		return false
	}
	if old == 0 {
		d.numbers = resized(d.numbers, int(above))
		clear(d.numbers)
		return true
	}
	// Growing in proportion keeps the copying linear.
	if below > 0 {
		below = max(below, old/2)
	}
	if above > 0 {
		above = max(above, old)
	}
	grown := make([]int32, below+old+above)
	copy(grown[below:], d.numbers)
	d.numbers, d.least = grown, d.least-below
	return true
}

// leaveDirect hashes the keys so far, in the order of their numbers.
func (g *Groups) leaveDirect(kind types.Kind) {
	keys := new(types.Vector)
	keys.Reset(kind, g.Len())
	for offset, number := range g.direct.numbers {
		if number > 0 {
			keys.Set(number-1, types.IntValue(g.direct.least+int64(offset)))
		}
	}
	if g.direct.null > 0 {
		keys.SetNull(g.direct.null - 1)
	}
	g.direct, g.count = direct{}, 0
	var scratch Scratch
	for rows := range slices.Chunk(firstRows(keys.Len()), types.BatchSize) {
		g.Insert([]*types.Vector{keys}, rows, &scratch)
	}
}

func firstRows(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

package spill

import (
	"hash/maphash"
	"math/bits"

	"github.com/pgcalf/pgcalf/types"
)

// MaxFanOut is the most partitions that rows are split into at once.
const MaxFanOut = 32

// FanOut is how many partitions to make of some rows, if fitting of them filled the memory.
func FanOut(rows, fitting int) int { return min(2+2*rows/max(fitting, 1), MaxFanOut) }

// Partitioner deals rows out to tapes by a hash of their keys. All the partitioners of a space that
// have the same level and number of tapes send equal keys to the same one, in the order given.
type Partitioner struct {
	// ScattersNulls deals rows with a NULL key out evenly, for a join, where they match nothing.
	ScattersNulls bool

	seed      maphash.Seed
	level     uint64
	writers   []Writer
	rows      [][]int32 // of the current batch, for each tape
	hashes    []uint64
	scattered uint64
}

// NewPartitioner starts n tapes. The rows of a partition are split again with the next level.
func (a *Account) NewPartitioner(n, level int) *Partitioner {
	p := &Partitioner{seed: a.space.seed, level: uint64(level), writers: make([]Writer, n), rows: make([][]int32, n), hashes: make([]uint64, types.BatchSize)}
	for i := range p.writers {
		p.writers[i] = a.NewWriter()
	}
	return p
}

// Add writes at most a batch of rows of the columns. The keys are canonical.
func (p *Partitioner) Add(keys, columns []*types.Vector, rows []int32) error {
	for tape, some := range p.Divide(keys, rows) {
		if err := p.AddTo(tape, columns, some); err != nil {
			return err
		}
	}
	return nil
}

// Divide returns the rows that Add would write to each tape, until the next call.
func (p *Partitioner) Divide(keys []*types.Vector, rows []int32) [][]int32 {
	for i := range p.rows {
		p.rows[i] = p.rows[i][:0]
	}
	for i, hash := range p.hash(keys, rows) {
		tape, _ := bits.Mul64(hash, uint64(len(p.writers)))
		p.rows[tape] = append(p.rows[tape], rows[i])
	}
	return p.rows
}

// AddTo writes rows that Divide has chosen a tape for.
func (p *Partitioner) AddTo(tape int, columns []*types.Vector, rows []int32) error {
	return p.writers[tape].Add(columns, rows)
}

func (p *Partitioner) hash(keys []*types.Vector, rows []int32) []uint64 {
	hashes, start := p.hashes[:len(rows)], maphash.Comparable(p.seed, p.level)
	for i := range hashes {
		hashes[i] = start
	}
	for _, v := range keys {
		switch v.Kind.Width() {
		case 1:
			hashIntegers(hashes, v.Bytes(), v.Nulls, rows)
		case 2:
			hashIntegers(hashes, types.Values[int16](v), v.Nulls, rows)
		case 4:
			hashIntegers(hashes, types.Values[int32](v), v.Nulls, rows)
		case 8:
			hashIntegers(hashes, types.Values[int64](v), v.Nulls, rows)
		default:
			values := types.Values[string](v)
			for i, row := range rows {
				if !v.IsNull(row) {
					hashes[i] = mix(hashes[i], maphash.String(p.seed, values[row]))
				}
			}
		}
		if p.ScattersNulls && v.HasNulls() {
			for i, row := range rows {
				if v.Nulls[row] {
					p.scattered++
					hashes[i] = mix(start, p.scattered)
				}
			}
		}
	}
	return hashes
}

func hashIntegers[T uint8 | int16 | int32 | int64](hashes []uint64, values []T, nulls []bool, rows []int32) {
	for i, row := range rows {
		if len(nulls) == 0 || !nulls[row] {
			hashes[i] = mix(hashes[i], uint64(values[row]))
		}
	}
}

// mix has two rounds, so that the keys which one level brings together look random to the next.
func mix(hash, word uint64) uint64 {
	high, low := bits.Mul64(hash^word, 0xA0761D6478BD642F)
	high, low = bits.Mul64(high^low, 0xE7037ED1A0B428DB)
	return high ^ low
}

// Finish returns the tapes.
func (p *Partitioner) Finish() (tapes []Tape, err error) {
	tapes = make([]Tape, len(p.writers))
	for i := range p.writers {
		if tapes[i], err = p.writers[i].Finish(); err != nil {
			return nil, err
		}
	}
	return tapes, nil
}

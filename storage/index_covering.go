package storage

import (
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/pgcalf/pgcalf/types"
)

// The key of an entry may end with a payload of verbatim values, which has no part in whether it is
// unique. A tree checks only whole keys, so those who insert such a key take turns by its first part.

// keyLocks are taken inside the gate, and before an index's own locks. Exclusively takes those of other indexes outside it.
type keyLocks [16]sync.Mutex

// pastPayloads appends the least key above those that are key and any payload.
func pastPayloads(dst, key []byte) []byte { return append(append(dst, key...), types.AboveVerbatim) }

func (x *Index) keyLock(key []byte) *sync.Mutex {
	if x.keyLocks.Load() == nil {
		x.keyLocks.CompareAndSwap(nil, new(keyLocks))
	}
	locks := x.keyLocks.Load()
	return &locks[xxhash.Sum64(key)%uint64(len(locks))]
}

// insertCovering is btree.Tree.InsertUnique for an entry with a payload. It returns the rivals' keys too.
func (x *Index) insertCovering(tx *Tx, e Entry, cleared []RowID) (rivals []RowID, keys [][]byte, err error) {
	key := e.UniquePart()
	mu := x.keyLock(key)
	mu.Lock()
	defer mu.Unlock()
	cursor := Cursor{Usage: &tx.usage.Blocks}
	for x.Seek(&cursor, key, pastPayloads(nil, key), false); ; {
		rows, found, err := cursor.Next(types.BatchSize, true)
		if err != nil {
			return nil, nil, err
		}
		for i, row := range rows {
			if _, isCleared := slices.BinarySearch(cleared, row); row != e.Row && !isCleared {
				rivals, keys = append(rivals, row), append(keys, slices.Clone(found[i]))
			}
		}
		if len(rows) < types.BatchSize {
			break
		}
	}
	if rivals != nil {
		return rivals, keys, nil
	}
	return nil, nil, x.structure.Insert(e.Key, e.Row, &tx.usage.Blocks)
}

package txn

import (
	"sync"
	"sync/atomic"
)

const firstPosition Position = 1

const blockRecords = 128 // about 16 KiB

// UndoLog is an append-only sequence of records, whose old end is dropped as the horizon moves.
// Reading it takes no lock.
type UndoLog[R any] struct {
	mu         sync.Mutex
	start, end atomic.Uint64
	directory  atomic.Pointer[directory[R]]
}

// directory lists the blocks from number first on. Its successors share its array.
type directory[R any] struct {
	first  uint64
	blocks []*[blockRecords]R
}

func (u *UndoLog[R]) init() {
	u.start.Store(uint64(firstPosition))
	u.end.Store(uint64(firstPosition))
	u.directory.Store(new(directory[R]))
}

// End is the position of the next record.
func (u *UndoLog[R]) End() Position { return Position(u.end.Load()) }

// Len is the number of records kept.
func (u *UndoLog[R]) Len() int {
	start := u.start.Load()
	return int(u.end.Load() - start)
}

// Add returns a new, zero record, which the caller fills before it tells anybody the position.
func (u *UndoLog[R]) Add() (Position, *R) {
	u.mu.Lock()
	defer u.mu.Unlock()
	p := u.end.Add(1) - 1
	if d := u.directory.Load(); p/blockRecords == d.first+uint64(len(d.blocks)) {
		u.directory.Store(&directory[R]{d.first, append(d.blocks, new([blockRecords]R))})
	}
	return Position(p), u.At(Position(p))
}

// At returns the record at a position that is not below the horizon.
func (u *UndoLog[R]) At(p Position) *R {
	d := u.directory.Load()
	return &d.blocks[uint64(p)/blockRecords-d.first][p%blockRecords]
}

func (u *UndoLog[R]) trim(horizon Position) {
	if uint64(horizon) <= u.start.Load() {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	start := u.start.Load()
	if uint64(horizon) <= start {
		return
	}
	last := uint64(horizon) / blockRecords
	if d := u.directory.Load(); last > d.first {
		clear(d.blocks[:last-d.first])
		u.directory.Store(&directory[R]{last, d.blocks[last-d.first:]})
		start = last * blockRecords
	}
	// One record may hold many old values, so those in the block that stays go too.
	var none R
	for p := Position(start); p < horizon; p++ {
		*u.At(p) = none
	}
	u.start.Store(uint64(horizon))
}

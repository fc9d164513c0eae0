package storage

import (
	"context"
	"time"
	"unsafe"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/types"
)

// Horizon is a moment before which every change is visible to every snapshot.
type Horizon = txn.Position

// Vacuum frees the rows of a table that no snapshot can see, in passes. A pass is Scan of some
// blocks in order, Sweep of every index, Release of those blocks, and Forget. Only calls of Sweep
// may be concurrent. The caller holds a lock that keeps out index builds.
type Vacuum struct {
	table   *Table
	horizon Horizon
	tx      *Tx

	doomed []*slotSet // by number from first on; nil where there is nothing to free
	first  int
	memory int
}

const (
	doomedBlockSize = int(unsafe.Sizeof(slotSet{}))
	pointerSize     = int(unsafe.Sizeof(uintptr(0)))
)

// MaxDoomedRows is the most rows that a pass can collect in so many bytes.
func MaxDoomedRows(memory int) int64 {
	return int64(memory/(doomedBlockSize+pointerSize)) * block.MaxRows
}

// VacuumStep is a piece of a vacuum's work.
type VacuumStep struct {
	Bytes   int64 // that it went over
	Changed bool
	Usage   TxUsage
	// Rows counts the dead rows that Scan collected, and Kept those that it could not.
	Rows, Kept int64
}

// StartVacuum waits for the table's other vacuums. The caller must Close the result.
func (t *Table) StartVacuum() *Vacuum {
	t.vacuuming.Lock()
	return &Vacuum{table: t, horizon: t.engine.txns.Horizon(), tx: t.newVacuumTx(t.Bytes())}
}

// newVacuumTx returns a transaction that only carries records, since vacuum is not undone. It
// borrows the blocks of a relation of that size if they would flood the cache.
func (t *Table) newVacuumTx(size int64) *Tx {
	tx := t.database.NewTx()
	if t.engine.cache.Floods(size) {
		tx.usage.Blocks.Borrowed = new(cache.Borrowed)
	}
	return tx
}

// endStep returns the blocks that a step borrowed, and notes what it used.
func (tx *Tx) endStep(step *VacuumStep) {
	tx.usage.Blocks.Return()
	step.Usage, tx.usage = tx.usage, TxUsage{Blocks: Usage{Borrowed: tx.usage.Blocks.Borrowed}}
}

// Close ends the vacuum, at any point.
func (v *Vacuum) Close() { v.table.vacuuming.Unlock() }

// Horizon is the moment before which rows must have died to be freed.
func (v *Vacuum) Horizon() Horizon { return v.horizon }

// HasRoom reports whether the pass can Scan another block and still take at most so many bytes.
// An empty one always can.
func (v *Vacuum) HasRoom(memory int) bool {
	return v.memory == 0 || v.memory+doomedBlockSize+pointerSize <= memory
}

// Forget ends a pass.
func (v *Vacuum) Forget() { v.doomed, v.memory = nil, 0 }

// Scan collects the rows of the pass's next block. It reads only the block's head, and unless told
// to always, only if that has a dead row.
func (v *Vacuum) Scan(number int, always bool) (step VacuumStep, err error) {
	if len(v.doomed) == 0 {
		v.first = number
	}
	var found *slotSet
	if p := v.table.block(number); always || p.dead.Load() > 0 {
		found, err = v.findDoomed(p, &step)
		v.tx.endStep(&step)
	}
	if v.doomed, v.memory = append(v.doomed, found), v.memory+pointerSize; found != nil {
		v.memory += doomedBlockSize
	}
	return step, err
}

func (v *Vacuum) findDoomed(p *tableBlock, step *VacuumStep) (*slotSet, error) {
	p.Latch.RLock()
	defer p.Latch.RUnlock()
	found := new(slotSet)
	b, err := p.read(nil, true, &v.tx.usage.Blocks)
	if err != nil {
		return nil, err
	}
	for slot := range int32(b.Rows()) {
		if b.State(slot) == block.Dead && b.Undo(slot) < v.horizon {
			found.add(slot)
			step.Rows++
		}
	}
	if step.Bytes, step.Kept = p.Summary().Size(), int64(p.dead.Load())-step.Rows; step.Rows == 0 {
		return nil, nil
	}
	return found, nil
}

// dooms reports whether the pass will free a row.
func (v *Vacuum) dooms(row RowID) bool {
	number, slot := SplitRowID(row)
	i := number - v.first
	return uint(i) < uint(len(v.doomed)) && v.doomed[i] != nil && v.doomed[i].has(slot)
}

// Sweep removes the entries of the pass's rows from an index. It calls pace after each step, with no
// latch held, and stops at its error.
func (v *Vacuum) Sweep(x *Index, pace func(VacuumStep) error) error {
	tx := v.table.newVacuumTx(x.Bytes())
	return x.sweep(tx, v.table, v.dooms, func(step VacuumStep) error {
		tx.endStep(&step)
		return pace(step)
	})
}

// Release frees the pass's rows in a block, once every index has been swept.
func (v *Vacuum) Release(number int) (step VacuumStep, err error) {
	doomed := v.doomed[number-v.first]
	if doomed == nil {
		return step, nil
	}
	slots := doomed.appendTo(v.tx.slots[:0])
	v.tx.slots, step.Changed = slots, true
	step.Bytes, err = v.table.block(number).release(v.tx, slots)
	v.tx.endStep(&step)
	return step, err
}

// release frees slots whose entries are gone, and returns the size that the block had.
func (p *tableBlock) release(tx *Tx, slots types.Selection) (size int64, err error) {
	t := p.table
	if err := t.enter(tx); err != nil {
		return 0, err
	}
	defer t.engine.leave(&err)
	t.inserting.Lock()
	defer t.inserting.Unlock()
	p.Latch.Lock()
	defer p.Latch.Unlock()
	b, err := p.whole(&tx.usage.Blocks)
	if err != nil {
		return 0, err
	}
	size = p.Summary().Size()
	p.applyVacuum(b, slots, &tx.usage.Blocks)
	tx.logRows(recordVacuum, p, slots, nil)
	return size, nil
}

// VisibleBlocks counts the blocks that have no dead row, and no change that some snapshot misses.
func (t *Table) VisibleBlocks() (n int) {
	horizon := t.engine.txns.Horizon()
	for number := range t.Blocks() {
		if p := t.block(number); p.dead.Load() == 0 && txn.Position(p.newest.Load()) < horizon {
			n++
		}
	}
	return n
}

// HasDeadRows reports whether a vacuum might find something in any table.
func (d *Database) HasDeadRows() bool {
	for _, r := range d.relations.each {
		if t, ok := r.(*Table); ok && t.DeadRows() > 0 {
			return true
		}
	}
	return false
}

// WhenHorizonPasses calls notify once, as soon as a vacuum would get a later horizon. It may run
// on any goroutine, and must not use the Engine.
func (e *Engine) WhenHorizonPasses(h Horizon, notify func()) { e.txns.WhenHorizonPasses(h, notify) }

// AwaitSettled reports whether every snapshot sees the same rows in the table, or comes to within
// the time. The caller holds no snapshot, and a lock that keeps out the table's writers.
func (t *Table) AwaitSettled(ctx context.Context, patience time.Duration) (bool, error) {
	const interval = 5 * time.Millisecond
	txns, newest := t.engine.txns, t.newest()
	now, deadline := txns.Now(), time.Now().Add(patience)
	for newest >= txns.Horizon() && !txns.Outlived(now) {
		if err := context.Cause(ctx); err != nil || !time.Now().Before(deadline) {
			return false, err
		}
		time.Sleep(interval)
	}
	return true, t.database.NewTx().logNote(recordSettled, t.ref())
}

// newest is the position of the table's newest change.
func (t *Table) newest() (newest txn.Position) {
	for number := range t.Blocks() {
		newest = max(newest, txn.Position(t.block(number).newest.Load()))
	}
	return newest
}

// Backdate runs fill, whose insertions every snapshot will see, however old. The table is new, and
// known only to the transaction that fills it.
func (t *Table) Backdate(fill func() error) error {
	t.backdating = true
	defer func() { t.backdating = false }()
	return fill()
}

package executor

import (
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/hashtable"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// A groupTable numbers the groups of an aggregate or a set operation. Once it is full it takes no
// new group, and sets the rows of those aside in partitions, each for a later pass. So all the rows
// of a group come in one pass, and in their order.
type groupTable struct {
	account spill.Account
	groups  *hashtable.Groups
	scratch hashtable.Scratch
	kept    store // the first row of each group

	full    bool
	present []int32
	absent  []int32
	aside   [2]*spill.Partitioner // for each input, once the table is full
	current partition
	pending []partition
	scans   [2]tapeScan // of current

	partitions, onDisk int // how many there have been, and their bytes at present
}

// A partition has some rows of each input.
type partition struct {
	tapes [2]spill.Tape
	level int
}

func (w *worker) newGroupTable(n plan.Node, counters *explain.Counters, kinds []types.Kind, keptColumns int) *groupTable {
	t := &groupTable{account: w.newAccount(counters), groups: hashtable.NewGroups(kinds, true), kept: newStore(keptColumns)}
	for side, input := range n.Info().Inputs {
		t.scans[side] = w.newTapeScan(counters, len(input.Info().Output))
	}
	return t
}

// confine fits a table that is empty to the budget.
func confine(groups *hashtable.Groups, account *spill.Account) {
	if groups.Len() == 0 && account.Space().Bounded() {
		groups.Confine(account.Room())
	}
}

// insert takes a batch of the first input. It returns the rows that are for this pass with the
// numbers of their groups, and the first rows of new groups, which the caller keeps.
func (t *groupTable) insert(keys []*types.Vector, batch *types.Batch) (sel types.Selection, numbers, added []int32, err error) {
	if t.full {
		sel, numbers, err = t.find(0, keys, batch)
		return sel, numbers, nil, err
	}
	confine(t.groups, &t.account)
	numbers, added = t.groups.Insert(keys, batch.Sel, &t.scratch)
	return batch.Sel, numbers, added, nil
}

// find is insert for rows that start no group.
func (t *groupTable) find(side int, keys []*types.Vector, batch *types.Batch) (sel types.Selection, numbers []int32, err error) {
	numbers = t.groups.Find(keys, batch.Sel, &t.scratch)
	t.present, t.absent = t.present[:0], t.absent[:0]
	for i, row := range batch.Sel {
		if numbers[i] == hashtable.Absent {
			t.absent = append(t.absent, row)
		} else {
			numbers[len(t.present)], t.present = numbers[i], append(t.present, row)
		}
	}
	if side == 0 && t.aside[0] == nil && len(t.absent) > 0 {
		n := spill.MaxFanOut
		if t.current.level > 0 {
			n = spill.FanOut(t.current.tapes[0].Rows, t.groups.Len())
		}
		t.aside = [2]*spill.Partitioner{t.account.NewPartitioner(n, t.current.level), t.account.NewPartitioner(n, t.current.level)}
	}
	if t.aside[side] != nil {
		err = t.aside[side].Add(keys, batch.Columns, t.absent)
	}
	return t.present, numbers[:len(t.present)], err
}

// measure returns the bytes held, given those of the groups' states, and notes if they are too many.
func (t *groupTable) measure(states int) int {
	bytes := t.groups.Bytes() + t.kept.bytes() + states
	t.full = !t.account.Hold(t.groups.Len(), bytes) || t.full
	return bytes
}

// endPass follows the last row of a pass, and returns the bytes that were then on disk.
func (t *groupTable) endPass() (onDisk int, err error) {
	var tapes [2][]spill.Tape
	for side := 0; side < 2 && t.aside[side] != nil; side++ {
		if tapes[side], err = t.aside[side].Finish(); err != nil {
			return 0, err
		}
	}
	for i, first := range tapes[0] {
		if p := (partition{[2]spill.Tape{first, tapes[1][i]}, t.current.level + 1}); first.Rows > 0 {
			t.pending, t.partitions, t.onDisk = append(t.pending, p), t.partitions+1, t.onDisk+first.Bytes
		} else {
			t.free(&p)
		}
	}
	onDisk, t.aside = t.onDisk, [2]*spill.Partitioner{}
	t.free(&t.current)
	return onDisk, nil
}

func (t *groupTable) free(p *partition) {
	t.onDisk -= p.tapes[0].Bytes
	t.account.Space().Free(&p.tapes[0])
	t.account.Space().Free(&p.tapes[1])
}

// startPass points the scans at another partition, if there is one.
func (t *groupTable) startPass() bool {
	last := len(t.pending) - 1
	if last < 0 {
		return false
	}
	t.current, t.pending = t.pending[last], t.pending[:last]
	for side, tape := range t.current.tapes {
		t.scans[side].start(tape)
	}
	return true
}

// forget empties the table between passes.
func (t *groupTable) forget() {
	t.groups.Reset()
	t.kept.reset()
	t.account.Release()
	t.full = false
}

// dropPartitions gives up the passes that are left.
func (t *groupTable) dropPartitions() {
	if t.partitions == 0 && t.aside[0] == nil {
		return
	}
	for i := range t.pending {
		t.free(&t.pending[i])
	}
	t.scans[0].close()
	t.scans[1].close()
	t.aside, t.current, t.pending, t.partitions, t.onDisk = [2]*spill.Partitioner{}, partition{}, nil, 0, 0
}

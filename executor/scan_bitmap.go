package executor

import (
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/executor/bitmap"
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// bitmapHeapScan reads the rows that its input marks. Of the copies of a partial scan, the first to
// need the marks makes them, and all claim their blocks as they go.
type bitmapHeapScan struct {
	scan
	node    *plan.BitmapHeapScan
	input   *marking
	account spill.Account
	table   *storage.Table
	marks   *marks
	own     marks // of a scan that is not partial

	rows, rest []storage.RowID // of the blocks claimed, and those of them that are yet to be fetched
	lossy      int             // a block that is claimed and comes after those, or -1
	view       storage.View
	inView     bool // the pending rows are those of view
}

type marks struct {
	mu      sync.Mutex
	made    atomic.Bool
	set     bitmap.Set
	blocks  int
	claimed atomic.Int64
}

func (w *worker) newBitmapHeapScan(n *plan.BitmapHeapScan, counters *explain.Counters) *bitmapHeapScan {
	s := &bitmapHeapScan{scan: w.newScan(&n.Scan, counters, n.Recheck...), node: n, input: w.newMarking(n.Input()), account: w.newAccount(counters)}
	first := n.Input()
	for len(first.Info().Inputs) > 0 {
		first = first.Info().Input()
	}
	s.counted = first.(*plan.BitmapIndexScan).Index.OID
	return s
}

func (s *bitmapHeapScan) open() error {
	s.restart()
	s.table, s.view.Usage = s.Database.Table(s.node.Table.Relation.Storage), s.usage
	s.rest, s.lossy, s.marks = nil, -1, &s.own
	s.own.made.Store(false)
	if s.node.Workers > 0 { // Other copies may go on after this one has closed.
		s.marks = sharedState(s.worker, s.node, new(marks))
	}
	return nil
}

// keptMarks is the most bytes of a bitmap that an operator keeps for the next statement.
const keptMarks = 64 << 10

func forget(set *bitmap.Set) {
	if set.Bytes() > keptMarks {
		*set = bitmap.Set{}
	}
}

func (s *bitmapHeapScan) close() {
	s.scan.close()
	s.input.close()
	s.account.Release()
	s.marks = nil
	forget(&s.own.set)
}

func (s *bitmapHeapScan) makeMarks() error {
	m := s.marks
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.made.Load() {
		return nil
	}
	// Half is for the bitmap that is being combined with this one.
	budget := min(s.settings.WorkMem, s.account.Room()) / 2
	m.set.Reset(budget)
	if err := s.input.mark(&m.set, budget); err != nil {
		return err
	}
	s.account.Hold(0, m.set.Bytes())
	m.blocks = m.set.Sort()
	m.claimed.Store(0)
	m.made.Store(true)
	return nil
}

func (s *bitmapHeapScan) next(wanted int) (*types.Batch, error) {
	if !s.marks.made.Load() {
		if err := s.makeMarks(); err != nil {
			return nil, err
		}
	}
	for ; ; wanted = min(2*wanted, types.BatchSize) {
		if err := s.env.Interrupted(); err != nil {
			return nil, err
		}
		if len(s.pending) == 0 {
			if more, err := s.load(min(wanted, types.BatchSize)); !more || err != nil {
				return nil, err
			}
			s.scans.Fetched += int64(len(s.pending))
			continue
		}
		var view *storage.View
		if s.inView {
			view = &s.view
		}
		if batch, err := s.filterPending(view); batch != nil || err != nil {
			return batch, err
		}
	}
}

// load makes the next marked rows the pending run, which may be empty if none of them is visible.
func (s *bitmapHeapScan) load(wanted int) (more bool, err error) {
	if len(s.rest) == 0 && s.lossy < 0 {
		s.claim(wanted)
	}
	switch s.inView = len(s.rest) == 0; {
	case !s.inView:
		n := min(len(s.rest), wanted)
		s.certain = !s.node.Inexact && !s.marks.set.Inexact
		err, s.rest = s.fetch(s.table, &s.Snapshot, s.rest[:n]), s.rest[n:]
	case s.lossy >= 0:
		s.block, s.lossy, s.certain = s.lossy, -1, false
		err = s.table.Read(&s.Snapshot, s.block, s.columns, nil, &s.view)
		s.pending = s.view.Visible
	default:
		return false, nil
	}
	return true, err
}

// claim takes blocks until they have the wanted rows, or one is lossy.
func (s *bitmapHeapScan) claim(wanted int) {
	for s.rows = s.rows[:0]; len(s.rows) < wanted && s.lossy < 0; {
		i := int(s.marks.claimed.Add(1) - 1)
		if i >= s.marks.blocks {
			break
		}
		number, rows, lossy := s.marks.set.Block(i, s.rows)
		if s.rows = rows; lossy {
			s.lossy = number
			s.counters.LossyBlocks++
		} else {
			s.counters.ExactBlocks++
		}
	}
	s.rest = s.rows
}

package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// window computes the calls over one window, for a batch of rows at a time, of however many
// partitions. It numbers its rows from 0, reads ahead only as far as a call looks, and keeps
// only the rows that one may look back to.
type window struct {
	*worker
	counters *explain.Counters
	input    *windowInput
	calls    []windowCall
	maxRows  int // of a batch
	started  bool

	// The batch has the rows from first up to end.
	first, end      int
	partitionStarts []int
	groups          []int // the number of each row's peer group, counted across partitions
	partitionStart  int   // of the last row
	group           int
	cursor          pageCursor

	edges                               []*edge
	partitionEnds, peerStarts, peerEnds *edge // nil unless a call needs them
	frame                               *frame

	all     []*types.Vector // the columns that pass through, then the results
	results []*types.Vector
	output  picker
	batch   types.Batch
}

// A windowCall is one call over a window.
type windowCall interface {
	reset()
	// compute resets out to the results of the window's batch. It returns the first row that the next batch may read.
	compute(out *types.Vector) (oldest int, err error)
}

// collectingBatch limits the rows of a batch if each may have a result as large as its frame.
const collectingBatch = 32

func (w *worker) newWindow(n *plan.Window, counters *explain.Counters) *window {
	passed := among(n.Output, n.Input().Info().Output)
	win := &window{worker: w, counters: counters, input: w.newWindowInput(n, passed), maxRows: types.BatchSize}
	win.input.pagedRows = w.newPagedRows(counters, markColumn+1+len(passed))
	win.all = types.NewVectors(len(passed) + len(n.Calls))
	win.results, win.output = win.all[len(passed):], newPicker(n.Output, slices.Concat(passed, n.Results()))
	win.cursor = win.input.newCursor()
	if slices.ContainsFunc(n.Calls, func(call *query.WindowCall) bool { return call.Func.ReadsFrame() }) {
		win.frame = win.newFrame(n)
	}
	for _, call := range n.Calls {
		if how := call.Func.Aggregate; how != nil && how.Collects {
			win.maxRows = collectingBatch
		}
		win.calls = append(win.calls, win.newCall(call, n.Input().Info().Output))
	}
	return win
}

func (w *window) newCall(call *query.WindowCall, layout []expr.ColumnID) windowCall {
	switch call.Func.Window {
	case expr.RowNumber, expr.Rank, expr.DenseRank, expr.PercentRank, expr.CumeDist:
		return w.newRanking(call.Func.Window)
	case expr.Ntile:
		return &ntile{window: w, ends: w.needPartitionEnds(), buckets: w.newIntegerArg(call.Args[0])}
	case expr.Lag, expr.Lead:
		steady := len(call.Args) == 1 || !logical.Volatile(call.Args[1]) && !logical.ColumnsOf(call.Args[1]).Intersects(logical.SetOf(layout...))
		return w.newShift(call, steady)
	case expr.FirstValue, expr.LastValue, expr.NthValue:
		return w.newFrameValue(call)
	}
	return w.newWindowAggregate(call)
}

func (w *window) open() error {
	w.reset()
	return w.input.open()
}

func (w *window) close() {
	w.reset()
	w.input.close()
}

func (w *window) reset() {
	w.started, w.first, w.end, w.group = false, 0, 0, 0
	w.input.reset()
	for _, call := range w.calls {
		call.reset()
	}
}

func (w *window) next(wanted int) (*types.Batch, error) {
	if !w.started && w.frame != nil {
		if err := w.frame.start(); err != nil {
			return nil, err
		}
	}
	w.started, w.input.wanted = true, wanted
	if err := w.env.Interrupted(); err != nil {
		return nil, err
	}
	if !w.input.has(w.end) {
		w.input.dropBefore(w.end)
		w.input.account.Release()
		return nil, w.input.err
	}
	w.first, w.end = w.end, min(w.input.end, w.end+min(wanted, w.maxRows))
	if err := w.cursor.seek(w.first); err != nil {
		return nil, err
	}
	w.end = min(w.end, w.cursor.page.end)
	oldest, err := w.compute()
	if err == nil {
		err = w.cursor.read(markColumn+1, w.first, w.end, w.all[:len(w.all)-len(w.results)])
	}
	if err != nil {
		return nil, err
	}
	w.input.dropBefore(oldest)
	w.batch = types.Batch{Columns: w.output.pick(w.all), Sel: types.All(w.size())}
	return &w.batch, nil
}

func (w *window) size() int { return w.end - w.first }

// compute fills the results, and returns the first row that is still needed.
func (w *window) compute() (oldest int, err error) {
	w.partitionStarts, w.groups = resized(w.partitionStarts, w.size()), resized(w.groups, w.size())
	for i, mark := range types.Values[rowMark](w.cursor.page.columns[markColumn])[w.cursor.place(w.first):][:w.size()] {
		if mark == startsPartition {
			w.partitionStart = w.first + i
		}
		if mark != isPeer {
			w.group++
		}
		w.partitionStarts[i], w.groups[i] = w.partitionStart, w.group
	}
	oldest = w.end
	for _, e := range w.edges {
		if err := e.locate(); err != nil {
			return 0, err
		}
		oldest = min(oldest, e.oldest())
	}
	if w.frame != nil {
		w.frame.cut()
	}
	for i, call := range w.calls {
		needed, err := call.compute(w.results[i])
		if err != nil {
			return 0, err
		}
		oldest = min(oldest, needed)
	}
	return oldest, w.input.err
}

func (w *window) needPartitionEnds() *edge {
	if w.partitionEnds == nil {
		w.partitionEnds = w.newEdge(query.Rows, query.UnboundedFollowing, true)
	}
	return w.partitionEnds
}

func (w *window) needPeerStarts() *edge {
	if w.peerStarts == nil {
		w.peerStarts = w.newEdge(query.Groups, query.CurrentRow, false)
	}
	return w.peerStarts
}

func (w *window) needPeerEnds() *edge {
	if w.peerEnds == nil {
		w.peerEnds = w.newEdge(query.Groups, query.CurrentRow, true)
	}
	return w.peerEnds
}

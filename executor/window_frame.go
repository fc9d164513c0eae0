package executor

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// An edge follows a bound of the rows' frames, peer groups or partitions. A start is the first row
// inside, and an end the first row past it. Either only moves forward, so it meets each row once.
type edge struct {
	window *window
	unit   query.FrameUnit
	kind   query.BoundKind
	isEnd  bool
	places []int // for each row of the batch

	offset *expr.Program // or nil
	value  types.Value   // of offset
	// An offset of RANGE applies to the values in a column, which come in some order.
	inRange expr.InRange
	column  int
	order   types.Order

	at, group     int  // a row, and its peer group
	stopped       bool // at is past the partition
	ahead, behind pageCursor
}

// endless is more rows than a window has.
const endless = noLimit / 2

func (w *window) newEdge(unit query.FrameUnit, kind query.BoundKind, isEnd bool) *edge {
	e := &edge{window: w, unit: unit, kind: kind, isEnd: isEnd, ahead: w.input.newCursor(), behind: w.input.newCursor()}
	w.edges = append(w.edges, e)
	return e
}

// oldest is the first row that the edge may read for the next batch.
func (e *edge) oldest() int {
	if e.inRange != nil || e.unit == query.Groups && e.kind == query.Preceding {
		return e.at
	}
	return endless
}

// distance is how many rows or groups from the current one the edge lies.
func (e *edge) distance() (distance int) {
	switch e.kind {
	case query.UnboundedFollowing:
		return endless
	case query.Preceding:
		distance = -int(min(e.value.Int, endless))
	case query.Following:
		distance = int(min(e.value.Int, endless))
	}
	if e.isEnd {
		distance++
	}
	return distance
}

// enter readies the edge for a row of the batch, and returns the row's number.
func (e *edge) enter(i int) (row int) {
	if row = e.window.first + i; row == e.window.partitionStarts[i] {
		e.at, e.group, e.stopped = row, e.window.groups[i], false
	}
	return row
}

// step moves to the next row.
func (e *edge) step() {
	e.at++
	mark := e.window.input.mark(&e.ahead, e.at)
	if e.stopped = mark == startsPartition; mark != isPeer {
		e.group++
	}
}

// reaches reports whether the partition of the current row goes on to a later one.
func (e *edge) reaches(current, later int) bool {
	for e.at = max(e.at, current); e.at < later && !e.stopped; {
		e.step()
	}
	return later < e.at || later == e.at && !e.stopped
}

// locate finds the edge's place for each row of the batch.
func (e *edge) locate() error {
	w, distance := e.window, e.distance()
	e.places = resized(e.places, w.size())
	for i := range e.places {
		switch row := e.enter(i); {
		case e.kind == query.UnboundedPreceding:
			e.places[i] = w.partitionStarts[i]
		case e.inRange != nil:
			if err := e.seekRange(row); err != nil {
				return err
			}
			e.places[i] = e.at
		case e.unit == query.Rows || e.kind == query.UnboundedFollowing:
			if e.places[i] = max(w.partitionStarts[i], row+distance); distance > 1 && !e.reaches(row, row+distance-1) {
				e.places[i] = e.at
			}
		case distance == 0 && e.group != w.groups[i]:
			e.at, e.group, e.places[i] = row, w.groups[i], row
		default:
			for e.group < w.groups[i]+distance && !e.stopped {
				e.step()
			}
			e.places[i] = e.at
		}
	}
	return w.input.err
}

// seekRange moves the edge to its place in a RANGE frame. NULLs are in range only of each other.
func (e *edge) seekRange(row int) error {
	base, err := e.behind.value(e.column, row)
	subtract, less := (e.kind == query.Preceding) != e.order.Descending, e.isEnd != e.order.Descending
	for ; !e.stopped && err == nil; e.step() {
		var value types.Value
		if value, err = e.ahead.value(e.column, e.at); err != nil {
			break
		}
		within := value.Null == base.Null || value.Null == e.order.NullsFirst == e.isEnd
		if !value.Null && !base.Null {
			within, err = e.inRange(&e.window.env, value, base, e.value, subtract, less)
		}
		if within != e.isEnd {
			break
		}
	}
	return err
}

// A span is the rows from start up to end.
type span struct{ start, end int }

func (s span) rows() int { return s.end - s.start }

// frame finds the frames of a window's rows.
type frame struct {
	window       *window
	starts, ends *edge
	exclude      query.Exclusion
	// parts has each row's frame in one, two or three spans, in their order.
	parts [][]span
}

func (w *window) newFrame(n *plan.Window) *frame {
	column := -1
	bound := func(b query.FrameBound, isEnd bool) *edge {
		e := w.newEdge(n.Frame.Unit, b.Kind, isEnd)
		if b.Offset != nil {
			e.offset = w.compile(b.Offset, nil)
		}
		if b.InRange != nil {
			if column < 0 {
				column = w.input.keepEncoded(w.plan.Columns.Ref(n.OrderBy[0].Column))
			}
			e.inRange, e.column, e.order = b.InRange.InRange, column, n.OrderBy[0].Order
		}
		return e
	}
	f := &frame{window: w, starts: bound(n.Frame.Start, false), ends: bound(n.Frame.End, true), exclude: n.Frame.Exclude}
	f.parts = make([][]span, [...]int{query.ExcludeNoOthers: 1, query.ExcludeCurrentRow: 2, query.ExcludeGroup: 2, query.ExcludeTies: 3}[f.exclude])
	if f.exclude == query.ExcludeGroup || f.exclude == query.ExcludeTies {
		w.needPeerStarts()
		w.needPeerEnds()
	}
	return f
}

// start evaluates the offsets.
func (f *frame) start() error {
	if err := f.starts.evalOffset("starting"); err != nil {
		return err
	}
	return f.ends.evalOffset("ending")
}

func (e *edge) evalOffset(name string) (err error) {
	if e.offset == nil {
		return nil
	}
	switch e.value, err = e.window.scalar(e.offset); {
	case err != nil:
		return err
	case e.value.Null:
		return pgerr.New(pgerr.NullValueNotAllowed, "frame %s offset must not be null", name)
	case e.inRange == nil && e.value.Int < 0:
		return pgerr.New(pgerr.InvalidPrecedingOrFollowingSize, "frame %s offset must not be negative", name)
	}
	return nil
}

// oldest is the first row that a frame of the next batch may have.
func (f *frame) oldest() int { return f.starts.places[len(f.starts.places)-1] }

// cut sets parts, once the edges are located.
func (f *frame) cut() {
	w, last := f.window, len(f.parts)-1
	for k := range f.parts {
		f.parts[k] = resized(f.parts[k], w.size())
	}
	for i, start := range f.starts.places {
		end := max(start, f.ends.places[i])
		if f.exclude == query.ExcludeNoOthers {
			f.parts[0][i] = span{start, end}
			continue
		}
		clamp := func(s span) span { return span{min(max(s.start, start), end), min(max(s.end, start), end)} }
		gap := clamp(span{w.first + i, w.first + i + 1})
		if f.exclude == query.ExcludeTies {
			f.parts[1][i] = gap
		}
		if f.exclude != query.ExcludeCurrentRow {
			gap = clamp(span{w.peerStarts.places[i], w.peerEnds.places[i]})
		}
		f.parts[0][i], f.parts[last][i] = span{start, gap.start}, span{gap.end, end}
	}
}

// repeats reports whether a row of the batch has the frame of the row before.
func (f *frame) repeats(i int) bool {
	for _, part := range f.parts {
		if i == 0 || part[i] != part[i-1] {
			return false
		}
	}
	return true
}

// nth returns the number of a frame's nth row, counted from 0, or noRow.
func (f *frame) nth(i, n int) int {
	for _, part := range f.parts {
		if n < part[i].rows() {
			return part[i].start + n
		}
		n -= part[i].rows()
	}
	return noRow
}

func (f *frame) last(i int) int {
	for k := len(f.parts) - 1; k >= 0; k-- {
		if s := f.parts[k][i]; s.rows() > 0 {
			return s.end - 1
		}
	}
	return noRow
}

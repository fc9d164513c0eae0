package executor

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// ranking is a function of a row's place in its partition alone.
type ranking struct {
	*window
	which      expr.WindowFunc
	firstGroup int // of the current partition
}

func (w *window) newRanking(which expr.WindowFunc) *ranking {
	switch which {
	case expr.Rank:
		w.needPeerStarts()
	case expr.PercentRank:
		w.needPeerStarts()
		w.needPartitionEnds()
	case expr.CumeDist:
		w.needPeerEnds()
		w.needPartitionEnds()
	}
	return &ranking{window: w, which: which}
}

func (r *ranking) reset() {}

func (r *ranking) compute(out *types.Vector) (oldest int, err error) {
	if r.which == expr.PercentRank || r.which == expr.CumeDist {
		out.Reset(types.KindFloat64, r.size())
		r.shares(types.Values[float64](out))
		return endless, nil
	}
	out.Reset(types.KindInt64, r.size())
	ranks := types.Values[int64](out)
	for i, start := range r.partitionStarts {
		switch r.which {
		case expr.RowNumber:
			ranks[i] = int64(r.first + i - start + 1)
		case expr.Rank:
			ranks[i] = int64(r.peerStarts.places[i] - start + 1)
		default:
			if r.first+i == start {
				r.firstGroup = r.groups[i]
			}
			ranks[i] = int64(r.groups[i] - r.firstGroup + 1)
		}
	}
	return endless, nil
}

func (r *ranking) shares(out []float64) {
	for i, start := range r.partitionStarts {
		if rows := r.partitionEnds.places[i] - start; r.which == expr.CumeDist {
			out[i] = float64(r.peerEnds.places[i]-start) / float64(rows)
		} else {
			out[i] = float64(r.peerStarts.places[i]-start) / float64(max(rows-1, 1))
		}
	}
}

// An integerArg is an argument that is taken from the current row.
type integerArg struct {
	window *window
	column int
	read   []*types.Vector
}

func (w *window) newIntegerArg(e expr.Expr) *integerArg {
	return &integerArg{window: w, column: w.input.keep(nil, e), read: types.NewVectors(1)}
}

// ofBatch returns the argument for each row of the batch.
func (a *integerArg) ofBatch() (*types.Vector, error) {
	w := a.window
	return a.read[0], w.cursor.read(a.column, w.first, w.end, a.read)
}

// ntile takes its number of buckets from the first row of each partition that gives one.
type ntile struct {
	*window
	ends         *edge
	buckets      *integerArg
	count, since int // the buckets, or 0, and the row that gave them
}

func (n *ntile) reset() {}

func (n *ntile) compute(out *types.Vector) (oldest int, err error) {
	arg, err := n.buckets.ofBatch()
	if err != nil {
		return 0, err
	}
	out.Reset(types.KindInt32, n.size())
	given, results := types.Values[int32](arg), types.Values[int32](out)
	for i, start := range n.partitionStarts {
		if row := n.first + i; row == start || n.count == 0 {
			if n.count = 0; arg.IsNull(int32(i)) {
				out.SetNull(int32(i))
				continue
			}
			if n.count, n.since = int(given[i]), row; n.count <= 0 {
				return 0, pgerr.New(pgerr.InvalidArgumentForNtile, "argument of ntile must be greater than zero")
			}
		}
		rows, place := n.ends.places[i]-start, n.first+i-n.since
		if size, larger := rows/n.count, rows%n.count; place < larger*(size+1) {
			results[i] = int32(place/(size+1) + 1)
		} else {
			results[i] = int32((place-larger)/size + 1)
		}
	}
	return endless, nil
}

package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// layout is the columns that participants pass up: to merge rows, the leader needs their keys too.
func (g *gather) layout() []expr.ColumnID {
	layout := slices.Clone(g.node.Output)
	for _, key := range g.node.Keys {
		if !slices.Contains(layout, key.Column) {
			layout = append(layout, key.Column)
		}
	}
	return layout
}

func (g *gather) nextMerged(wanted int) (*types.Batch, error) {
	if g.merger == nil {
		if err := g.startMerging(); err != nil {
			return nil, err
		}
	}
	return g.merger.next(wanted)
}

func (g *gather) startMerging() (err error) {
	var streams []stream
	if g.leader != nil { // First, so that it does its share before it waits for the others.
		streams = append(streams, stream{next: func() (*types.Batch, error) { return g.leader.next(types.BatchSize) }})
	}
	for _, q := range g.queues {
		streams = append(streams, stream{next: func() (*types.Batch, error) { return q.receive(g.own, g.Waits()) }})
	}
	for i := range streams {
		streams[i].keys = new(g.newColumnSortKeys(g.node.Keys, g.layout()))
	}
	g.merger, err = newMerger(streams, len(g.node.Output))
	return err
}

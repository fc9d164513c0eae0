package executor

import (
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// mergeAppend interleaves the sorted inputs of an Append, of which it first prunes partitions.
type mergeAppend struct {
	*partitionScan
	keys   []*sortKeys // by input; made at the first need
	merger *merger
}

func (w *worker) newMergeAppend(n *plan.Append) *mergeAppend {
	return &mergeAppend{partitionScan: w.newPartitionScan(n), keys: make([]*sortKeys, len(n.Inputs))}
}

func (m *mergeAppend) open() error {
	m.merger = nil
	return m.partitionScan.open()
}

func (m *mergeAppend) close() {
	m.merger = nil
	m.partitionScan.close()
}

func (m *mergeAppend) next(wanted int) (*types.Batch, error) {
	if len(m.chosen) == 0 {
		return nil, nil
	}
	if m.merger == nil {
		if err := m.start(wanted); err != nil {
			return nil, err
		}
	}
	return m.merger.next(wanted)
}

func (m *mergeAppend) start(wanted int) (err error) {
	streams := make([]stream, len(m.chosen))
	for i, place := range m.chosen {
		if err := m.begin(place); err != nil {
			return err
		}
		if m.keys[place] == nil {
			m.keys[place] = new(m.newColumnSortKeys(m.node.Keys, m.node.Output))
		}
		streams[i] = stream{next: m.reader(place, max(1, wanted/len(streams))), keys: m.keys[place]}
	}
	m.merger, err = newMerger(streams, len(m.node.Output))
	return err
}

// reader asks an input for ever more rows, so that those which a LIMIT hardly needs read little.
func (m *mergeAppend) reader(place, wanted int) func() (*types.Batch, error) {
	var picked types.Batch
	return func() (*types.Batch, error) {
		batch, err := m.inputs[place].next(wanted)
		if wanted = min(2*wanted, types.BatchSize); batch == nil || err != nil {
			return nil, err
		}
		picked = types.Batch{Columns: m.columns[place].pick(batch.Columns), Sel: batch.Sel}
		return &picked, nil
	}
}

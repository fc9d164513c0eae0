package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// partitionScan is an Append of partitions, or a Parallel Append. It builds the operators of the inputs that it comes to read.
type partitionScan struct {
	*worker
	node     *plan.Append
	restarts bool
	inputs   []operator
	columns  []picker
	programs map[expr.Expr]*expr.Program // for the values that prune

	chosen []int // places in inputs
	opened []int // since the statement began
	isOpen []bool
	at     int // in chosen
	begun  bool
	claims *inputClaims // of a Parallel Append, from its first row on
	batch  types.Batch
}

func (w *worker) newPartitionScan(n *plan.Append) *partitionScan {
	return &partitionScan{
		worker: w, node: n, restarts: w.restarted, programs: map[expr.Expr]*expr.Program{},
		inputs: make([]operator, len(n.Inputs)), columns: make([]picker, len(n.Inputs)), isOpen: make([]bool, len(n.Inputs)),
	}
}

func (s *partitionScan) open() error {
	s.chosen, s.at, s.begun, s.claims = s.chosen[:0], 0, false, nil
	if s.node.Pruning == nil {
		for i := range s.inputs {
			s.chosen = append(s.chosen, i)
		}
		return nil
	}
	s.node.Pruning.Each(s.value, func(oid types.OID) {
		if place, planned := s.node.Places[oid]; planned {
			s.chosen = append(s.chosen, place)
		}
	})
	slices.Sort(s.chosen)
	return nil
}

// value leaves an error to the scans, which raise it if a row gets that far.
func (s *partitionScan) value(e expr.Expr) (types.Value, bool) {
	program := s.programs[e]
	if program == nil {
		s.forRestarts(func() { program = s.compile(e, nil) })
		s.programs[e] = program
	}
	v, err := program.Eval(&s.env, nil, types.All(1))
	if err == nil && v.IsPacked(0) {
		v, err = expr.Expand(&s.env, v, types.All(1), new(types.Vector))
	}
	if err != nil {
		return types.Value{}, false
	}
	return v.Get(0), true
}

func (s *partitionScan) begin(place int) error {
	if s.inputs[place] == nil {
		input, was := s.node.Inputs[place], s.restarted
		s.restarted = s.restarts
		s.inputs[place], s.columns[place] = s.build(input), newPicker(s.node.Sources[place], input.Info().Output)
		s.restarted = was
	}
	if !s.isOpen[place] {
		s.isOpen[place], s.opened = true, append(s.opened, place)
	}
	s.begun = true
	return s.inputs[place].open()
}

func (s *partitionScan) next(wanted int) (*types.Batch, error) {
	if s.node.Aware && s.claims == nil {
		orderForClaims(s.node, s.chosen)
		s.claims = sharedState(s.worker, s.node, &inputClaims{closed: make([]bool, len(s.inputs))})
		s.at = s.claims.claim(s.node, s.chosen, -1)
	}
	for ; s.at < len(s.chosen); s.advance() {
		place := s.chosen[s.at]
		if !s.begun {
			if err := s.begin(place); err != nil {
				return nil, err
			}
		}
		if batch, err := s.inputs[place].next(wanted); err != nil {
			return nil, err
		} else if batch != nil {
			s.batch = types.Batch{Columns: s.columns[place].pick(batch.Columns), Sel: batch.Sel}
			return &s.batch, nil
		}
	}
	return nil, nil
}

func (s *partitionScan) advance() {
	if s.begun = false; s.claims == nil {
		s.at++
	} else {
		s.at = s.claims.claim(s.node, s.chosen, s.at)
	}
}

// close lets go of the operators if there are many, since each keeps vectors for a batch.
func (s *partitionScan) close() {
	const few = 16
	for _, place := range s.opened {
		s.inputs[place].close()
		if s.isOpen[place] = false; len(s.opened) > few && len(s.cleanups) == 0 {
			s.inputs[place] = nil
		}
	}
	s.opened = s.opened[:0]
}

// A home finds the table that holds a row, which is the same for all unless they come from partitions or heirs.
type home struct {
	table *query.Table
	place int // of tableoid in the input, or -1
}

func newHome(table *query.Table, layout []expr.ColumnID) home {
	if !table.SpansTables() {
		return home{table, -1}
	}
	return home{table, slices.Index(layout, table.TableOID)}
}

// oids returns the tableoid of the rows, or nil if they need none.
func (h home) oids(columns []*types.Vector) *types.Vector {
	if h.place < 0 {
		return nil
	}
	return columns[h.place]
}

func (h home) of(c *catalog.Snapshot, columns []*types.Vector, row int32) *catalog.Relation {
	if h.place < 0 {
		return h.table.Relation
	}
	return c.Relation(types.OID(types.Values[int64](columns[h.place])[row]))
}

// shared returns the leading rows that are in one table.
func (h home) shared(columns []*types.Vector, sel types.Selection) types.Selection {
	if h.place >= 0 {
		oids := types.Values[int64](columns[h.place])
		if end := slices.IndexFunc(sel, func(row int32) bool { return oids[row] != oids[sel[0]] }); end >= 0 {
			return sel[:end]
		}
	}
	return sel
}

// loadFromHomes is load for rows that are in the partitions of s.homes.
func (s *systemColumns) loadFromHomes(database *storage.Database, snapshot *storage.Snapshot, sel types.Selection) error {
	if s.tableOID != nil {
		s.tableOID.Reset(types.KindInt64, types.Span(sel))
		for i, row := range sel {
			types.Values[int64](s.tableOID)[row] = int64(s.homes[i].OID)
		}
	}
	if s.xmin == nil && s.xmax == nil {
		return nil
	}
	s.stamps = s.stamps[:0]
	for i, row := range sel {
		stamp, err := database.Table(s.homes[i].Storage).Stamp(snapshot, types.Values[int64](s.rowIDs)[row])
		if err != nil {
			return err
		}
		s.stamps = append(s.stamps, stamp)
	}
	s.spreadStamps(sel)
	return nil
}

// moveTo has a re-check fetch from the table that holds its row.
func (t *recheckTable) moveTo(relation *catalog.Relation) {
	if parent := t.home.table.Relation; t.home.place >= 0 {
		t.columns = catalog.MapColumns(parent, relation, t.parentColumns)
		t.system.homes = append(t.system.homes[:0], relation)
	}
}

package access

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// A routedUpsert is an Upserter of a partitioned table. It passes each run of rows for one partition
// to an Upserter of that, and gives its steps in terms of the parent.
type routedUpsert struct {
	clause *query.OnConflict
	singly bool
	leaves map[types.OID]leafUpserter

	first      routingFault
	start, end int // of the run
	current    leafUpserter
	tables     types.Vector
}

type leafUpserter struct {
	*Upserter
	*branch
}

// NewRivalWriter returns the writer for DO UPDATE, which may not move a row to another partition.
func NewRivalWriter(dest *query.Destination) *Writer {
	w := NewWriter(dest)
	if w.routing != nil {
		w.routing.pinned = true
	}
	return w
}

func (u *Upserter) proposeRouted(c *Context, n int) (err error) {
	r := u.routed
	r.start, r.end, r.current = 0, 0, leafUpserter{}
	r.first, err = u.proposed.route(c, n)
	return err
}

func (u *Upserter) nextRouted(c *Context) (*Step, error) {
	for r := u.routed; ; {
		if r.current.Upserter != nil {
			if step, err := r.current.Next(c); err != nil {
				return nil, err
			} else if step != nil {
				return u.translate(step), nil
			}
		}
		if r.end == r.first.row {
			return nil, r.first.err
		}
		if err := u.beginRun(c); err != nil {
			return nil, err
		}
	}
}

func (u *Upserter) beginRun(c *Context) error {
	r, w := u.routed, u.proposed
	targets := w.routing.targets
	for r.start = r.end; r.end < r.first.row && targets[r.end] == targets[r.start]; {
		r.end++
	}
	b := w.routing.branches[targets[r.start]]
	if r.current = r.leaves[b.relation.OID]; r.current.branch != b {
		r.current = leafUpserter{NewUpserter(b.writer.dest, r.clauseFor(c, w.dest, b), r.singly), b}
		r.current.proposed.guard = b.writer.guard
		r.leaves[b.relation.OID] = r.current
	}
	r.current.RepeatableRead = u.RepeatableRead
	return r.current.Propose(c, w.rowsFor(b, types.All(r.end)[r.start:]), types.All(r.end-r.start))
}

// clauseFor has a partition's arbiters and column numbers. Its expressions are only looked at.
func (r *routedUpsert) clauseFor(c *Context, root *query.Destination, b *branch) *query.OnConflict {
	clause := *r.clause
	clause.Arbiters = slices.DeleteFunc(slices.Clone(b.writer.dest.Indexes), func(index *catalog.Relation) bool {
		for clause.Targeted && index != nil && index.Index.Table != root.Relation.OID {
			index = c.Catalog.Relation(index.Index.Parent)
		}
		return index == nil || !index.Index.Unique && !index.Index.Excludes() ||
			clause.Targeted && !slices.ContainsFunc(r.clause.Arbiters, func(arbiter *catalog.Relation) bool { return arbiter.OID == index.OID })
	})
	if clause.Set = slices.Clone(clause.Set); !clause.Updates() {
		return &clause
	}
	for i := range clause.Set {
		clause.Set[i].Column = b.places[clause.Set[i].Column]
	}
	clause.Excluded = nil
	for _, column := range b.from {
		clause.Excluded = append(clause.Excluded, r.clause.Excluded[max(column, 0)])
	}
	return &clause
}

func (u *Upserter) translate(step *Step) *Step {
	r, s := u.routed, &u.step
	s.Inserted, s.Places, s.Snapshot, s.Proposed = step.Inserted, step.Places, step.Snapshot, u.proposed.row
	if r.current.intercepted {
		s.Proposed = arrange(make([]*types.Vector, len(s.Proposed)), u.proposed.dest.Relation, r.current.places, step.Proposed, 1)
	}
	s.Rows, s.Homes = s.Rows[:0], s.Homes[:0]
	for _, row := range step.Rows {
		s.Rows, s.Homes = append(s.Rows, row+int32(r.start)), append(s.Homes, r.current.relation)
	}
	r.tables.Fill(types.KindInt64, types.IntValue(int64(r.current.relation.OID)), len(s.Rows))
	s.Tables = &r.tables
	return s
}

package session

import (
	"slices"
	"sync/atomic"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/session/sysviews"
	"github.com/pgcalf/pgcalf/storage"
)

// A binding is a bound query, with the look-ups that it rests on.
type binding struct {
	*query.Statement
	rowSources []*query.Table // of a cursor: see ExposeRows
	lookups    []lookup
	validIn    atomic.Pointer[catalog.Snapshot] // the last in which the look-ups held
	allowedIn  atomic.Pointer[catalog.Snapshot] // the last whose user met the needs
	generic    atomic.Pointer[readyPlan]
}

type readyPlan struct {
	*plan.Plan
	*executor.Prepared
	validIn atomic.Pointer[catalog.Snapshot] // the last in which its partitions held
}

// A lookup is a name, what it meant and how that was locked.
type lookup struct {
	schema, name string
	mode         storage.LockMode
	relation     *catalog.Relation
	indexes      []*catalog.Relation
	temporary    bool
}

func (l *lookup) holds(snapshot *catalog.Snapshot, searchPath []string) bool {
	return snapshot.FindRelation(searchPath, l.schema, l.name) == l.relation && (!l.temporary || !isOthersData(snapshot, l.relation)) &&
		!slices.ContainsFunc(l.indexes, func(index *catalog.Relation) bool { return snapshot.Relation(index.OID) != index })
}

// A resolver finds and locks relations for the binder, and remembers what it found.
type resolver struct {
	session *Session
	lookups []lookup
}

func (r *resolver) Snapshot() *catalog.Snapshot { return r.session.Catalog() }

func (r *resolver) Relation(name *pg_query.RangeVar, mode storage.LockMode) (*catalog.Relation, error) {
	s := r.session
	relation, err := catalog.LockFound(s.tx.catalog.Edit(s.interrupter.ctx, s.tx.storage), mode,
		func(snapshot *catalog.Snapshot) *catalog.Relation {
			return snapshot.FindRelation(s.settings.SearchPath, name.Schemaname, name.Relname)
		})
	if isOthersData(s.Catalog(), relation) {
		return nil, errOthersTemporary()
	}
	if err := s.checkReplayed(relation); err != nil {
		return nil, err
	}
	found := lookup{schema: name.Schemaname, name: name.Relname, mode: mode, relation: relation}
	if relation != nil {
		found.temporary = s.Catalog().IsTemporary(relation)
		for _, oid := range relation.Indexes {
			if index := s.Catalog().Relation(oid); index != nil {
				found.indexes = append(found.indexes, index)
			}
		}
	}
	r.lookups = append(r.lookups, found)
	return relation, err
}

func (s *Session) binderContext(r *resolver) *binder.Context {
	style := s.style()
	return &binder.Context{
		Context: s.interrupter.ctx, Catalog: r, Registry: sysviews.Registry(), Style: &style, Database: s.identity.Database,
		SearchPath: s.settings.SearchPath, Warn: s.warn, Firing: s.procedural.firing(),
		BindAhead: func(body *query.Statement) expr.BoundBody {
			return &binding{Statement: body, lookups: slices.Clip(r.lookups)}
		},
	}
}

// bind returns a valid binding of a statement's query, whose relations it has locked.
func (s *Session) bind(st *statement) (*binding, error) {
	if b, err := s.revalidate(st); b != nil || err != nil {
		return b, err
	}
	r := &resolver{session: s}
	c := s.binderContext(r)
	c.Params, c.InferParams, c.Lift = slices.Clone(st.declared), st.style == fromClient, st.style == fromLiterals
	c.Routine, c.Returns, c.Variables = st.routine, st.returns, st.variables
	before := s.Catalog()
	bound, err := binder.Bind(c, st.query)
	if err != nil {
		return nil, err
	}
	b := &binding{Statement: bound, lookups: r.lookups}
	if st.Node.GetDeclareCursorStmt() != nil {
		b.rowSources = bound.ExposeRows()
	}
	if bound.NamesObjects {
		b.validIn.Store(before)
	}
	if !bound.Transient {
		s.keepBinding(st, b)
	}
	return b, nil
}

// revalidate locks the relations of a statement's last binding and returns it, or nil if it is out
// of date. It checks before locking too, since the binding may name another session's new table.
func (s *Session) revalidate(st *statement) (*binding, error) {
	b := s.lastBinding(st)
	if b == nil || !s.isCurrent(b) {
		return nil, nil
	}
	for i := range b.lookups {
		if l := &b.lookups[i]; l.relation != nil && !catalog.Pinned(l.relation.OID) {
			if l.temporary {
				s.tx.catalog.NoteUse(l.relation)
			}
			if err := s.tx.storage.Lock(s.interrupter.ctx, catalog.RelationLock(l.relation.OID), l.mode); err != nil {
				return nil, err
			}
		}
	}
	if !s.isCurrent(b) {
		return nil, nil
	}
	return b, nil
}

func (s *Session) isCurrent(b *binding) bool {
	if b.Needs.Viewer != nil && *b.Needs.Viewer != s.viewer() {
		return false
	}
	snapshot := s.Catalog()
	if b.validIn.Load() == snapshot {
		return true
	}
	if b.NamesObjects {
		return false
	}
	for i := range b.lookups {
		if !b.lookups[i].holds(snapshot, s.settings.SearchPath) {
			return false
		}
	}
	if slices.ContainsFunc(b.Functions, func(l catalog.FunctionLookup) bool { return !l.Holds(snapshot) }) {
		return false
	}
	b.validIn.Store(snapshot)
	return true
}

// planFor checks a binding's needs, and returns a plan for the parameters and the snapshot in f.
func (s *Session) planFor(b *binding, f *frame) (*readyPlan, error) {
	if err := s.checkNeeds(b, f.Settings.Users.Current, f.Catalog); err != nil {
		return nil, err
	}
	if f.predatesIndex(b) { // The shared plan may use it, and other snapshots should.
		return s.plan(b.Statement, f)
	}
	if ready := b.generic.Load(); ready != nil && !ready.Stale(s.database.stats) {
		if current, err := s.lockPartitions(ready, f); current || err != nil {
			return ready, err
		}
	}
	ready, err := s.plan(b.Statement, f)
	if err != nil {
		return nil, err
	}
	if mode := f.Settings.PlanCacheMode; len(b.Params) == 0 || mode == "force_generic_plan" || mode == "auto" && ready.Generic {
		b.generic.Store(ready)
	}
	return ready, nil
}

// plan is only for planFor and planOnce, which check privileges.
func (s *Session) plan(bound *query.Statement, f *frame) (*readyPlan, error) {
	for {
		p, err := planner.Plan(bound, planner.Context{Settings: f.Settings, Stats: s.database.stats, Env: f.Env, Usable: f.usable, Session: keySession{s}})
		if err != nil {
			return nil, err
		}
		if ready := (&readyPlan{Plan: p, Prepared: executor.Prepare(p)}); s.adoptPartitions(ready, f) {
			return ready, nil
		}
	}
}

// usable reports whether an index has every row that the frame's snapshot sees. Only REPEATABLE
// READ keeps a snapshot from before an index that it knows of.
func (f *frame) usable(index *catalog.Relation) bool {
	return index.Index.Valid() && (!f.RepeatableRead || access.Usable(&f.Context.Context, index))
}

func (f *frame) predatesIndex(b *binding) bool {
	return f.RepeatableRead && slices.ContainsFunc(b.lookups, func(l lookup) bool {
		return slices.ContainsFunc(l.indexes, func(index *catalog.Relation) bool { return !f.usable(index) })
	})
}

// readSequentially has f's statement read its tables in order, with no index and no worker.
func (f *frame) readSequentially() {
	values := *f.Settings
	values.EnableSeqScan, values.EnableIndexScan, values.EnableBitmapScan, values.MaxParallelWorkersPerGather = true, false, false, 0
	f.Settings = &values
}

func (f *frame) withoutWorkers() {
	values := *f.Settings
	values.MaxParallelWorkersPerGather, f.Settings = 0, &values
}

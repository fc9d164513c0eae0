package session

import (
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/session/ddl"
	"github.com/pgcalf/pgcalf/session/plpgsql"
	"github.com/pgcalf/pgcalf/types"
)

// A nestedQuery is a statement of a function, which only its session uses. It is a plpgsql.Query.
type nestedQuery struct {
	*statement
	bound *binding
}

func (q *nestedQuery) Bound() *query.Statement { return q.bound.Statement }

func declaration(query *pg_query.Node) *pg_query.Node {
	return &pg_query.Node{Node: &pg_query.Node_DeclareCursorStmt{DeclareCursorStmt: &pg_query.DeclareCursorStmt{Query: query}}}
}

func (h *host) Bind(parsed parser.Statement, source string, variables binder.Variables, forCursor bool) (_ plpgsql.Query, err error) {
	if forCursor && parsed.Node.GetSelectStmt() != nil {
		parsed.Node = declaration(parsed.Node)
	}
	q := &nestedQuery{statement: h.session.newStatement(parsed, source, fromCall)}
	if q.variables = variables; q.query != nil {
		q.bound, err = h.session.bind(q.statement)
		q.binding.Store(q.bound) // even if it read the clock, as in PostgreSQL
	}
	return q, err
}

func (h *host) Revalidate(query plpgsql.Query) (bool, error) {
	q := query.(*nestedQuery)
	if q.planKey != h.session.settings.PlanKey() {
		return false, nil
	}
	b, err := h.session.revalidate(q.statement)
	return b != nil, err
}

// nestedRows is a running statement of a function. It is a plpgsql.Rows.
type nestedRows struct {
	*portal
	session *Session
	loops   bool
	pinned  *portal // the cursor that it loops over

	batch *types.Batch
	at    int
	row   []types.Value
	given int64
	ended bool
	rest  *keptRows // if it has outlasted its transaction
}

// open begins a statement of the function. It must be closed even if it fails.
func (h *host) open(st *statement, b *binding, params []types.Value) (*nestedRows, error) {
	s := h.session
	r := s.procedural.running.push(func() *nestedRows { return &nestedRows{portal: s.newPortal(), session: s} })
	r.caller.parent, r.caller.depth, r.caller.mayCommit, r.tag = &h.caller, h.caller.depth, false, Tag{}
	err := s.open(r.portal, st, b)
	if r.env.Params = append(r.env.Params, params...); err == nil {
		err = s.takeFirstSnapshot(st.Node)
	}
	return r, err
}

// closeUnless is deferred by those who open a statement for another to close.
func (r *nestedRows) closeUnless(started *bool) {
	if !*started {
		r.Close()
	}
}

func (h *host) checkVolatility(st *statement, b *binding) error {
	if h.volatile {
		return nil
	}
	return checkReadsOnly(st, b)
}

func (h *host) Start(query plpgsql.Query, params []types.Value, purpose plpgsql.Purpose) (plpgsql.Rows, error) {
	q, started := query.(*nestedQuery), false
	if err := h.checkVolatility(q.statement, q.bound); err != nil {
		return nil, err
	}
	r, err := h.open(q.statement, q.bound, params)
	defer r.closeUnless(&started)
	r.loops, r.caller.mayCommit = purpose == plpgsql.ToLoop, purpose == plpgsql.ToCall && h.caller.mayCommit && len(h.session.tx.savepoints) == 0
	switch {
	case err != nil:
	case r.loops && !r.result.HasRows:
		err = errNoRows(q.statement)
	case q.isUtility():
		err = h.session.runNestedUtility(r.portal)
	default:
		err = h.startQuery(r)
	}
	if started = err == nil; !started {
		return nil, err
	}
	return r, nil
}

func errNoRows(st *statement) error {
	return pgerr.New(pgerr.InvalidCursorDefinition, "cannot open %s query as cursor", ddl.CommandWords(st.Node))
}

func (h *host) startQuery(r *nestedRows) error {
	s := h.session
	if err := s.checkQuery(r.binding.Statement); err != nil {
		return err
	}
	if r.loops { // The loop's body changes what workers would be reading of the transaction.
		r.withoutWorkers()
	}
	h.giveSnapshot(&r.frame)
	ready, err := s.planFor(r.binding, &r.frame)
	if err == nil {
		r.run, err = ready.Start(&r.Context)
	}
	return err
}

// giveSnapshot starts a command. All those of a function that is not volatile have one snapshot.
func (h *host) giveSnapshot(f *frame) {
	if h.volatile {
		h.session.takeSnapshot(f)
		return
	}
	if !h.hasSnapshot() {
		h.session.takeSnapshot(&h.frame)
	}
	f.Catalog = h.session.Catalog()
	f.shareSnapshot(&h.frame)
}

func (r *nestedRows) Columns() ([]query.ResultColumn, bool) {
	return r.result.Columns, r.result.HasRows
}

func (r *nestedRows) Writes() bool { return r.binding != nil && r.binding.writes() }

func (r *nestedRows) nextBatch(limit int) (err error) {
	switch r.batch, r.at = nil, 0; {
	case r.ended:
	case r.rest != nil:
		r.batch, err = r.rest.Next(limit)
	default:
		r.batch, err = r.pull(limit)
	}
	if r.ended = r.batch == nil; !r.ended {
		r.given += int64(len(r.batch.Sel))
	}
	return err
}

func (r *nestedRows) Next(ahead int) ([]types.Value, bool, error) {
	if r.batch == nil {
		if err := r.nextBatch(ahead); err != nil || r.ended {
			return nil, false, err
		}
	}
	r.row = r.row[:0]
	for _, column := range r.batch.Columns[:len(r.result.Columns)] {
		r.row = append(r.row, column.Get(r.batch.Sel[r.at]))
	}
	if r.at++; r.at == len(r.batch.Sel) { // Others may fetch from its cursor before the next call.
		r.batch = nil
	}
	return r.row, true, nil
}

func (r *nestedRows) Finish() (int64, error) {
	for !r.ended {
		if err := r.nextBatch(types.BatchSize); err != nil {
			return 0, err
		}
	}
	switch {
	case r.result.HasRows:
		return r.given, nil
	case r.run != nil:
		return r.run.RowsAffected(), nil
	}
	if count, ok := strings.CutPrefix(r.tag.Command, selectTag+" "); ok { // of CREATE TABLE AS
		return strconv.ParseInt(count, 10, 64)
	}
	return r.tag.Rows, nil
}

func (r *nestedRows) Close() {
	defer r.session.procedural.running.pop()
	if r.pinned != nil && r.session.namedPortal(r.pinned.cursor.Name) == r.pinned {
		r.session.ClosePortal(r.pinned.cursor.Name)
	}
	r.close()
	r.rest.Close()
	clear(r.row)
	r.caller.parent, r.Catalog = nil, nil
	*r = nestedRows{portal: r.portal, session: r.session, row: r.row}
}

// outlast readies a loop to go on after the end of its transaction.
func (r *nestedRows) outlast() (err error) {
	s := r.session
	switch p := r.pinned; {
	case p != nil && s.portals[p.cursor.Name] == p:
		if p.cursor.plan != nil {
			err = s.drive(p, p.hold)
		}
		if err == nil {
			delete(s.portals, p.cursor.Name)
			s.held[p.cursor.Name] = p
		}
		return err
	case !r.loops || r.rest != nil:
		return nil
	case r.Writes() || r.statement.isUtility():
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot perform transaction commands inside a cursor loop that is not read-only")
	}
	rest := r.newKeptRows(len(r.result.Columns))
	err = r.eachRemaining(rest.add)
	r.finish()
	r.binding, r.rest, r.batch, r.ended = nil, rest, nil, false
	return err
}

func (r *nestedRows) eachRemaining(take func(*types.Batch) error) (err error) {
	for !r.ended && err == nil {
		if r.batch != nil {
			err = take(&types.Batch{Columns: r.batch.Columns, Sel: r.batch.Sel[r.at:]})
		}
		if err == nil {
			err = r.nextBatch(types.BatchSize)
		}
	}
	return err
}

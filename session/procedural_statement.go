package session

import (
	"math"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/executor"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/session/ddl"
	"github.com/pgcalf/pgcalf/session/plpgsql"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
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
	r.loops, r.caller.mayCommit = purpose == plpgsql.ToLoop, purpose == plpgsql.ToCall && h.caller.mayCommit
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

func (h *host) OpenCursor(name string, scroll syntax.Scroll, query plpgsql.Query, params []types.Value) (_ string, err error) {
	s, q := h.session, query.(*nestedQuery)
	if name == "" {
		name = s.newCursorName()
	}
	declared := q.Node.GetDeclareCursorStmt()
	if declared == nil || q.Writes() {
		return name, h.openFinishedCursor(name, q, params)
	}
	stmt := &pg_query.DeclareCursorStmt{
		Portalname: name, Query: declared.Query, Options: [...]int32{syntax.WithScroll: scrollCursor, syntax.NoScroll: noScrollCursor}[scroll],
	}
	if err := checkDeclaration(stmt, q.bound); err != nil {
		return "", err
	}
	if err := h.checkVolatility(&statement{Statement: parser.Statement{Node: q.query}, query: q.query}, q.bound); err != nil {
		return "", err
	}
	return name, s.openCursor(stmt, q.statement, q.bound, params, h.giveSnapshot)
}

// Writes reports whether the query changes a table.
func (q *nestedQuery) Writes() bool { return q.bound != nil && q.bound.writes() }

// openFinishedCursor makes a cursor of a statement that must run to its end at once.
func (h *host) openFinishedCursor(name string, q *nestedQuery, params []types.Value) error {
	s := h.session
	if declared := q.Node.GetDeclareCursorStmt(); declared != nil {
		q = &nestedQuery{s.newStatement(parser.Statement{Node: declared.Query}, q.source, fromCall), q.bound}
	}
	rows, err := h.Start(q, params, plpgsql.ToLoop)
	if err != nil {
		return err
	}
	r := rows.(*nestedRows)
	defer r.Close()
	backlog := executor.NewBacklog(r.Database.Engine(), r.Settings.WorkMem, len(r.result.Columns))
	var p *portal
	st := s.newStatement(parser.Statement{Node: declaration(q.Node)}, q.source, fromCall)
	if err = r.eachRemaining(backlog.Add); err == nil {
		p, err = s.claimPortal(name, st)
	}
	if err != nil {
		backlog.Close()
		return err
	}
	p.statement, p.depth, p.stage, p.tag = st, len(s.tx.savepoints), started, Tag{Command: selectTag, Counted: true}
	p.result = Result{HasRows: true, Columns: r.result.Columns}
	p.cursor.backlog, p.cursor.read, p.cursor.exhausted, p.cursor.Scrollable = backlog, r.given, true, true
	s.refreshFrame(&p.frame)
	return nil
}

func (h *host) Fetch(stmt *pg_query.FetchStmt) (plpgsql.Rows, error) {
	node, started := &pg_query.Node{Node: &pg_query.Node_FetchStmt{FetchStmt: stmt}}, false
	r, err := h.open(&statement{Statement: parser.Statement{Node: node}}, nil, nil)
	defer r.closeUnless(&started)
	if err == nil {
		err = h.session.start(r.portal)
	}
	if started = err == nil; !started {
		return nil, err
	}
	return r, nil
}

func (h *host) ReadCursor(name string) (plpgsql.Rows, error) {
	rows, err := h.Fetch(&pg_query.FetchStmt{Portalname: name, Direction: pg_query.FetchDirection_FETCH_FORWARD, HowMany: math.MaxInt64})
	if err == nil {
		rows.(*nestedRows).pinned = h.session.namedPortal(name)
	}
	return rows, err
}

func (h *host) CloseCursor(name string) error {
	s := h.session
	p := s.namedPortal(name)
	if p == nil {
		return errNoCursor(name)
	} else if slices.ContainsFunc(s.procedural.running.live(), func(r *nestedRows) bool { return r.pinned == p }) {
		return pgerr.New(pgerr.InvalidCursorState, `cannot drop pinned portal "%s"`, name)
	}
	_, err := s.closeCursor(name)
	return err
}

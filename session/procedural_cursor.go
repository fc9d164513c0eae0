package session

import (
	"math"
	"slices"
	"strconv"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/executor"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/session/plpgsql"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/types"
)

func (h *host) HasCursor(name string) bool { return h.session.namedPortal(name) != nil }

// cursorName makes up a name if none is given.
func (s *Session) cursorName(given string) string {
	if given != "" {
		return given
	}
	for {
		s.procedural.cursors++
		if name := "<unnamed portal " + strconv.Itoa(s.procedural.cursors) + ">"; s.namedPortal(name) == nil {
			return name
		}
	}
}

func (h *host) OpenCursor(name string, scroll syntax.Scroll, query plpgsql.Query, params []types.Value) (_ string, err error) {
	s, q := h.session, query.(*nestedQuery)
	declared := q.Node.GetDeclareCursorStmt()
	if declared == nil || q.bound != nil && q.bound.writes() {
		return h.openFinishedCursor(name, q, params)
	}
	name = s.cursorName(name)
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

// openFinishedCursor makes a cursor of a statement that must run to its end at once.
func (h *host) openFinishedCursor(name string, q *nestedQuery, params []types.Value) (string, error) {
	s := h.session
	if declared := q.Node.GetDeclareCursorStmt(); declared != nil {
		q = &nestedQuery{s.newStatement(parser.Statement{Node: declared.Query}, q.source, fromCall), q.bound}
	}
	rows, err := h.Start(q, params, plpgsql.ToLoop)
	if err != nil {
		return "", err
	}
	r := rows.(*nestedRows)
	defer r.Close()
	name = s.cursorName(name)
	backlog := executor.NewBacklog(r.Database.Engine(), r.Settings.WorkMem, len(r.result.Columns))
	var p *portal
	st := s.newStatement(parser.Statement{Node: declaration(q.Node)}, q.source, fromCall)
	if err = r.eachRemaining(backlog.Add); err == nil {
		p, err = s.claimPortal(name, st)
	}
	if err != nil {
		backlog.Close()
		return "", err
	}
	p.statement, p.depth, p.stage, p.tag = st, len(s.tx.savepoints), started, Tag{Command: selectTag, Counted: true}
	p.result = Result{HasRows: true, Columns: r.result.Columns}
	p.cursor.backlog, p.cursor.read, p.cursor.exhausted, p.cursor.Scrollable = backlog, r.given, true, true
	s.refreshFrame(&p.frame)
	return name, nil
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
	if name == "" { // which to closeCursor means all
		return errNoCursor(name)
	}
	_, err := h.session.closeCursor(name)
	return err
}

// isPinned reports whether a loop is reading a cursor.
func (s *Session) isPinned(p *portal) bool {
	return slices.ContainsFunc(s.procedural.running.live(), func(r *nestedRows) bool { return r.pinned == p })
}

// isActive reports whether a portal's statement is waiting for a function in PL/pgSQL.
func (s *Session) isActive(p *portal) bool {
	for _, h := range s.procedural.hosts.live() {
		for c := h.caller.parent; c != nil; c = c.parent {
			if c.portal == p {
				return true
			} else if c.interprets { // The rest is that call's.
				break
			}
		}
	}
	return false
}

func (s *Session) closeIdleCursors() error {
	for _, portals := range []map[string]*portal{s.portals, s.held} {
		for name, p := range portals {
			if s.isActive(p) {
				continue
			}
			if _, err := s.closeCursor(name); err != nil {
				return err
			}
		}
	}
	return nil
}

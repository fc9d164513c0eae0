package session

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// The bits of DeclareCursorStmt.Options.
const (
	binaryCursor = 1 << iota
	scrollCursor
	noScrollCursor
	insensitiveCursor
	asensitiveCursor
	holdCursor
)

func checkDeclaration(stmt *pg_query.DeclareCursorStmt, b *binding) error {
	has := func(options int32) bool { return stmt.Options&options == options }
	switch {
	case has(scrollCursor | noScrollCursor):
		return pgerr.New(pgerr.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL")
	case has(asensitiveCursor | insensitiveCursor):
		return pgerr.New(pgerr.InvalidCursorDefinition, "cannot specify both ASENSITIVE and INSENSITIVE")
	case b == nil:
		return pgerr.New(pgerr.SyntaxError, "SELECT ... INTO is not allowed here")
	case len(b.Writes) > 0:
		return pgerr.New(pgerr.FeatureNotSupported, "DECLARE CURSOR must not contain data-modifying statements in WITH")
	case len(stmt.Query.GetSelectStmt().LockingClause) == 0:
		return nil
	}
	clause := b.RowLock
	switch {
	case has(holdCursor):
		return pgerr.New(pgerr.FeatureNotSupported, "DECLARE CURSOR WITH HOLD ... %s is not supported", clause).WithDetail("Holdable cursors must be READ ONLY.")
	case has(scrollCursor):
		return pgerr.New(pgerr.FeatureNotSupported, "DECLARE SCROLL CURSOR ... %s is not supported", clause).WithDetail("Scrollable cursors must be READ ONLY.")
	case has(insensitiveCursor):
		return pgerr.New(pgerr.InvalidCursorDefinition, "DECLARE INSENSITIVE CURSOR ... %s is not valid", clause).WithDetail("Insensitive cursors must be READ ONLY.")
	}
	return nil
}

// declare is DECLARE, run in the portal that has its binding and its parameters.
func (s *Session) declare(from *portal, stmt *pg_query.DeclareCursorStmt) error {
	b := from.binding
	if err := checkDeclaration(stmt, b); err != nil {
		return err
	}
	if stmt.Options&holdCursor == 0 && !s.sharesTransaction() {
		return errNeedsBlock("DECLARE CURSOR")
	}
	return s.openCursor(stmt, from.statement, b, from.env.Params, s.takeSnapshot)
}

func (s *Session) openCursor(stmt *pg_query.DeclareCursorStmt, st *statement, b *binding, params []types.Value, giveSnapshot func(*frame)) error {
	if err := s.checkQuery(b.Statement); err != nil {
		return err
	}
	p, err := s.claimPortal(stmt.Portalname, st)
	if err != nil {
		return err
	}
	if err := s.open(p, st, b); err != nil {
		return err
	}
	p.result, p.tag, p.stage = Result{HasRows: true, Columns: b.Result}, Tag{Command: selectTag, Counted: true}, started
	p.env.Params = slices.Clone(params)
	p.withoutWorkers() // They would run ahead of the fetches, and give their rows in any order.
	giveSnapshot(&p.frame)
	c := p.cursor
	if c.plan, err = s.planOnce(b.Statement, &p.frame); err != nil {
		return err
	}
	run, err := c.plan.Start(&p.Context)
	if err != nil {
		return err
	}
	p.run, c.Holdable, c.Binary = run, stmt.Options&holdCursor != 0, stmt.Options&binaryCursor != 0
	sel, root := b.Command.(*query.Select), c.plan.Root
	asked := stmt.Options&scrollCursor != 0
	c.Scrollable = asked || stmt.Options&noScrollCursor == 0 && len(sel.From) > 0 && b.RowLock.Mode == 0 && plan.Reversible(root)
	if asked || c.Scrollable && plan.StreamedTable(root) == nil {
		p.keepRest()
	}
	return nil
}

// closeCursor is CLOSE, or without a name CLOSE ALL.
func (s *Session) closeCursor(name string) (command string, err error) {
	if name == "" {
		return "CLOSE CURSOR ALL", s.closeIdleCursors()
	}
	p := s.namedPortal(name)
	if p == nil {
		return "", errNoCursor(name)
	} else if s.isActive(p) {
		return "", pgerr.New(pgerr.InvalidCursorState, `cannot drop active portal "%s"`, name)
	} else if s.isPinned(p) {
		return "", pgerr.New(pgerr.InvalidCursorState, `cannot drop pinned portal "%s"`, name)
	}
	s.ClosePortal(name)
	return "CLOSE CURSOR", nil
}

func (s *Session) closeAllPortals() {
	s.closePortals(0)
	for name := range s.held {
		s.ClosePortal(name)
	}
}

// holdCursors runs the queries of the cursors WITH HOLD to their ends, as the transaction commits.
// They then need neither its snapshots nor its locks. If it rolls back after all, they are closed.
func (s *Session) holdCursors() error {
	for name, p := range s.portals {
		if !p.cursor.Holdable || p.cursor.failed {
			continue
		}
		if err := s.drive(p, p.hold); err != nil {
			return err
		}
		delete(s.portals, name)
		s.held[name], s.tx.held = p, append(s.tx.held, name)
	}
	return nil
}

func (p *portal) hold() error {
	c := p.cursor
	if !c.Scrollable {
		p.keepRest()
	} else if err := p.keepAll(); err != nil {
		return err
	}
	if err := p.readTo(allRows); err != nil {
		return err
	}
	p.finish()
	c.plan, p.binding, p.Catalog = nil, nil, nil
	return nil
}

// checkPreparable refuses to prepare a transaction whose commit would have to change its session.
func (s *Session) checkPreparable() error {
	for _, p := range s.portals {
		if p.cursor.Holdable && !p.cursor.failed {
			return pgerr.New(pgerr.FeatureNotSupported, "cannot PREPARE a transaction that has created a cursor WITH HOLD")
		}
	}
	if s.channels.Pending() {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot PREPARE a transaction that has executed LISTEN, UNLISTEN, or NOTIFY")
	}
	return nil
}

package session

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// A stride is the rows that a FETCH or a MOVE has yet to pass.
type stride struct {
	session  *Session
	from     *portal
	rows     int64
	backward bool
}

func errNoCursor(name string) error {
	return pgerr.New(pgerr.InvalidCursorName, `cursor "%s" does not exist`, name)
}

func errCannotRun(name string) error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, name)
}

// drive works on a named portal for another statement. An error leaves it failed.
func (s *Session) drive(p *portal, work func() error) error {
	c := p.cursor
	if c.failed || p.statement == nil {
		return errCannotRun(c.Name)
	}
	defer s.attend(p)()
	c.failed = true
	err := work()
	c.failed = err != nil
	return err
}

// startFetch is FETCH, whose rows it leaves in p, or MOVE.
func (s *Session) startFetch(p *portal, stmt *pg_query.FetchStmt) (tag Tag, err error) {
	from := s.namedPortal(stmt.Portalname)
	switch {
	case from == nil:
		return tag, errNoCursor(stmt.Portalname)
	case !from.result.HasRows || from.statement.isUtility() && from.statement.Node.GetDeclareCursorStmt() == nil:
		return tag, pgerr.Unsupported("fetching from a portal that is not a query")
	case !stmt.Ismove && !sameColumns(p.result.Columns, from.result.Columns):
		return tag, errResultChanged()
	}
	if err := s.resume(from, stmt.Portalname); err != nil {
		return tag, err
	}
	st := &stride{session: s, from: from}
	if stmt.Ismove {
		tag = Tag{Command: "MOVE", Counted: true}
		err = s.drive(from, func() (err error) {
			tag.Rows, err = st.move(stmt)
			return err
		})
		return tag, err
	}
	p.stride = st
	return Tag{Command: "FETCH", Counted: true}, s.drive(from, func() error { return st.approach(stmt) })
}

// approach puts the cursor next to the first row that a statement asks for, and sets the stride.
func (st *stride) approach(stmt *pg_query.FetchStmt) error {
	p, c, count := st.from, st.from.cursor, stmt.HowMany
	st.rows, st.backward = 1, count < 0
	switch direction := stmt.Direction; {
	case direction == pg_query.FetchDirection_FETCH_ABSOLUTE && count == 0:
		st.rows = 0
		return p.seek(0)
	case direction == pg_query.FetchDirection_FETCH_ABSOLUTE && count > 0:
		return p.seek(count - 1)
	case direction == pg_query.FetchDirection_FETCH_ABSOLUTE:
		if err := p.keepAll(); err != nil {
			return err
		}
		if err := p.readTo(allRows); err != nil {
			return err
		}
		return p.seek(c.read + count + 2)
	case count == 0 && c.onRow():
		return p.seek(c.at - 1)
	case count == 0:
		st.rows = 0
		return nil
	case direction != pg_query.FetchDirection_FETCH_RELATIVE:
		st.rows, st.backward = max(count, -count), st.backward != (direction == pg_query.FetchDirection_FETCH_BACKWARD)
	case count > 0:
		return p.seek(c.at + count - 1)
	default:
		if err := p.seek(c.at + count + 1); err != nil {
			return err
		}
	}
	if st.backward {
		return p.keepAll()
	}
	return nil
}

// move returns the number of rows that FETCH would have.
func (st *stride) move(stmt *pg_query.FetchStmt) (rows int64, err error) {
	p, c := st.from, st.from.cursor
	switch {
	case stmt.HowMany == 0 && stmt.Direction != pg_query.FetchDirection_FETCH_ABSOLUTE && c.onRow():
		return 1, nil
	case stmt.HowMany == allRows && stmt.Direction == pg_query.FetchDirection_FETCH_BACKWARD:
		rows = max(c.at-1, 0)
		return rows, p.seek(0)
	}
	if err := st.approach(stmt); err != nil {
		return 0, err
	}
	for {
		batch, err := st.step(types.BatchSize)
		if batch == nil || err != nil {
			return rows, err
		}
		rows += int64(len(batch.Sel))
	}
}

func (st *stride) next(limit int) (batch *types.Batch, err error) {
	err = st.session.drive(st.from, func() (err error) {
		batch, err = st.step(limit)
		return err
	})
	return batch, err
}

func (st *stride) step(limit int) (batch *types.Batch, err error) {
	if err := st.from.env.Interrupted(); err != nil || st.rows == 0 {
		return nil, err
	}
	if limit = int(min(int64(limit), st.rows)); st.backward {
		batch, err = st.from.backward(limit)
	} else {
		batch, err = st.from.forward(limit)
	}
	if batch != nil {
		st.rows -= int64(len(batch.Sel))
	}
	return batch, err
}

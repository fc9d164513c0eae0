package syntax

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func (p *reader) scroll() Scroll {
	if p.accept("no") {
		p.expect("scroll")
		return NoScroll
	} else if p.accept("scroll") {
		return WithScroll
	}
	return ScrollIfCheap
}

// boundCursor reads the rest of a cursor's declaration.
func (p *reader) boundCursor(name string) *Cursor {
	c := &Cursor{Scroll: p.scroll()}
	p.expect("cursor")
	p.enterScope(name, innerScope)
	defer p.leaveScope()
	if p.accept("(") {
		for more := true; more; more = p.accept(",") {
			param := &Variable{Name: p.newName()}
			p.dataType(param)
			c.Params = append(c.Params, p.add(param))
		}
		p.expect(")")
	}
	p.oneOf("for", "is")
	c.Query = p.check(p.until(false, ";"))
	return c
}

func (p *reader) cursorVariable() *Variable {
	start := p.token
	v, _ := p.variable()
	if v.IsRow() || p.at("[") {
		p.failAt(start, pgerr.DatatypeMismatch, "cursor variable must be a simple variable")
	} else if v.Type.Typ != types.Refcursor {
		p.failAt(start, pgerr.DatatypeMismatch, `variable "%s" must be of type cursor or refcursor`, v.Name)
	}
	return v
}

func (p *reader) open() Stmt {
	stmt := &Open{Place: p.place("OPEN")}
	p.advance()
	if stmt.Cursor = p.cursorVariable(); stmt.Cursor.Cursor != nil {
		p.openBound(stmt)
		return stmt
	}
	if stmt.Scroll = p.scroll(); !p.accept("for") {
		p.failNear(`syntax error, expected "FOR"`)
	}
	stmt.Query = p.query(";")
	return stmt
}

// openBound reads the arguments of a bound cursor.
func (p *reader) openBound(stmt *Open) {
	name, c := stmt.Cursor.Name, stmt.Cursor.Cursor
	stmt.Scroll, stmt.Query.SQL, stmt.Args = c.Scroll, c.Query, make([]*SQL, len(c.Params))
	switch given := p.at("("); {
	case given && c.Params == nil:
		p.failAt(p.token, pgerr.SyntaxError, `cursor "%s" has no arguments`, name)
	case !given && c.Params != nil:
		p.failAt(p.token, pgerr.SyntaxError, `cursor "%s" has arguments`, name)
	case given:
		p.advance()
	}
	for i := 0; i < len(c.Params) && p.err == nil; i++ {
		place, start := i, p.token
		if start.IsName() && p.peek().Is(":=") {
			if place = slices.IndexFunc(c.Params, func(v *Variable) bool { return v.Name == start.Name() }); place < 0 {
				p.failAt(start, pgerr.SyntaxError, `cursor "%s" has no argument named "%s"`, name, start.Name())
				return
			}
			p.advance()
			p.advance()
		}
		if stmt.Args[place] != nil {
			p.failAt(start, pgerr.SyntaxError, `value for parameter "%s" of cursor "%s" specified more than once`, c.Params[place].Name, name)
		}
		stmt.Args[place] = p.expression(")", ",")
		if last := i == len(c.Params)-1; last && p.at(",") {
			p.failAt(p.token, pgerr.SyntaxError, `too many arguments for cursor "%s"`, name)
		} else if !last && p.at(")") {
			p.failAt(p.token, pgerr.SyntaxError, `not enough arguments for cursor "%s"`, name)
		}
		p.advance()
	}
}

func (p *reader) forCursor(loop Loop, record string) Stmt {
	loop.Kind = "FOR over cursor"
	start := p.token
	stmt := &ForCursor{Loop: loop, Open: &Open{Cursor: p.cursorVariable()}}
	if stmt.Open.Cursor.Cursor == nil {
		p.failAt(start, pgerr.SyntaxError, "cursor FOR loop must use a bound cursor variable")
	} else {
		p.openBound(stmt.Open)
	}
	stmt.Into = &Into{Targets: []Target{{Variable: p.add(&Variable{Name: record, Type: expr.Of(types.Record)})}}, Whole: true}
	p.loopBody(&stmt.Loop)
	return stmt
}

func (p *reader) fetch() Stmt {
	stmt := &Fetch{Place: p.place("MOVE"), Direction: pg.FetchDirection_FETCH_FORWARD, HowMany: 1}
	start, many := p.advance(), false
	if p.peekVariable() == nil {
		many = p.direction(stmt)
		p.oneOf("from", "in")
	}
	if stmt.Cursor = p.cursorVariable(); start.Is("move") {
		return stmt
	}
	p.expect("into")
	if stmt.Kind, stmt.Into = "FETCH", p.into(false); many {
		p.failAt(start, pgerr.FeatureNotSupported, "FETCH statement cannot return multiple rows")
	}
	return stmt
}

// direction reports whether the fetch may give several rows.
func (p *reader) direction(stmt *Fetch) (many bool) {
	switch {
	case p.accept("next"):
		return false
	case p.accept("prior"):
		stmt.Direction = pg.FetchDirection_FETCH_BACKWARD
		return false
	case p.accept("first", "last"):
		if stmt.Direction = pg.FetchDirection_FETCH_ABSOLUTE; p.previous.Is("last") {
			stmt.HowMany = -1
		}
		return false
	case p.accept("absolute", "relative"):
		if stmt.Direction = pg.FetchDirection_FETCH_ABSOLUTE; p.previous.Is("relative") {
			stmt.Direction = pg.FetchDirection_FETCH_RELATIVE
		}
		stmt.Count = p.expression("from", "in")
		return false
	case p.accept("backward"):
		stmt.Direction = pg.FetchDirection_FETCH_BACKWARD
	default:
		p.accept("forward")
	}
	switch {
	case p.at("from", "in"):
		return false
	case p.accept("all"):
		stmt.HowMany = math.MaxInt64
	default:
		stmt.Count = p.expression("from", "in")
	}
	return true
}

package plpgsql

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/types"
)

// An opening opens a cursor.
type opening struct {
	*syntax.Open
	source *source
	args   []*expression
	params []*target
}

func newOpening(stmt *syntax.Open) *opening {
	o := &opening{Open: stmt, source: newSource(stmt.Query, true), args: newExpressions(stmt.Args)}
	for i := range stmt.Args {
		o.params = append(o.params, newTarget(syntax.Target{Variable: stmt.Cursor.Cursor.Params[i]}))
	}
	return o
}

func (o *opening) open(a *activation) error {
	cursor, name := &a.vars[o.Cursor.Slot].value, ""
	switch {
	case cursor.Null && o.Cursor.Constant:
		return pgerr.New(pgerr.ErrorInAssignment, `variable "%s" is declared CONSTANT`, o.Cursor.Name)
	case cursor.Null:
	case a.host.HasCursor(cursor.Str):
		return pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already in use`, cursor.Str)
	default:
		name = cursor.Str
	}
	for i, arg := range o.args {
		value, typed, err := arg.evaluate(a)
		if err == nil {
			err = o.params[i].assign(a, value, typed)
		}
		if err != nil {
			return err
		}
	}
	s, vars, err := o.source.only(a)
	if err != nil {
		return err
	}
	p, err := s.prepare(a, vars)
	if err != nil {
		return err
	}
	params, err := p.arguments(a, vars)
	if err != nil {
		return err
	}
	defer a.refresh()
	if name, err = a.host.OpenCursor(name, o.Scroll, p.query, params); err == nil {
		*cursor = types.StringValue(name)
	}
	return err
}

func (a *activation) cursorName(v *syntax.Variable) (string, error) {
	name := a.vars[v.Slot].value
	if name.Null {
		return "", pgerr.New(pgerr.NullValueNotAllowed, `cursor variable "%s" is null`, v.Name)
	}
	return name.Str, nil
}

func fetch(stmt *syntax.Fetch) step {
	count, t := newExpression(stmt.Count), newInto(stmt.Into)
	return proceed(func(a *activation) (err error) {
		request := &pg.FetchStmt{Direction: stmt.Direction, HowMany: stmt.HowMany, Ismove: t == nil}
		if request.Portalname, err = a.cursorName(stmt.Cursor); err != nil {
			return err
		}
		if count != nil {
			v, err := count.as(a, types.Int4)
			if err != nil {
				return err
			} else if v.Null {
				return pgerr.New(pgerr.NullValueNotAllowed, "relative or absolute cursor position is null")
			}
			request.HowMany = v.Int
		}
		r := run{activation: a}
		if r.Rows, err = a.host.Fetch(request); err != nil {
			return err
		}
		defer r.Close()
		if t != nil {
			row, found, err := r.next(1)
			if err == nil {
				err = t.assign(a, t.expect(r), row, found)
			}
			if err != nil {
				return err
			}
		}
		a.rowCount, err = r.finish()
		a.setFound(a.rowCount > 0)
		return err
	})
}

func closeCursor(stmt *syntax.Close) step {
	return proceed(func(a *activation) error {
		name, err := a.cursorName(stmt.Cursor)
		if err != nil {
			return err
		}
		return a.host.CloseCursor(name)
	})
}

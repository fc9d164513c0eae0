package plpgsql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// An execution is a SQL statement, PERFORM or EXECUTE.
type execution struct {
	*source
	into    *into
	perform bool
}

func execute(stmt *syntax.Execute) step {
	e := &execution{newSource(stmt.Query, false), newInto(stmt.Into), stmt.Perform}
	return proceed(func(a *activation) error {
		sites, vars, err := e.resolve(a)
		if a.rowCount = 0; err == nil && len(sites) == 0 && e.into != nil {
			return errNoData()
		}
		for i := 0; i < len(sites) && err == nil; i++ {
			err = e.runOne(a, sites[i], vars, i == len(sites)-1)
		}
		return err
	})
}

func errNoData() error {
	return pgerr.New(pgerr.SyntaxError, "INTO used with a command that cannot return data")
}

func (e *execution) runOne(a *activation, s *site, vars []variable, last bool) error {
	if err := s.checkAllowed(); err != nil {
		return err
	}
	if s.dynamic != nil && s.selectsInto() {
		return pgerr.New(pgerr.FeatureNotSupported, "EXECUTE of SELECT ... INTO is not implemented").
			WithHint("You might want to use EXECUTE ... INTO or EXECUTE CREATE TABLE ... AS instead.")
	}
	if e.perform {
		if p, err := s.simple(a); err != nil {
			return err
		} else if p != nil {
			return performSimple(a, s, p)
		}
	}
	r, err := s.start(a, vars, ToRun)
	if err != nil {
		return err
	}
	defer r.Close()
	_, hasRows := r.Columns()
	stmt, _ := s.parse() // It has been bound.
	if e.into != nil && last && hasRows {
		err = e.selectInto(a, r, s, vars, binder.IsQuery(stmt.Node) && stmt.Node.GetSelectStmt() == nil)
	} else {
		a.rowCount, err = r.finish()
	}
	switch {
	case err != nil:
		return err
	case e.into != nil && last && !hasRows:
		return errNoData()
	case s.dynamic != nil:
	case hasRows && e.into == nil && !e.perform:
		problem := pgerr.New(pgerr.SyntaxError, "query has no destination for result data")
		if stmt.Node.GetSelectStmt() != nil {
			return problem.WithHint("If you want to discard the results of a SELECT, use PERFORM instead.")
		}
		return problem
	case binder.IsQuery(stmt.Node):
		a.setFound(a.rowCount > 0)
	}
	return nil
}

func performSimple(a *activation, s *site, p *program) error {
	a.running = s.SQL
	_, err := p.evaluate(a)
	if a.running = nil; err != nil {
		return inSQL(err, s.SQL)
	}
	a.rowCount = 1
	a.setFound(true)
	return nil
}

func (e *execution) selectInto(a *activation, r run, s *site, vars []variable, modifies bool) error {
	static := s.dynamic == nil
	onlyOne := e.into.Strict || static && modifies
	counted := onlyOne || static && a.checks(settings.TooManyRows)
	row, found, err := r.next(1)
	if err != nil {
		return err
	}
	var buffer [16]types.Value
	row, a.rowCount = append(buffer[:0], row...), 0
	switch more := false; {
	case !static || r.Writes():
		a.rowCount, err = r.finish()
	case found && counted:
		_, more, err = r.next(1)
		a.rowCount = types.BoolValue(more).Int
		fallthrough
	case found:
		a.rowCount++
	}
	switch {
	case err != nil:
	case !found && e.into.Strict:
		err = a.withParameters(pgerr.New(pgerr.NoDataFound, "query returned no rows"), s, vars)
	case a.rowCount > 1 && counted:
		problem := a.withParameters(pgerr.New(pgerr.TooManyRows, "query returned more than one row"), s, vars)
		if static {
			problem = problem.WithHint("Make sure the query returns a single row, or use LIMIT 1.")
		}
		if err = problem; !onlyOne {
			err = a.extraCheck(settings.TooManyRows, problem)
		}
	}
	if err != nil {
		return err
	}
	return e.into.assign(a, e.into.expect(r), row, found)
}

// withParameters adds the detail of print_strict_params.
func (a *activation) withParameters(problem *pgerr.Error, s *site, vars []variable) *pgerr.Error {
	if !a.printStrictParams {
		return problem
	}
	var references []*reference
	if s.dynamic != nil {
		for slot := range vars {
			references = append(references, &reference{slot: slot, Typed: vars[slot].Typed})
		}
	} else if s.prepared != nil {
		references = slices.SortedStableFunc(slices.Values(s.prepared.references), func(a, b *reference) int { return a.slot - b.slot })
	}
	list := make([]string, len(references))
	for i, r := range references {
		shown := "NULL"
		if v, err := r.load(vars, &a.arena); err == nil && !v.Null {
			shown = "'" + strings.ReplaceAll(a.format(v, r.Typ), "'", "''") + "'"
		}
		list[i] = cmp.Or(r.field.name, vars[r.slot].name, "$"+strconv.Itoa(i+1)) + " = " + shown
	}
	if len(list) == 0 {
		return problem
	}
	return problem.WithDetail("parameters: %s", strings.Join(list, ", "))
}

// callStatement is CALL or DO.
func endTransaction(stmt *syntax.EndTransaction) step {
	return proceed(func(a *activation) error {
		defer a.refresh()
		return a.host.EndTransaction(stmt.Commit, stmt.Chain)
	})
}

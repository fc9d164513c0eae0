package plpgsql

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/types"
)

// A site is one use of some SQL, with its latest binding.
type site struct {
	*syntax.SQL
	// dynamic is set if EXECUTE gave the text, of which this is one statement.
	dynamic            *parser.Statement
	forCursor, partial bool
	prepared           *prepared
}

type prepared struct {
	query      Query
	references []*reference
	varying    []*reference // those whose types may change
	epoch      uint64       // the last in which the query was valid
	simple     *program     // unless the query needs a plan
	outputs    []*target    // of a CALL
}

func (p *prepared) holds(vars []variable) bool {
	for _, r := range p.varying {
		if !r.holds(vars) {
			return false
		}
	}
	return true
}

func (s *site) parse() (parser.Statement, error) {
	if s.dynamic != nil {
		return *s.dynamic, nil
	}
	return s.Parse()
}

// prepare returns a valid binding, whose relations are locked.
func (s *site) prepare(a *activation, vars []variable) (p *prepared, err error) {
	valid := false
	if p = s.prepared; p != nil && p.holds(vars) {
		valid, err = a.host.Revalidate(p.query)
	}
	if !valid && err == nil {
		p, err = s.bind(a, vars)
	}
	if err == nil && p.simple != nil {
		err = a.host.CheckNeeds(p.query)
	}
	if err != nil {
		return nil, inSQL(err, s.SQL)
	}
	p.epoch = a.runtime.epoch
	return p, nil
}

func (s *site) bind(a *activation, vars []variable) (*prepared, error) {
	stmt, err := s.parse()
	if err != nil {
		return nil, err
	}
	r := &resolver{vars: vars, conflict: a.conflict, partial: s.partial, constants: !binder.IsQuery(stmt.Node) && stmt.Node.GetCallStmt() == nil}
	if s.dynamic == nil {
		r.names, r.declared = &s.Names, a.program.Variables
	}
	p := &prepared{}
	if p.query, err = a.host.Bind(stmt, s.Source(), r, s.forCursor); err != nil || r.constants {
		return p, err
	}
	p.references, s.prepared = r.references, p
	for _, ref := range p.references {
		if v := &vars[ref.slot]; s.dynamic != nil || v.isRow || v.Typ.Definer != 0 || a.program.Variables[ref.slot].Type.Typ == nil {
			p.varying = append(p.varying, ref)
		}
	}
	if e := binder.SimpleExpression(p.query.Bound()); e != nil && s.dynamic == nil {
		p.simple = newProgram(e, p.references, s.SQL)
	}
	return p, nil
}

// arguments returns the values of the parameters, until the activation's next statement.
func (p *prepared) arguments(a *activation, vars []variable) (_ []types.Value, err error) {
	a.params = slices.Grow(a.params[:0], len(p.references))[:len(p.references)]
	for i, r := range p.references {
		if a.params[i], err = r.load(vars, &a.arena); err != nil {
			return nil, err
		}
	}
	return a.params, nil
}

// A run is Rows whose errors say in what SQL they arose.
type run struct {
	Rows
	activation *activation
	sql        *syntax.SQL
}

func (s *site) start(a *activation, vars []variable, purpose Purpose) (r run, err error) {
	p, err := s.prepare(a, vars)
	if err != nil {
		return r, err
	}
	return s.startPrepared(a, p, vars, purpose)
}

func (s *site) startPrepared(a *activation, p *prepared, vars []variable, purpose Purpose) (r run, err error) {
	params, err := p.arguments(a, vars)
	if err != nil {
		return r, err
	}
	r, a.running = run{activation: a, sql: s.SQL}, s.SQL
	r.Rows, err = a.host.Start(p.query, params, purpose)
	return r, r.leave(err)
}

func (r run) leave(err error) error {
	r.activation.running = nil
	if r.activation.refresh(); r.sql == nil {
		return err
	}
	return inSQL(err, r.sql)
}

func (r run) next(ahead int) ([]types.Value, bool, error) {
	r.activation.running = r.sql
	row, found, err := r.Next(ahead)
	return row, found, r.leave(err)
}

func (r run) finish() (int64, error) {
	r.activation.running = r.sql
	count, err := r.Finish()
	return count, r.leave(err)
}

// An expression is a site that gives one value.
type expression struct {
	site
	converter
}

func newExpression(sql *syntax.SQL) *expression {
	if sql == nil {
		return nil
	}
	return &expression{site: site{SQL: sql}}
}

func newExpressions(list []*syntax.SQL) []*expression {
	expressions := make([]*expression, len(list))
	for i, sql := range list {
		expressions[i] = newExpression(sql)
	}
	return expressions
}

// simple returns the program of a site that needs no plan, or nil.
func (s *site) simple(a *activation) (*program, error) {
	if p := s.prepared; p != nil && (p.simple == nil || p.epoch == a.runtime.epoch && (p.varying == nil || p.holds(a.vars))) {
		return p.simple, nil
	}
	p, err := s.prepare(a, a.vars)
	if err != nil {
		return nil, err
	}
	return p.simple, nil
}

func (e *expression) evaluate(a *activation) (v types.Value, t expr.Typed, err error) {
	p, err := e.simple(a)
	if p != nil {
		v, err = p.evaluate(a)
		return v, p.Typed, err
	} else if err != nil {
		return v, t, err
	}
	r, err := e.start(a, a.vars, ToRun)
	if err != nil {
		return v, t, err
	}
	defer r.Close()
	columns, _ := r.Columns()
	if len(columns) != 1 && e.Assignment != "" {
		return v, t, inSQL(pgerr.New(pgerr.SyntaxError, "assignment source returned %d columns", len(columns)), e.SQL)
	} else if len(columns) != 1 {
		return v, t, pgerr.New(pgerr.SyntaxError, "query returned %d columns", len(columns)).WithContext("query: %s", e.Text)
	}
	row, found, err := r.next(2)
	if t = columns[0].Typed; !found || err != nil {
		return types.Null(), t, err
	}
	v = row[0]
	if _, found, err = r.next(1); found {
		err = pgerr.New(pgerr.CardinalityViolation, "query returned more than one row").WithContext("query: %s", e.Text)
	}
	return v, t, err
}

// as evaluates the expression and converts its value.
func (e *expression) as(a *activation, t *types.Type) (types.Value, error) {
	v, source, err := e.evaluate(a)
	if err != nil || source.Typ == t {
		return v, err
	}
	return e.convert(a, v, source, expr.Of(t))
}

func (e *expression) isTrue(a *activation) (bool, error) {
	if p, err := e.simple(a); err != nil {
		return false, err
	} else if p != nil && p.Typ == types.Bool {
		v, err := p.evaluate(a)
		return v.Bool(), err
	}
	v, err := e.as(a, types.Bool)
	return v.Bool(), err
}

// text returns the text form of the value.
func (e *expression) text(a *activation) (text string, null bool, err error) {
	v, t, err := e.evaluate(a)
	if err != nil || v.Null {
		return "", true, err
	}
	return a.format(v, t.Typ), false, nil
}

func (a *activation) format(v types.Value, t *types.Type) string {
	if t == types.Text {
		return v.Str
	}
	return string(t.IO.Format(a.env.Style, nil, v))
}

// variable returns the value in a variable, which is the row variable itself if the expression is only
// its name. Otherwise it is valid until the next call.
func (e *expression) variable(a *activation) (*variable, error) {
	p, err := e.simple(a)
	if err != nil {
		return nil, err
	}
	if p != nil && p.alone != nil && a.vars[p.alone.slot].isRow {
		return &a.vars[p.alone.slot], nil
	}
	v, t, err := e.evaluate(a)
	if err != nil {
		return nil, err
	}
	a.value.setType(t)
	return &a.value, a.value.set(a.env, v)
}

// A source gives the statements of a syntax.Query.
type source struct {
	text      *expression // of EXECUTE
	using     []*expression
	forCursor bool
	// sites has the statement, or those of the last text.
	sites []*site
}

func newSource(q syntax.Query, forCursor bool) *source {
	if q.Dynamic {
		return &source{text: newExpression(q.SQL), using: newExpressions(q.Using), forCursor: forCursor}
	}
	return &source{sites: []*site{{SQL: q.SQL, forCursor: forCursor}}}
}

// resolve returns the statements, and the variables that they read.
func (s *source) resolve(a *activation) ([]*site, []variable, error) {
	if s.text == nil {
		return s.sites, a.vars, nil
	}
	text, null, err := s.text.text(a)
	if err != nil {
		return nil, nil, err
	} else if null {
		return nil, nil, pgerr.New(pgerr.NullValueNotAllowed, "query string argument of EXECUTE is null")
	}
	vars := make([]variable, len(s.using))
	for i, e := range s.using {
		v, t, err := e.evaluate(a)
		if err != nil {
			return nil, nil, err
		}
		vars[i].setType(t)
		if err := vars[i].set(a.env, v); err != nil {
			return nil, nil, err
		}
	}
	if text, err = standardize(text, a.runtime.settings); err != nil {
		return nil, nil, err
	}
	if len(s.sites) == 0 || s.sites[0].Text != text || s.sites[0].isTransient() {
		sql := &syntax.SQL{Text: strings.Clone(text)}
		statements, err := parser.Parse(sql.Text)
		if err != nil {
			return nil, nil, inSQL(err, sql)
		}
		s.sites = make([]*site, len(statements))
		for i := range statements {
			s.sites[i] = &site{SQL: sql, dynamic: &statements[i], forCursor: s.forCursor}
		}
	}
	return s.sites, vars, nil
}

// isTransient reports whether a literal has read the clock. Only EXECUTE reads it again.
func (s *site) isTransient() bool { return s.prepared != nil && s.prepared.query.Bound().Transient }

// only is resolve for a use that takes one statement, which must give rows.
func (s *source) only(a *activation) (*site, []variable, error) {
	sites, vars, err := s.resolve(a)
	switch {
	case err != nil:
		return nil, nil, err
	case len(sites) != 1:
		return nil, nil, pgerr.New(pgerr.InvalidCursorDefinition, "cannot open multi-query plan as cursor")
	}
	return sites[0], vars, sites[0].checkAllowed()
}

// checkAllowed refuses the statements that no function may run.
func (s *site) checkAllowed() error {
	stmt, err := s.parse()
	if err != nil {
		return inSQL(err, s.SQL)
	}
	switch n := stmt.Node.GetNode().(type) {
	case *pg.Node_TransactionStmt:
		if s.dynamic != nil {
			return pgerr.New(pgerr.FeatureNotSupported, "EXECUTE of transaction commands is not implemented")
		}
		return pgerr.New(pgerr.FeatureNotSupported, "unsupported transaction command in PL/pgSQL")
	case *pg.Node_CopyStmt:
		if n.CopyStmt.Filename == "" {
			return pgerr.New(pgerr.FeatureNotSupported, "cannot COPY to/from client in PL/pgSQL")
		}
	}
	return nil
}

// selectsInto reports whether a statement that has been parsed is SELECT INTO a new table.
func (s *site) selectsInto() bool {
	stmt, _ := s.parse()
	return binder.FirstSelect(stmt.Node).GetIntoClause() != nil
}

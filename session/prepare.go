package session

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/session/ddl"
	"github.com/pgcalf/pgcalf/types"
)

func errPreparedExists(name string) error {
	return pgerr.New(pgerr.DuplicatePstatement, `prepared statement "%s" already exists`, name)
}

func errResultChanged() error {
	return pgerr.New(pgerr.FeatureNotSupported, "cached plan must not change result type")
}

func sameColumns(a, b []query.ResultColumn) bool {
	return slices.EqualFunc(a, b, func(a, b query.ResultColumn) bool {
		return sameType(a.Typ, b.Typ) && a.Mod == b.Mod && a.Name == b.Name
	})
}

// sameType reports whether two types are one, perhaps before and after a change.
func sameType(a, b *types.Type) bool { return a.OID == b.OID }

// prepareNamed is PREPARE.
func (s *Session) prepareNamed(whole *statement, stmt *pg_query.PrepareStmt) error {
	source := whole.source
	st := s.newStatement(parser.Statement{Node: stmt.Query, Text: whole.Text}, source, fromClient)
	if st.query == nil && !ddl.IsSelectInto(stmt.Query) {
		st.query = stmt.Query // for the binder to refuse
	}
	c := s.binderContext(&resolver{session: s})
	for _, name := range stmt.Argtypes {
		declared, err := binder.BindType(c, name.GetTypeName())
		if err != nil {
			return err
		}
		if declared.Typ == types.Unknown {
			declared.Typ = nil
		}
		st.declared = append(st.declared, declared.Typ)
	}
	p := &prepared{}
	if err := s.prepareStatement(p, st); err != nil {
		return err
	}
	if s.prepared[stmt.Name] != nil {
		return errPreparedExists(stmt.Name)
	}
	p.listing = &expr.PreparedStatement{Name: stmt.Name, Text: source, Made: s.received, FromSQL: true}
	s.prepared[stmt.Name] = p
	return nil
}

// countPlan notes that the statement runs with a plan, if pg_prepared_statements lists it.
func (p *prepared) countPlan(b *binding, ready *readyPlan) {
	switch {
	case p.listing == nil:
	case b.generic.Load() == ready:
		p.listing.GenericPlans++
	default:
		p.listing.CustomPlans++
	}
}

// execute is EXECUTE: the portal becomes one of the prepared statement, and starts again.
func (s *Session) execute(p *portal, stmt *pg_query.ExecuteStmt) error {
	// The protocol can prepare an EXECUTE, even of itself.
	for range len(s.prepared) + 1 {
		target, b, err := s.bindExecute(&p.frame, stmt)
		if err != nil {
			return err
		}
		if stmt = target.Node.GetExecuteStmt(); stmt != nil {
			continue
		}
		if !sameColumns(p.result.Columns, target.result.Columns) {
			return errResultChanged()
		}
		p.statement, p.binding, p.prepared = target.statement, b, *target
		return s.start(p)
	}
	return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded")
}

// bindExecute makes the arguments of an EXECUTE the parameters of f, and returns its statement with
// a valid binding, which is nil if that has no query.
func (s *Session) bindExecute(f *frame, stmt *pg_query.ExecuteStmt) (*prepared, *binding, error) {
	target, err := s.findPrepared(stmt.Name)
	if err != nil {
		return nil, nil, err
	}
	if len(target.params) > 0 && len(stmt.Params) != len(target.params) {
		return nil, nil, pgerr.New(pgerr.SyntaxError, `wrong number of parameters for prepared statement "%s"`, stmt.Name).
			WithDetail("Expected %d parameters but got %d.", len(target.params), len(stmt.Params))
	}
	args, err := binder.BindArguments(s.binderContext(&resolver{session: s}), stmt.Params, target.params)
	if err != nil {
		return nil, nil, err
	}
	f.env.Params = f.env.Params[:0]
	for _, arg := range args {
		value, err := expr.Evaluate(&f.env, arg)
		if err != nil {
			return nil, nil, err
		}
		f.env.Params = append(f.env.Params, value)
	}
	b, err := s.rebind(target)
	if err != nil {
		s.source = target.source
	}
	return target, b, err
}

// bindSource binds the query of CREATE TABLE AS, which may be an EXECUTE.
func (s *Session) bindSource(f *frame, node *pg_query.Node) (*query.Statement, error) {
	c := s.binderContext(&resolver{session: s})
	if p := f.caller.portal; p != nil && p.statement != nil && node.GetExecuteStmt() == nil {
		c.Variables = p.statement.variables
	}
	if execute := node.GetExecuteStmt(); execute != nil {
		target, _, err := s.bindExecute(f, execute)
		if err != nil || target.isUtility() || target.Node.GetSelectStmt() == nil {
			return nil, cmp.Or[error](err, pgerr.New(pgerr.WrongObjectType, "prepared statement is not a SELECT"))
		}
		c.Params, node = slices.Clone(target.params), target.query // The shared binding must not become part of another.
	}
	return binder.Bind(c, node)
}

// borrowedResult describes an EXECUTE or a FETCH, whose rows are those of what it names today.
func (s *Session) borrowedResult(node *pg_query.Node) (result Result, borrows bool) {
	switch n := node.GetNode().(type) {
	case *pg_query.Node_ExecuteStmt:
		if target := s.prepared[n.ExecuteStmt.Name]; target != nil {
			result = target.result
		}
	case *pg_query.Node_FetchStmt:
		if target := s.namedPortal(n.FetchStmt.Portalname); target != nil && !n.FetchStmt.Ismove {
			result = target.result
		}
	default:
		return result, false
	}
	result.Formats = nil
	return result, true
}

// redescribe brings the result of a prepared EXECUTE or FETCH up to date.
func (s *Session) redescribe(p *prepared) {
	if result, borrows := s.borrowedResult(p.Node); borrows {
		p.result = result
	}
}

package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// maxOpenRoutines bounds the bodies that are bound one inside another. Deeper ones wait for their call.
const maxOpenRoutines = 16

// calls is what the binder of a statement shares with those of the bodies that it looks into.
type calls struct {
	lookups  []catalog.FunctionLookup
	looked   map[functionName]int // places in lookups
	declared map[string]*expr.Func
	open     []types.OID
	domains  map[*types.Type]boundDomain
	spelling *spelling // unless nil, gathers what the names of the statement's own text mean

	domainNodes int // in the checks of all the casts to domains so far

	needs   query.Needs
	inlined map[*expr.Func][]query.Called // what the bodies call that may be inlined
	stored  bool                          // the text is the catalog's, though it is bound as if it were the statement's

	transient, namesObjects bool // as a Coercer reports them, of the bodies
}

type functionName struct{ schema, name string }

func newCalls() *calls {
	return &calls{looked: map[functionName]int{}, declared: map[string]*expr.Func{}}
}

// whole binds all of a statement, which may be the one that gives a function's result.
func (b *binder) whole(stmt *pg.Node) (query.Command, []query.Target, error) {
	if b.Variables != nil && b.Variables.AssignsPart() {
		return b.assignToPart(stmt.GetSelectStmt())
	}
	if call := stmt.GetCallStmt(); call != nil {
		outputs, err := b.procedureCall(call.Funccall)
		return nil, outputs, err
	}
	command, outputs, err := b.statement(stmt)
	if err != nil || !b.Returns {
		return command, outputs, err
	}
	if sel, ok := command.(*query.Select); ok {
		if sel, err = b.returnRows(sel); err != nil {
			return nil, nil, err
		}
		return sel, sel.Outputs(), nil
	}
	outputs, err = b.returnWritten(command)
	return command, outputs, err
}

// columnOrParameter lets a name that no column has mean a parameter of the function being bound.
func (b *binder) columnOrParameter(ref *pg.ColumnRef) (expr.Expr, error) {
	if b.seesVariables() {
		return b.columnOrVariable(ref)
	}
	e, err := b.columnRef(ref)
	if !isUndefined(err) {
		b.spellColumn(ref, e)
		return e, err
	}
	switch param, field := b.parameterRef(ref); {
	case param == nil:
		return nil, err
	case field == nil || isStar(ref):
		return b.dispatch(param)
	default:
		if e, failure := b.dispatch(withIndirection(param, []*pg.Node{field})); failure == nil {
			return e, nil
		}
		return nil, err
	}
}

// mayEnter reports whether a function's body may be bound with the statement that calls it.
func (b *binder) mayEnter(f *catalog.Function) bool {
	return b.BindAhead != nil && f.Language == catalog.SQL && len(f.Settings) == 0 && !f.SecurityDefiner && f.Result.Type != types.Void &&
		len(b.calls.open) < maxOpenRoutines && !slices.Contains(b.calls.open, f.OID)
}

// onlySelect returns a function's body if that is one SELECT.
func onlySelect(f *catalog.Function) *pg.Node {
	if statements, err := parser.Parse(f.Body); err == nil && len(statements) == 1 && statements[0].Node.GetSelectStmt() != nil {
		return statements[0].Node
	}
	return nil
}

// A reader refuses to open a relation for anything but reading.
type reader struct{ Resolver }

func (r reader) Relation(name *pg.RangeVar, mode storage.LockMode) (*catalog.Relation, error) {
	if mode != storage.AccessShare {
		return nil, pgerr.Unsupported("writing or locking rows")
	}
	return r.Resolver.Relation(name, mode)
}

// enterBody binds a function's only SELECT among the statement's columns, with the arguments as
// Params. It returns nil if the body is at fault, which is for a call to report.
func (b *binder) enterBody(f *expr.Func, node *pg.Node) (*query.Select, error) {
	context := *b.Context
	context.Catalog, context.Lift = reader{b.Catalog}, false
	defer swap(&b.Context, &context)()
	defer swap(&b.coerce, b.newCoercer(f.Args, false))()
	defer swap(&b.routine, f)()
	defer swap(&b.reader, nil)()
	defer swap(&b.calls.stored, false)()
	defer swap(&b.calls.open, append(b.calls.open, f.OID))()
	defer b.enter(b.isolatedScope())()
	defer swap(&b.homeLevel, b.scope.level)()
	sel, err := b.query(node.GetSelectStmt())
	if err == nil {
		sel, err = b.returnRows(sel)
	}
	b.calls.transient = b.calls.transient || b.coerce.Transient()
	b.calls.namesObjects = b.calls.namesObjects || b.coerce.NamesObjects()
	if err == nil {
		return sel, nil
	}
	switch pgerr.From(err).Code[:2] {
	case pgerr.QueryCanceled[:2], pgerr.LockNotAvailable[:2], pgerr.TRSerializationFailure[:2]:
		return nil, err
	}
	return nil, nil
}

// bindAhead binds a function's body if it may be inlined as an expression, or run by workers.
func (b *binder) bindAhead(f *expr.Func) error {
	r := f.Routine
	node := onlySelect(r.Function)
	forWorkers := r.Parallel == catalog.ParallelSafe && f.Volatility != expr.Volatile && !r.SecurityDefiner
	if node == nil || !forWorkers && (f.NewRows != nil || node.GetSelectStmt().FromClause != nil) {
		return nil
	}
	body := newBinder(b.Context)
	body.calls, body.depth = b.calls, b.depth
	defer swap(&b.calls.needs, query.Needs{})()
	sel, err := body.enterBody(f, node)
	if sel == nil {
		return err
	}
	if f.NewRows == nil {
		if b.calls.inlined == nil {
			b.calls.inlined = map[*expr.Func][]query.Called{}
		}
		r.Inline, b.calls.inlined[f] = onlyExpression(sel), b.calls.needs.Functions
	}
	if forWorkers && body.secured == nil && !needsLeader(sel) {
		r.Ahead = b.BindAhead(&query.Statement{Command: sel, Columns: body.columns, Params: f.Args, Result: body.describe(sel.Outputs()), Needs: b.calls.needs})
	}
	return nil
}

// onlyExpression returns what a query selects if it has no other clause.
func onlyExpression(s *query.Select) expr.Expr {
	if len(s.Targets) > 1 || len(s.With)+len(s.From)+len(s.Windows)+len(s.Sets)+len(s.OrderBy) > 0 || s.Grouped || s.Where != nil || s.Offset != nil || s.Limit != nil {
		return nil
	}
	return s.Targets[0].Expr
}

func needsLeader(s *query.Select) (needs bool) {
	var v query.Visitor
	v.VisitExpr = func(e expr.Expr) {
		needs = needs || expr.NeedsLeader(e)
	}
	v.VisitFrom = func(item query.FromItem) {
		switch item := item.(type) {
		case *query.Table:
			needs = needs || item.Relation.Computed || item.SpansTables()
		case *query.Derived:
			if item.View != nil {
				v.Select(item.Query)
			}
		}
	}
	v.Select(s)
	return needs
}

// inlineSet binds the body of a set-returning function in FROM as a subquery, if that is allowed.
func (b *binder) inlineSet(item *query.Function) (err error) {
	f := item.Calls[0].Call.Func
	r := f.Routine
	if r == nil || len(item.Calls) > 1 || item.Ordinality != nil || !r.ReturnsSet || r.Strict ||
		f.Volatility == expr.Volatile || !b.mayEnter(r.Function) {
		return nil
	}
	if node := onlySelect(r.Function); node != nil && b.copied < maxCopied/2 {
		defer swap(&b.copying, true)()
		item.Inline, err = b.enterBody(f, node)
	}
	return err
}

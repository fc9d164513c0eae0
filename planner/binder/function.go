package binder

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/planner/query"
)

func (b *binder) funcCall(n *pg.FuncCall) (expr.Expr, error) {
	e, columns, err := b.invoke(n)
	if call, ok := e.(*expr.Call); ok && err == nil && call.Func.ReturnsSet() {
		return b.setCall(call, columns, n.Location)
	}
	return e, err
}

// invoke binds a call, and returns the columns of its result if they have names. It leaves a
// call of a set-returning function for its caller to place.
func (b *binder) invoke(n *pg.FuncCall) (expr.Expr, []expr.ResultColumn, error) {
	name, args, err := b.callParts(n)
	if err != nil {
		return nil, nil, err
	}
	call, compiled, err := b.invokeRoutine(n, name, args)
	if err != nil {
		return nil, nil, err
	} else if call != nil {
		b.noteCall(call.Func)
		return call, call.Func.Columns, nil
	}
	if t := b.coerce.FunctionStyleCast(name, b.typeCalled(n), args); t != nil {
		b.calls.namesObjects = b.calls.namesObjects || t.Definer != 0
		if err := refuseAggregateSyntax(n, name); err != nil {
			return nil, nil, err
		}
		e, err := b.coerce.To(args[0], expr.Of(t), expr.Explicit)
		return e, nil, err
	}
	m, args, err := b.matchBuiltin(compiled, n, name, args)
	if err != nil {
		if field := b.fieldAsCall(n, args); field != nil {
			return field, nil, nil
		}
		return nil, nil, b.blameProgram(blameOrderBy(n, err))
	}
	b.noteCall(m.Func)
	if m.Func.Window != 0 || m.Func.Aggregate != nil && n.Over != nil {
		e, err := b.windowCall(n, name, m, args)
		return e, nil, err
	}
	if m.Func.Aggregate != nil {
		e, err := b.aggregate(n, name, m, args)
		return e, nil, err
	}
	if err := refuseAggregateSyntax(n, name); err != nil {
		return nil, nil, err
	}
	syntax := expr.FunctionSyntax
	if n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX {
		syntax = expr.KeywordSyntax
	}
	e, err := b.coerce.Apply(m, syntax, args...)
	return e, m.Columns, err
}

func (b *binder) callParts(n *pg.FuncCall) (name coerce.Name, args []value, err error) {
	if len(writtenArguments(n)) > maxArgs {
		return name, nil, pgerr.New(pgerr.TooManyArguments, "cannot pass more than %d arguments to a function", maxArgs).At(n.Location)
	}
	if args, err = mapEach(writtenArguments(n), b.argument); err != nil {
		return name, nil, err
	}
	name, err = b.builtinName(n.Funcname, n.Location)
	return name, args, err
}

func refuseAggregateSyntax(n *pg.FuncCall, name coerce.Name) error {
	var syntax string
	switch {
	case n.AggStar:
		syntax = name.Written + "(*)"
	case n.AggDistinct:
		syntax = "DISTINCT"
	case n.AggWithinGroup:
		syntax = "WITHIN GROUP"
	case n.AggOrder != nil:
		syntax = "ORDER BY"
	case n.AggFilter != nil:
		syntax = "FILTER"
	case n.Over != nil:
		return pgerr.New(pgerr.WrongObjectType, "OVER specified, but %s is not a window function nor an aggregate function", name.Written).At(n.Location)
	default:
		return nil
	}
	return pgerr.New(pgerr.WrongObjectType, "%s specified, but %s is not an aggregate function", syntax, name.Written).At(n.Location)
}

// setCall lists a call of a set-returning function in its query, and returns the column of its results.
func (b *binder) setCall(call *expr.Call, results []expr.ResultColumn, at int32) (expr.Expr, error) {
	s := b.scope
	switch {
	case s.clause == inFromFunction:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "set-returning functions must appear at top level of FROM").At(at)
	case !s.clause.takesSets() && !s.singleRow:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "set-returning functions are not allowed in %s", s.clause.orWindow()).At(at)
	}
	isKey := s.clause != inSelect && !s.singleRow // which means the target that it equals, however volatile
	call, result, err := b.collateCall(call)
	if err != nil {
		return nil, err
	}
	for _, set := range s.sets {
		if (isKey || expr.VolatilityOf(call) != expr.Volatile) && b.same(set.Call, call) {
			return b.mention(b.column(set.Columns[0]), at), nil
		}
	}
	column := b.newColumn(call.Typed, call.Func.Name, "", origin{kind: setResult, collation: result})
	set := query.SetCall{Call: call, Columns: []expr.ColumnID{column.ID}}
	if call.Func.HasColumns() {
		set.Packed = expr.ShapeOfColumns(results)
		b.origins[column.ID].record = call
	}
	s.sets = append(s.sets, set)
	return b.mention(column, at), nil
}

// findSet returns the first result of a set-returning call of this query in an expression, or nil.
func (b *binder) findSet(e expr.Expr) *expr.Column {
	if len(b.scope.sets) == 0 {
		return nil
	}
	return b.findColumn(e, func(o origin) bool { return o.kind == setResult && b.isLocal(o) })
}

func (b *binder) refuseSets(e expr.Expr, message string) error {
	if column := b.findSet(e); column != nil {
		return pgerr.New(pgerr.FeatureNotSupported, "%s", message).
			WithHint("You might be able to move the set-returning function into a LATERAL FROM item.").At(b.placeOf(column))
	}
	return nil
}

// valueKeyword returns the keyword of a SQL value function, in lower case.
func valueKeyword(n *pg.SQLValueFunction) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(n.Op.String(), "SVFOP_"), "_N"))
}

// valueFunction binds CURRENT_DATE and its like.
func (b *binder) valueFunction(n *pg.SQLValueFunction) (expr.Expr, error) {
	name, syntax := valueKeyword(n), expr.KeywordSyntax
	switch name {
	case "current_role", "user":
		name = "current_user"
	case "current_catalog":
		name, syntax = "current_database", expr.FunctionSyntax
	}
	m, err := b.coerce.Function(symbol(name, n.Location), nil)
	if err != nil {
		return nil, err
	}
	call, err := b.coerce.Call(m, syntax)
	if err != nil || n.Typmod < 0 {
		return call, err
	}
	typmod, err := b.typmod(call.Typ, []int32{n.Typmod}, -1)
	if err != nil {
		return nil, err
	}
	return b.coerce.To(value{Expr: call, At: n.Location}, expr.Typed{Typ: call.Typ, Mod: typmod}, expr.Explicit)
}

package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/planner/query"
)

// procedureCall binds CALL, and returns the columns of its result.
func (b *binder) procedureCall(n *pg.FuncCall) (outputs []query.Target, err error) {
	b.scope.clause = inCall
	name, args, err := b.callParts(n)
	if err != nil {
		return nil, err
	}
	name.Procedure = true
	if name.Arguments, err = argumentNames(n); err != nil {
		return nil, err
	}
	chosen, m, err := b.chooseOverload(n, name, b.findFunctions(n.Funcname), args)
	switch {
	case err != nil:
		return nil, err
	case chosen.defined == nil || !chosen.defined.Procedure:
		return nil, coerce.WrongKind(name, args)
	}
	if err := refuseAggregateSyntax(n, name); err != nil {
		return nil, err
	}
	arranged, _, m, err := b.arrangeArguments(chosen, m, name, args)
	if err != nil {
		return nil, err
	}
	call, signature := &query.Call{}, &expr.Func{Result: m.Result, Columns: m.Columns}
	for i, p := range chosen.params {
		if p.IsInput() {
			call.Args, signature.Args = append(call.Args, arranged[i]), append(signature.Args, arranged[i].Type())
		}
		if p.IsOutput() {
			call.Outputs = append(call.Outputs, arranged[i])
		}
	}
	if b.routine != nil && call.Outputs != nil {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "calling procedures with output arguments is not supported in SQL functions")
	}
	for _, column := range m.Columns {
		outputs = append(outputs, b.newTarget(column.Name, expr.NewNull(expr.Of(column.Type))))
	}
	b.noteCall(&expr.Func{OID: chosen.defined.OID, Name: chosen.defined.Name})
	b.call = call
	call.Func, err = b.declare(chosen.defined, signature, nil)
	return outputs, err
}

package binder

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

func (b *binder) subLink(n *pg.SubLink) (expr.Expr, error) {
	body, err := b.subLinkBody(n)
	if err != nil {
		return nil, err
	}
	b.subLinks[body] = n
	switch n.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return &expr.Subquery{Typed: expr.Of(types.Bool), Kind: expr.ExistsSubquery, Body: body}, nil
	case pg.SubLinkType_ANY_SUBLINK:
		return b.quantifiedSubquery(n, expr.AnySubquery, body)
	case pg.SubLinkType_ALL_SUBLINK:
		return b.quantifiedSubquery(n, expr.AllSubquery, body)
	}
	outputs := body.Outputs()
	if len(outputs) != 1 {
		return nil, pgerr.New(pgerr.SyntaxError, "subquery must return only one column").At(n.Location)
	}
	sub := &expr.Subquery{Typed: expr.TypeOf(outputs[0].Expr), Kind: expr.ScalarSubquery, Body: body}
	if n.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK {
		if sub.Kind = expr.ArraySubquery; sub.Typ.Elem == nil {
			sub.Typ, err = coerce.ArrayOf(sub.Typ, nowhere)
		}
		return sub, err
	}
	b.subqueryNames[n] = outputs[0].Name
	return sub, nil
}

func (b *binder) subLinkBody(n *pg.SubLink) (*query.Select, error) {
	switch b.scope.clause {
	case inDefault:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot use subquery in DEFAULT expression").At(n.Location)
	case inPartitionKey, inPartitionBound, inTriggerWhen:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot use subquery in %s", strings.TrimSuffix(string(b.scope.clause), "s")).At(n.Location)
	case inCopyWhere:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot use subquery in COPY FROM WHERE condition").At(n.Location)
	case inTransform:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot use subquery in transform expression").At(n.Location)
	case inIndexExpression, inIndexPredicate, inGeneration:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot use subquery in %s", strings.TrimSuffix(string(b.scope.clause), "s")).At(n.Location)
	case inCall:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot use subquery in CALL argument").At(n.Location)
	case inExecute:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot use subquery in EXECUTE parameter").At(n.Location)
	case inCheck:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot use subquery in check constraint").At(n.Location)
	}
	return b.query(n.Subselect.GetSelectStmt())
}

// pairWithOutputs binds the left side of a comparison with a subquery, and pairs its fields with the outputs.
func (b *binder) pairWithOutputs(leftNode *pg.Node, body *query.Select, at int32) ([]pair, error) {
	left, err := b.fields(leftNode)
	if err != nil {
		return nil, err
	}
	var right []value
	for _, output := range body.Outputs() {
		right = append(right, value{Expr: b.column(output.ID), At: nowhere})
	}
	switch {
	case len(left) < len(right):
		return nil, pgerr.New(pgerr.SyntaxError, "subquery has too many columns").At(at)
	case len(left) > len(right):
		return nil, pgerr.New(pgerr.SyntaxError, "subquery has too few columns").At(at)
	}
	return zip(left, right), nil
}

func (b *binder) quantifiedSubquery(n *pg.SubLink, kind expr.SubqueryKind, body *query.Select) (_ expr.Expr, err error) {
	op := symbol("=", n.Location)
	if n.OperName != nil {
		if op, err = b.builtinName(n.OperName, n.Location); err != nil {
			return nil, err
		}
	}
	pairs, err := b.pairWithOutputs(n.Testexpr, body, n.Location)
	if err != nil {
		return nil, err
	}
	sub := &expr.Subquery{Typed: expr.Of(types.Bool), Kind: kind, Body: body, Operator: op.Builtin}
	for i, p := range pairs {
		m, err := b.coerce.Operator(op, p.left.Type(), p.right.Type())
		if err != nil {
			return nil, err
		}
		arg, err := b.coerce.To(p.left, expr.Of(m.Params[0]), expr.Implicit)
		if err == nil {
			err = b.refuseComparedSet(arg, n.Location)
		}
		if err != nil {
			return nil, err
		}
		param := b.newColumn(expr.TypeOf(arg), "", "", origin{collation: b.readCollation(arg)})
		sub.Args, sub.Params, pairs[i].left.Expr = append(sub.Args, arg), append(sub.Params, param.ID), param
	}
	sub.Test, err = b.compareRows(op, func() ([]pair, error) { return pairs, nil })
	return sub, err
}

// compareWithSubquery binds (a, b) op (SELECT x, y) as (SELECT (a, b) op (x, y) FROM (SELECT x, y)).
func (b *binder) compareWithSubquery(op coerce.Name, left *pg.Node, n *pg.SubLink) (expr.Expr, error) {
	defer swap(&b.copying, true)()
	body, err := b.subLinkBody(n)
	if err != nil {
		return nil, err
	}
	test, err := b.compareRows(op, func() ([]pair, error) { return b.pairWithOutputs(left, body, op.At) })
	if err != nil {
		return nil, err
	}
	defer b.enter(b.nestedScope())()
	outer := &query.Select{
		From:    []query.FromItem{&query.Derived{Query: body}},
		Targets: []query.Target{b.newTarget(unnamedColumn, test)},
	}
	return &expr.Subquery{Typed: expr.Of(types.Bool), Kind: expr.ScalarSubquery, Body: outer}, nil
}

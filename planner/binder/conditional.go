package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func (b *binder) caseExpr(n *pg.CaseExpr) (_ expr.Expr, err error) {
	e := &expr.Case{Whens: make([]expr.When, len(n.Args))}
	if n.Arg != nil {
		subject, err := b.expr(n.Arg)
		if err != nil {
			return nil, err
		}
		if e.Subject, err = b.coerce.Known(subject); err != nil {
			return nil, err
		}
	}
	// ELSE comes first, as it has the most say in the result's type.
	results := make([]value, 1+len(n.Args))
	for i, node := range n.Args {
		when := node.GetCaseWhen()
		if e.Whens[i].Condition, err = b.whenCondition(e.Subject, when); err != nil {
			return nil, err
		}
		if results[1+i], err = b.expr(when.Result); err != nil {
			return nil, err
		}
	}
	if n.Defresult == nil {
		results[0] = value{Expr: expr.NewNull(expr.Of(types.Unknown)), At: nowhere}
	} else if results[0], err = b.expr(n.Defresult); err != nil {
		return nil, err
	}
	if e.Typed, err = b.coerce.Common("CASE", results...); err != nil {
		return nil, err
	}
	if e.Else, err = b.coerce.ToCommon("CASE/ELSE", results[0], e.Typed); err != nil {
		return nil, err
	}
	for i, result := range results[1:] {
		if e.Whens[i].Result, err = b.coerce.ToCommon("CASE/WHEN", result, e.Typed); err != nil {
			return nil, err
		}
	}
	return e, b.refuseSets(e, "set-returning functions are not allowed in CASE")
}

func (b *binder) whenCondition(subject expr.Expr, when *pg.CaseWhen) (expr.Expr, error) {
	if subject == nil {
		return b.typed("CASE/WHEN", when.Expr, types.Bool)
	}
	candidate, err := b.expr(when.Expr)
	if err != nil {
		return nil, err
	}
	operand := value{Expr: &expr.Operand{Typed: expr.TypeOf(subject)}, At: nowhere}
	return b.coerce.Operate(symbol("=", when.Location), operand, candidate)
}

// unify binds expressions and converts them to their common type.
func (b *binder) unify(construct string, nodes []*pg.Node) (expr.Typed, []expr.Expr, error) {
	values, err := mapEach(nodes, b.expr)
	if err != nil {
		return expr.Typed{}, nil, err
	}
	return b.coerce.Unify(construct, values...)
}

func (b *binder) coalesce(n *pg.CoalesceExpr) (expr.Expr, error) {
	common, args, err := b.unify("COALESCE", n.Args)
	if err != nil {
		return nil, err
	}
	e := &expr.Coalesce{Typed: common, Args: args}
	return e, b.refuseSets(e, "set-returning functions are not allowed in COALESCE")
}

func (b *binder) extremum(n *pg.MinMaxExpr) (expr.Expr, error) {
	construct, greatest := "LEAST", n.Op == pg.MinMaxOp_IS_GREATEST
	if greatest {
		construct = "GREATEST"
	}
	common, args, err := b.unify(construct, n.Args)
	if err == nil && !common.Typ.Ordered() {
		err = pgerr.New(pgerr.UndefinedFunction, "could not identify a comparison function for type %s", common.Typ)
	}
	return &expr.Extremum{Typed: common, Greatest: greatest, Args: args}, err
}

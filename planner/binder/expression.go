package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// expr binds an expression of the current clause.
func (b *binder) expr(node *pg.Node) (value, error) {
	defer b.ascend()
	if err := b.descend(); err != nil {
		return value{}, err
	}
	e, err := b.dispatch(node)
	if err == nil {
		e, _, err = b.assignCollations(e)
	}
	return value{Expr: e, At: locate(node)}, err
}

func (b *binder) dispatch(node *pg.Node) (expr.Expr, error) {
	switch n := node.Node.(type) {
	case *pg.Node_AConst:
		return b.constant(n.AConst)
	case *pg.Node_ColumnRef:
		return b.columnOrParameter(n.ColumnRef)
	case *pg.Node_ParamRef:
		return b.parameter(n.ParamRef)
	case *pg.Node_AExpr:
		return b.operation(n.AExpr)
	case *pg.Node_BoolExpr:
		return b.connective(n.BoolExpr)
	case *pg.Node_NullTest:
		return b.nullTest(n.NullTest.Arg, n.NullTest.Nulltesttype == pg.NullTestType_IS_NOT_NULL)
	case *pg.Node_BooleanTest:
		return b.booleanTest(n.BooleanTest)
	case *pg.Node_TypeCast:
		return b.typeCast(n.TypeCast)
	case *pg.Node_CollateClause:
		return b.collate(n.CollateClause)
	case *pg.Node_FuncCall:
		return b.funcCall(n.FuncCall)
	case *pg.Node_GroupingFunc:
		return b.grouping(n.GroupingFunc)
	case *pg.Node_SqlvalueFunction:
		return b.valueFunction(n.SqlvalueFunction)
	case *pg.Node_CaseExpr:
		return b.caseExpr(n.CaseExpr)
	case *pg.Node_CoalesceExpr:
		return b.coalesce(n.CoalesceExpr)
	case *pg.Node_MinMaxExpr:
		return b.extremum(n.MinMaxExpr)
	case *pg.Node_AArrayExpr:
		return b.array(n.AArrayExpr, expr.Typed{})
	case *pg.Node_AIndirection:
		return b.indirection(n.AIndirection)
	case *pg.Node_RowExpr:
		return b.rowConstructor(node)
	case *pg.Node_SubLink:
		return b.subLink(n.SubLink)
	case *pg.Node_SetToDefault:
		return nil, pgerr.New(pgerr.SyntaxError, "DEFAULT is not allowed in this context").At(n.SetToDefault.Location)
	}
	return nil, unsupportedNode(node)
}

// repeated binds an expression that is bound more than once.
func (b *binder) repeated(node *pg.Node) (value, error) {
	defer swap(&b.copying, true)()
	return b.expr(node)
}

func (b *binder) exprIn(c clause, node *pg.Node) (value, error) {
	defer swap(&b.scope.clause, c)()
	return b.expr(node)
}

// typed binds the argument of a construct that takes one type.
func (b *binder) typed(construct string, node *pg.Node, t *types.Type) (expr.Expr, error) {
	v, err := b.expr(node)
	if err != nil {
		return nil, err
	}
	e, err := b.coerce.Argument(construct, v, t)
	if err == nil && b.findSet(e) != nil {
		return nil, pgerr.New(pgerr.DatatypeMismatch, "argument of %s must not return a set", construct).At(v.At)
	}
	return e, err
}

// conditionIn binds a clause that is a condition. It returns nil if the clause is absent.
func (b *binder) conditionIn(c clause, node *pg.Node) (expr.Expr, error) {
	if node == nil {
		return nil, nil
	}
	defer swap(&b.scope.clause, c)()
	return b.typed(c.construct(), node, types.Bool)
}

func (b *binder) connective(n *pg.BoolExpr) (expr.Expr, error) {
	keyword := "NOT"
	switch n.Boolop {
	case pg.BoolExprType_AND_EXPR:
		keyword = "AND"
	case pg.BoolExprType_OR_EXPR:
		keyword = "OR"
	}
	args, err := mapEach(n.Args, func(arg *pg.Node) (expr.Expr, error) { return b.typed(keyword, arg, types.Bool) })
	switch {
	case err != nil:
		return nil, err
	case keyword == "AND":
		return allOf(args...), nil
	case keyword == "OR":
		return anyOf(args...), nil
	}
	return &expr.Not{Arg: args[0]}, nil
}

// nullTest binds IS [NOT] NULL, which holds of a row if it holds of every field.
func (b *binder) nullTest(arg *pg.Node, not bool) (expr.Expr, error) {
	fields, err := b.fields(arg)
	if err != nil {
		return nil, err
	}
	if len(fields) == 0 {
		return expr.NewBool(true), nil
	}
	if arg.GetRowExpr() == nil && fields[0].Type().IsRecord() {
		return &expr.FieldsNull{Arg: fields[0].Expr, Not: not}, nil
	}
	tests := make([]expr.Expr, len(fields))
	for i, field := range fields {
		tests[i] = &expr.IsNull{Arg: field.Expr, Not: not}
	}
	return allOf(tests...), nil
}

var booleanTests = map[pg.BoolTestType]struct {
	keywords            string
	unknown, value, not bool
}{
	pg.BoolTestType_IS_TRUE:        {keywords: "IS TRUE", value: true},
	pg.BoolTestType_IS_NOT_TRUE:    {keywords: "IS NOT TRUE", value: true, not: true},
	pg.BoolTestType_IS_FALSE:       {keywords: "IS FALSE"},
	pg.BoolTestType_IS_NOT_FALSE:   {keywords: "IS NOT FALSE", not: true},
	pg.BoolTestType_IS_UNKNOWN:     {keywords: "IS UNKNOWN", unknown: true},
	pg.BoolTestType_IS_NOT_UNKNOWN: {keywords: "IS NOT UNKNOWN", unknown: true, not: true},
}

func (b *binder) booleanTest(n *pg.BooleanTest) (expr.Expr, error) {
	test := booleanTests[n.Booltesttype]
	arg, err := b.typed(test.keywords, n.Arg, types.Bool)
	if test.unknown {
		return &expr.IsNull{Arg: arg, Not: test.not}, err
	}
	return &expr.IsBool{Arg: arg, Value: test.value, Not: test.not}, err
}

// exprList binds a list in which item.* stands for the item's columns.
func (b *binder) exprList(nodes []*pg.Node) ([]value, error) {
	values := make([]value, 0, len(nodes))
	for _, node := range nodes {
		if expands(node) {
			columns, err := b.expand(node)
			if err != nil {
				return nil, err
			}
			for _, column := range columns {
				values = append(values, value{Expr: column.value, At: locate(node)})
			}
			continue
		}
		v, err := b.expr(node)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

// fields binds the fields of a row constructor, or any other expression as a row of one.
func (b *binder) fields(node *pg.Node) ([]value, error) {
	row := node.GetRowExpr()
	if row == nil {
		v, err := b.expr(node)
		return []value{v}, err
	}
	values, err := b.exprList(row.Args)
	if len(values) > maxTargets {
		return nil, pgerr.New(pgerr.TooManyColumns, "ROW expressions can have at most %d entries", maxTargets).At(row.Location)
	}
	return values, err
}

package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/types"
)

// symbol names an operator that other syntax stands for.
func symbol(operator string, at int32) coerce.Name {
	return coerce.Name{Builtin: operator, Written: operator, At: at}
}

// operation binds an operator, or syntax that is defined by operators.
func (b *binder) operation(n *pg.A_Expr) (expr.Expr, error) {
	name, err := b.builtinName(n.Name, n.Location)
	if err != nil {
		return nil, err
	}
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		operands, err := mapEach([]*pg.Node{n.Lexpr, n.Rexpr}, b.expr)
		if err != nil {
			return nil, err
		}
		return b.coerce.Quantify(name, n.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL, operands[0], operands[1])
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return b.distinctFrom(name, n.Lexpr, n.Rexpr, n.Kind == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT)
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return b.nullIf(name, n.Lexpr, n.Rexpr)
	case pg.A_Expr_Kind_AEXPR_IN:
		return b.inList(name, n.Lexpr, n.Rexpr.GetList().Items)
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN,
		pg.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return b.between(n)
	}
	if n.Lexpr != nil {
		return b.infix(name, n.Lexpr, n.Rexpr)
	}
	operand, err := b.expr(n.Rexpr)
	if err != nil {
		return nil, err
	}
	return b.coerce.Operate(name, operand)
}

func (b *binder) infix(name coerce.Name, leftNode, rightNode *pg.Node) (expr.Expr, error) {
	if leftNode.GetRowExpr() != nil {
		if sub := rightNode.GetSubLink(); sub.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK {
			return b.compareWithSubquery(name, leftNode, sub)
		}
		if rightNode.GetRowExpr() != nil {
			return b.rowComparison(name, leftNode, rightNode)
		}
	}
	left, err := b.expr(leftNode)
	if err != nil {
		return nil, err
	}
	right, err := b.expr(rightNode)
	if err != nil {
		return nil, err
	}
	return b.coerce.Operate(name, left, right)
}

func (b *binder) between(n *pg.A_Expr) (expr.Expr, error) {
	defer swap(&b.copying, true)()
	above, below, within, either := ">=", "<=", allOf, anyOf
	if n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN || n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM {
		above, below, within, either = "<", ">", anyOf, allOf
	}
	bounds := n.Rexpr.GetList().Items
	orders := [][2]*pg.Node{{bounds[0], bounds[1]}}
	if n.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN_SYM || n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM {
		orders = append(orders, [2]*pg.Node{bounds[1], bounds[0]})
	}
	tests, err := mapEach(orders, func(order [2]*pg.Node) (expr.Expr, error) {
		low, err := b.infix(symbol(above, n.Location), n.Lexpr, order[0])
		if err != nil {
			return nil, err
		}
		high, err := b.infix(symbol(below, n.Location), n.Lexpr, order[1])
		return within(low, high), err
	})
	return either(tests...), err
}

func (b *binder) distinctFrom(equal coerce.Name, leftNode, rightNode *pg.Node, not bool) (expr.Expr, error) {
	if leftNode.GetAConst().GetIsnull() {
		leftNode, rightNode = rightNode, leftNode
	}
	if rightNode.GetAConst().GetIsnull() {
		v, err := b.expr(leftNode)
		return &expr.IsNull{Arg: v.Expr, Not: !not}, err
	}
	op, join := expr.Distinct, anyOf
	if not {
		op, join = expr.NotDistinct, allOf
	}
	pairs, err := b.pairs(equal, leftNode, rightNode)
	if err != nil || len(pairs) == 0 {
		return expr.NewBool(not), err
	}
	tests, err := mapEach(pairs, func(p pair) (expr.Expr, error) {
		e, err := b.coerce.Operate(equal, p.left, p.right)
		if compare, ok := e.(*expr.Compare); ok {
			return &expr.Compare{Op: op, Left: compare.Left, Right: compare.Right}, nil
		} else if err != nil {
			return nil, err
		}
		if call, ok := e.(*expr.Call); ok && call.Func.Compare == expr.Eq { // records of types that may differ
			return &expr.Compare{Op: op, Left: asRecord(call.Args[0]), Right: asRecord(call.Args[1])}, nil
		}
		return nil, pgerr.Unsupported("IS DISTINCT FROM on type %s", p.left.Type()).At(equal.At)
	})
	return join(tests...), err
}

// asRecord also keeps two constructors from being printed as a comparison of rows.
func asRecord(e expr.Expr) expr.Expr {
	return &expr.Cast{Typed: expr.Of(types.Record), Method: expr.Relabel, Arg: e}
}

func (b *binder) nullIf(equal coerce.Name, leftNode, rightNode *pg.Node) (expr.Expr, error) {
	operands, err := mapEach([]*pg.Node{leftNode, rightNode}, b.expr)
	if err != nil {
		return nil, err
	}
	m, err := b.coerce.Operator(equal, operands[0].Type(), operands[1].Type())
	if err != nil {
		return nil, err
	}
	arg, err := b.coerce.To(operands[0], expr.Of(m.Params[0]), expr.Implicit)
	if err != nil {
		return nil, err
	}
	operands[0].Expr = &expr.Operand{Typed: expr.TypeOf(arg)}
	test, err := b.coerce.Apply(m, expr.OperatorSyntax, operands...)
	return &expr.NullIf{Typed: expr.TypeOf(arg), Arg: arg, Equal: test}, err
}

// inList binds IN, whose operator is =, and NOT IN, whose operator is <>. The items that read no
// column of this query become one array, if they share a type with the left side.
func (b *binder) inList(op coerce.Name, leftNode *pg.Node, nodes []*pg.Node) (expr.Expr, error) {
	not, join := op.Builtin == "<>", anyOf
	if not {
		join = allOf
	}
	if leftNode.GetRowExpr() != nil {
		defer swap(&b.copying, true)()
		tests, err := mapEach(nodes, func(row *pg.Node) (expr.Expr, error) { return b.infix(op, leftNode, row) })
		return join(tests...), err
	}
	left, err := b.repeated(leftNode)
	if err != nil {
		return nil, err
	}
	items, err := mapEach(nodes, b.expr)
	if err != nil {
		return nil, err
	}
	var tests []expr.Expr
	array, rest, err := b.gatherItems(left, nodes, items)
	if err != nil {
		return nil, err
	}
	if array != nil {
		test, err := b.coerce.Quantify(op, not, left, value{Expr: array, At: nowhere})
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	for _, item := range rest {
		if len(tests) > 0 {
			if left, err = b.repeated(leftNode); err != nil {
				return nil, err
			}
		}
		test, err := b.coerce.Operate(op, left, item)
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	return join(tests...), nil
}

// maxListedItems is the length past which an IN list of constants is kept as one array value.
const maxListedItems = 32

// gatherItems makes an array of what items of an IN list it can, and returns the rest.
func (b *binder) gatherItems(left value, nodes []*pg.Node, items []value) (array expr.Expr, rest []value, err error) {
	fixed, places := []value{left}, []int(nil)
	for i, item := range items {
		if _, constant := item.Expr.(*expr.Const); constant || b.findColumn(item.Expr, b.isLocal) == nil {
			fixed, places = append(fixed, item), append(places, i)
		} else {
			rest = append(rest, item)
		}
	}
	common := b.coerce.Compatible(fixed...)
	if len(places) < 2 || common == nil || common.Array == nil || common == types.Record {
		return nil, items, nil
	}
	long := len(places) > maxListedItems
	var constants []types.Value
	elements, err := mapEach(places, func(i int) (e expr.Expr, err error) {
		if e = items[i].Expr; long && e.Type() != common {
			if constant := b.readAs(nodes[i].GetAConst(), expr.Of(common)); constant != nil {
				e = constant
			}
		}
		e, err = b.coerce.To(value{Expr: e, At: items[i].At}, expr.Of(common), expr.Implicit)
		if constant, ok := e.(*expr.Const); ok && long {
			constants = append(constants, constant.Value)
		}
		return e, err
	})
	if len(constants) < len(places) {
		return &expr.Array{Typed: expr.Of(common.Array), Elements: elements}, rest, err
	}
	encoded, err := types.NewArray(constants...).Encode(common)
	return newConst(common.Array, types.StringValue(encoded)), rest, err
}

func (b *binder) isLocal(o origin) bool { return o.level == b.scope.level }

package binder

import (
	"math"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

func newConst(t *types.Type, v types.Value) *expr.Const {
	return &expr.Const{Typed: expr.Of(t), Value: v}
}

func (b *binder) constant(n *pg.A_Const) (*expr.Const, error) {
	switch v := n.Val.(type) {
	case *pg.A_Const_Ival:
		return newConst(types.Int4, types.IntValue(int64(v.Ival.Ival))), nil
	case *pg.A_Const_Fval:
		return b.number(v.Fval.Fval, n.Location)
	case *pg.A_Const_Sval:
		return newConst(types.Unknown, types.StringValue(v.Sval.Sval)), nil
	case *pg.A_Const_Boolval:
		return expr.NewBool(v.Boolval.Boolval), nil
	case *pg.A_Const_Bsval:
		return b.literal(types.Bit, v.Bsval.Bsval, n.Location)
	}
	return expr.NewNull(expr.Of(types.Unknown)), nil
}

// number gives a numeric literal the narrowest of int4, int8 and numeric that holds it.
func (b *binder) number(text string, at int32) (*expr.Const, error) {
	if !strings.Contains(text, ".") {
		if v, err := types.Int8.IO.Parse(b.Style, text, types.NoTypmod); err == nil {
			if v.Int >= math.MinInt32 && v.Int <= math.MaxInt32 {
				return newConst(types.Int4, v), nil
			}
			return newConst(types.Int8, v), nil
		}
	}
	return b.literal(types.Numeric, text, at)
}

func (b *binder) literal(t *types.Type, text string, at int32) (*expr.Const, error) {
	v, err := t.IO.Parse(b.Style, text, types.NoTypmod)
	if err != nil {
		return nil, pgerr.From(err).At(at)
	}
	return newConst(t, v), nil
}

// readAs reads a number or a string straight as a value of a type, where that gives what an
// assignment cast would. Otherwise it returns nil, and leaves any error to that cast.
func (b *binder) readAs(n *pg.A_Const, target expr.Typed) *expr.Const {
	var text string
	t := target.Typ
	exact := t == types.Int2 || t == types.Int4 || t == types.Int8 || t == types.Numeric
	switch v := n.GetVal().(type) {
	case *pg.A_Const_Ival:
		text = strconv.Itoa(int(v.Ival.Ival))
	case *pg.A_Const_Fval:
		text = v.Fval.Fval
		exact = exact && (t == types.Numeric || !strings.ContainsAny(text, ".eE"))
	case *pg.A_Const_Sval:
		text = v.Sval.Sval
		exact = !coerce.IsTransient(t, text) && !coerce.IsObjectName(t) && !t.HasDomain()
	default:
		return nil
	}
	if !exact {
		return nil
	}
	parsed, err := t.IO.Parse(b.Style, text, target.Mod)
	if err != nil {
		return nil
	}
	return &expr.Const{Typed: target, Value: parsed}
}

func (b *binder) lifting() bool { return b.Lift && !b.copying }

// plainValue binds a literal that is only stored or compared as a value of a type. It returns nil
// if the node needs the general rules.
func (b *binder) plainValue(node *pg.Node, target expr.Typed) expr.Expr {
	n := node.GetAConst()
	if constant := b.readAs(n, target); constant != nil {
		return b.lift(constant, n.Location)
	}
	if !b.lifting() || n.GetIval() == nil && n.GetFval() == nil {
		return nil
	}
	constant, err := b.constant(n)
	if err != nil || !b.coerce.Can(constant.Typ, target.Typ, expr.Assignment) {
		return nil
	}
	if target.Typ.Form == types.Domain { // whose checks may fail to bind
		return nil
	}
	e, _ := b.coerce.To(value{Expr: b.lift(constant, n.Location)}, target, expr.Assignment) // it can, as just checked
	return e
}

func (b *binder) lift(constant *expr.Const, at int32) expr.Expr {
	if !b.lifting() {
		return constant
	}
	b.literals = append(b.literals, query.Literal{Typed: constant.Typed, Location: at, Value: constant.Value})
	return &expr.Param{Typed: constant.Typed, Index: len(b.literals) - 1}
}

// where binds a WHERE clause.
func (b *binder) where(node *pg.Node) (expr.Expr, error) {
	condition, err := b.conditionIn(inWhere, node)
	if err == nil && node != nil && b.lifting() {
		b.liftOperands(node, condition)
	}
	return condition, err
}

// liftOperands lifts what a new condition requires columns to compare with. It leaves those under
// an OR, where the planner looks for equal constants.
func (b *binder) liftOperands(node *pg.Node, condition expr.Expr) {
	n := node.GetAExpr()
	switch e := condition.(type) {
	case *expr.And:
		for i, conjunct := range node.GetBoolExpr().GetArgs() {
			b.liftOperands(conjunct, e.Args[i])
		}
		if n.GetKind() == pg.A_Expr_Kind_AEXPR_BETWEEN && n.Lexpr.GetColumnRef() != nil {
			for i, bound := range n.Rexpr.GetList().Items {
				if _, right := operandsOf(e.Args[i]); right != nil {
					b.liftOperand(bound, right)
				}
			}
		}
	default:
		switch left, right := operandsOf(e); {
		case left == nil || n.GetKind() != pg.A_Expr_Kind_AEXPR_OP:
		case n.Lexpr.GetColumnRef() != nil:
			b.liftOperand(n.Rexpr, right)
		case n.Rexpr.GetColumnRef() != nil:
			b.liftOperand(n.Lexpr, left)
		}
	}
}

// operandsOf returns the places of a new comparison's operands, or nil if e is none.
func operandsOf(e expr.Expr) (left, right *expr.Expr) {
	compare, _ := expr.AsCompare(e)
	if compare == nil {
		return nil, nil
	}
	if call, collated := e.(*expr.Call); collated {
		return &call.Args[0], &call.Args[1]
	}
	return &compare.Left, &compare.Right
}

// liftIncrement lifts the literal of a stored value such as balance + 10.
func (b *binder) liftIncrement(n *pg.A_Expr, stored expr.Expr) {
	call, ok := stored.(*expr.Call)
	if !ok || !b.lifting() || n.GetKind() != pg.A_Expr_Kind_AEXPR_OP || n.Lexpr.GetColumnRef() == nil {
		return
	}
	if operator := lastName(n.Name); operator == "+" || operator == "-" {
		b.liftOperand(n.Rexpr, &call.Args[1])
	}
}

func (b *binder) liftOperand(node *pg.Node, operand *expr.Expr) {
	if _, direct := (*operand).(*expr.Const); !direct && node.GetAConst().GetSval() != nil {
		return // the string was read as another type, and then cast
	}
	if lifted := b.plainValue(node, expr.TypeOf(*operand)); lifted != nil {
		*operand = lifted
	}
}

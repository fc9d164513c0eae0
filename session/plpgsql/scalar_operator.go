package plpgsql

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// An operand is an argument of an operator. A variable or a constant is read without a call.
type operand struct {
	node     node // nil for those
	slot     int  // -1 for a constant
	constant types.Value
}

// isScalar reports whether the reference is to a variable whose value is never held in parts.
func (r *reference) isScalar() bool {
	return r.field.name == "" && r.Typ.Elem == nil && !r.Typ.IsRecord()
}

// widens reports whether a call casts an integer to a type that holds all its values.
func widens(e *expr.Call) bool {
	f := e.Func
	return f.Routine == nil && len(e.Args) == 1 && f.Name == e.Typ.Name && isInteger(e.Typ) && isInteger(f.Args[0]) && e.Typ.Length >= f.Args[0].Length
}

func (p *program) operand(e expr.Expr, compiled node) *operand {
	if call, ok := e.(*expr.Call); ok && widens(call) {
		e = call.Args[0]
	}
	switch e := e.(type) {
	case *expr.Const:
		return &operand{slot: -1, constant: e.Value}
	case *expr.Param:
		if p.references != nil && p.references[e.Index].isScalar() {
			return &operand{slot: p.references[e.Index].slot}
		}
	}
	return &operand{node: compiled}
}

func (o *operand) inPlace(a *activation) types.Value {
	if o.slot < 0 {
		return o.constant
	}
	return a.vars[o.slot].value
}

// An operator gives up in any unusual case, which is then for the kernel.
type operator func(a *activation, x, y types.Value) (_ types.Value, ok bool)

// arithmetic returns nil unless the call is of one of the common operators.
func arithmetic(c *kernelCall, left, right *operand) node {
	var op operator
	switch t, symbol := c.site.Typ, c.site.Func.Operator[0]; {
	case isInteger(t):
		return integerArithmetic(c, left, right)
	case t == types.Float8:
		op = floatOperator(symbol)
	case t == types.Numeric && (symbol == '+' || symbol == '-' || symbol == '*'):
		op = numericOperator(symbol)
	default:
		return nil
	}
	return func(a *activation) (types.Value, error) {
		x, y, err := operands(a, left, right)
		if err != nil {
			return x, err
		}
		if !x.Null && !y.Null {
			if result, ok := op(a, x, y); ok {
				return result, nil
			}
		}
		return c.runOn(a, x, y)
	}
}

func operands(a *activation, left, right *operand) (x, y types.Value, err error) {
	if left.node == nil {
		x = left.inPlace(a)
	} else if x, err = left.node(a); err != nil {
		return x, y, err
	}
	if right.node == nil {
		return x, right.inPlace(a), nil
	}
	y, err = right.node(a)
	return x, y, err
}

func (c *kernelCall) runOn(a *activation, x, y types.Value) (types.Value, error) {
	c.setArg(0, x)
	c.setArg(1, y)
	return c.run(a)
}

// integer evaluates an operand whose value is all in Int.
func (o *operand) integer(a *activation) (_ int64, null bool, _ error) {
	switch {
	case o.node != nil:
		v, err := o.node(a)
		return v.Int, v.Null, err
	case o.slot < 0:
		return o.constant.Int, o.constant.Null, nil
	}
	v := &a.vars[o.slot].value
	return v.Int, v.Null, nil
}

func integerArithmetic(c *kernelCall, left, right *operand) node {
	symbol, spare := c.site.Func.Operator[0], uint(64-8*c.site.Typ.Length)
	return func(a *activation) (types.Value, error) {
		x, xNull, err := left.integer(a)
		if err != nil {
			return types.Value{}, err
		}
		y, yNull, err := right.integer(a)
		if err != nil || xNull || yNull {
			return types.Null(), err
		}
		if result, ok := calculate(symbol, x, y); ok && result<<(spare&63)>>(spare&63) == result {
			return types.IntValue(result), nil
		}
		return c.runOn(a, types.IntValue(x), types.IntValue(y))
	}
}

func calculate(symbol byte, x, y int64) (_ int64, ok bool) {
	switch symbol {
	case '+':
		return x + y, (x+y > x) == (y > 0)
	case '-':
		return x - y, (x-y < x) == (y > 0)
	case '*':
		high, low := bits.Mul64(uint64(max(x, -x)), uint64(max(y, -y)))
		return x * y, high == 0 && low <= math.MaxInt64
	case '/':
		return x / max(y, 1), y > 0
	case '%':
		return x % max(y, 1), y > 0
	case '&':
		return x & y, true
	}
	return 0, false
}

func floatOperator(symbol byte) operator {
	return func(_ *activation, x, y types.Value) (types.Value, bool) {
		var result float64
		switch symbol {
		case '+':
			result = x.Float() + y.Float()
		case '-':
			result = x.Float() - y.Float()
		case '*':
			result = x.Float() * y.Float()
		case '/':
			result = x.Float() / y.Float()
		}
		return types.FloatValue(result), result != 0 && math.Abs(result) <= math.MaxFloat64
	}
}

// maxFastScale is the largest scale that numerics are computed at as integers.
const maxFastScale = 18

func numericOperator(symbol byte) operator {
	return func(a *activation, left, right types.Value) (types.Value, bool) {
		x, xScale, xFits := numeric.ToScaled(left.Str)
		y, yScale, yFits := numeric.ToScaled(right.Str)
		scale, ok := xScale+yScale, xFits && yFits
		if symbol != '*' {
			for scale = max(xScale, yScale); ok && xScale < scale; xScale++ {
				x, ok = calculate('*', x, 10)
			}
			for ; ok && yScale < scale; yScale++ {
				y, ok = calculate('*', y, 10)
			}
		}
		if result, fits := calculate(symbol, x, y); ok && fits && scale <= maxFastScale && result != math.MinInt64 {
			return a.scaled(result, scale), true
		}
		return types.Value{}, false
	}
}

func (a *activation) scaled(x int64, scale int16) types.Value {
	return types.StringValue(a.arena.Keep(numeric.AppendScaled(a.arena.Buffer(numeric.MaxScaledSize), x, scale)))
}

func integerToNumeric(arg node) node {
	return func(a *activation) (types.Value, error) {
		v, err := arg(a)
		if err != nil || v.Null {
			return v, err
		}
		return a.scaled(v.Int, 0), nil
	}
}

func comparison(op expr.CompareOp, t *types.Type, left, right *operand) node {
	holds := [3]bool{op.Holds(-1), op.Holds(0), op.Holds(1)}
	withNull := func(both bool) types.Value {
		if op != expr.Distinct && op != expr.NotDistinct {
			return types.Null()
		}
		return types.BoolValue(both == (op == expr.NotDistinct))
	}
	if t.Kind > types.KindInt64 {
		return func(a *activation) (types.Value, error) {
			x, y, err := operands(a, left, right)
			if err != nil || x.Null || y.Null {
				return withNull(x.Null == y.Null), err
			}
			return types.BoolValue(holds[types.CompareValues(t, x, y)+1]), nil
		}
	}
	return func(a *activation) (types.Value, error) {
		x, xNull, err := left.integer(a)
		if err != nil {
			return types.Value{}, err
		}
		y, yNull, err := right.integer(a)
		if err != nil || xNull || yNull {
			return withNull(xNull == yNull), err
		}
		return types.BoolValue(holds[cmp.Compare(x, y)+1]), nil
	}
}

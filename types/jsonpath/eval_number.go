package jsonpath

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/json"
	"github.com/pgcalf/pgcalf/types/numeric"
)

func (p *Path) emitInteger(n *node, x int) error {
	return p.emitNumber(n, numeric.FromInt(int64(x)), nil)
}

// emitNumber passes on the result of a calculation, whose error is a fault.
func (p *Path) emitNumber(n *node, x numeric.Number, err error) error {
	if err != nil {
		return p.failAs(err)
	}
	p.builder.AddNumber(x)
	return p.emitBuilt(n)
}

func (p *Path) calculate(n *node, it Item) error {
	x, y, err := p.operands(n, it)
	if err != nil {
		return err
	}
	switch n.op {
	case add:
		x, err = x.Add(y)
	case subtract:
		x, err = x.Sub(y)
	case multiply:
		x, err = x.Mul(y)
	case divide:
		x, err = x.Div(y)
	default:
		x, err = x.Mod(y)
	}
	return p.emitNumber(n, x, err)
}

func (p *Path) operands(n *node, it Item) (x, y numeric.Number, err error) {
	const problem = " operand of jsonpath operator %s is not a single numeric value"
	defer p.release(p.mark())
	lefts, err := p.collect(n.left, it, true)
	if err != nil {
		return x, y, err
	}
	switch rights, err := p.collect(n.right, it, true); {
	case err != nil:
		return x, y, err
	case !isOneNumber(lefts):
		return x, y, p.failWith(pgerr.SingletonSQLJSONItemRequired, "left"+problem, n.op.String())
	case !isOneNumber(rights):
		return x, y, p.failWith(pgerr.SingletonSQLJSONItemRequired, "right"+problem, n.op.String())
	default:
		return lefts[0].Value.Number(), rights[0].Value.Number(), p.spend(len(lefts[0].Value) + len(rights[0].Value))
	}
}

// sign applies a unary operator to each item of its operand.
func (p *Path) sign(n *node, it Item) error {
	start := len(p.items)
	items, err := p.collect(n.left, it, true)
	if p.items = p.items[:start]; err != nil {
		return err
	}
	for _, it := range slices.Clone(items) { // the results take their place on the stack
		switch {
		case it.is(json.Number) && n.op == minus:
			err = p.emitNumber(n, it.Value.Number().Neg(), nil)
		case it.is(json.Number):
			err = p.emit(n, it)
		case !p.probing || n.next != nil:
			err = p.failWith(pgerr.SQLJSONNumberNotFound, "operand of unary jsonpath operator %s is not a numeric value", n.op.String())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// round is .abs(), .floor() or .ceiling().
func (p *Path) round(n *node, it Item) (err error) {
	if !it.is(json.Number) {
		return p.refuse(n, pgerr.NonNumericSQLJSONItem, "a numeric value")
	}
	x := it.Value.Number()
	switch n.op {
	case absMethod:
		x = x.Abs()
	case floorMethod:
		x, err = x.Floor()
	default:
		x, err = x.Ceil()
	}
	return p.emitNumber(n, x, err)
}

func (p *Path) double(n *node, it Item) error {
	const bits, digits = 64, 15
	if it.is(json.Number) {
		if _, fits := it.Value.Number().Float(bits); !fits {
			return p.fail(pgerr.NonNumericSQLJSONItem, "numeric argument of jsonpath item method .double() is out of range for type double precision")
		}
		return p.emit(n, it)
	}
	if !it.is(json.String) {
		return p.refuse(n, pgerr.NonNumericSQLJSONItem, "a string or numeric value")
	}
	text := it.Value.Str()
	if x, err := numeric.Parse(text, numeric.Bounds{}); err == nil && x.IsFinite() && !strings.ContainsAny(text, "_oO") {
		if f, fits := x.Float(bits); fits {
			return p.emitNumber(n, numeric.FromFloat(f, digits), nil)
		}
	}
	return p.fail(pgerr.NonNumericSQLJSONItem,
		"string argument of jsonpath item method .double() is not a valid representation of a double precision number")
}

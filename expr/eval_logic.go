package expr

import "github.com/pgcalf/pgcalf/types"

// conjunction keeps the rows that pass all its conditions.
type conjunction []condition

func (n conjunction) filter(in *input, sel types.Selection) (_ types.Selection, err error) {
	for _, arg := range n {
		if sel, err = arg.filter(in, sel); err != nil || len(sel) == 0 {
			return nil, err
		}
	}
	return sel, nil
}

// disjunction keeps the rows that pass any of its conditions.
type disjunction struct {
	args         []condition
	rest, passed rowBuffer
}

func (n *disjunction) filter(in *input, sel types.Selection) (types.Selection, error) {
	rest := sel
	for _, arg := range n.args {
		passed, err := arg.filter(in, rest)
		if err != nil {
			return nil, err
		}
		if rest = n.rest.without(in, rest, passed); len(rest) == 0 {
			break
		}
	}
	return n.passed.without(in, sel, rest), nil
}

// connective is AND or OR as a value, where NULL must be told from false.
type connective struct {
	args     []node
	decisive bool // the argument that settles the answer: true for OR
	rest     rowBuffer
	out      types.Vector
}

func (n *connective) eval(in *input, sel types.Selection) (*types.Vector, error) {
	n.out.Reset(types.KindBool, types.Span(sel))
	result := types.Values[bool](&n.out)
	mark(result, sel, !n.decisive)
	for i := 0; i < len(n.args) && len(sel) > 0; i++ {
		v, err := n.args[i].eval(in, sel)
		if err != nil {
			return nil, err
		}
		values := types.Values[bool](v)
		for _, row := range sel {
			if v.IsNull(row) {
				n.out.SetNull(row)
			} else if values[row] == n.decisive {
				n.out.Set(row, types.BoolValue(n.decisive))
			}
		}
		sel = n.rest.where(result, !n.decisive, sel)
	}
	return &n.out, nil
}

// testCondition is a test used as a condition.
type testCondition struct{ test }

func (n testCondition) filter(in *input, sel types.Selection) (types.Selection, error) {
	yes, _, err := n.decide(in, sel)
	return yes, err
}

// conditionTest is a condition used as a test that is never NULL.
type conditionTest struct{ condition }

func (n conditionTest) decide(in *input, sel types.Selection) (yes, known types.Selection, err error) {
	yes, err = n.filter(in, sel)
	return yes, sel, err
}

// testValue is a test used as a value.
type testValue struct {
	test test
	out  types.Vector
}

func (n *testValue) eval(in *input, sel types.Selection) (*types.Vector, error) {
	yes, known, err := n.test.decide(in, sel)
	if err != nil {
		return nil, err
	}
	n.out.Reset(types.KindBool, types.Span(sel))
	result := types.Values[bool](&n.out)
	clear(result)
	mark(result, yes, true)
	nullExcept(&n.out, sel, known)
	return &n.out, nil
}

// valueTest is a boolean value used as a test.
type valueTest struct {
	arg        node
	want       bool
	yes, known rowBuffer
}

func (n *valueTest) decide(in *input, sel types.Selection) (yes, known types.Selection, err error) {
	v, err := n.arg.eval(in, sel)
	if err != nil {
		return nil, nil, err
	}
	known = n.known.notNull(v, sel)
	return n.yes.where(types.Values[bool](v), n.want, known), known, nil
}

// negation is the NOT of a test.
type negation struct {
	test test
	no   rowBuffer
}

func negateIf(negate bool, t test) test {
	if negate {
		return &negation{test: t}
	}
	return t
}

func (n *negation) decide(in *input, sel types.Selection) (yes, known types.Selection, err error) {
	if yes, known, err = n.test.decide(in, sel); err != nil {
		return nil, nil, err
	}
	return n.no.without(in, known, yes), known, nil
}

// nullTest is IS NULL or IS NOT NULL.
type nullTest struct {
	arg  node
	null bool
	yes  rowBuffer
}

func (n *nullTest) decide(in *input, sel types.Selection) (yes, known types.Selection, err error) {
	v, err := n.arg.eval(in, sel)
	switch {
	case err != nil:
		return nil, nil, err
	case n.null:
		return n.yes.null(v, sel), sel, nil
	default:
		return n.yes.notNull(v, sel), sel, nil
	}
}

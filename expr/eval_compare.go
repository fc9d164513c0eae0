package expr

import (
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// comparison is a Compare whose operator is NULL for a NULL.
type comparison struct {
	left, right  node
	uniformRight bool // so that one row of it is enough
	comparer
}

func (c *compiler) compare(e *Compare, want bool) test {
	op := e.Op
	if !want {
		op = op.Negated()
	}
	left, leftDependence := c.valueAndDependence(e.Left)
	right, rightDependence := c.valueAndDependence(e.Right)
	if op == Distinct || op == NotDistinct {
		return negateIf(op == NotDistinct, &distinction{left: left, right: right, comparer: newComparer(e.Left.Type(), Ne)})
	}
	if leftDependence < rightDependence {
		left, right, op = right, left, op.Commuted()
	}
	return &comparison{left, right, min(leftDependence, rightDependence) != perRow, newComparer(e.Left.Type(), op)}
}

func (n *comparison) decide(in *input, sel types.Selection) (yes, known types.Selection, err error) {
	left, err := n.left.eval(in, sel)
	if err != nil {
		return nil, nil, err
	}
	rows := sel
	if n.uniformRight {
		rows = types.All(1)
	}
	right, err := n.right.eval(in, rows)
	if err != nil {
		return nil, nil, err
	}
	yes, known = n.compare(left, right, sel)
	return yes, known, nil
}

// distinction is IS DISTINCT FROM.
type distinction struct {
	left, right node
	comparer
	flags    []bool
	distinct rowBuffer
}

func (n *distinction) decide(in *input, sel types.Selection) (yes, known types.Selection, err error) {
	left, err := n.left.eval(in, sel)
	if err != nil {
		return nil, nil, err
	}
	right, err := n.right.eval(in, sel)
	if err != nil {
		return nil, nil, err
	}
	yes, known = n.compare(left, right, sel)
	if len(known) == len(sel) {
		return yes, sel, nil
	}
	n.flags = clearedFlags(n.flags, sel)
	for _, row := range sel {
		n.flags[row] = left.IsNull(row) != right.IsNull(row)
	}
	mark(n.flags, yes, true)
	return n.distinct.where(n.flags, true, sel), sel, nil
}

// clearedFlags returns a false flag for each row of sel, reusing the memory of flags.
func clearedFlags(flags []bool, sel types.Selection) []bool {
	flags = slices.Grow(flags[:0], types.Span(sel))[:types.Span(sel)]
	clear(flags)
	return flags
}

// rangeTest applies several bounds to a column: in one pass, if it holds integers.
type rangeTest struct {
	column *Column
	values node
	bounds []rangeBound
}

type rangeBound struct {
	limit node
	comparer
}

// rangeFinder gathers the conjuncts that bound the same column.
type rangeFinder []*rangeTest

// add takes e if it is a bound, and appends a condition for the first bound of each column.
// A bound cannot fail, so it may be applied ahead of its turn.
func (f *rangeFinder) add(c *compiler, e Expr, conditions *[]condition) bool {
	compare, ok := e.(*Compare)
	if !ok || compare.Op < Lt || compare.Op > Ge {
		return false
	}
	column, ok := compare.Left.(*Column)
	if !ok || !c.isUniformLeaf(compare.Right) {
		return false
	}
	i := slices.IndexFunc(*f, func(r *rangeTest) bool { return r.column.ID == column.ID })
	if i < 0 {
		i, *f = len(*f), append(*f, &rangeTest{column: column, values: c.value(column)})
		*conditions = append(*conditions, (*f)[i])
	}
	(*f)[i].bounds = append((*f)[i].bounds, rangeBound{c.value(compare.Right), newComparer(column.Typ, compare.Op)})
	return true
}

func (c *compiler) isUniformLeaf(e Expr) bool {
	switch e := e.(type) {
	case *Const, *Param:
		return true
	case *Column:
		return !slices.Contains(c.layout.Columns, e.ID)
	}
	return false
}

func (n *rangeTest) filter(in *input, sel types.Selection) (types.Selection, error) {
	values, err := n.values.eval(in, sel)
	if err != nil {
		return nil, err
	}
	allowed, fused := everyInteger(), holdsIntegers(values)
	for i := range n.bounds {
		bound := &n.bounds[i]
		limit, err := bound.limit.eval(in, types.All(1))
		if err != nil || limit.IsNull(0) {
			return nil, err
		}
		if fused {
			allowed = allowed.intersect(bound.integerRange(values, limit))
		} else {
			sel, _ = bound.compare(values, limit, sel)
		}
	}
	if first := &n.bounds[0]; fused {
		sel = allowed.pick(&first.yes, values, first.known.notNull(values, sel), false)
	}
	return sel, nil
}

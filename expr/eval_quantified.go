package expr

import (
	"github.com/pgcalf/pgcalf/expr/simd"
	"github.com/pgcalf/pgcalf/types"
)

// shortList is the longest constant array that is compared element by element, not hashed.
const shortList = 8

// anyElement is ANY. ALL is its negation, with the operator negated too.
type anyElement struct {
	left, array  node
	uniformArray bool
	elem         *types.Type

	// A trial compares subject with one element. Each of a short list has its own, which keeps
	// whatever it prepared for that value; the last serves all the others.
	subject  operand
	trials   []*trial
	newTrial func() *trial
	set      *valueSet // if the operator is equality

	found, unknown []bool
	oneRow         types.Vector
	yes, known     rowBuffer
}

type trial struct {
	element *constant
	test    test
}

func (c *compiler) quantified(e *Quantified) test {
	n := &anyElement{left: c.value(e.Left), elem: e.Array.Type().Elem}
	array, dependence := c.valueAndDependence(e.Array)
	n.array, n.uniformArray = array, dependence != perRow
	if e.Func != nil {
		c.dependsOnFunction(e.Func.Volatility)
		site := &Call{Of(types.Bool), e.Func, []Expr{&Operand{TypeOf(e.Left)}, &Operand{Of(n.elem)}}, OperatorSyntax}
		n.newTrial = func() *trial {
			element := &constant{kind: n.elem.Kind}
			return &trial{element, &valueTest{arg: newCall(KernelOf(site), e.Func.Strict, types.Bool, &n.subject, element), want: !e.All}}
		}
		return n
	}
	op := e.Op
	if e.All {
		op = op.Negated()
	}
	if op == Eq && n.uniformArray {
		n.set = &valueSet{typ: n.elem}
	}
	n.newTrial = func() *trial {
		element := &constant{kind: n.elem.Kind}
		return &trial{element, &comparison{&n.subject, element, true, newComparer(n.elem, op)}}
	}
	return n
}

func (n *anyElement) decide(in *input, sel types.Selection) (yes, known types.Selection, err error) {
	left, err := n.left.eval(in, sel)
	if err != nil {
		return nil, nil, err
	}
	if !n.uniformArray {
		return n.decideEach(in, left, sel)
	}
	arrays, err := n.array.eval(in, types.All(1))
	if err != nil || arrays.IsNull(0) {
		return nil, nil, err
	}
	array := types.Values[string](arrays)[0]
	if reader := types.ReadArray(n.elem, array); n.set != nil && reader.Len() > shortList {
		n.set.load(array)
		known = n.known.notNull(left, sel)
		if yes = n.set.pick(n.yes.room(len(known)), left, known); n.set.hasNull {
			known = yes
		}
		return yes, known, nil
	}
	n.found, n.unknown = clearedFlags(n.found, sel), clearedFlags(n.unknown, sel)
	if err := n.try(in, left, array, sel, n.found, n.unknown); err != nil {
		return nil, nil, err
	}
	yes, known = n.verdict(sel)
	return yes, known, nil
}

// decideEach is decide for rows that each have their own array.
func (n *anyElement) decideEach(in *input, left *types.Vector, sel types.Selection) (yes, known types.Selection, err error) {
	arrays, err := n.array.eval(in, sel)
	if err != nil {
		return nil, nil, err
	}
	n.found, n.unknown = clearedFlags(n.found, sel), clearedFlags(n.unknown, sel)
	for _, row := range sel {
		if n.unknown[row] = arrays.IsNull(row); n.unknown[row] {
			continue
		}
		n.oneRow.Gather(left, types.Only(row))
		if err := n.try(in, &n.oneRow, types.Values[string](arrays)[row], types.All(1), n.found[row:], n.unknown[row:]); err != nil {
			return nil, nil, err
		}
	}
	yes, known = n.verdict(sel)
	return yes, known, nil
}

// try flags the rows for which the operator is true of some element, and those for which it is NULL.
func (n *anyElement) try(in *input, left *types.Vector, array string, sel types.Selection, found, unknown []bool) error {
	n.subject.vector = left
	reader := types.ReadArray(n.elem, array)
	for i := 0; reader.More(); i++ {
		if i == len(n.trials) && i < shortList {
			n.trials = append(n.trials, n.newTrial())
		}
		if i%types.BatchSize == shortList {
			if err := in.env.Interrupted(); err != nil {
				return err
			}
		}
		trial := n.trials[min(i, shortList-1)]
		trial.element.value = reader.Next()
		yes, known, err := trial.test.decide(in, sel)
		if err != nil {
			return err
		}
		if mark(found, yes, true); len(yes) == len(sel) {
			break
		}
		mark(unknown, n.known.without(in, sel, known), true)
	}
	return nil
}

func (n *anyElement) verdict(sel types.Selection) (yes, known types.Selection) {
	yes = n.yes.where(n.found, true, sel)
	mark(n.unknown, yes, false)
	return yes, n.known.where(n.unknown, false, sel)
}

// valueSet holds the elements of one array, in canonical form.
type valueSet struct {
	typ      *types.Type
	array    string
	integers map[int64]bool
	strings  map[string]bool
	hasNull  bool
	scratch  types.Vector
}

// load makes the set hold array's elements, unless it already does.
func (s *valueSet) load(array string) {
	if array == s.array {
		return
	}
	s.array, s.integers, s.strings, s.hasNull = array, map[int64]bool{}, map[string]bool{}, false
	var chunk types.Vector
	var rows rowBuffer
	for reader := types.ReadArray(s.typ, array); reader.More(); {
		all := reader.NextBatch(types.BatchSize, &chunk)
		sel := rows.notNull(&chunk, all)
		s.hasNull = s.hasNull || len(sel) < len(all)
		canonical := types.Canonical(s.typ, &chunk, sel, &s.scratch)
		for _, row := range sel {
			if value := canonical.Get(row); canonical.Kind.Fixed() {
				s.integers[value.Int] = true
			} else {
				s.strings[value.Str] = true
			}
		}
	}
}

// pick lists in dst the rows of sel, none of them NULL, whose value is in the set.
func (s *valueSet) pick(dst []int32, v *types.Vector, sel types.Selection) types.Selection {
	v, n := types.Canonical(s.typ, v, sel, &s.scratch), 0
	for _, row := range sel {
		dst[n] = row
		if value := v.Get(row); v.Kind.Fixed() {
			n += simd.Bit(s.integers[value.Int])
		} else {
			n += simd.Bit(s.strings[value.Str])
		}
	}
	return dst[:n]
}

package expr

import "github.com/pgcalf/pgcalf/types"

// merger makes one vector of the arms of a CASE or a COALESCE, each of which gives some rows.
type merger struct {
	kind  types.Kind
	parts []part
	rest  []rowBuffer // for each arm, the rows left to later ones
	out   types.Vector
}

type part struct {
	vector *types.Vector
	rows   types.Selection
}

func (p part) allNull() bool { return p.vector.Const && p.vector.IsNull(0) }

func newMerger(t *types.Type, arms int) merger {
	return merger{kind: t.Kind, parts: make([]part, 0, arms), rest: make([]rowBuffer, arms)}
}

// add evaluates an arm for its rows.
func (m *merger) add(in *input, arm node, rows types.Selection) (*types.Vector, error) {
	v, err := arm.eval(in, rows)
	m.parts = append(m.parts, part{v, rows})
	return v, err
}

// merge lays the parts over one another, in order.
func (m *merger) merge(sel types.Selection) *types.Vector {
	if len(m.parts) == 1 {
		return m.parts[0].vector
	}
	if scale, ok := m.commonScale(); ok {
		m.out.ResetScaled(scale, types.Span(sel))
	} else {
		m.out.Reset(m.kind, types.Span(sel))
	}
	for _, p := range m.parts {
		if p.allNull() {
			mark(m.out.NullMarks(), p.rows, true)
		} else {
			m.out.Merge(p.vector, p.rows)
		}
	}
	return &m.out
}

// commonScale reports whether the parts are numerics that can stay in the scaled form.
func (m *merger) commonScale() (scale int16, ok bool) {
	for _, p := range m.parts {
		if p.allNull() {
			continue
		}
		if p.vector.Kind != types.KindScaled || ok && p.vector.Scale != scale {
			return 0, false
		}
		scale, ok = p.vector.Scale, true
	}
	return scale, ok
}

type caseNode struct {
	subject    node // or nil
	operand    operand
	conditions []condition // the last, for ELSE, passes every row
	results    []node
	merger
}

func (c *compiler) caseOf(e *Case) node {
	n := &caseNode{merger: newMerger(e.Typ, len(e.Whens)+1)}
	scope := c.operand
	if e.Subject != nil {
		n.subject, scope = c.value(e.Subject), &n.operand
	}
	for _, when := range e.Whens {
		c.within(scope, func() { n.conditions = append(n.conditions, c.condition(when.Condition, true)) })
		n.results = append(n.results, c.value(when.Result))
	}
	n.conditions, n.results = append(n.conditions, conjunction{}), append(n.results, c.value(e.Else))
	return n
}

func (n *caseNode) eval(in *input, sel types.Selection) (_ *types.Vector, err error) {
	if n.subject != nil {
		if n.operand.vector, err = n.subject.eval(in, sel); err != nil {
			return nil, err
		}
	}
	n.parts = n.parts[:0]
	for i, rest := 0, sel; len(rest) > 0; i++ {
		rows, err := n.conditions[i].filter(in, rest)
		if err == nil && len(rows) > 0 {
			_, err = n.add(in, n.results[i], rows)
		}
		if err != nil {
			return nil, err
		}
		rest = n.rest[i].without(in, rest, rows)
	}
	return n.merge(sel), nil
}

type coalesce struct {
	args []node
	merger
}

func (n *coalesce) eval(in *input, sel types.Selection) (*types.Vector, error) {
	n.parts = n.parts[:0]
	for i, rest := 0, sel; i < len(n.args) && len(rest) > 0; i++ {
		v, err := n.add(in, n.args[i], rest)
		if err != nil {
			return nil, err
		}
		rest = n.rest[i].null(v, rest)
	}
	return n.merge(sel), nil
}

type nullIf struct {
	arg     node
	operand operand
	equal   condition
	out     types.Vector
}

func (n *nullIf) eval(in *input, sel types.Selection) (*types.Vector, error) {
	v, err := n.arg.eval(in, sel)
	if err != nil {
		return nil, err
	}
	n.operand.vector = v
	equal, err := n.equal.filter(in, sel)
	if err != nil || len(equal) == 0 {
		return v, err
	}
	copyRows(&n.out, v, sel)
	mark(n.out.NullMarks(), equal, true)
	return &n.out, nil
}

func (c *compiler) extremum(e *Extremum) node {
	better := newComparer(e.Typ, Lt)
	if !e.Collator.Bytewise() {
		better.order = types.Order{Collator: e.Collator}.Comparator(e.Typ)
	}
	if e.Greatest {
		better.op = Gt
	}
	var rows rowBuffer
	kernel := func(_ *Env, args []*types.Vector, sel types.Selection, best *types.Vector) error {
		copyRows(best, args[0], sel)
		for _, arg := range args[1:] {
			if beaten, _ := better.compare(arg, best, sel); len(beaten) > 0 {
				best.Merge(arg, beaten)
			}
			if missing := rows.null(best, sel); len(missing) > 0 {
				best.Merge(arg, missing)
			}
		}
		return nil
	}
	return newCall(kernel, false, e.Typ, c.values(e.Args)...)
}

package expr

import (
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// An expression compiles to one of three forms. None is ever given an empty selection, and what
// each returns is valid until it is called again.
type (
	// node computes values.
	node interface {
		eval(in *input, sel types.Selection) (*types.Vector, error)
	}
	// condition finds the rows for which a boolean is true, and need not tell false from NULL.
	condition interface {
		filter(in *input, sel types.Selection) (types.Selection, error)
	}
	// test finds the rows for which a boolean is true, and those for which it is not NULL.
	test interface {
		decide(in *input, sel types.Selection) (yes, known types.Selection, err error)
	}
)

// dependence is how often a value can change.
type dependence uint8

const (
	never    dependence = iota // immutable functions of constants
	perBatch                   // parameters, outer columns and stable functions
	perRow
)

type compiler struct {
	layout     Layout
	subqueries map[*Subquery]Kernel
	operand    *operand   // of the innermost scope
	dependence dependence // of what was compiled so far of the current subexpression
}

func (c *compiler) dependsOn(d dependence) { c.dependence = max(c.dependence, d) }

func (c *compiler) value(e Expr) node {
	n, _ := c.valueAndDependence(e)
	return n
}

// valueAndDependence compiles e so that it is computed no more often than it can change.
func (c *compiler) valueAndDependence(e Expr) (node, dependence) {
	outer := c.dependence
	c.dependence = never
	n := c.build(e)
	own := c.dependence
	c.dependsOn(outer)
	switch n.(type) {
	case *constant, *parameter, *outerColumn, *uniform:
	default:
		if own != perRow {
			n = &uniform{inner: n, once: own == never}
		}
	}
	return n, own
}

func (c *compiler) values(list []Expr) []node {
	nodes := make([]node, len(list))
	for i, e := range list {
		nodes[i] = c.value(e)
	}
	return nodes
}

func (c *compiler) build(e Expr) node {
	switch e := e.(type) {
	case *Const:
		return &constant{kind: e.Typ.Kind, value: e.Value}
	case *Param:
		c.dependsOn(perBatch)
		return &parameter{kind: e.Typ.Kind, index: e.Index}
	case *Column:
		return c.column(e, false)
	case *Operand:
		c.dependsOn(perRow)
		return c.operand
	case *Call:
		return c.call(e)
	case *Subquery:
		return c.subquery(e)
	case *And:
		return &connective{args: c.values(e.Args), decisive: false}
	case *Or:
		return &connective{args: c.values(e.Args), decisive: true}
	case *Compare, *Not, *IsNull, *IsBool, *Quantified:
		return &testValue{test: c.test(e, true)}
	case *Case:
		return c.caseOf(e)
	case *Coalesce:
		return &coalesce{args: c.values(e.Args), merger: newMerger(e.Typ, len(e.Args))}
	case *NullIf:
		n := &nullIf{arg: c.value(e.Arg)}
		c.within(&n.operand, func() { n.equal = c.condition(e.Equal, true) })
		return n
	case *Extremum:
		return c.extremum(e)
	case *Cast:
		return c.cast(e)
	case *Array:
		return c.array(e)
	case *Subscript:
		return c.subscript(e)
	case *Row:
		return c.row(e)
	case *Field:
		return c.field(e)
	case *FieldsNull:
		return c.fieldsNull(e)
	case *Assign:
		return c.assign(e)
	}
	panic(unhandled(e))
}

func (c *compiler) column(e *Column, packed bool) node {
	index := slices.Index(c.layout.Columns, e.ID)
	if index < 0 {
		c.dependsOn(perBatch)
		return &outerColumn{kind: e.Typ.Kind, id: e.ID}
	}
	c.dependsOn(perRow)
	if packed || e.Typ.Kind.Fixed() {
		return storedColumn(index)
	}
	return &expandedColumn{index: index}
}

// storedValue compiles e for a reader that takes packed rows as they are.
func (c *compiler) storedValue(e Expr) node {
	if column, ok := e.(*Column); ok {
		return c.column(column, true)
	}
	return c.value(e)
}

// within runs compile with Operand meaning o.
func (c *compiler) within(o *operand, compile func()) {
	outer := c.operand
	c.operand = o
	compile()
	c.operand = outer
}

// condition compiles the search for the rows where e is want. NOT is thus pushed down to the tests.
func (c *compiler) condition(e Expr, want bool) condition {
	switch e := e.(type) {
	case *Not:
		return c.condition(e.Arg, !want)
	case *And:
		return c.junction(e.Args, want, want)
	case *Or:
		return c.junction(e.Args, want, !want)
	}
	return testCondition{c.test(e, want)}
}

// junction finds the rows where all of args, or any of them, are want.
func (c *compiler) junction(args []Expr, want, all bool) condition {
	conditions := make([]condition, 0, len(args))
	var ranges rangeFinder
	for _, arg := range args {
		if all && want && ranges.add(c, arg, &conditions) {
			continue
		}
		conditions = append(conditions, c.condition(arg, want))
	}
	if all {
		return conjunction(conditions)
	}
	return &disjunction{args: conditions}
}

// test compiles "e = want".
func (c *compiler) test(e Expr, want bool) test {
	switch e := e.(type) {
	case *Not:
		return c.test(e.Arg, !want)
	case *Compare:
		return c.compare(e, want)
	case *IsNull:
		return &nullTest{arg: c.storedValue(e.Arg), null: want != e.Not}
	case *IsBool:
		return negateIf(e.Not == want, conditionTest{c.condition(e.Arg, e.Value)})
	case *Quantified:
		return negateIf(e.All == want, c.quantified(e))
	}
	return &valueTest{arg: c.value(e), want: want}
}

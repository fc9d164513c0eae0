package partition

import (
	"cmp"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
)

// A clause is what some conditions say of a table's keys. A nil one says nothing.
type clause struct {
	kind clauseKind
	args []*clause
	// The rest is for a comparison of a key.
	key   int
	op    expr.CompareOp
	value expr.Expr
	order types.Order
	shift int64 // is added to the value
}

type clauseKind uint8

const (
	allOf clauseKind = iota
	anyOf
	comparison
	withAnyElement
	withAllElements
)

// A matcher finds the keys in conditions.
type matcher struct {
	binder   *binder.Context
	env      *expr.Env
	keys     []expr.Expr
	declared []catalog.PartitionKey
	own      logical.ColumnSet  // the table's columns, which a value may not read
	collator collation.Collator // of the comparison in hand
}

func (m *matcher) all(conditions []expr.Expr) *clause {
	c := &clause{kind: allOf}
	for _, condition := range conditions {
		if arg := m.match(condition); arg != nil {
			c.args = append(c.args, arg)
		}
	}
	if c.args == nil {
		return nil
	}
	return c
}

func (m *matcher) match(condition expr.Expr) *clause {
	if c := m.compare(comparison, condition, expr.Eq, expr.NewBool(true)); c != nil {
		return c
	}
	if e, collator := expr.AsCompare(condition); e != nil {
		collated := *m
		collated.collator = collator
		return cmp.Or(collated.compare(comparison, e.Left, e.Op, e.Right), collated.compare(comparison, e.Right, e.Op.Commuted(), e.Left))
	}
	switch e := condition.(type) {
	case *expr.And:
		return m.all(e.Args)
	case *expr.Or:
		c := &clause{kind: anyOf}
		for _, arg := range e.Args {
			if c.args = append(c.args, m.match(arg)); c.args[len(c.args)-1] == nil {
				return nil
			}
		}
		return c
	case *expr.Not:
		return m.compare(comparison, e.Arg, expr.Eq, expr.NewBool(false))
	case *expr.IsNull:
		return m.compare(comparison, e.Arg, sameness(e.Not), expr.NewNull(expr.TypeOf(e.Arg)))
	case *expr.IsBool:
		return m.compare(comparison, e.Arg, sameness(e.Not), expr.NewBool(e.Value))
	case *expr.Quantified:
		if e.Func == nil && e.All {
			return m.compare(withAllElements, e.Left, e.Op, e.Array)
		} else if e.Func == nil {
			return m.compare(withAnyElement, e.Left, e.Op, e.Array)
		}
	}
	return nil
}

func sameness(negated bool) expr.CompareOp {
	if negated {
		return expr.Distinct
	}
	return expr.NotDistinct
}

func (m *matcher) compare(kind clauseKind, operand expr.Expr, op expr.CompareOp, value expr.Expr) *clause {
	if logical.Volatile(value) || logical.ColumnsOf(value).Intersects(m.own) {
		return nil
	}
	var found []*clause
	for i, key := range m.keys {
		order := m.declared[i].Order()
		if op >= expr.Lt && op <= expr.Ge && m.collator != order.Collator {
			continue
		}
		if isKey(operand, key) {
			found = append(found, &clause{kind: kind, key: i, op: op, value: value, order: order})
		} else if kind == comparison {
			if c := m.acrossInstants(i, operand, op, value); c != nil {
				found = append(found, c)
			}
		}
	}
	if found == nil {
		return nil
	}
	return &clause{kind: allOf, args: found}
}

// isKey looks through the casts that change neither a value's index key nor its hash.
func isKey(operand, key expr.Expr) bool {
	return expr.Equal(expr.Unwidened(operand), expr.Unwidened(key))
}

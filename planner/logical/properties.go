package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// Properties is what holds for a subtree.
type Properties struct {
	Output   ColumnSet
	Free     ColumnSet // the outer columns that it reads
	Volatile bool
	Locks    bool // it has a Lock

	needsLeader, knowsLeader bool // see NeedsLeader
}

// Repeatable reports whether running the subtree more or less often changes nothing.
func (p *Properties) Repeatable() bool { return !p.Volatile && !p.Locks }

type cached struct{ properties *Properties }

func (c *cached) cache() *cached { return c }

// PropertiesOf derives a node's properties, once.
func PropertiesOf(n Node) *Properties {
	c := n.cache()
	if c.properties != nil {
		return c.properties
	}
	inputs, exprs := parts(n)
	p := &Properties{Free: ColumnsOf(exprs...), Volatile: slices.ContainsFunc(exprs, Volatile)}
	_, p.Locks = n.(*Lock)
	var available ColumnSet
	for _, input := range inputs {
		in := PropertiesOf(input)
		available, p.Free = available.Union(in.Output), p.Free.Union(in.Free)
		p.Volatile, p.Locks = p.Volatile || in.Volatile, p.Locks || in.Locks
	}
	if sets, ok := n.(*GroupingSets); ok { // Direct arguments read its keys.
		p.Free = p.Free.Minus(SetOf(sets.Keys()...))
	}
	if union, ok := n.(*RecursiveUnion); ok {
		p.Free = p.Free.Minus(SetOf(union.Iteration))
	}
	p.Free, p.Output = p.Free.Minus(available), output(n, available)
	c.properties = p
	return p
}

func outputOf(n Node) ColumnSet { return PropertiesOf(n).Output }

// parts lists the inputs of a node and the expressions that it evaluates, some of which may be nil.
func parts(n Node) (inputs []Node, exprs []expr.Expr) {
	switch n := n.(type) {
	case *Values:
		return nil, slices.Concat(n.Rows...)
	case *Sets:
		for _, call := range n.Calls {
			exprs = append(exprs, call.Call)
		}
		return []Node{n.Input}, exprs
	case *CTEScan:
		return []Node{n.CTE.Root}, nil
	case *RecursiveUnion:
		return []Node{n.First.Root, n.Next.Root}, nil
	case *WorkTableScan:
		return nil, []expr.Expr{n.Iteration}
	case *SampleScan:
		return nil, n.Sample.Exprs()
	case *Filter:
		return []Node{n.Input}, n.Conditions
	case *Extend:
		return []Node{n.Input}, ItemExprs(n.Items)
	case *Join:
		return []Node{n.Left, n.Right}, n.On
	case *Aggregate:
		return []Node{n.Input}, AggregateInputs(n.Aggregates...)
	case *GroupingSets:
		return []Node{n.Input}, AggregateInputs(n.Aggregates...)
	case *Window:
		return []Node{n.Input}, n.Exprs()
	case *Sort:
		return []Node{n.Input}, nil
	case *Unique:
		return []Node{n.Input}, nil
	case *Barrier:
		return []Node{n.Input}, nil
	case *Lock:
		return []Node{n.Input}, nil
	case *Limit:
		return []Node{n.Input}, []expr.Expr{n.Offset, n.Count}
	case *Append:
		for _, input := range n.Inputs {
			inputs = append(inputs, input.Root)
		}
	case *SetOp:
		return []Node{n.Left.Root, n.Right.Root}, nil
	}
	return inputs, nil
}

func output(n Node, available ColumnSet) ColumnSet {
	switch n := n.(type) {
	case *Scan:
		return SetOf(n.Table.AllColumns()...)
	case *Values:
		return SetOf(n.Columns...)
	case *CTEScan:
		return SetOf(n.Columns...)
	case *RecursiveUnion:
		return SetOf(n.Columns...)
	case *WorkTableScan:
		return SetOf(n.Columns...)
	case *SampleScan:
		return SetOf(n.Table.AllColumns()...)
	case *Append:
		return SetOf(n.Columns...)
	case *SetOp:
		return SetOf(n.Columns...)
	case *Sets:
		return available.Union(SetOf(SetColumns(n.Calls, n.Ordinality)...))
	case *Extend:
		for _, item := range n.Items {
			available.Add(item.ID)
		}
	case *Join:
		if n.Kind == query.SemiJoin || n.Kind == query.AntiJoin {
			return outputOf(n.Left)
		}
	case *Aggregate:
		return SetOf(slices.Concat(n.Keys, AggregateColumns(n.Aggregates))...)
	case *GroupingSets:
		return SetOf(slices.Concat(n.Keys(), n.GroupingColumns(), AggregateColumns(n.Aggregates))...)
	case *Window:
		return available.Union(SetOf(n.Results()...))
	}
	return available
}

// SetColumns lists the columns that set-returning calls add.
func SetColumns(calls []query.SetCall, ordinality *expr.Column) (columns []expr.ColumnID) {
	for _, call := range calls {
		columns = append(columns, call.Columns...)
	}
	if ordinality != nil {
		columns = append(columns, ordinality.ID)
	}
	return columns
}

// ItemExprs lists the expressions of computed columns.
func ItemExprs(items []Item) []expr.Expr {
	exprs := make([]expr.Expr, len(items))
	for i, item := range items {
		exprs[i] = item.Expr
	}
	return exprs
}

// AggregateColumns lists the results of aggregates.
func AggregateColumns(aggregates []*query.Aggregate) (columns []expr.ColumnID) {
	for _, aggregate := range aggregates {
		columns = append(columns, aggregate.ID)
	}
	return columns
}

// AggregateInputs lists what aggregates evaluate for each input row.
func AggregateInputs(aggregates ...*query.Aggregate) (exprs []expr.Expr) {
	for _, aggregate := range aggregates {
		exprs = append(exprs, aggregate.Args...)
		for _, key := range aggregate.OrderBy {
			exprs = append(exprs, key.Expr)
		}
		if aggregate.Filter != nil {
			exprs = append(exprs, aggregate.Filter)
		}
	}
	return exprs
}

// contains reports whether e, which may be nil, or any part of it matches.
func contains(e expr.Expr, match func(expr.Expr) bool) (found bool) {
	if e != nil {
		expr.Walk(e, func(e expr.Expr) bool {
			found = found || match(e)
			return !found
		})
	}
	return found
}

// Volatile reports whether e may give another result, or have an effect, each time that it runs.
func Volatile(e expr.Expr) bool {
	return contains(e, func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Call:
			return e.Func.Volatility == expr.Volatile
		case *expr.Subquery:
			// One that reads no outer column locks its rows once, wherever it stands.
			body := PropertiesOf(e.Body.(*Body).Root)
			return body.Volatile || body.Locks && !body.Free.Empty()
		}
		return false
	})
}

// SplitEffects takes out the conditions that may have an effect. They belong in a Filter of their
// own, since scans and joins test more rows at once than their consumer may want.
func SplitEffects(conditions []expr.Expr) (effects, rest []expr.Expr) {
	return partition(conditions, func(e expr.Expr) bool {
		return contains(e, func(e expr.Expr) bool {
			if call, ok := e.(*expr.Call); ok {
				return call.Func.Volatility == expr.Volatile && call.Func.Effect != expr.NoEffect
			}
			_, nested := e.(*expr.Subquery)
			return nested && Volatile(e)
		})
	})
}

// HasSubquery reports whether there is a subquery in e.
func HasSubquery(e expr.Expr) bool {
	return contains(e, func(e expr.Expr) bool {
		_, ok := e.(*expr.Subquery)
		return ok
	})
}

// MayFail reports whether some values make e raise an error, overflow aside. A condition written
// before such an expression may be there to guard it.
func MayFail(e expr.Expr) bool {
	return contains(e, func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Call:
			harmless := []string{"+", "-", "*", "||", "~~", "!~~"}
			return e.Typ.Form == types.Domain || e.Syntax != expr.ImplicitCastSyntax && !slices.Contains(harmless, e.Func.Operator)
		case *expr.Cast:
			return e.Method != expr.Relabel
		case *expr.Subquery:
			return len(e.Args) > 0
		}
		return false
	})
}

// Substitute replaces columns by the expressions that stand for them.
func Substitute(e expr.Expr, replacements map[expr.ColumnID]expr.Expr) expr.Expr {
	if column, ok := e.(*expr.Column); ok && replacements[column.ID] != nil {
		return replacements[column.ID]
	}
	return expr.MapChildren(e, func(e expr.Expr) expr.Expr { return Substitute(e, replacements) })
}

// partition splits a list, keeping its order.
func partition[T any](list []T, first func(T) bool) (yes, no []T) {
	for _, e := range list {
		if first(e) {
			yes = append(yes, e)
		} else {
			no = append(no, e)
		}
	}
	return yes, no
}

// Equality splits a condition of the form a = b in which a reads only the left columns and b only
// the right ones, outer columns aside, whichever way round it is written.
func Equality(condition expr.Expr, left, right ColumnSet) (a, b expr.Expr, ok bool) {
	compare, ok := condition.(*expr.Compare)
	if !ok || compare.Op != expr.Eq || Volatile(compare) {
		return nil, nil, false
	}
	only := func(e expr.Expr, mine, other ColumnSet) bool {
		columns := ColumnsOf(e)
		return columns.Intersects(mine) && !columns.Intersects(other)
	}
	if a, b = compare.Left, compare.Right; !only(a, left, right) {
		a, b = b, a
	}
	return a, b, only(a, left, right) && only(b, right, left)
}

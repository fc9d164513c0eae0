package planner

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// The costs of making a row of a system relation, and of starting to look some up by a key.
const computedRowCost, computedLookupCost = 1.0, 2.0

// ofSystemRelation reads a system relation, which is told the values that its columns must have.
func (s *tableScan) ofSystemRelation() plan.Node {
	n := &plan.SeqScan{Scan: plan.Scan{Table: s.table, Filter: s.conditions}}
	made := s.size.Rows
	for i, condition := range s.conditions {
		bound, ok := boundOn(s.asEquality(condition), s.table, s.computedColumn)
		if !ok || bound.Op != expr.Eq || !equalOnlyIfSame(bound) || !s.guard(&s.restriction, i, &bound.Value) {
			continue
		}
		if n.Bounds = append(n.Bounds, bound); slices.Contains(s.table.Relation.Keys, bound.Column) {
			lookups := 1.0
			if bound.Any {
				lookups = s.ArrayLength(bound.Value)
			}
			made = min(made, lookups*(1+computedLookupCost))
		}
	}
	s.rows = min(s.rows, made)
	n.Base = s.base(0, 0, made*(computedRowCost+s.filterCost(s.conditions)))
	penalize(&n.Base, s.Settings.EnableSeqScan)
	return n
}

// computedColumn finds the column that an operand is. A name that is compared as text counts.
func (s *tableScan) computedColumn(operand expr.Expr) (place int, ok bool) {
	if cast, ok := operand.(*expr.Cast); ok && cast.Method == expr.Relabel {
		operand = cast.Arg
	} else if call, ok := operand.(*expr.Call); ok && call.Func.Routine == nil && call.Func.Name == "text" && call.Args[0].Type() == types.Name {
		operand = call.Args[0]
	}
	column, ok := operand.(*expr.Column)
	if ok {
		place = slices.Index(s.table.Columns, column.ID)
	}
	return place, ok && place >= 0
}

// asEquality turns a match with a pattern such as ^(name)$, by which psql finds objects, into the
// comparison that it implies. It returns any other condition as it is.
func (s *tableScan) asEquality(condition expr.Expr) expr.Expr {
	call, ok := condition.(*expr.Call)
	if !ok || call.Func.Routine != nil || call.Func.Name != "nameregexeq" {
		return condition
	}
	pattern, known := s.prover.Value(call.Args[1])
	literal, opened := strings.CutPrefix(pattern.Str, "^(")
	literal, closed := strings.CutSuffix(literal, ")$")
	if !known || !opened || !closed || strings.ContainsAny(literal, `\.+*?()|[]{}^$`) {
		return condition
	}
	return &expr.Compare{Op: expr.Eq, Left: call.Args[0], Right: expr.NewConst(types.Name, types.StringValue(literal))}
}

// equalOnlyIfSame reports whether a bound compares values that have only one form each.
func equalOnlyIfSame(bound plan.Bound) bool {
	t := bound.Value.Type().Underlying()
	if bound.Any {
		t = t.Elem
	}
	return isInteger(t) || t == types.Text || t == types.Name || t == types.Char
}

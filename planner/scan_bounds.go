package planner

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// A restriction is conditions that the wanted rows of a table all meet, in the order of evaluation.
type restriction struct {
	conditions []expr.Expr
	bounds     []plan.Bound // that they set on columns
	// alternative says that it is an arm of an OR, whose re-check would lack the guards of a value.
	alternative bool
}

func (s *tableScan) restrict(conditions []expr.Expr, alternative bool) restriction {
	r := restriction{conditions: conditions, alternative: alternative}
	for i, condition := range conditions {
		bound, ok := boundOf(condition, s.table, s.table.Columns)
		if !ok {
			bound, ok = keysetBound(condition, s.table)
		}
		if ok && s.guard(&r, i, &bound.Value) {
			r.bounds = append(r.bounds, bound)
		}
	}
	return r
}

// guard makes a value of the i'th condition guarded, and reports whether an index may search for it.
func (s *tableScan) guard(r *restriction, i int, value *expr.Expr) bool {
	written := *value
	*value = s.guarded(written, r.conditions[:i])
	return !r.alternative || *value == written
}

// boundOf recognises a condition that an index on one of the columns could answer.
func boundOf(condition expr.Expr, table *query.Table, columns []expr.ColumnID) (plan.Bound, bool) {
	return boundOn(condition, table, func(operand expr.Expr) (place int, ok bool) {
		column, ok := operand.(*expr.Column)
		if ok {
			place = slices.Index(columns, column.ID)
		}
		return place, ok && place >= 0
	})
}

// boundOn recognises a comparison of an operand that find knows, which gives the bound's Column.
func boundOn(condition expr.Expr, table *query.Table, find func(operand expr.Expr) (int, bool)) (plan.Bound, bool) {
	tested := condition
	compare, collator := expr.AsCompare(condition)
	if compare != nil {
		tested = compare
	}
	bound := func(operand expr.Expr, op expr.CompareOp, value expr.Expr, isAny bool) (plan.Bound, bool) {
		place, ok := find(expr.Unwidened(operand))
		return plan.Bound{Condition: condition, Column: place, Op: op, Value: value, Any: isAny, Collator: collator}, ok && knownAtStart(value, table)
	}
	switch c := tested.(type) {
	case *expr.Compare:
		if c.Op == expr.Ne || c.Op == expr.Distinct || c.Op == expr.NotDistinct {
			break
		}
		if b, ok := bound(c.Left, c.Op, c.Right, false); ok {
			return b, true
		}
		return bound(c.Right, c.Op.Commuted(), c.Left, false)
	case *expr.Quantified:
		if c.Op == expr.Eq && c.Func == nil && !c.All {
			return bound(c.Left, expr.Eq, c.Array, true)
		}
	case *expr.IsNull:
		if c.Not {
			return bound(c.Arg, expr.Distinct, nil, false)
		}
		return bound(c.Arg, expr.NotDistinct, nil, false)
	}
	return plan.Bound{}, false
}

func knownAtStart(value expr.Expr, table *query.Table) bool {
	return !logical.Volatile(value) && !logical.ColumnsOf(value).Intersects(logical.SetOf(table.AllColumns()...))
}

// boundsOn returns the bounds on a key of an index. Column is the table's, or -1 if the key is computed.
func (s *tableScan) boundsOn(r *restriction, key expr.Expr, column int) (bounds []plan.Bound) {
	for _, bound := range r.bounds {
		if bound.Column == column {
			bounds = append(bounds, bound)
		}
	}
	key = expr.Unwidened(key)
	isKey := func(operand expr.Expr) (int, bool) { return column, expr.Equal(operand, key) }
	add := func(i int, comparison, shown expr.Expr) {
		if bound, ok := boundOn(comparison, s.table, isKey); ok && s.guard(r, i, &bound.Value) {
			bound.Condition = shown
			bounds = append(bounds, bound)
		}
	}
	for i, condition := range r.conditions {
		if comparison := asComparison(condition, key); comparison != nil {
			add(i, comparison, condition)
		} else if column < 0 {
			add(i, condition, condition)
		}
		for _, limit := range s.prefixRange(condition, key) {
			add(i, limit, limit)
		}
	}
	return bounds
}

var patternComparisons = map[string]expr.CompareOp{"~<~": expr.Lt, "~<=~": expr.Le, "~>=~": expr.Ge, "~>~": expr.Gt}

// asComparison returns the comparison that a test of a boolean key, or an operator such as ~<~, amounts to, or nil.
func asComparison(condition, key expr.Expr) expr.Expr {
	tested, value := condition, true
	switch c := condition.(type) {
	case *expr.Not:
		tested, value = c.Arg, false
	case *expr.IsBool:
		if !c.Not {
			tested, value = c.Arg, c.Value
		}
	case *expr.Call:
		if op, ok := patternComparisons[c.Func.Operator]; ok && (c.Args[0].Type() == types.Text || c.Args[0].Type() == types.Bpchar) {
			return &expr.Compare{Op: op, Left: c.Args[0], Right: c.Args[1]}
		}
	}
	if key.Type() != types.Bool || !expr.Equal(tested, key) {
		return nil
	}
	return &expr.Compare{Op: expr.Eq, Left: key, Right: expr.NewBool(value)}
}

// prefixRange returns the bytewise comparisons that follow if a condition requires a key to begin with a known text.
func (s *tableScan) prefixRange(condition, key expr.Expr) []expr.Expr {
	call, ok := condition.(*expr.Call)
	if !ok || len(call.Args) != 2 || call.Func.Routine != nil {
		return nil
	}
	prefixOf, t := prefixFinders[call.Func.Name], call.Args[0].Type()
	if prefixOf == nil || !expr.Equal(expr.Unwidened(call.Args[0]), key) {
		return nil
	}
	pattern, ok := s.prover.Value(call.Args[1])
	prefix := prefixOf(pattern.Str)
	if t == types.Bpchar {
		prefix = types.TrimPadding(prefix)
	}
	if !ok || prefix == "" {
		return nil
	}
	limit := func(op expr.CompareOp, text string) expr.Expr {
		return &expr.Compare{Op: op, Left: call.Args[0], Right: expr.NewConst(t, types.StringValue(text))}
	}
	last, size := utf8.DecodeLastRuneInString(prefix)
	if last++; last == ' ' || !utf8.ValidRune(last) { // A trailing space would be padding.
		return []expr.Expr{limit(expr.Ge, prefix)}
	}
	return []expr.Expr{limit(expr.Ge, prefix), limit(expr.Lt, prefix[:len(prefix)-size]+string(last))}
}

// prefixFinders say, by the name of a function, how whatever matches its pattern begins.
var prefixFinders = map[string]func(pattern string) string{
	"textlike": likePrefix, "namelike": likePrefix, "bpcharlike": likePrefix,
	"textregexeq": regexPrefix, "nameregexeq": regexPrefix, "bpcharregexeq": regexPrefix,
	"starts_with": func(prefix string) string { return prefix },
}

func likePrefix(pattern string) string {
	var prefix []byte
	for i := 0; i < len(pattern) && pattern[i] != '%' && pattern[i] != '_'; i++ {
		if pattern[i] == '\\' {
			if i++; i == len(pattern) {
				break
			}
		}
		prefix = append(prefix, pattern[i])
	}
	return string(prefix)
}

// regexPrefix takes only the plain characters after a leading ^, and none if there are alternatives.
func regexPrefix(pattern string) string {
	rest, anchored := strings.CutPrefix(pattern, "^")
	if !anchored || strings.Contains(rest, "|") {
		return ""
	}
	end := strings.IndexFunc(rest, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" -_/:@,", r)
	})
	if end < 0 {
		return rest
	}
	if strings.IndexByte("*?{(", rest[end]) >= 0 { // The last is optional, or may be: a comment can come before a quantifier.
		_, size := utf8.DecodeLastRuneInString(rest[:end])
		end -= size
	}
	return rest[:end]
}

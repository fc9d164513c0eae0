package binder

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/types"
)

// pair is a field of each of two rows.
type pair struct{ left, right value }

func zip(left, right []value) []pair {
	pairs := make([]pair, len(left))
	for i := range pairs {
		pairs[i] = pair{left[i], right[i]}
	}
	return pairs
}

// pairs binds two row constructors, or two plain expressions, side by side.
func (b *binder) pairs(op coerce.Name, leftNode, rightNode *pg.Node) ([]pair, error) {
	if leftNode.GetRowExpr() == nil || rightNode.GetRowExpr() == nil {
		values, err := mapEach([]*pg.Node{leftNode, rightNode}, b.expr)
		if err != nil {
			return nil, err
		}
		return zip(values[:1], values[1:]), nil
	}
	rows, err := mapEach([]*pg.Node{leftNode, rightNode}, b.fields)
	if err != nil {
		return nil, err
	}
	if len(rows[0]) != len(rows[1]) {
		return nil, pgerr.New(pgerr.SyntaxError, "unequal number of entries in row expressions").At(op.At)
	}
	return zip(rows[0], rows[1]), nil
}

func (b *binder) rowComparison(op coerce.Name, left, right *pg.Node) (expr.Expr, error) {
	defer swap(&b.copying, true)()
	return b.compareRows(op, func() ([]pair, error) { return b.pairs(op, left, right) })
}

// compareRows spells a comparison of rows out in comparisons of their fields. It may need two copies of them.
func (b *binder) compareRows(op coerce.Name, bind func() ([]pair, error)) (expr.Expr, error) {
	pairs, err := bind()
	if err != nil {
		return nil, err
	}
	if len(pairs) == 0 {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot compare rows of zero length").At(op.At)
	}
	tests, err := mapEach(pairs, func(p pair) (expr.Expr, error) { return b.compareFields(op, p) })
	switch {
	case err != nil:
		return nil, err
	case len(tests) == 1 || op.Builtin == "=":
		return allOf(tests...), nil
	case op.Builtin == "<>":
		return anyOf(tests...), nil
	case !slices.Contains([]string{"<", "<=", ">", ">=", "~<~", "~<=~", "~>~", "~>=~"}, op.Builtin):
		return nil, pgerr.New(pgerr.FeatureNotSupported, "could not determine interpretation of row comparison operator %s", op.Builtin).
			WithHint("Row comparison operators must be associated with btree operator families.").At(op.At)
	}
	copies, err := bind()
	if err != nil {
		return nil, err
	}
	// A row is less if its first field is, or if that is equal and the other fields are less.
	last := len(pairs) - 1
	result, strict := tests[last], symbol(strings.Replace(op.Builtin, "=", "", 1), op.At)
	for i, p := range slices.Backward(pairs[:last]) {
		equal, err := b.compareFields(symbol("=", op.At), p)
		if err != nil {
			return nil, err
		}
		differs, err := b.compareFields(strict, copies[i])
		if err != nil {
			return nil, err
		}
		result = anyOf(differs, allOf(equal, result))
	}
	b.noteRowComparison(result, op.Builtin, tests)
	return result, nil
}

// noteRowComparison remembers how to print a condition, given the comparison of each pair of fields.
func (b *binder) noteRowComparison(condition expr.Expr, operator string, tests []expr.Expr) {
	written := &expr.RowComparison{Operator: operator}
	for _, test := range tests {
		left, right := operandsOf(test)
		if left == nil || (*left).Type().IsRecord() {
			return
		}
		written.Left, written.Right = append(written.Left, *left), append(written.Right, *right)
	}
	if b.rowComparisons == nil {
		b.rowComparisons = map[expr.Expr]*expr.RowComparison{}
	}
	b.rowComparisons[condition] = written
}

func (b *binder) compareFields(op coerce.Name, p pair) (expr.Expr, error) {
	test, err := b.coerce.Operate(op, p.left, p.right)
	if err == nil && test.Type() != types.Bool {
		err = pgerr.New(pgerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", test.Type()).At(op.At)
	}
	if err == nil {
		test, _, err = b.assignCollations(test)
	}
	if err == nil {
		err = b.refuseComparedSet(test, op.At)
	}
	return test, err
}

func (b *binder) refuseComparedSet(e expr.Expr, at int32) error {
	if b.findSet(e) != nil {
		return pgerr.New(pgerr.DatatypeMismatch, "row comparison operator must not return a set").At(at)
	}
	return nil
}

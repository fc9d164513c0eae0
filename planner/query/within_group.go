package query

import (
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// DirectArgs returns the arguments that precede WITHIN GROUP, if the aggregate has that.
func (a *Aggregate) DirectArgs() []expr.Expr {
	if a.WithinGroup == nil {
		return nil
	}
	return a.Args[:len(a.Args)-len(a.WithinGroup)]
}

// AggregatedArgs returns the arguments that are not direct.
func (a *Aggregate) AggregatedArgs() []expr.Expr { return a.Args[len(a.DirectArgs()):] }

// OrderedSetSQL writes a call that has WITHIN GROUP, given a printer of its expressions.
func (a *Aggregate) OrderedSetSQL(print func(expr.Expr) string) string {
	direct, sorted := joinEach(a.DirectArgs(), ", ", print), make([]string, len(a.WithinGroup))
	for i, arg := range a.AggregatedArgs() {
		sorted[i] = print(arg) + a.WithinGroup[i].Clause()
	}
	sql := types.QuoteIdentifier(a.Func.Name) + "(" + direct + ") WITHIN GROUP (ORDER BY " + strings.Join(sorted, ", ") + ")"
	if a.Filter != nil {
		sql += " FILTER (WHERE " + print(a.Filter) + ")"
	}
	return sql
}

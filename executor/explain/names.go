package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// maxDefinition is the length past which a computed column is shown by its name alone. Columns
// that each read the one before twice would otherwise double the text at every step.
const maxDefinition = 1000

// A namer prints expressions, showing a computed column as the expression behind it.
type namer struct {
	plan    *plan.Plan
	printer expr.Printer
	qualify bool
	// own holds the columns of the scan being described, which need no qualifying.
	own         logical.ColumnSet
	verbose     bool
	definitions map[expr.ColumnID]string
	aliases     map[string]int
	ranges      map[expr.ColumnID]string // with aliases made unique
	met         []*expr.Subquery         // since it was last emptied
}

func newNamer(r Report) *namer {
	n := &namer{plan: r.Plan, verbose: r.Verbose, definitions: map[expr.ColumnID]string{}, aliases: map[string]int{}, ranges: map[expr.ColumnID]string{}}
	n.printer = expr.Printer{Style: r.Style, Column: n.column, Subquery: n.subquery}
	ranges := map[string]bool{}
	for _, info := range r.Plan.Columns.Info {
		if info.Range != "" {
			ranges[info.Range] = true
		}
	}
	n.qualify = len(ranges) > 1
	return n
}

// alias gives a relation's columns a range name that no other has.
func (n *namer) alias(alias string, columns []expr.ColumnID) string {
	if uses := n.aliases[alias]; uses > 0 {
		n.aliases[alias], n.qualify = uses+1, true
		alias = fmt.Sprintf("%s_%d", alias, uses)
	}
	n.aliases[alias]++
	for _, id := range columns {
		n.ranges[id] = alias
	}
	return alias
}

func (n *namer) column(id expr.ColumnID) string {
	if definition, ok := n.definitions[id]; ok {
		return definition
	}
	info := n.plan.Columns.Info[id]
	name, owner := types.QuoteIdentifier(info.Name), cmp.Or(n.ranges[id], info.Range)
	if owner == "" || !n.qualify && !n.verbose || n.own.Has(id) && !n.verbose {
		return name
	}
	return types.QuoteIdentifier(owner) + "." + name
}

func (n *namer) columns(ids []expr.ColumnID) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = n.column(id)
	}
	return names
}

func (n *namer) define(id expr.ColumnID, definition string) {
	if len(definition) <= maxDefinition {
		n.definitions[id] = definition
	}
}

func (n *namer) subquery(s *expr.Subquery) string {
	n.met = append(n.met, s)
	switch sub := n.plan.SubPlans[s.Body]; {
	case sub.OuterKeys != nil:
		return fmt.Sprintf("(hashed SubPlan %d)", sub.Number)
	case len(s.Args) == 0:
		return fmt.Sprintf("$%d", sub.Number-1)
	default:
		return fmt.Sprintf("(SubPlan %d)", sub.Number)
	}
}

func (n *namer) print(e expr.Expr) string { return n.printer.Print(e) }

func (n *namer) conditions(conditions []expr.Expr) value {
	return text(n.print(logical.And(conditions)))
}

func (n *namer) aggregate(a *query.Aggregate) string {
	if a.WithinGroup != nil {
		return a.OrderedSetSQL(n.print)
	}
	var b strings.Builder
	b.WriteString(types.QuoteIdentifier(a.Func.Name) + "(")
	if a.Distinct {
		b.WriteString("DISTINCT ")
	}
	var args, order []string
	for _, arg := range a.Args {
		args = append(args, n.print(arg))
	}
	b.WriteString(cmp.Or(strings.Join(args, ", "), "*"))
	for _, key := range a.OrderBy {
		order = append(order, n.print(key.Expr)+key.Order.Clause())
	}
	if len(order) > 0 {
		b.WriteString(" ORDER BY " + strings.Join(order, ", "))
	}
	if b.WriteString(")"); a.Filter != nil {
		b.WriteString(" FILTER (WHERE " + n.print(a.Filter) + ")")
	}
	return b.String()
}

func (n *namer) sortKeys(keys []query.SortKey) value {
	names := n.columns(logical.SortColumns(keys))
	for i, key := range keys {
		names[i] += key.Order.Clause()
	}
	return list(names)
}

package binder

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

const inPolicy clause = "policy expressions"

// BindPolicyCondition checks the USING or WITH CHECK of a policy, and returns it as the catalog keeps it.
func BindPolicyCondition(c *Context, node *pg.Node, rel *catalog.Relation) (sql string, err error) {
	context := *c
	context.Params, context.InferParams, context.Variables = nil, false, nil
	b := newBinder(&context)
	table, item := b.scan(rel, rel.Name)
	b.showSystemColumns(item, table)
	b.scope.show(item)
	sel := &query.Select{From: []query.FromItem{table}}
	if sel.Where, err = b.conditionIn(inPolicy, node); err != nil {
		return "", err
	}
	return query.Print(c.Catalog.Snapshot(), &query.Statement{Command: sel, Columns: b.columns, RowComparisons: b.rowComparisons}), nil
}

// IsPolicyCondition tells what BindPolicyCondition returns from any other stored expression.
func IsPolicyCondition(sql string) bool { return strings.HasPrefix(sql, " SELECT") }

// ExaminePolicy binds a policy's conditions, as ExamineView does a view's query.
func ExaminePolicy(c *Context, p *catalog.Policy) ([]*query.Statement, error) {
	texts := slices.DeleteFunc([]string{p.Using, p.Check}, func(sql string) bool { return sql == "" })
	return mapEach(texts, func(sql string) (*query.Statement, error) { return ExamineView(c, &catalog.Relation{Query: sql}) })
}

// PolicyUses lists what the conditions of a policy name, besides its table.
func PolicyUses(c *Context, p *catalog.Policy, table types.OID) (uses []types.OID, err error) {
	conditions, err := ExaminePolicy(c, p)
	for _, condition := range conditions {
		uses = append(uses, Uses(c, condition)...)
	}
	slices.Sort(uses)
	return slices.DeleteFunc(slices.Compact(uses), func(oid types.OID) bool { return oid == table }), err
}

func (r *reprinter) policies(rel *catalog.Relation) {
	for i := range rel.Policies {
		for _, sql := range []*string{&rel.Policies[i].Using, &rel.Policies[i].Check} {
			r.text(sql, func() (string, error) { return r.query(r.before, *sql) })
		}
	}
}

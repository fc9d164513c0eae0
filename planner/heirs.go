package planner

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// scanHeirs plans the scan of a table with heirs as scans of itself and of them.
func (p *planner) scanHeirs(read reader, table *query.Table, conditions []expr.Expr, order []query.SortKey) paths {
	members, err := p.lockHeirs(table)
	if p.err = cmp.Or(p.err, err); err != nil {
		return paths{whole: p.noRows(table)}
	}
	if p.Settings.ConstraintExclusion != "off" && len(conditions) > 0 {
		members = slices.DeleteFunc(members, func(member *catalog.Relation) bool {
			c := p.child(table, member)
			return p.excludes(c.Table, c.conditions(conditions))
		})
	}
	return p.scanChildren(read, table, members, conditions, order, false)
}

// lockHeirs lists the tables to be read, and has the plan rest on them and on their having no other heirs.
func (p *planner) lockHeirs(table *query.Table) ([]*catalog.Relation, error) {
	mode, seen := p.lockMode(table), map[types.OID]catalog.Heirs{}
	heirsOf := func(parent types.OID) catalog.Heirs {
		seen[parent] = p.Session.Catalog().Heirs(parent)
		return seen[parent]
	}
	// Its lock has kept the table's columns as they were bound, but not its heirs.
	members, err := catalog.WalkHeirs(p.Session.Catalog().Relation(table.Relation.OID), heirsOf, func(oid types.OID) (*catalog.Relation, error) {
		if heir := p.Session.Catalog().Relation(oid); heir == nil || p.Session.Catalog().IsOthersTemporary(heir) {
			return nil, nil
		}
		err := p.Session.LockRelation(oid, mode)
		return p.Session.Catalog().Relation(oid), err
	})
	uses := make([]partition.Use, len(members))
	for i, member := range members {
		uses[i] = partition.Use{Relation: member, Heirs: seen[member.OID], Mode: mode}
	}
	p.restOn(uses)
	return members, err
}

// excludes reports whether a table's own constraints show that none of its rows meets some conditions.
func (p *planner) excludes(table *query.Table, conditions []expr.Expr) bool {
	return len(conditions) > 0 && slices.ContainsFunc(p.violations(table), func(violation expr.Expr) bool {
		return p.prover.Implies(conditions, violation)
	})
}

// violations lists conditions that are true of none of a table's rows. A check may be NULL, so only its negation will do.
func (p *planner) violations(table *query.Table) []expr.Expr {
	list, known := p.violationsOf[table]
	if known || table.Relation.Kind != catalog.KindTable || table.Relation.Computed {
		return list
	}
	bound, err := binder.BindChecks(p.Session.Binder(), table.Relation)
	if err != nil { // A write will raise it.
		return nil
	}
	own, replacements := table.AllColumns(), map[expr.ColumnID]expr.Expr{}
	for i, id := range bound.AllColumns() {
		replacements[id] = p.tree.Columns.Ref(own[i])
	}
	for _, check := range bound.Checks {
		if check.NotValid || expr.VolatilityOf(check.Condition) != expr.Immutable {
			continue
		}
		if violation, err := logical.Prepare(&expr.Not{Arg: check.Condition}, p.Env); err == nil {
			list = append(list, logical.Substitute(violation, replacements))
		}
	}
	for i, column := range table.Relation.Columns {
		if column.NotNull {
			list = append(list, &expr.IsNull{Arg: p.tree.Columns.Ref(table.Columns[i])})
		}
	}
	if p.violationsOf == nil {
		p.violationsOf = map[*query.Table][]expr.Expr{}
	}
	p.violationsOf[table] = list
	return list
}

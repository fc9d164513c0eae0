package sysviews

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

func policyCatalogs() []definition {
	return []definition{
		declare(catalog.PolicyCatalog, "pg_policy", listPolicies),
		declare(12018, "pg_policies", listPolicyTexts),
	}
}

type pgPolicy struct {
	OID                   oid
	PolName               name
	PolRelID              oid
	PolCmd                char
	PolPermissive         bool
	PolRoles              []oid
	PolQual, PolWithCheck *nodeTree
}

func listPolicies(s *source, add func(pgPolicy)) {
	for r := range s.relations("polrelid", "") {
		for _, p := range r.Policies {
			add(pgPolicy{p.OID, name(p.Name), r.OID, char(p.Command), !p.Restrictive, p.Roles, nonZero(nodeTree(p.Using)), nonZero(nodeTree(p.Check))})
		}
	}
}

type pgPolicies struct {
	SchemaName, TableName, PolicyName name
	Permissive                        string
	Roles                             []name
	Cmd                               string
	Qual                              *string
	WithCheck                         *string `sql:"with_check"`
}

func listPolicyTexts(s *source, add func(pgPolicies)) {
	condition := func(stored string) *string {
		sql, err := s.policyCondition(stored, false)
		s.check(err)
		return nonZero(sql)
	}
	for r := range catalog.All[*catalog.Relation](s.Snapshot) {
		for _, p := range r.Policies {
			row := pgPolicies{name(s.Schema(r.Schema).Name), name(r.Name), name(p.Name), "PERMISSIVE", nil, p.Command.String(), condition(p.Using), condition(p.Check)}
			if p.Restrictive {
				row.Permissive = "RESTRICTIVE"
			}
			for _, role := range p.Roles {
				spelled := "public"
				if role != acl.Public {
					spelled = s.env.Session.Authority().Shared.RoleName(role)
				}
				row.Roles = append(row.Roles, name(spelled))
			}
			slices.Sort(row.Roles)
			row.Roles = slices.Compact(row.Roles)
			add(row)
		}
	}
}

// policyCondition prints one that the catalog keeps, which may be empty.
func (s *source) policyCondition(stored string, pretty bool) (string, error) {
	if stored == "" {
		return "", nil
	}
	stmt, err := s.bind(stored)
	if err != nil {
		return "", err
	}
	return query.Printer{Style: s.env.Style, Pretty: pretty, Visible: func(r *catalog.Relation) bool { return s.Visible(s.searchPath(), r) }}.PrintCondition(stmt), nil
}

func policyFuncs() expr.Family {
	active := func(s *source, id oid) (types.Value, error) {
		table := s.Relation(id)
		return boolean(table != nil && s.env.Session.Authority().IsBoundBy(table))
	}
	return expr.Family{Funcs: []*expr.Func{
		stable(3298, "row_security_active", func(s *source, args []types.Value) (types.Value, error) {
			return active(s, oidOf(args[0]))
		}, types.Bool, types.Oid),
		stable(3299, "row_security_active", func(s *source, args []types.Value) (types.Value, error) {
			id, err := s.names().relationOID(args[0].Str)
			if err != nil {
				return types.Value{}, err
			}
			return active(s, id)
		}, types.Bool, types.Text),
	}}
}

func (l dependencyLister) policy(table *catalog.Relation, p *catalog.Policy) {
	self := at(catalog.PolicyCatalog, p.OID)
	l.on(self, automatic, relationAt(table.OID))
	uses := slices.Clone(p.Uses)
	for _, condition := range []string{p.Using, p.Check} {
		uses = l.onReads(self, l.readBy(&catalog.Relation{Query: condition}), uses)
	}
	l.onUses(self, uses)
}

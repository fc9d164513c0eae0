package binder

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/types"
)

// newCoercer returns a coercer that applies the constraints of domains.
func (b *binder) newCoercer(params []*types.Type, infer bool) *coerce.Coercer {
	c := coerce.New(b.Registry, b.Style, params, infer)
	c.Constraints, c.WholeRow, c.SeesExtension = b.domainCast, b.rowOfColumn, b.seesExtension
	c.Descends = b.descends
	for i, t := range params {
		if t != nil && t.Definer != 0 {
			c.Redeclare(i, b.newestType(t))
		}
	}
	return c
}

// newestType returns the catalog's version of a type that DDL made, on which the statement then rests.
func (b *binder) newestType(t *types.Type) *types.Type {
	b.calls.namesObjects = true
	if newest := b.Catalog.Snapshot().Type(t.OID); newest != nil {
		return newest
	}
	return t
}

// A boundDomain is bound once, but compiled for each cast, along with the domains that its checks cast to.
type boundDomain struct {
	cast *expr.Func
	// own counts the nodes of its checks, and nested those of the other domains'.
	own, nested int
}

// freeNestedNodes is how many nested nodes do not count as copied, so that a long VALUES may use such a domain.
const freeNestedNodes = 256

// domainCast returns the function that checks a domain's values, or nil if it has no constraint.
func (b *binder) domainCast(domain *types.Type) (_ *expr.Func, err error) {
	defer b.ascend()
	if err := b.descend(); err != nil { // a check may cast to its own domain
		return nil, err
	}
	before := b.calls.domainNodes
	bound, found := b.calls.domains[domain]
	if !found {
		if bound, err = b.bindDomain(domain); err != nil {
			return nil, err
		}
		if b.calls.domains == nil {
			b.calls.domains = map[*types.Type]boundDomain{}
		}
		bound.nested = b.calls.domainNodes - before
		b.calls.domains[domain] = bound
	}
	b.calls.domainNodes = before + bound.own + bound.nested
	b.copied += max(0, bound.nested-freeNestedNodes)
	return bound.cast, b.checkCopied()
}

func (b *binder) bindDomain(domain *types.Type) (bound boundDomain, _ error) {
	rules := &expr.DomainRules{Domain: domain}
	for t := domain; t.Form == types.Domain; t = t.Base {
		definition := b.Catalog.Snapshot().Definition(t.OID)
		if definition == nil {
			return bound, pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, t.Name)
		}
		checks, err := mapEach(definition.Domain.Checks, func(check catalog.DomainCheck) (expr.DomainCheck, error) {
			condition, err := b.storedDomainCheck(check.Check, definition.Domain)
			return expr.DomainCheck{Name: check.Name, Condition: condition}, err
		})
		if err != nil {
			return bound, err
		}
		slices.SortFunc(checks, func(x, y expr.DomainCheck) int { return strings.Compare(x.Name, y.Name) })
		rules.NotNull, rules.Checks = rules.NotNull || definition.Domain.NotNull, append(checks, rules.Checks...)
	}
	if rules.NotNull || len(rules.Checks) > 0 {
		bound.cast = rules.Func()
	}
	for _, check := range rules.Checks {
		expr.Walk(check.Condition, func(expr.Expr) bool {
			bound.own++
			return true
		})
	}
	return bound, nil
}

func (b *binder) storedDomainCheck(sql string, domain *catalog.Domain) (expr.Expr, error) {
	defer swap(&b.calls.stored, true)()
	node, err := b.stored.get(sql, parser.ParseExpr)
	if err != nil {
		return nil, err
	}
	condition, err := b.domainCheck(node, domain)
	return condition, unplaced(err)
}

// domainCheck binds a condition on VALUE, in a binder of its own so that VALUE is its only column.
func (b *binder) domainCheck(node *pg.Node, domain *catalog.Domain) (expr.Expr, error) {
	inner := newBinder(&Context{
		Context: b.Context.Context, Catalog: b.Catalog, Registry: b.Registry, Style: b.Style, Database: b.Database, SearchPath: b.SearchPath,
	})
	inner.calls, inner.depth = b.calls, b.depth
	column := inner.newColumn(expr.Typed{Typ: domain.Base.Type, Mod: domain.Typmod}, "value", "", origin{})
	inner.scope.show(&rangeItem{columns: []rangeColumn{{name: "value", value: column}}})
	return inner.conditionIn(inCheck, node)
}

// BindDomainCheck checks a CHECK constraint of a domain.
func BindDomainCheck(c *Context, node *pg.Node, domain *catalog.Domain) (Definition, error) {
	b := newBinder(c)
	condition, err := b.domainCheck(node, domain)
	if err != nil {
		return Definition{}, err
	}
	return b.defineWith(condition, func(expr.ColumnID) string { return "VALUE" }), nil
}

// DomainCast returns the cast of the column expr.DomainValue to a domain, from its underlying type.
func DomainCast(c *Context, domain *types.Type) (expr.Expr, error) {
	t, typmod := domain.UnderlyingWith(types.NoTypmod)
	v := value{Expr: &expr.Column{Typed: expr.Typed{Typ: t, Mod: typmod}, ID: expr.DomainValue}, At: nowhere}
	return newBinder(c).coerce.To(v, expr.Of(domain), expr.Assignment)
}

// typeDefault returns the stored default of a type, or "".
func (b *binder) typeDefault(t *types.Type) string {
	if t.Form != types.Domain {
		return ""
	}
	if definition := b.Catalog.Snapshot().Definition(t.OID); definition != nil {
		return definition.Domain.Default
	}
	return ""
}

// StoredDomainCheck binds a check that the catalog keeps for a domain.
func StoredDomainCheck(c *Context, check string, domain *catalog.Domain) (expr.Expr, error) {
	return newBinder(c).storedDomainCheck(check, domain)
}

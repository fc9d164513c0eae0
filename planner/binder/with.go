package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
)

var materializations = map[pg.CTEMaterialize]query.Materialize{
	pg.CTEMaterialize_CTEMaterializeAlways: query.MaterializeAlways,
	pg.CTEMaterialize_CTEMaterializeNever:  query.MaterializeNever,
}

// A withItem is an item of a WITH clause, as it was written.
type withItem struct {
	*pg.CommonTableExpr
	recursive bool     // it reads itself
	needs     []string // the others that it reads, under RECURSIVE
}

// with binds a WITH clause, if there is one, into the current scope.
func (b *binder) with(clause *pg.WithClause) (_ []*query.CTE, err error) {
	if clause == nil {
		return nil, nil
	}
	items, names := make([]withItem, len(clause.Ctes)), map[string]bool{}
	for i, node := range clause.Ctes {
		n := node.GetCommonTableExpr()
		switch {
		case names[n.Ctename]:
			return nil, pgerr.New(pgerr.DuplicateAlias, `WITH query name "%s" specified more than once`, n.Ctename).At(n.Location)
		case n.Ctequery.GetMergeStmt() != nil:
			return nil, pgerr.New(pgerr.FeatureNotSupported, "MERGE not supported in WITH query").At(n.Location)
		}
		items[i].CommonTableExpr, names[n.Ctename] = n, true
	}
	if b.cteHeights == nil {
		b.cteHeights = map[*query.CTE]int{}
	}
	if clause.Recursive {
		if err := b.orderRecursive(items, names); err != nil {
			return nil, err
		}
	}
	defer swap(&b.scope.withNames, names)()
	for _, item := range items {
		if err := b.withItem(item, clause); err != nil {
			return nil, err
		}
	}
	return b.scope.ctes, nil
}

func (b *binder) withItem(item withItem, clause *pg.WithClause) error {
	cte := &query.CTE{
		Name: item.Ctename, ColumnNames: identifiers(item.Aliascolnames),
		Materialize: materializations[item.Ctematerialized], UnderRecursive: clause.Recursive,
	}
	defer swap(&b.deepestRead, b.depth)()
	defer func() { b.cteHeights[cte] = b.deepestRead - b.depth }()
	if item.recursive {
		return b.recursiveItem(cte, item.CommonTableExpr)
	}
	if err := b.cteBody(cte, item.CommonTableExpr, clause); err != nil {
		return err
	}
	if item.SearchClause != nil || item.CycleClause != nil {
		return pgerr.New(pgerr.SyntaxError, "WITH query is not recursive").At(item.Location)
	}
	return b.declareCTE(b.scope, cte, item.Location)
}

// declareCTE brings into sight a CTE whose columns are known.
func (b *binder) declareCTE(s *scope, cte *query.CTE, at int32) error {
	if have, want := len(cte.Query.Outputs()), len(cte.ColumnNames); have < want {
		return pgerr.New(pgerr.InvalidColumnReference, `WITH query "%s" has %d columns available but %d columns specified`, cte.Name, have, want).At(at)
	}
	s.ctes = append(s.ctes, cte)
	return nil
}

func (s *scope) findCTE(name string) *query.CTE {
	if i := slices.IndexFunc(s.ctes, func(cte *query.CTE) bool { return cte.Name == name }); i >= 0 {
		return s.ctes[i]
	}
	return nil
}

// blameOrder explains a missing relation that an enclosing WITH clause has, but only further on.
func (b *binder) blameOrder(err error, name *pg.RangeVar) error {
	for s := b.scope; s != nil && name.Schemaname == "" && pgerr.Is(err, pgerr.UndefinedTable); s = s.parent {
		if s.withNames[name.Relname] {
			return pgerr.From(err).
				WithDetail(`There is a WITH item named "%s", but it cannot be referenced from this part of the query.`, name.Relname).
				WithHint("Use WITH RECURSIVE, or re-order the WITH items to remove forward references.")
		}
	}
	return err
}

// checkChain counts the CTEs that a CTE reads as nested in it, since later stages descend into them.
func (b *binder) checkChain(cte *query.CTE) error {
	if b.deepestRead = max(b.deepestRead, b.depth+b.cteHeights[cte]); b.deepestRead > maxDepth {
		return errTooDeep()
	}
	return nil
}

// cteRef makes a FROM item of a CTE that belongs to owner.
func (b *binder) cteRef(owner *scope, cte *query.CTE, alias string) (*query.CTERef, *rangeItem) {
	ref, columns := &query.CTERef{Alias: alias, CTE: cte}, outputIDs(cte.Query)
	written := len(columns)
	if cte.Recursion != nil {
		columns = append(columns, cte.Recursion.Union.Columns[written:]...)
	}
	for i, name := range cte.Names() {
		id := b.newTarget(name, b.column(columns[i])).ID
		ref.Columns, b.origins[id].unexpanded = append(ref.Columns, id), i >= written && owner != b.scope
	}
	if r := owner.recursion; r != nil && r.cte == cte {
		ref.WorkTable, r.ref, r.refScope, b.scope.readsWorkTable = true, ref, b.scope, true
	} else {
		cte.References++
	}
	item := b.newItem(alias, ref.Columns)
	item.withQuery = true
	return ref, item
}

package binder

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
)

// fromItem is a bound item of FROM, with the names that it brings into sight. The last is its own.
type fromItem struct {
	node    query.FromItem
	entries []entry
}

func single(node query.FromItem, item *rangeItem) fromItem {
	item.node = node
	return fromItem{node, []entry{{rangeItem: item}}}
}

func (f fromItem) columns() []rangeColumn { return f.entries[len(f.entries)-1].columns }

// from binds a FROM list into the current scope.
func (b *binder) from(nodes []*pg.Node) ([]query.FromItem, error) {
	s := b.scope
	items, err := mapEach(nodes, func(node *pg.Node) (query.FromItem, error) {
		item, err := b.fromItem(node)
		if err != nil {
			return nil, err
		}
		if err := checkConflicts(s.visible, item.entries); err != nil {
			return nil, err
		}
		s.offer(item.entries, false)
		return item.node, nil
	})
	for i := range s.visible {
		s.visible[i].pending, s.visible[i].forbidden = false, false
	}
	return items, err
}

// offer lets the lateral items that follow see entries.
func (s *scope) offer(entries []entry, forbidden bool) {
	for _, e := range entries {
		e.pending, e.forbidden = true, forbidden
		s.visible = append(s.visible, e)
	}
}

func (b *binder) fromItem(node *pg.Node) (fromItem, error) {
	defer b.ascend()
	if err := b.descend(); err != nil {
		return fromItem{}, err
	}
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		return b.namedItem(n.RangeVar)
	case *pg.Node_RangeSubselect:
		return b.subselect(n.RangeSubselect)
	case *pg.Node_RangeFunction:
		return b.rangeFunction(n.RangeFunction)
	case *pg.Node_RangeTableSample:
		return b.tableSample(n.RangeTableSample)
	case *pg.Node_JoinExpr:
		return b.join(n.JoinExpr)
	}
	return fromItem{}, unsupportedNode(node)
}

func aliasOr(alias *pg.Alias, name string) string { return cmp.Or(alias.GetAliasname(), name) }

// rename applies the column names of an alias, if there is one, to an item.
func (b *binder) rename(item *rangeItem, alias *pg.Alias) error {
	names := identifiers(alias.GetColnames())
	if item.aliased = alias != nil; len(names) > len(item.columns) {
		kind := "table"
		if item.joined {
			kind = "join expression"
		}
		return pgerr.New(pgerr.InvalidColumnReference, `%s "%s" has %d columns available but %d columns specified`, kind, item.name, len(item.columns), len(names))
	}
	for i, name := range names {
		if item.columns[i].name = name; !item.joined {
			b.columns[item.columns[i].value.(*expr.Column).ID].Name = name
		}
	}
	return nil
}

// namedItem binds the name of a CTE, a table or a view.
func (b *binder) namedItem(n *pg.RangeVar) (fromItem, error) {
	alias := aliasOr(n.Alias, n.Relname)
	for s := b.scope; s != nil && n.Schemaname == ""; s = s.parent {
		if cte := s.findCTE(n.Relname); cte != nil {
			if err := cmp.Or(checkReadable(cte, n.Location), b.checkChain(cte)); err != nil {
				return fromItem{}, err
			}
			ref, item := b.cteRef(s, cte, alias)
			return single(ref, item), b.rename(item, n.Alias)
		}
	}
	if b.namesTransition(n) {
		return b.transitionItem(n)
	}
	if err := b.useSchema(n.Schemaname, n.Location); err != nil {
		return fromItem{}, err
	}
	rel, err := b.relation(n, b.scope.readMode(alias))
	if err != nil {
		return fromItem{}, b.blameOrder(err, n)
	}
	need := b.need(rel, b.reader, acl.Select)
	if rel.Kind != catalog.KindView {
		table, item := b.scan(rel, alias)
		table.Only, table.WithHeirs = !n.Inh, n.Inh && rel.HasHeirs
		b.guardTable(need, table)
		b.noteSecured(table, nil)
		b.showSystemColumns(item, table)
		return single(table, item), b.rename(item, n.Alias)
	}
	view, item, err := b.expandView(rel, alias)
	if err != nil {
		return fromItem{}, err
	}
	view.Need = need
	b.guardColumns(need, outputIDs(view.Query))
	return single(view, item), b.rename(item, n.Alias)
}

// relation looks up and locks a table or a view.
func (b *binder) relation(n *pg.RangeVar, mode storage.LockMode) (*catalog.Relation, error) {
	if b.namesTransition(n) {
		return nil, errTransitionWritten(n)
	}
	if n.Catalogname != "" && n.Catalogname != b.Database {
		return nil, pgerr.New(pgerr.FeatureNotSupported, `cross-database references are not implemented: "%s.%s.%s"`, n.Catalogname, n.Schemaname, n.Relname).At(n.Location)
	}
	switch rel, err := b.Catalog.Relation(n, mode); {
	case err != nil:
		return nil, err
	case rel == nil && n.Schemaname != "":
		return nil, pgerr.New(pgerr.UndefinedTable, `relation "%s.%s" does not exist`, n.Schemaname, n.Relname).At(n.Location)
	case rel == nil:
		return nil, pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, n.Relname).At(n.Location)
	case rel.Kind == catalog.KindComposite:
		return nil, pgerr.New(pgerr.WrongObjectType, `cannot open relation "%s"`, rel.Name).
			WithDetail("This operation is not supported for composite types.").At(n.Location)
	case rel.Kind == catalog.KindIndex:
		return nil, pgerr.New(pgerr.WrongObjectType, `cannot open relation "%s"`, rel.Name).
			WithDetail("This operation is not supported for indexes.").At(n.Location)
	default:
		return rel, nil
	}
}

func (b *binder) schemaName(rel *catalog.Relation) string {
	return b.Catalog.Snapshot().Schema(rel.Schema).Name
}

func sourceOf(rel *catalog.Relation, column int) source { return source{rel.OID, int16(column + 1)} }

// scan makes a FROM item of a table.
func (b *binder) scan(rel *catalog.Relation, alias string) (*query.Table, *rangeItem) {
	table := &query.Table{Alias: alias, Schema: b.schemaName(rel), Relation: rel, Columns: make([]expr.ColumnID, len(rel.Columns))}
	for _, oid := range rel.Indexes {
		table.Indexes = append(table.Indexes, b.Catalog.Snapshot().Relation(oid))
	}
	live := make([]expr.ColumnID, 0, len(rel.Columns))
	for i, column := range rel.Columns {
		table.Columns[i] = b.newColumn(columnType(column), column.Name, alias, origin{table: table, source: sourceOf(rel, i), collation: columnCollation(column.Collation)}).ID
		if !column.Dropped {
			live = append(live, table.Columns[i])
		}
	}
	b.addSystemColumns(table)
	item := b.newItem(alias, live)
	item.relation, item.node = rel, table
	b.defineIndexes(table, item)
	return table, item
}

func (b *binder) expandView(rel *catalog.Relation, alias string) (*query.Derived, *rangeItem, error) {
	if slices.Contains(b.openViews, rel.OID) {
		return nil, nil, pgerr.New(pgerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, rel.Name)
	}
	b.views = append(b.views, rel)
	body, err := b.viewBody(rel, b.scope.locksRows(alias))
	if err != nil {
		return nil, nil, unplaced(err)
	}
	ids := outputIDs(body)
	for i, id := range ids {
		b.columns[id].Name, b.origins[id].source = rel.Columns[i].Name, sourceOf(rel, i)
	}
	item := b.newItem(alias, ids)
	item.relation = rel
	return &query.Derived{Alias: alias, Query: body, View: rel, Schema: b.schemaName(rel)}, item, nil
}

func (b *binder) viewBody(rel *catalog.Relation, locked bool) (*query.Select, error) {
	node, err := b.stored.get(rel.Query, parseQuery)
	if err != nil {
		return nil, err
	}
	defer swap(&b.openViews, append(b.openViews, rel.OID))()
	defer swap(&b.copying, true)()
	defer swap(&b.reader, rel)()
	defer b.enter(b.isolatedScope())()
	b.scope.inLockedItem = locked
	return b.query(node.GetSelectStmt())
}

func (b *binder) subselect(n *pg.RangeSubselect) (fromItem, error) {
	defer swap(&b.scope.clause, inFromSubquery)()
	defer swap(&b.scope.lateral, n.Lateral)()
	defer swap(&b.scope.inLockedItem, b.scope.locksRows(n.Alias.GetAliasname()))()
	body, err := b.query(n.Subquery.GetSelectStmt())
	if err != nil {
		return fromItem{}, err
	}
	alias := n.Alias.GetAliasname()
	item := b.newItem(alias, outputIDs(body))
	return single(&query.Derived{Alias: alias, Query: body, Lateral: n.Lateral}, item), b.rename(item, n.Alias)
}

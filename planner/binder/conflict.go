package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

const (
	inIndexExpression clause = "index expressions"
	inIndexPredicate  clause = "index predicates"
)

// onConflict binds ON CONFLICT, if there is one, with the written table in sight.
func (b *binder) onConflict(n *pg.OnConflictClause, into *query.Destination) (c *query.OnConflict, err error) {
	if n == nil {
		return nil, nil
	}
	updates := n.Action == pg.OnConflictAction_ONCONFLICT_UPDATE
	if updates && n.Infer == nil {
		return nil, pgerr.New(pgerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name).").At(n.Location)
	}
	c = &query.OnConflict{Targeted: n.Infer != nil}
	var excluded *rangeItem
	if updates {
		c.Excluded, excluded = b.excluded(into)
	}
	if c.Arbiters, err = b.arbiters(n.Infer, into); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(c.Arbiters, func(index *catalog.Relation) bool { return index.Index.Deferrable }); i >= 0 {
		e := pgerr.New(pgerr.ObjectNotInPrerequisiteState, "ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters")
		e.Schema, e.Table, e.Constraint = into.SchemaName, into.Relation.Name, c.Arbiters[i].Name
		return nil, e
	}
	if updates {
		defer swap(&b.scope.visible, append(slices.Clip(b.scope.visible), entry{rangeItem: excluded}))()
		if c.Set, err = b.assignments(into.Table, n.TargetList); err != nil {
			return nil, err
		}
		c.Set = withGenerated(into, c.Set)
		if c.Where, err = b.where(n.WhereClause); err != nil {
			return nil, err
		}
	}
	if c.Targeted && c.Arbiters == nil {
		return nil, pgerr.New(pgerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	return c, nil
}

// excluded makes the FROM item of the proposed row. It is not stored, so it has no system columns.
func (b *binder) excluded(into *query.Destination) (columns []expr.ColumnID, item *rangeItem) {
	var live []expr.ColumnID
	for _, column := range into.Relation.Columns {
		id := b.newColumn(columnType(column), column.Name, "excluded", origin{}).ID
		if columns = append(columns, id); !column.Dropped {
			live = append(live, id)
		}
	}
	return columns, b.newItem("excluded", live)
}

// arbiters finds the unique indexes that a conflict target stands for: all, if there is none.
func (b *binder) arbiters(target *pg.InferClause, into *query.Destination) (found []*catalog.Relation, err error) {
	unique := slices.DeleteFunc(slices.Clone(into.Indexes), func(index *catalog.Relation) bool { return !index.Index.Unique })
	if target == nil {
		return unique, nil
	}
	var named types.OID
	var columns []int
	if target.Conname == "" {
		columns, err = b.inferredColumns(target, into)
	} else {
		named, columns, err = keyConstraint(target.Conname, into.Relation)
	}
	usable := false
	for _, index := range unique {
		var keys []int
		for _, key := range index.Index.Keys {
			keys = append(keys, key.Column)
		}
		// An index that is being built or retired cannot stand alone, but may be another session's arbiter.
		if valid := index.Index.Valid(); slices.Equal(sortedSet(keys), sortedSet(columns)) && (named == 0 || named == index.OID || !valid) {
			found, usable = append(found, index), usable || valid
		}
	}
	if !usable {
		return nil, err
	}
	return found, err
}

func keyConstraint(name string, table *catalog.Relation) (index types.OID, columns []int, err error) {
	i := slices.IndexFunc(table.Constraints, func(c catalog.Constraint) bool { return c.Name == name })
	switch {
	case i < 0:
		return 0, nil, pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, name, table.Name)
	case table.Constraints[i].Index == 0:
		return 0, nil, pgerr.New(pgerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index")
	}
	return table.Constraints[i].Index, table.Constraints[i].Columns, nil
}

// inferredColumns binds a conflict target's list. No index is partial, so each satisfies any predicate.
func (b *binder) inferredColumns(target *pg.InferClause, into *query.Destination) ([]int, error) {
	columns, err := mapEach(target.IndexElems, func(node *pg.Node) (int, error) {
		return b.inferredColumn(node.GetIndexElem(), target.Location, into)
	})
	if err == nil && target.WhereClause != nil {
		_, err = b.exprIn(inIndexPredicate, target.WhereClause)
	}
	return columns, err
}

func sortedSet(columns []int) []int { return slices.Compact(slices.Sorted(slices.Values(columns))) }

// inferredColumn returns the column that an element of a conflict target is, or -1 if no index can have it.
func (b *binder) inferredColumn(element *pg.IndexElem, at int32, into *query.Destination) (int, error) {
	switch {
	case element.Ordering != pg.SortByDir_SORTBY_DEFAULT:
		return 0, pgerr.New(pgerr.InvalidColumnReference, "ASC/DESC is not allowed in ON CONFLICT clause").At(at)
	case element.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT:
		return 0, pgerr.New(pgerr.InvalidColumnReference, "NULLS FIRST/LAST is not allowed in ON CONFLICT clause").At(at)
	}
	node := element.Expr
	if node == nil {
		node = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(element.Name)}, at)
	}
	v, err := b.exprIn(inIndexExpression, node)
	if err != nil {
		return 0, err
	}
	if element.Collation != nil {
		empty := pg.MakeAConstStrNode("", at)
		if _, err := b.collate(&pg.CollateClause{Arg: empty, Collname: element.Collation, Location: at}); err != nil {
			return 0, err
		}
	}
	column, plain := v.Expr.(*expr.Column)
	if !plain || element.Collation != nil && lastName(element.Collation) != collationOf(column.Typ) {
		return -1, nil
	}
	if element.Opclass != nil && !isDefaultClass(lastName(element.Opclass), column.Typ) {
		return 0, pgerr.Unsupported("an operator class other than the column's default").At(at)
	}
	return slices.Index(into.Columns, column.ID), nil
}

// collationOf names the collation that an index has for a column of a type, if any.
func collationOf(t *types.Type) string {
	switch t {
	case types.Text, types.Varchar, types.Bpchar:
		return "default"
	case types.Name:
		return "C"
	}
	return ""
}

func isDefaultClass(name string, t *types.Type) bool {
	if t == types.Text || t == types.Varchar {
		return name == "text_ops" || name == "varchar_ops"
	}
	return name == t.Name+"_ops"
}

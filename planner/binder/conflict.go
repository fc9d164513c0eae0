package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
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
		if c.Excluded, excluded = b.excluded(into); b.scope.through != nil {
			if excluded, err = b.excludedThrough(b.scope.through, excluded, into); err != nil {
				return nil, err
			}
		}
	}
	if view := b.scope.through; view != nil && n.Infer.GetConname() != "" {
		return nil, pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, n.Infer.Conname, view.Name)
	}
	if c.Arbiters, err = b.arbiters(n.Infer, into); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(c.Arbiters, func(index *catalog.Relation) bool { return index.Index.Deferrable }); i >= 0 {
		e := pgerr.New(pgerr.ObjectNotInPrerequisiteState, "ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters")
		e.Schema, e.Table, e.Constraint = into.SchemaName, into.Relation.Name, c.Arbiters[i].Name
		return nil, e
	}
	if updates && len(c.Arbiters) > 0 && c.Arbiters[0].Index.Excludes() {
		return nil, pgerr.New(pgerr.WrongObjectType, "ON CONFLICT DO UPDATE not supported with exclusion constraints")
	}
	if updates {
		defer swap(&b.scope.visible, append(slices.Clip(b.scope.visible), entry{rangeItem: excluded}))()
		if c.Set, err = b.setOf(into, n.TargetList, catalog.OnInsert); err != nil {
			return nil, err
		}
		if c.Where, err = b.where(n.WhereClause); err != nil {
			return nil, err
		}
	}
	// A dump defines a function before the index that its body needs.
	if c.Targeted && c.Arbiters == nil && b.ownSpelling() == nil {
		return nil, pgerr.New(pgerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	return c, nil
}

// excluded makes the FROM item of the proposed row. It is not stored, so it has no system columns.
func (b *binder) excluded(into *query.Destination) (columns []expr.ColumnID, item *rangeItem) {
	var live []expr.ColumnID
	for _, column := range into.Relation.Columns {
		id := b.newColumn(columnType(column), column.Name, "excluded", origin{collation: columnCollation(column.Collation)}).ID
		if columns = append(columns, id); !column.Dropped {
			live = append(live, id)
		}
	}
	b.guardColumns(into.Need, columns)
	return columns, b.newItem("excluded", live)
}

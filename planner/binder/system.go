package binder

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
)

func (b *binder) addSystemColumns(table *query.Table) {
	add := func(name string) expr.ColumnID {
		column, _ := catalog.FindSystemColumn(name)
		return b.newColumn(expr.Of(column.Type), name, table.Alias, origin{table: table, source: source{table.Relation.OID, column.Attnum}}).ID
	}
	table.RowID, table.Xmin, table.Xmax, table.TableOID = add("ctid"), add("xmin"), add("xmax"), add("tableoid")
}

// showSystemColumns lets a query name them. The rows of a system catalog have no place and no stamps.
func (b *binder) showSystemColumns(item *rangeItem, table *query.Table) {
	for _, id := range table.SystemColumns() {
		if table.Relation.Kind.HoldsRows() && (!table.Relation.Computed || id == table.TableOID) {
			item.system = append(item.system, rangeColumn{b.columns[id].Name, b.column(id)})
		}
	}
}

// refuseSystemColumn returns nil unless a name that was not found is a system column in PostgreSQL.
func (b *binder) refuseSystemColumn(table, name string, at int32) error {
	if _, ok := catalog.FindSystemColumn(name); !ok {
		return nil
	}
	for s := b.scope; s != nil; s = s.parent {
		for _, item := range s.items {
			switch {
			case item.relation == nil || !item.relation.Kind.HoldsRows() || table != "" && table != item.name:
			case slices.ContainsFunc(item.system, func(c rangeColumn) bool { return c.name == name }): // but out of sight
			case s.clause == inGeneration:
				return pgerr.New(pgerr.InvalidColumnReference, `cannot use system column "%s" in column generation expression`, name).At(at)
			case s.clause == inCheck:
				return pgerr.New(pgerr.InvalidColumnReference, `system column "%s" reference in check constraint is invalid`, name).At(at)
			default:
				return pgerr.Unsupported(`system column "%s"`, name).At(at)
			}
		}
	}
	return nil
}

package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

const inCopyWhere clause = "COPY FROM WHERE conditions"

// BindCopy binds a COPY FROM, whose WHERE may be nil.
func BindCopy(c *Context, rel *catalog.Relation, where *pg.Node) (load *query.Load, err error) {
	b, load := newBinder(c), &query.Load{Defaults: make([]expr.Expr, len(rel.Columns))}
	var item *rangeItem
	if load.Into, item, err = b.destination(rel, rel.Name); err != nil {
		return nil, err
	}
	for _, column := range rel.Columns {
		load.Declared = append(load.Declared, column.HasDefault() || b.typeDefault(column.Type) != "")
	}
	b.scope.show(item)
	if b.scope.clause = inCopyWhere; where != nil {
		if load.Where, err = b.typed("WHERE", where, types.Bool); err != nil {
			return nil, err
		}
	}
	if err := checkCopyWhere(load); err != nil {
		return nil, err
	}
	return load, b.fillDefaults(rel, load.Defaults)
}

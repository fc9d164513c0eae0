package session

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

func (c connection) CurrentRow(name string, table types.OID) (types.Value, error) {
	p := c.namedPortal(name)
	if p == nil {
		return types.Value{}, errNoCursor(name)
	}
	tid, err := p.currentRow(c.Catalog(), c.Catalog().Relation(table))
	if err != nil || tid.Null {
		return tid, err
	}
	now := c.tx.storage.Refresh(c.tx.first)
	tid.Int, err = c.database.storage.Table(c.Catalog().Relation(table).Storage).Follow(&p.Snapshot, &now, tid.Int)
	return tid, err
}

// currentRow returns where the cursor found its current row of a table, or NULL if that
// is in another partition.
func (p *portal) currentRow(snapshot *catalog.Snapshot, table *catalog.Relation) (tid types.Value, err error) {
	c, tableName := p.cursor, table.Name
	refuse := func(format string, args ...any) (types.Value, error) {
		return tid, pgerr.New(pgerr.InvalidCursorState, `cursor "%s" `+format, append([]any{c.Name}, args...)...)
	}
	switch {
	case c.plan == nil && !c.Holdable:
		return tid, pgerr.Unsupported("WHERE CURRENT OF a portal that DECLARE did not make")
	case c.plan == nil || c.failed:
		return refuse("is held from a previous transaction")
	}
	sources, locks := p.binding.rowSources, p.binding.RowLock.Mode != 0
	isTable := func(t *query.Table) bool {
		return t.Relation.OID == table.OID || t.ReadsChildren() && snapshot.Within(table, t.Relation.OID)
	}
	switch i := slices.IndexFunc(sources, isTable); {
	case i < 0 && locks:
		return refuse(`does not have a FOR UPDATE/SHARE reference to table "%s"`, tableName)
	case i < 0:
		return refuse(`is not a simply updatable scan of table "%s"`, tableName)
	case slices.ContainsFunc(sources[i+1:], func(t *query.Table) bool { return t != sources[i] && isTable(t) }):
		return refuse(`has multiple FOR UPDATE/SHARE references to table "%s"`, tableName)
	case !c.onRow():
		return refuse("is not positioned on a row")
	case sources[i].ReadsChildren() && c.current[i+1].Int != int64(table.OID):
		return types.Null(), nil
	default:
		return c.current[i], nil
	}
}

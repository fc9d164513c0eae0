package access

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// deleteRows deletes from storage. Whoever waits for a row that is moving to another partition fails.
func (w *Writer) deleteRows(c *Context, snap *storage.Snapshot, rows []storage.RowID, sel types.Selection) (int, storage.Conflict, error) {
	if w.departsFrom != nil {
		return w.table(c).Depart(c.Env.Context, c.Tx, snap, rows, sel)
	}
	return w.table(c).Delete(c.Env.Context, c.Tx, snap, rows, sel)
}

// refersToAncestor reports whether a foreign key sees a row that moves between partitions as updated.
func (w *Writer) refersToAncestor(link catalog.Link) bool {
	return link.Reference.Table != w.dest.Relation.OID
}

// queueDeparted tells the foreign keys to ancestors about the rows that an update of root has just deleted from
// the partition, and inserted at places in homes. It reads the new keys there, since generated columns and
// triggers have a part in them. A row that a trigger has kept from arriving counts as deleted.
func (w *Writer) queueDeparted(c *Context, root *catalog.Relation, places []storage.RowID, homes []*catalog.Relation) error {
	l, lost := &w.links, func(row int32) bool { return places[row] == nowhere }
	for _, link := range l.incoming {
		if !w.refersToAncestor(link) {
			continue
		}
		if !c.Catalog.Within(root, link.Reference.Table) {
			referenced := c.Catalog.Relation(link.Reference.Table).Name
			return pgerr.New(pgerr.FeatureNotSupported, "cannot move tuple across partitions when a non-root ancestor of the source partition is directly referenced in a foreign key").
				WithDetail(`A foreign key points to ancestor "%s" but not the root ancestor "%s".`, referenced, root.Name).
				WithHint(`Consider defining the foreign key on table "%s".`, root.Name)
		}
		columns := link.Reference.Columns
		if err := w.takeArrived(c, columns, places, homes); err != nil {
			return err
		}
		if err := w.loadKeys(c, columns, len(places)); err != nil {
			return err
		}
		if err := w.queue(c, link, event.KeyUpdated, w.firing.serial, slices.DeleteFunc(slices.Clone(l.selected), lost)); err != nil {
			return err
		}
		l.values, l.selected = l.values[:len(columns)], slices.DeleteFunc(l.selected, func(row int32) bool { return !lost(row) })
		if err := w.queue(c, link, event.KeyDeleted, w.firing.serial, l.selected); err != nil {
			return err
		}
	}
	return nil
}

// takeArrived makes some columns of the batch in hand those of rows in other partitions, or NULL for one that is nowhere.
func (w *Writer) takeArrived(c *Context, columns []int, places []storage.RowID, homes []*catalog.Relation) (err error) {
	arrived, loaded, written := types.NewVectors(len(columns)), types.NewVectors(len(columns)), storage.AnyVersion()
	for start, end := 0, 0; start < len(places); start = end {
		home := homes[start]
		if end++; places[start] == nowhere {
			for i, column := range columns {
				loaded[i].Fill(w.dest.Relation.Columns[column].Type.Kind, types.Null(), 1)
			}
		} else {
			for end < len(places) && homes[end] == home && places[end] != nowhere {
				end++
			}
			mapped := catalog.MapColumns(w.dest.Relation, home, columns)
			if w.found, err = c.Database.Table(home.Storage).Fetch(&written, places[start:end], mapped, loaded, w.found[:0], nil); err != nil {
				return err
			} else if len(w.found) < end-start {
				return ErrModifiedLater("updated")
			}
		}
		for i, v := range arrived {
			v.Append(loaded[i], types.All(end-start))
		}
	}
	for i, column := range columns {
		w.row[column] = arrived[i]
	}
	return nil
}

package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// systemColumns computes the system columns of a table's rows from their ids.
type systemColumns struct {
	table *query.Table
	// homes, unless nil, has the partition for each of the rows to be loaded.
	homes []*catalog.Relation
	// ids and vectors list the columns that are wanted, and the row id if they need it.
	ids                          []expr.ColumnID
	vectors                      []*types.Vector
	rowIDs, xmin, xmax, tableOID *types.Vector // or nil
	stamps                       []storage.Stamp
}

func newSystemColumns(table *query.Table, wanted logical.ColumnSet) systemColumns {
	s := systemColumns{table: table}
	vector := func(id expr.ColumnID, neededFor ...expr.ColumnID) *types.Vector {
		if !wanted.Has(id) && !slices.ContainsFunc(neededFor, wanted.Has) {
			return nil
		}
		s.ids, s.vectors = append(s.ids, id), append(s.vectors, new(types.Vector))
		return s.vectors[len(s.vectors)-1]
	}
	s.rowIDs = vector(table.RowID, table.Xmin, table.Xmax)
	s.xmin, s.xmax, s.tableOID = vector(table.Xmin), vector(table.Xmax), vector(table.TableOID)
	return s
}

// resetRowIDs returns the place for the ids of the selected rows.
func (s *systemColumns) resetRowIDs(sel types.Selection) []storage.RowID {
	s.rowIDs.Reset(types.KindInt64, types.Span(sel))
	return types.Values[int64](s.rowIDs)
}

// loadAt is load for rows that are at some places, listed in the order of sel.
func (s *systemColumns) loadAt(database *storage.Database, snapshot storage.Snapshot, places []storage.RowID, sel types.Selection) error {
	if len(s.ids) == 0 {
		return nil
	}
	if s.rowIDs != nil {
		ids := s.resetRowIDs(sel)
		for i, row := range sel {
			ids[row] = places[i]
		}
	}
	return s.load(database, &snapshot, sel)
}

// load computes the other columns of rows that have their ids, for the versions that snapshot sees.
func (s *systemColumns) load(database *storage.Database, snapshot *storage.Snapshot, sel types.Selection) (err error) {
	if s.homes != nil {
		return s.loadFromHomes(database, snapshot, sel)
	}
	if s.tableOID != nil {
		s.tableOID.Fill(types.KindInt64, types.IntValue(int64(s.table.Relation.OID)), types.Span(sel))
	}
	if s.xmin == nil && s.xmax == nil {
		return nil
	}
	if s.stamps, err = database.Table(s.table.Relation.Storage).Stamps(snapshot, types.Values[int64](s.rowIDs), sel, s.stamps[:0]); err != nil {
		return err
	}
	s.spreadStamps(sel)
	return nil
}

func (s *systemColumns) spreadStamps(sel types.Selection) {
	s.spread(s.xmin, sel, func(stamp storage.Stamp) uint32 { return stamp.Xmin })
	s.spread(s.xmax, sel, func(stamp storage.Stamp) uint32 { return stamp.Xmax })
}

func (s *systemColumns) spread(v *types.Vector, sel types.Selection, field func(storage.Stamp) uint32) {
	if v != nil {
		v.Reset(types.KindInt64, types.Span(sel))
		values := types.Values[int64](v)
		for i, row := range sel {
			values[row] = int64(field(s.stamps[i]))
		}
	}
}

package plan

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// Reached lists the tables in which the node looks for rows to change: its own, or the children that are not pruned.
func (n *Modify) Reached() []*catalog.Relation {
	if !n.Table.SpansTables() {
		return []*catalog.Relation{n.Table.Relation}
	}
	return appendScanned(nil, n, n.Table.RowID)
}

// appendScanned adds the tables whose row ids a node gives in a column.
func appendScanned(tables []*catalog.Relation, n Node, rowID expr.ColumnID) []*catalog.Relation {
	switch n := n.(type) {
	case interface{ scanned() *query.Table }:
		if n.scanned().RowID == rowID {
			return append(tables, n.scanned().Relation)
		}
	case *Project:
		for _, item := range n.Items {
			if source, ok := item.Expr.(*expr.Column); ok && item.ID == rowID {
				return appendScanned(tables, n.Input(), source.ID)
			}
		}
	case *Append:
		if place := slices.Index(n.Output, rowID); place >= 0 {
			for i, input := range n.Inputs {
				tables = appendScanned(tables, input, n.Sources[i][place])
			}
		}
		return tables
	}
	for _, input := range n.Info().Inputs {
		tables = appendScanned(tables, input, rowID)
	}
	return tables
}

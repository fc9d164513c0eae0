package sysviews

import (
	"cmp"

	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

type pgStatisticExt struct {
	OID, StxRelID          oid
	StxName                name
	StxNamespace, StxOwner oid
	StxStatTarget          int32
	StxKeys                int2vector
	StxKind                []char
	StxExprs               *nodeTree
}

func listStatistics(s *source, add func(pgStatisticExt)) {
	for r := range s.relations("stxrelid", "") {
		for _, x := range r.Statistics {
			row := pgStatisticExt{x.OID, r.OID, name(x.Name), x.Schema, cmp.Or(x.Owner, catalog.SuperuserOID), -1, attnums(x.Columns), []char(x.Kinds), nil}
			if x.Target != nil {
				row.StxStatTarget = int32(*x.Target)
			}
			if s.Schema(x.Schema) != nil {
				add(row)
			}
		}
	}
}

// ofStatistics makes a function of a statistics object, which print gets with the list of its columns.
func ofStatistics(print func(s *source, table *catalog.Relation, x catalog.Statistics, columns string) string) body {
	return func(s *source, args []types.Value) (types.Value, error) {
		table, i := s.FindStatistics(func(x catalog.Statistics) bool { return x.OID == oidOf(args[0]) })
		if table == nil {
			return null()
		}
		enclosed := columnList(table, table.Statistics[i].Columns)
		return text(print(s, table, table.Statistics[i], enclosed[1:len(enclosed)-1]))
	}
}

func statisticsColumns(_ *source, _ *catalog.Relation, _ catalog.Statistics, columns string) string {
	return columns
}

func statisticsDefinition(s *source, table *catalog.Relation, x catalog.Statistics, columns string) string {
	sql := "CREATE STATISTICS " + types.QuoteIdentifier(s.Schema(x.Schema).Name) + "." + types.QuoteIdentifier(x.Name)
	if codes, names := catalog.StatisticsKinds(); x.Kinds != codes {
		var kinds []string
		for _, code := range x.Kinds {
			kinds = append(kinds, names[strings.IndexRune(codes, code)])
		}
		sql += " (" + strings.Join(kinds, ", ") + ")"
	}
	return sql + " ON " + columns + " FROM " + relationName(s.Snapshot, table, !s.Visible(s.searchPath(), table))
}

package catalog

import (
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// StatisticsCatalog is the OID of pg_statistic_ext.
const StatisticsCatalog types.OID = 3381

// Statistics is what CREATE STATISTICS says of a table. It is a hint that nothing reads. It is kept
// with its table, and is gone too if its schema is.
type Statistics struct {
	OID     types.OID
	Schema  types.OID
	Name    string
	Owner   types.OID `json:",omitempty"` // 0 is SuperuserOID
	Columns []int     // in order
	Kinds   string    // as in pg_statistic_ext.stxkind
	Target  *int16    `json:",omitempty"`
}

// FindStatistics returns the first statistics object that matches, and its table. It looks at every relation.
func (s *Snapshot) FindStatistics(match func(Statistics) bool) (table *Relation, place int) {
	for relation := range All[*Relation](s) {
		if i := slices.IndexFunc(relation.Statistics, func(x Statistics) bool { return match(x) && s.Schema(x.Schema) != nil }); i >= 0 {
			return relation, i
		}
	}
	return nil, -1
}

// StatisticsKinds has the kinds of statistics, in the order in which they are listed.
func StatisticsKinds() (codes string, names []string) {
	return "dfm", []string{"ndistinct", "dependencies", "mcv"}
}

package trigger

import (
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
)

// Profile is what EXPLAIN ANALYZE says of triggers: those that were called, by table and then by name.
type Profile []Usage

// Usage counts the calls of a trigger.
type Usage struct {
	Table   *catalog.Relation
	Trigger *catalog.Trigger
	Calls   int
	Time    time.Duration
}

// Measure counts the calls of triggers until stop is called.
func (s *Statement) Measure(into *Profile) (stop func()) {
	if s == nil {
		return func() {}
	}
	s.profile = into
	return func() { s.profile = nil }
}

func (p *Profile) count(a *armed, began time.Time) {
	list := *p
	i := slices.IndexFunc(list, func(u Usage) bool { return u.Table.OID == a.table.OID })
	if i < 0 {
		i = len(list)
	}
	for i < len(list) && list[i].Table.OID == a.table.OID && list[i].Trigger.Name < a.Name {
		i++
	}
	if i == len(list) || list[i].Trigger.OID != a.OID {
		list = slices.Insert(list, i, Usage{Table: a.table.Relation, Trigger: a.Trigger})
	}
	list[i].Calls++
	list[i].Time += time.Since(began)
	*p = list
}

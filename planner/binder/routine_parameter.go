package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
)

// parameterRef splits a name such as p, p.field, f.p or f.p.* into a parameter of the function being bound
// and what follows that, if anything. It returns nil if it is no such name.
func (b *binder) parameterRef(ref *pg.ColumnRef) (param, field *pg.Node) {
	if b.routine == nil {
		return nil, nil
	}
	names := identifiers(ref.Fields)
	place := func(name string) int {
		return slices.IndexFunc(b.routine.Routine.Inputs(), func(p catalog.Parameter) bool { return p.Name == name })
	}
	if len(names) > 1 && names[0] == b.routine.Name && place(names[1]) >= 0 {
		names = names[1:]
	}
	i := place(names[0])
	if i < 0 || len(names) > 2 {
		return nil, nil
	}
	if s := b.ownSpelling(); s != nil {
		s.params[ref] = len(names) < len(ref.Fields)
	}
	if len(names) == 2 {
		field = ref.Fields[len(ref.Fields)-1]
	}
	return pg.MakeParamRefNode(int32(i+1), ref.Location), field
}

package expr

import (
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// MayShow reports whether an error may show the current user the values of some columns of a table, or with none listed of all.
func (env *Env) MayShow(table *catalog.Relation, columns ...int) bool {
	if env.Session == nil {
		return true
	}
	user, s := env.Session.Authority(), env.Session.Catalog()
	if user.IsBoundBy(table) {
		return false
	}
	return user.Has(s, catalog.SecurableOf(table), acl.Select) || len(columns) > 0 && user.HasOnColumns(s, table, acl.Select, catalog.Attnums(columns...))
}

// WithFailingRow gives an error the values of a row that the user may read. There is a vector for each column that is not dropped.
func WithFailingRow(env *Env, e *pgerr.Error, table *catalog.Relation, values []*types.Vector, row int32) error {
	var names []string
	var of []*types.Type
	var shown []*types.Vector
	for i, column := range table.Columns {
		if column.Dropped {
			continue
		}
		if env.MayShow(table, i) {
			names, of, shown = append(names, column.Name), append(of, column.Type), append(shown, values[0])
		}
		values = values[1:]
	}
	switch text, err := ListValues(env, of, shown, row, LongestFailingValue); {
	case err != nil:
		return err
	case env.MayShow(table):
		return e.WithDetail("Failing row contains (%s).", text)
	case names != nil:
		return e.WithDetail("Failing row contains (%s) = (%s).", strings.Join(names, ", "), text)
	}
	return e
}

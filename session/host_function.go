package session

import (
	"errors"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/session/sysviews"
	"github.com/pgcalf/pgcalf/types"
)

// AddFunction gives f an OID, and puts it in every database's pg_catalog.
func (c *Config) AddFunction(f *expr.Func) error {
	if sysviews.Registry().Funcs(f.Name) != nil || types.ByName(f.Name) != nil {
		return errors.New("a built-in function or type has that name")
	}
	if slices.ContainsFunc(c.functions, func(other *expr.Func) bool { return other.Name == f.Name && slices.Equal(other.Args, f.Args) }) {
		return errors.New("it is already registered with the same SQL types")
	}
	f.OID, c.functions = catalog.FirstHostOID+types.OID(len(c.functions)), append(c.functions, f)
	return nil
}

// builtinCatalog returns the objects that every database has without storing them.
func (c *Config) builtinCatalog() *catalog.Snapshot {
	snapshot := sysviews.Catalog()
	for _, f := range c.functions {
		listed := f.Listed()
		listed.Schema = catalog.SystemSchemaOID
		snapshot = snapshot.With(listed)
	}
	return snapshot
}

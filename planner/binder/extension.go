package binder

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// seesExtension reports whether an operator, written with a schema or "", may be an extension's.
// Stored SQL spells out the types of operands, so there it need only be installed.
func (b *binder) seesExtension(oid types.OID, qualifier string) bool {
	snapshot := b.Catalog.Snapshot()
	extension := snapshot.Extension(oid)
	if extension == nil {
		return false
	}
	schema := snapshot.Schema(extension.Schema).Name
	if qualifier != "" {
		return qualifier == schema
	}
	return schema == catalog.SystemSchema || b.SearchPath == nil || b.hasOneMeaning() || slices.Contains(b.SearchPath, schema)
}

// hasOneMeaning reports whether the current node is from a text that the catalog printed.
func (b *binder) hasOneMeaning() bool {
	return b.inStoredSQL() || b.routine != nil && b.routine.Routine.Form != catalog.StringBody
}

// calledObject returns the function of the catalog that a node calls or names, or 0.
func (c *Context) calledObject(e expr.Expr) types.OID {
	var f *expr.Func
	switch e := e.(type) {
	case *expr.Call:
		f = e.Func
	case *expr.Const:
		if oid := types.OID(e.Value.Int); (e.Typ == types.Regproc || e.Typ == types.Regprocedure) && oid < catalog.FirstHostOID && c.Catalog.Snapshot().Function(oid) != nil {
			return oid
		}
	case *expr.Quantified:
		f = e.Func
	}
	if f == nil || f.Routine == nil && f.Extension == 0 {
		return 0
	}
	return f.OID
}

// blameProgram explains a function that stored SQL calls and that is missing: no other kind can go from under it.
func (b *binder) blameProgram(err error) error {
	if pgerr.Is(err, pgerr.UndefinedFunction) && b.hasOneMeaning() {
		return pgerr.From(err).WithHint("A stored definition calls this Go function. Register it when opening the database, or drop what uses it.")
	}
	return err
}

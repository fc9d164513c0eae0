package binder

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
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

// calledObject returns the function of the catalog that a node calls, or 0.
func calledObject(e expr.Expr) types.OID {
	var f *expr.Func
	switch e := e.(type) {
	case *expr.Call:
		f = e.Func
	case *expr.Quantified:
		f = e.Func
	}
	if f == nil || f.Routine == nil && f.Extension == 0 {
		return 0
	}
	return f.OID
}

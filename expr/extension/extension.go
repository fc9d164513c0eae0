// Package extension lists the extensions that are compiled in, each of which is a sub-package.
//
// Invariant: a member keeps its OID for ever, since stored objects depend on it by that.
//
// This package is internal to pgcalf; its API may change.
package extension

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/extension/citext"
	"github.com/pgcalf/pgcalf/expr/extension/pgcrypto"
	"github.com/pgcalf/pgcalf/expr/extension/pgtrgm"
	"github.com/pgcalf/pgcalf/expr/extension/unaccent"
	"github.com/pgcalf/pgcalf/expr/extension/uuidossp"
	"github.com/pgcalf/pgcalf/types"
)

// All returns every extension that CREATE EXTENSION knows.
func All(builtins *expr.Registry) []expr.Extension {
	return []expr.Extension{
		uuidossp.Extension(),
		pgcrypto.Extension(),
		citext.Extension(builtins),
		{OID: types.BtreeGistExtension, Name: "btree_gist", Version: "1.7", Comment: "support for indexing common datatypes in GiST"},
		pgtrgm.Extension(),
		unaccent.Extension(),
	}
}

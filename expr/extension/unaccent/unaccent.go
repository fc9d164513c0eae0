// Package unaccent is the extension unaccent. Its dictionary and template are among the catalog's predefined objects.
//
// This package is internal to pgcalf; its API may change.
package unaccent

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/tsearch"
	"github.com/pgcalf/pgcalf/types/tsearch/unaccent"
)

// Extension declares the extension.
func Extension() expr.Extension {
	return expr.Extension{
		OID: types.UnaccentExtension, Name: "unaccent", Version: "1.1", Comment: "text search dictionary that removes accents",
		Family: expr.Family{Funcs: []*expr.Func{
			expr.PerSite(16310, "unaccent", withDictionary, types.Text, types.Regdictionary, types.Text).With(expr.Stable),
			expr.Strict(16311, "unaccent", expr.Pure1(unaccent.Remove), types.Text, types.Text).With(expr.Stable),
		}},
	}
}

func withDictionary(*expr.Call) expr.Kernel {
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
		oids, texts, results := types.Values[int64](args[0]), types.Values[string](args[1]), types.Values[string](out)
		var d tsearch.Dictionary
		for i, row := range sel {
			if i == 0 || oids[row] != oids[sel[i-1]] {
				if d, err = env.Session.Catalog().Dictionary(types.OID(oids[row])); err != nil {
					return err
				}
			}
			lexeme, verdict := d.Lexize(texts[row])
			if results[row] = texts[row]; lexeme != "" || verdict == tsearch.Filtered {
				results[row] = lexeme
			}
		}
		return nil
	}
}

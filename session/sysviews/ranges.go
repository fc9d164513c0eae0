package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

type pgRange struct {
	RngTypID, RngSubtype, RngMultiTypID, RngCollation, RngSubOpc oid
	RngCanonical, RngSubDiff                                     regproc
}

func listRanges(_ *source, add func(pgRange)) {
	support := func(name string) regproc {
		if funcs := Registry().Funcs(name); len(funcs) > 0 {
			return regproc(funcs[0].OID)
		}
		return 0
	}
	for _, t := range types.Builtins() {
		if f := t.Ranges; t.IsRange() {
			class := catalog.FindOperatorClass(catalog.BTreeOID, "", f.Subtype)
			add(pgRange{t.OID, f.Subtype.OID, f.Multirange.OID, 0, class.OID, support(t.Name + "_canonical"), support(t.Name + "_subdiff")})
		}
	}
}

package sysviews

import (
	"slices"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/types"
)

func TestOIDsAreDistinct(t *testing.T) {
	owners := map[oid]string{}
	for _, f := range Registry().All().Funcs {
		if other, taken := owners[f.OID]; taken && f.OID != 0 {
			t.Errorf("%s and %s both have OID %d", other, f.Name, f.OID)
		}
		owners[f.OID] = f.Name
	}
}

func FuzzSplitName(f *testing.F) {
	f.Add(` Barn . "The ""Old"" Stall" `)
	f.Fuzz(func(t *testing.T, written string) {
		parts, ok := splitName(written)
		if !ok {
			return
		}
		quoted := make([]string, len(parts))
		for i, part := range parts {
			quoted[i] = types.QuoteIdentifier(part)
		}
		if again, ok := splitName(strings.Join(quoted, ".")); !ok || !slices.Equal(again, parts) {
			t.Errorf("%q is %q, which reads back as %q", written, parts, again)
		}
	})
}

package query

import (
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

// Print returns a SELECT as SQL that has the same meaning in every session.
func Print(snapshot *catalog.Snapshot, stmt *Statement) string {
	return Printer{Style: StoredStyle(snapshot)}.Print(stmt)
}

// StoredStyle is the style of SQL that the catalog keeps. Types and functions have their names in
// the snapshot, with their schemas, and a constant gives any other object by its OID.
func StoredStyle(snapshot *catalog.Snapshot) *types.Style {
	return &types.Style{Zone: time.UTC, Names: storedNames{snapshot: snapshot}}
}

// storedNames is only for output.
type storedNames struct {
	types.ObjectNames
	snapshot *catalog.Snapshot
}

func (storedNames) StoredNames() {}

func (n storedNames) Type(oid types.OID) *types.Type { return n.snapshot.Type(oid) }

func (n storedNames) ObjectName(regType *types.Type, oid types.OID) (string, bool) {
	if regType == types.Regcollation {
		if c := n.snapshot.Collation(oid); c != nil {
			return types.QuoteIdentifier(n.snapshot.Schema(c.Schema).Name) + "." + types.QuoteIdentifier(c.Name), true
		}
	}
	if t := n.Type(oid); regType == types.Regtype && t != nil && t.Definer != 0 {
		return n.snapshot.QualifiedTypeName(t), true
	}
	return "", false
}

func (n storedNames) FunctionName(oid types.OID) (string, bool) {
	f := n.snapshot.Function(oid)
	if f == nil {
		return "", false
	}
	return types.QuoteIdentifier(n.snapshot.Schema(f.Schema).Name) + "." + types.QuoteIdentifier(f.Name), true
}

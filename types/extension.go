package types

// Extensions and their members have fixed OIDs, which data files hold: never renumber them. An
// extension's own is far above the built-ins, since pg_dump leaves out any that is among them.
const (
	FirstExtensionOID OID = 3_999_999_000
	LastExtensionOID  OID = FirstExtensionOID + 99
	FirstMemberOID    OID = 14100
)

// The extensions. The members of the nth have the OIDs from FirstMemberOID + 200n.
const (
	UUIDOSSPExtension = FirstExtensionOID + iota
	PgcryptoExtension
	CitextExtension
	StatementStatsExtension
)

// The extensions of text search.
const (
	TrigramExtension  = FirstExtensionOID + 9
	UnaccentExtension = FirstExtensionOID + 11
)

// BtreeGistExtension has only operator classes.
const BtreeGistExtension = FirstExtensionOID + 10

// extensionTypes have their extension as Definer, and no Schema: that is wherever a database has the
// extension. They are declared in this package because stored values name them.
var extensionTypes = withArrays(Citext)

// ExtensionTypes lists the types of all extensions, with their arrays. The caller must not change the list.
func ExtensionTypes() []*Type { return extensionTypes }

// OfExtension reports whether t is an extension's type, or an array of one.
func (t *Type) OfExtension() bool {
	return t.Definer >= FirstExtensionOID && t.Definer <= LastExtensionOID
}

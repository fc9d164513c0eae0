package catalog

import (
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// The OIDs of built-in objects, which are PostgreSQL's.
const (
	SuperuserOID              = settings.UserOID
	SystemSchemaOID types.OID = 11
	PublicSchemaOID types.OID = 2200
	// DatabaseOwnerOID is the role that stands for whoever owns the current database.
	DatabaseOwnerOID types.OID = 6171
	HeapOID          types.OID = 2
	BTreeOID         types.OID = 403
	HashOID          types.OID = 405
	GistOID          types.OID = 783
	GinOID           types.OID = 2742
	BrinOID          types.OID = 3580
	SPGistOID        types.OID = 4000
	// FirstUserOID is the lowest OID of an object made by DDL.
	FirstUserOID types.OID = 16384
)

// SystemSchema is the name of the schema that holds the built-ins.
const SystemSchema = "pg_catalog"

// Builtin returns the catalog of a new database: its schemas, its access methods and the given
// system relations.
func Builtin(relations ...*Relation) *Snapshot {
	s := new(Snapshot).With(
		&Schema{OID: SystemSchemaOID, Name: SystemSchema, Owner: SuperuserOID},
		&Schema{OID: PublicSchemaOID, Name: "public", Owner: DatabaseOwnerOID},
		&AccessMethod{OID: HeapOID, Name: "heap", Kind: TableMethod, Handler: "heap_tableam_handler"},
		&AccessMethod{OID: BTreeOID, Name: "btree", Kind: IndexMethod, Handler: "bthandler"},
		&AccessMethod{OID: HashOID, Name: "hash", Kind: IndexMethod, Handler: "hashhandler"},
		&AccessMethod{OID: GistOID, Name: "gist", Kind: IndexMethod, Handler: "gisthandler"},
		&AccessMethod{OID: GinOID, Name: "gin", Kind: IndexMethod, Handler: "ginhandler"},
		&AccessMethod{OID: BrinOID, Name: "brin", Kind: IndexMethod, Handler: "brinhandler"},
		&AccessMethod{OID: SPGistOID, Name: "spgist", Kind: IndexMethod, Handler: "spghandler"},
		&Extension{OID: PLpgSQLExtensionOID, Name: "plpgsql", Schema: SystemSchemaOID},
	).Offering(&Package{OID: PLpgSQLExtensionOID, Name: "plpgsql", Version: "1.0", Comment: "PL/pgSQL procedural language"})
	// PostgreSQL has no compression access methods, and leaves these OIDs unused.
	for i, codec := range []string{"pglz", "zlib", "lz4", "zstd"} {
		s.put(entry{object: &AccessMethod{OID: 9000 + types.OID(i), Name: codec, Kind: CompressionMethod, Handler: codec}})
	}
	for _, relation := range relations {
		s.put(entry{object: relation})
	}
	return s
}

// Pinned reports whether the system requires an object, which then can never be dropped or changed.
func Pinned(oid types.OID) bool {
	return oid < FirstUserOID && oid != PublicSchemaOID || oid >= FirstHostOID
}

package catalog

import (
	"iter"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/types"
)

const (
	// TemporaryAlias stands for the session's own temporary schema.
	TemporaryAlias = "pg_temp"
	// TemporaryPrefix begins the names of temporary schemas, and of no others.
	TemporaryPrefix = TemporaryAlias + "_"
)

// TemporarySchemaName is what the temporary schema of a session is called.
func TemporarySchemaName(pid int32) string { return TemporaryPrefix + strconv.Itoa(int(pid)) }

// StartsWithTemporary reports whether a search path has objects created in the temporary schema, which
// may not exist yet.
func (s *Snapshot) StartsWithTemporary(searchPath []string) bool {
	for _, schema := range searchPath {
		if schema == TemporaryAlias || s.SchemaByName(schema) != nil {
			return schema == TemporaryAlias
		}
	}
	return false
}

// OnCommit is what each commit does to a temporary table. The values are stored.
type OnCommit uint8

// The actions of ON COMMIT.
const (
	PreserveRows OnCommit = iota
	DeleteRows
	DropTable
)

// temporary is what a session's Tx knows of its temporary schema. The OID outlasts a rollback of the
// schema's creation, and then means nothing.
type temporary struct {
	schema types.OID
	used   atomic.Bool
	last   atomic.Pointer[ownView]
}

// An ownView is a snapshot as the owner of a temporary schema sees it. It is another pointer, so what
// was found to hold in one session's snapshot is never taken to hold in another's.
type ownView struct {
	Snapshot
	of *Snapshot
}

func (t *temporary) view(s *Snapshot) *Snapshot {
	v := t.last.Load()
	if v == nil || v.of != s {
		v = &ownView{*s, s}
		v.temporary = t.schema
		t.last.Store(v)
	}
	return &v.Snapshot
}

// OwnTemporary makes a schema the temporary one in the snapshots of this and all later transactions.
func (tx *Tx) OwnTemporary(schema types.OID) { tx.temporary = &temporary{schema: schema} }

// NoteUse records that the transaction uses an object, if that is temporary.
func (tx *Tx) NoteUse(object Object) {
	if t := tx.temporary; t != nil && (object.ID() == t.schema || object.name().schema == t.schema) {
		t.used.Store(true)
	}
}

// UsedTemporary reports whether a temporary object has been used since ForgetUses.
func (tx *Tx) UsedTemporary() bool { return tx.temporary != nil && tx.temporary.used.Load() }

// ForgetUses follows the end of a transaction.
func (tx *Tx) ForgetUses() {
	if tx.temporary != nil {
		tx.temporary.used.Store(false)
	}
}

// IsTemporary reports whether the schema holds some session's temporary objects.
func (s *Schema) IsTemporary() bool { return s != nil && strings.HasPrefix(s.Name, TemporaryPrefix) }

// TemporarySchema returns the schema of the session whose snapshot this is, or nil.
func (s *Snapshot) TemporarySchema() *Schema {
	if s.temporary == 0 {
		return nil
	}
	return s.Schema(s.temporary)
}

// TemporarySchemas yields those of all sessions.
func (s *Snapshot) TemporarySchemas() iter.Seq[*Schema] {
	return func(yield func(*Schema) bool) {
		for n, oid := range s.names.from(name{class: schemaClass, text: TemporaryPrefix}) {
			if n.class != schemaClass || !strings.HasPrefix(n.text, TemporaryPrefix) || !yield(s.Schema(oid)) {
				return
			}
		}
	}
}

// IsTemporary reports whether an object, which need not be in s yet, is some session's temporary one.
func (s *Snapshot) IsTemporary(object Object) bool {
	return s.Schema(object.name().schema).IsTemporary()
}

// IsOthersTemporary reports whether an object is another session's temporary one.
func (s *Snapshot) IsOthersTemporary(object Object) bool {
	return object.name().schema != s.temporary && s.IsTemporary(object)
}

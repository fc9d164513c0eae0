package catalog

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// Securable is something on which privileges are granted. Not all have an Object: built-in functions, types and languages do not.
type Securable struct {
	Kind       acl.Kind
	OID, Owner types.OID
	Noun, Name string // for messages
}

// SecurableOf describes an object. Its Kind is 0 if nothing is granted on it.
func SecurableOf(object Object) Securable {
	of := Securable{OID: object.ID(), Owner: OwnerOf(object)}
	switch o := object.(type) {
	case *Relation:
		switch of.Kind, of.Noun, of.Name = acl.Table, "table", o.Name; o.Kind {
		case KindView:
			of.Noun = "view"
		case KindMaterialized:
			of.Noun = "materialized view"
		case KindSequence:
			of.Kind, of.Noun = acl.Sequence, "sequence"
		case KindComposite:
			of.Kind, of.Noun = acl.Type, "type"
		case KindIndex:
			of.Kind = 0
		case KindTable:
			if o.IsView() {
				of.Noun = "view"
			}
		}
	case *Schema:
		of.Kind, of.Noun, of.Name = acl.Schema, "schema", o.Name
	case *Function:
		of.Kind, of.Noun, of.Name = acl.Function, o.Noun(), o.Name
	case *Type:
		of.Kind, of.Noun, of.Name = acl.Type, "type", o.Name
	case *Tablespace:
		of.Kind, of.Noun, of.Name = acl.Tablespace, "tablespace", o.Name
	case *Database:
		of.Kind, of.Noun, of.Name = acl.Database, "database", o.Name
	}
	return of
}

// IsView reports whether a relation is a view. Those of PostgreSQL's that are computed here like its
// catalogs are told by their OIDs.
func (r *Relation) IsView() bool {
	const firstSystemView = 12000
	return r.Kind == KindView || r.Computed && r.Kind == KindTable && r.OID >= firstSystemView
}

// SecurableType describes a type. An array has the privileges of its elements.
func (s *Snapshot) SecurableType(t *types.Type) Securable {
	if t.Elem != nil && t.Elem.Array == t {
		t = t.Elem
	}
	of := Securable{acl.Type, t.OID, SuperuserOID, "type", t.SQLName}
	if t.Definer != 0 && !t.OfExtension() {
		of.OID, of.Owner = t.Definer, OwnerOf(s.Object(t.Definer))
	}
	return of
}

// SecurableFunction describes a function, which may be built in.
func (s *Snapshot) SecurableFunction(oid types.OID, name string) Securable {
	if f := s.Function(oid); f != nil {
		return SecurableOf(f)
	}
	return Securable{acl.Function, oid, SuperuserOID, "function", name}
}

// The OIDs of the languages.
const (
	InternalLanguageOID types.OID = 12
	CLanguageOID        types.OID = 13
	SQLLanguageOID      types.OID = 14
	PLpgSQLLanguageOID  types.OID = 13564
)

// SecurableLanguage describes a language. Its OID is 0 if there is none of that name.
func SecurableLanguage(name string) Securable {
	oid := map[string]types.OID{"internal": InternalLanguageOID, "c": CLanguageOID, "sql": SQLLanguageOID, "plpgsql": PLpgSQLLanguageOID}[name]
	return Securable{acl.Language, oid, SuperuserOID, "language", name}
}

// Denied is the error for a role that lacks a privilege on it.
func (of Securable) Denied() *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for %s %s", of.Noun, of.Name)
}

// StoredACL returns an object's list as pg_catalog shows it: nil for the default.
func (s *Snapshot) StoredACL(of Securable) acl.List {
	if g := s.Grants(of); g != nil && g.List != nil {
		return g.List
	}
	return of.InitialACL()
}

// ACL returns the list that is in force.
func (s *Snapshot) ACL(of Securable) acl.List {
	if list := s.StoredACL(of); list != nil {
		return list
	}
	return acl.Default(of.Kind, of.Owner)
}

// ColumnACL returns what has been granted on one column of a relation.
func (s *Snapshot) ColumnACL(of Securable, attnum int16) acl.List { return s.columnACLs(of)[attnum] }

func (s *Snapshot) columnACLs(of Securable) map[int16]acl.List {
	if g := s.Grants(of); g != nil {
		return g.Columns
	}
	return InitialColumnACLs(of.Kind, of.OID)
}

// Rules returns those for changing the lists of an owner's objects.
func (a Authority) Rules(owner types.OID) acl.Rules {
	return acl.Rules{Owner: owner, Inherits: func(member, role types.OID) bool { return a.As(member).HasPrivilegesOf(role) }}
}

// Privileges returns what the role may do with an object of a snapshot, and what it may grant.
func (a Authority) Privileges(s *Snapshot, of Securable) (held, grantable acl.Privileges) {
	if a.Superuser() {
		return acl.Every, acl.Every
	}
	if of.Kind.Shared() {
		s = a.Shared
	}
	if of.Kind == acl.Schema && s.Schema(of.OID).IsTemporary() {
		return a.temporaryPrivileges(s, of.OID), 0
	}
	roles := slices.Collect(a.Inherited())
	is := func(role types.OID) bool { return slices.Contains(roles, role) }
	held, grantable = s.ACL(of).Held(of.Owner, is)
	switch reads, writes := is(ReadAllDataRole), is(WriteAllDataRole); of.Kind {
	case acl.Schema:
		if reads || writes {
			held |= acl.Usage
		}
	case acl.Table, acl.Sequence:
		if reads {
			held |= acl.Select
		}
		if writes && !Pinned(of.OID) {
			held |= acl.Insert | acl.Update | acl.Delete
		}
	}
	return held, grantable
}

// temporaryPrivileges are none on the temporary schema of another session.
func (a Authority) temporaryPrivileges(s *Snapshot, schema types.OID) acl.Privileges {
	switch database := a.Shared.Database(a.Database); {
	case schema != s.temporary:
		return 0
	case database != nil && a.Has(s, SecurableOf(database), acl.Temporary):
		return acl.Usage | acl.Create
	}
	return acl.Usage
}

// Has reports whether the role has any of some privileges.
func (a Authority) Has(s *Snapshot, of Securable, anyOf acl.Privileges) bool {
	if !of.Kind.Shared() && of.Kind.Public()&anyOf != 0 && s.Grants(of) == nil {
		return true
	}
	held, _ := a.Privileges(s, of)
	return held&anyOf != 0
}

// Require is Has with an error for false.
func (a Authority) Require(s *Snapshot, of Securable, anyOf acl.Privileges) error {
	if a.Superuser() || a.Has(s, of, anyOf) {
		return nil
	}
	return of.Denied()
}

// ColumnPrivileges returns what the role was granted on a column itself.
func (a Authority) ColumnPrivileges(s *Snapshot, of Securable, attnum int16) (held, grantable acl.Privileges) {
	if list := s.ColumnACL(of, attnum); list != nil {
		return list.Held(of.Owner, a.HasPrivilegesOf)
	}
	return 0, 0
}

// AnyColumnPrivileges returns what the role was granted on one column or another.
func (a Authority) AnyColumnPrivileges(s *Snapshot, of Securable) (held, grantable acl.Privileges) {
	for attnum := range s.columnACLs(of) {
		if attnum > 0 {
			onColumn, options := a.ColumnPrivileges(s, of, attnum)
			held, grantable = held|onColumn, grantable|options
		}
	}
	return held, grantable
}

// HasOnColumns reports whether the role has a privilege on a relation, or else on each of some columns.
// With none listed, any column will do.
func (a Authority) HasOnColumns(s *Snapshot, relation *Relation, privilege acl.Privileges, attnums []int16) bool {
	if a.Superuser() {
		return true
	}
	of := SecurableOf(relation)
	if a.Has(s, of, privilege) {
		return true
	}
	if len(attnums) == 0 {
		held, _ := a.AnyColumnPrivileges(s, of)
		return held&privilege != 0
	}
	return !slices.ContainsFunc(attnums, func(attnum int16) bool {
		held, _ := a.ColumnPrivileges(s, of, attnum)
		return held&privilege == 0
	})
}

// Attnums turns places in Columns into attnums.
func Attnums(columns ...int) []int16 {
	attnums := make([]int16, len(columns))
	for i, column := range columns {
		attnums[i] = int16(column + 1)
	}
	return attnums
}

// Grantor chooses the role in whose name a grant is made: the first with the most of the grant options wanted.
func (a Authority) Grantor(list acl.List, owner types.OID, wanted acl.Privileges) (grantor types.OID, grantable acl.Privileges) {
	if a.Role == owner || a.Superuser() {
		return owner, wanted
	}
	grantor = a.Role
	for role := range a.Inherited() {
		if _, options := list.Held(owner, func(other types.OID) bool { return other == role }); (options & wanted).Count() > grantable.Count() {
			grantor, grantable = role, options&wanted
		}
	}
	return grantor, grantable
}

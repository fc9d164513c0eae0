package catalog

import (
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// PLpgSQLExtensionOID is the extension that every database has. It differs between builds of PostgreSQL.
const PLpgSQLExtensionOID types.OID = 13563

// FirstHostOID is the lowest OID of a function that the program registered. It lasts only while the
// instance is open, so nothing stored has one.
const FirstHostOID types.OID = 4_000_000_000

// Extension says that a database has a Package, and where. Its members have no rows: the snapshot
// derives them, so a later release may add to them.
type Extension struct {
	OID    types.OID // the package's
	Name   string
	Schema types.OID
	Owner  types.OID `json:",omitempty"` // see OwnerOf
}

// ID returns the OID.
func (e *Extension) ID() types.OID           { return e.OID }
func (e *Extension) name() name              { return name{class: extensionClass, text: e.Name} }
func (e *Extension) references() []types.OID { return []types.OID{e.Schema} }

// Package is an extension that is compiled in. Its types are those that have it as their Definer.
type Package struct {
	OID                    types.OID
	Name, Version, Comment string
	Untrusted              bool        // only a superuser may create it
	Functions              []*Function // with no schema
	Relations              []*Relation // likewise, and computed
}

// Code is what runs a function that is compiled in.
type Code interface{ Code() }

// Offering returns a snapshot in which these extensions can be created too.
func (s *Snapshot) Offering(packages ...*Package) *Snapshot {
	changed := *s
	changed.packages = slices.Concat(s.packages, packages)
	return &changed
}

// Packages lists the extensions that are available. The caller must not change the list.
func (s *Snapshot) Packages() []*Package { return s.packages }

// Package returns the available extension with that name.
func (s *Snapshot) Package(text string) *Package {
	if i := slices.IndexFunc(s.packages, func(p *Package) bool { return p.Name == text }); i >= 0 {
		return s.packages[i]
	}
	return nil
}

// Extension returns the installed extension with that OID.
func (s *Snapshot) Extension(oid types.OID) *Extension { return byOID[*Extension](s, oid) }

// ExtensionByName returns the installed extension with that name.
func (s *Snapshot) ExtensionByName(text string) *Extension {
	return byName[*Extension](s, name{class: extensionClass, text: text})
}

// MemberFunctions returns an extension's functions, in its schema.
func (s *Snapshot) MemberFunctions(e *Extension) (members []*Function) {
	if p := s.Package(e.Name); p != nil {
		for _, f := range p.Functions {
			member := *f
			member.Schema = e.Schema
			members = append(members, &member)
		}
	}
	return members
}

// Members returns an extension's functions and relations, in its schema.
func (s *Snapshot) Members(e *Extension) (members []Object) {
	for _, f := range s.MemberFunctions(e) {
		members = append(members, f)
	}
	if p := s.Package(e.Name); p != nil {
		for _, r := range p.Relations {
			member := *r
			member.Schema, member.Extension = e.Schema, e.OID
			members = append(members, &member)
		}
	}
	return members
}

// ExtensionOf returns the extension that an object is a member of, or 0.
func ExtensionOf(object Object) types.OID {
	switch o := object.(type) {
	case *Function:
		return o.Extension
	case *Relation:
		return o.Extension
	case *SearchObject:
		return o.Extension
	}
	return 0
}

// Types returns the extension's types, without their arrays.
func (e *Extension) Types() []*types.Type {
	return slices.DeleteFunc(slices.Clone(types.ExtensionTypes()), func(t *types.Type) bool { return t.Definer != e.OID || t.Elem != nil })
}

// TypeSchema returns the schema of any type of the snapshot.
func (s *Snapshot) TypeSchema(t *types.Type) types.OID {
	if t.Definer == 0 {
		return SystemSchemaOID
	}
	if e := s.Extension(t.Definer); e != nil {
		return e.Schema
	}
	return t.Schema
}

// QualifiedTypeName spells a type that is not built in, with its schema.
func (s *Snapshot) QualifiedTypeName(t *types.Type) string {
	if t.OfExtension() {
		return types.QuoteIdentifier(s.schemaName(s.TypeSchema(t))) + "." + t.SQLName
	}
	return t.QualifiedName()
}

func (s *Snapshot) extensionType(schema types.OID, text string) *types.Type {
	for _, t := range types.ExtensionTypes() {
		if t.Name == text && s.TypeSchema(t) == schema {
			return t
		}
	}
	return nil
}

func isExtension(oid types.OID) bool {
	return oid >= types.FirstExtensionOID && oid <= types.LastExtensionOID
}

// Predefined reports whether an OID is fixed in the code, and not one that DDL drew.
func Predefined(oid types.OID) bool { return oid < FirstUserOID || isExtension(oid) }

package catalog

import (
	"iter"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/types"
)

// An object's OID is followed by those of its array type and, for a relation, of its row type.
const (
	arrayTypeOffset = 1
	rowTypeOffset   = 2
	oidsPerObject   = 3
)

// Type is an enum or a domain. It is immutable: DDL replaces it with a changed copy. A composite
// type is a Relation.
type Type struct {
	OID    types.OID
	Schema types.OID
	Name   string
	Owner  types.OID
	Labels []types.Label `json:",omitempty"` // of an enum, in order
	Domain *Domain       `json:",omitempty"`
}

// Domain is the part of a type that only a domain has.
type Domain struct {
	Base   StoredType
	Typmod int32
	// Collation is set if it is not that of Base.
	Collation types.Collation `json:",omitzero"`
	NotNull   bool            `json:",omitempty"`
	Default   string          `json:",omitempty"` // as SQL with one meaning
	// DefaultUses lists the objects that the default names.
	DefaultUses []types.OID   `json:",omitempty"`
	Checks      []DomainCheck `json:",omitempty"`
}

// DomainCheck is a CHECK constraint of a domain.
type DomainCheck struct {
	OID      types.OID
	Name     string
	Check    string      // as SQL with one meaning, over VALUE
	Uses     []types.OID `json:",omitempty"`
	NotValid bool        `json:",omitempty"` // the values that tables had have not been checked
}

// ID returns the OID.
func (t *Type) ID() types.OID { return t.OID }
func (t *Type) name() name    { return name{class: typeClass, schema: t.Schema, text: t.Name} }

func (t *Type) references() []types.OID {
	references := []types.OID{t.Schema}
	if t.Domain == nil {
		return references
	}
	references = append(appendDefiner(references, t.Domain.Base.Type), t.Domain.DefaultUses...)
	references = AppendCollation(references, t.Domain.Collation.OID)
	for _, c := range t.Domain.Checks {
		references = append(references, c.Uses...)
	}
	return references
}

// Clone returns a copy whose labels, Domain and checks may be changed.
func (t *Type) Clone() *Type {
	clone := *t
	clone.Labels = slices.Clone(t.Labels)
	if t.Domain != nil {
		clone.Domain = new(*t.Domain)
		clone.Domain.Checks = slices.Clone(t.Domain.Checks)
	}
	return &clone
}

// Definitions yields the enums and domains, by schema and name.
func (s *Snapshot) Definitions() iter.Seq[*Type] { return ofClass[*Type](s, typeClass) }

// Definition returns the enum or the domain with that OID.
func (s *Snapshot) Definition(oid types.OID) *Type { return byOID[*Type](s, oid) }

// Type returns the type with that OID, built in or not.
func (s *Snapshot) Type(oid types.OID) *types.Type {
	if oid < FirstUserOID {
		if t := types.ByOID(oid); t != nil && (t.Definer == 0 || s.Extension(t.Definer) != nil) {
			return t
		}
		return nil
	}
	switch t := s.TypeDefinedBy(definerOf(oid)); {
	case t == nil || t.OID == oid:
		return t
	case t.Array.OID == oid:
		return t.Array
	}
	return nil
}

// definerOf returns the object that would define the type with that OID.
func definerOf(oid types.OID) types.OID { return oid - (oid-FirstUserOID)%oidsPerObject }

// TypeDefinedBy returns the type that an object defines, if it defines one.
func (s *Snapshot) TypeDefinedBy(object types.OID) *types.Type {
	e, _ := s.objects.get(id(object))
	if relation, ok := e.object.(*Relation); ok {
		return relation.RowType()
	}
	return e.typ
}

// TypeByName returns a schema's type with that pg_type.typname.
func (s *Snapshot) TypeByName(schema types.OID, text string) *types.Type {
	if t := types.ByName(text); t != nil && schema == SystemSchemaOID {
		return t
	}
	if t := s.extensionType(schema, text); t != nil {
		return t
	}
	for _, class := range []class{typeClass, relationClass} {
		if oid, found := s.names.get(name{class: class, schema: schema, text: text}); found {
			if t := s.TypeDefinedBy(oid); t != nil {
				return t
			}
		}
	}
	if elem, ok := strings.CutPrefix(text, "_"); ok && schema != SystemSchemaOID {
		if t := s.TypeByName(schema, elem); t != nil {
			return t.Array
		}
	}
	return nil
}

// FindType resolves a type's name, through the search path if schema is "".
func (s *Snapshot) FindType(searchPath []string, schema, text string) *types.Type {
	for found := range s.schemasFor(searchPath, schema) {
		if t := s.TypeByName(found.OID, text); t != nil {
			return t
		}
	}
	return nil
}

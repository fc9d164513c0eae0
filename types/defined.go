package types

// Form is pg_type.typtype, for the types that DDL makes.
type Form byte

// The forms. Built-in types and arrays have none.
const (
	Composite Form = 'c'
	Domain    Form = 'd'
	Enum      Form = 'e'
)

// Definition is the part of a type that only those made by DDL, and their arrays, have.
type Definition struct {
	// Definer is the catalog object that defines the type: for a composite type, its relation.
	Definer    OID
	Schema     OID
	SchemaName string

	Form       Form
	Base       *Type // of a domain; it may be another domain
	BaseTypmod int32
	// DomainCollation is set if it is not that of Base.
	DomainCollation Collation
	Labels          []Label // of an enum, in order
	Fields          []Field // of a composite type, by attnum-1
	OfType          OID     // of a typed table's row type, the Definer of its type
}

// Field is an attribute of a composite type or of a record.
type Field struct {
	Name   string
	Type   *Type
	Typmod int32
	// Collation is set if it is not that of Type.
	Collation Collation
	// Dropped marks an attribute that keeps its place in stored values, and is never read.
	Dropped bool
}

// Identity names a type that DDL makes.
type Identity struct {
	OID, ArrayOID, Definer, Schema OID
	Name, SchemaName               string
	OfType                         OID
}

// NewComposite returns the row type of a relation.
func NewComposite(id Identity, fields []Field) *Type {
	t := &Type{Kind: KindBytes, Length: -1, Category: CategoryComposite}
	t.Form, t.Fields, t.OfType = Composite, fields, id.OfType
	t.IO = compositeIO(id.define(t))
	return t
}

// define names t and gives it an array type.
func (id Identity) define(t *Type) *Type {
	t.OID, t.Name, t.SQLName = id.OID, id.Name, QuoteIdentifier(id.Name)
	t.Definer, t.Schema, t.SchemaName = id.Definer, id.Schema, id.SchemaName
	t.Array = &Type{
		OID: id.ArrayOID, Name: "_" + t.Name, SQLName: t.SQLName + "[]",
		Kind: KindBytes, Length: -1, Category: CategoryArray, Elem: t, IO: arrayIO{t},
		Definition: Definition{Definer: id.Definer, Schema: id.Schema, SchemaName: id.SchemaName},
	}
	return t
}

// Underlying returns the base type under all domains, or t if it is no domain.
func (t *Type) Underlying() *Type {
	for t.Base != nil {
		t = t.Base
	}
	return t
}

// UnderlyingWith is Underlying for a type with a modifier, which a domain has of its own.
func (t *Type) UnderlyingWith(typmod int32) (*Type, int32) {
	for t.Base != nil {
		t, typmod = t.Base, t.BaseTypmod
	}
	return t, typmod
}

// Carrier returns the built-in type whose values are stored and ordered as t's are. There is none
// for an array of a domain over an array, for which it returns nil.
func (t *Type) Carrier() *Type {
	switch t = t.Underlying(); {
	case t.Definer == 0 || t.OfExtension():
		return t
	case t.Form == Enum:
		return Bytea
	case t.Form == Composite:
		return Record
	}
	if elem := t.Elem.Carrier(); elem != nil {
		return elem.Array
	}
	return nil
}

// QualifiedName spells a type that DDL made, with its schema.
func (t *Type) QualifiedName() string { return QuoteIdentifier(t.SchemaName) + "." + t.SQLName }

// Contains reports whether t matches, or any type that DDL made and whose values t's may hold.
func (t *Type) Contains(match func(*Type) bool) bool {
	if t.Definer == 0 {
		return false
	}
	seen := map[*Type]bool{}
	for pending := []*Type{t}; len(pending) > 0; {
		t, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if t == nil || t.Definer == 0 || seen[t] {
			continue
		}
		if seen[t] = true; match(t) {
			return true
		}
		pending = append(pending, t.Elem, t.Base)
		for _, field := range t.Fields {
			if !field.Dropped {
				pending = append(pending, field.Type)
			}
		}
	}
	return false
}

// HasDomain reports whether some part of t's values is of a domain.
func (t *Type) HasDomain() bool { return t.Contains(func(t *Type) bool { return t.Form == Domain }) }

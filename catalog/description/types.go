package description

import "github.com/pgcalf/pgcalf/types"

// storedType is a type that DDL made: an enum, a domain or a composite type. It stands for its array too.
type storedType struct {
	types.Identity
	Form   types.Form
	Labels []types.Label `json:",omitempty"`
	Fields []storedField `json:",omitempty"` // a domain has one, for its base
}

// storedField is a column, an attribute or the base of a domain.
type storedField struct {
	Name      string `json:",omitempty"`
	Type      types.OID
	Typmod    int32
	Collation types.Collation `json:",omitzero"`
	Dropped   bool            `json:",omitempty"`
	Generated bool            `json:",omitempty"`
}

// typeList gathers the types that some fields are made of.
type typeList struct {
	stored []storedType
	listed map[types.OID]bool
}

func (l *typeList) field(f types.Field) storedField {
	if f.Dropped { // Only its layout matters, and its type may be gone.
		if f.Type, f.Typmod = f.Type.UnderlyingWith(f.Typmod); f.Type.Definer != 0 {
			f.Type = types.Bytea
		}
	}
	l.add(f.Type)
	return storedField{Name: f.Name, Type: f.Type.OID, Typmod: f.Typmod, Collation: f.Collation, Dropped: f.Dropped}
}

// add ends, since no type contains itself.
func (l *typeList) add(t *types.Type) {
	if t.Definer == 0 || t.OfExtension() || l.listed[t.OID] {
		return
	}
	if t.Form == 0 {
		l.add(t.Elem)
		return
	}
	s := storedType{Form: t.Form, Labels: t.Labels, Identity: types.Identity{
		OID: t.OID, ArrayOID: t.Array.OID, Definer: t.Definer, Schema: t.Schema, Name: t.Name, SchemaName: t.SchemaName, OfType: t.OfType,
	}}
	if t.Form == types.Domain {
		s.Fields = append(s.Fields, l.field(types.Field{Type: t.Base, Typmod: t.BaseTypmod, Collation: t.DomainCollation}))
	}
	for _, f := range t.Fields {
		s.Fields = append(s.Fields, l.field(f))
	}
	if l.listed == nil {
		l.listed = map[types.OID]bool{}
	}
	l.stored, l.listed[t.OID] = append(l.stored, s), true
}

// typeSet holds the types of a description that have been read so far.
type typeSet map[types.OID]*types.Type

func (known typeSet) fields(stored []storedField) (fields []types.Field, ok bool) {
	for _, f := range stored {
		t := known[f.Type]
		if t == nil {
			if t = types.ByOID(f.Type); t == nil {
				return nil, false
			}
		}
		fields = append(fields, types.Field{Name: f.Name, Type: t, Typmod: f.Typmod, Collation: f.Collation, Dropped: f.Dropped})
	}
	return fields, true
}

func (known typeSet) define(s storedType) bool {
	var t *types.Type
	switch fields, ok := known.fields(s.Fields); {
	case !ok || s.Definer == 0:
		return false
	case s.Form == types.Enum:
		t = types.NewEnum(s.Identity, s.Labels)
	case s.Form == types.Composite:
		t = types.NewComposite(s.Identity, fields)
	case s.Form == types.Domain && len(fields) == 1:
		t = types.NewDomain(s.Identity, fields[0].Type, fields[0].Typmod)
		t.DomainCollation = fields[0].Collation
	default:
		return false
	}
	known[t.OID], known[t.Array.OID] = t, t.Array
	return true
}

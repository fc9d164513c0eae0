package sysviews

import (
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

func informationOnTypes() []informationView {
	return []informationView{
		inform(12442, "attributes", listCompositeAttributes),
		inform(12517, "domains", listDomains),
		inform(12660, "user_defined_types", listUserDefinedTypes),
		inform(12690, "element_types", listElementTypes),
	}
}

// The groups of columns that describe a type. Where the standard has them, PostgreSQL fills some or none.
type (
	typeLength struct {
		DataType                                     varchar
		CharacterMaximumLength, CharacterOctetLength *int32
	}
	typeCharacters struct{ CharacterSet, Collation qualified }
	typePrecision  struct {
		NumericPrecision, NumericPrecisionRadix, NumericScale, DatetimePrecision *int32
		IntervalType                                                             varchar
		IntervalPrecision                                                        *int32
	}
	typeDescriptor struct {
		typeLength
		typeCharacters
		typePrecision
	}
	typeScope struct {
		Scope              qualified
		MaximumCardinality *int32
		DtdIdentifier      name
	}
)

func identifiedAs(number int) typeScope {
	return typeScope{DtdIdentifier: name(strconv.Itoa(number))}
}

func (s *source) qualifyType(t *types.Type) qualified { return s.qualify(s.TypeSchema(t), t.Name) }

func dataType(t *types.Type) varchar {
	switch {
	case t.Elem != nil:
		return "ARRAY"
	case t.Definer != 0:
		return "USER-DEFINED"
	}
	return varchar(t.SQLName)
}

func bareDescriptor(t *types.Type) typeDescriptor {
	return typeDescriptor{typeLength: typeLength{DataType: dataType(t)}}
}

func (s *source) descriptor(t *types.Type, typmod int32, collation types.Collation) typeDescriptor {
	return typeDescriptor{lengthOf(t, typmod), typeCharacters{Collation: s.collationOf(collation)}, precisionOf(t, typmod)}
}

func lengthOf(t *types.Type, typmod int32) typeLength {
	const header, bytesPerCharacter, unbounded = 4, 4, 1 << 30
	length := typeLength{DataType: dataType(t)}
	switch {
	case (t == types.Bit || t == types.Varbit) && typmod != types.NoTypmod:
		length.CharacterMaximumLength = &typmod
	case t != types.Text && t != types.Varchar && t != types.Bpchar:
	case typmod == types.NoTypmod:
		length.CharacterOctetLength = new(int32(unbounded))
	default:
		length.CharacterMaximumLength, length.CharacterOctetLength = new(typmod-header), new((typmod-header)*bytesPerCharacter)
	}
	return length
}

func precisionOf(t *types.Type, typmod int32) (p typePrecision) {
	const microseconds = 6
	number := func(n int) *int32 { return new(int32(n)) }
	switch t {
	case types.Int2, types.Int4, types.Int8:
		p.NumericPrecision, p.NumericPrecisionRadix, p.NumericScale = number(8*int(t.Length)), number(2), number(0)
	case types.Float4:
		p.NumericPrecision, p.NumericPrecisionRadix = number(24), number(2)
	case types.Float8:
		p.NumericPrecision, p.NumericPrecisionRadix = number(53), number(2)
	case types.Numeric:
		p.NumericPrecisionRadix = number(10)
		if precision, scale, given := types.NumericTypmod(typmod); given {
			p.NumericPrecision, p.NumericScale = number(precision), number(scale)
		}
	case types.Date:
		p.DatetimePrecision = number(0)
	case types.Time, types.Timetz, types.Timestamp, types.Timestamptz:
		if p.DatetimePrecision = &typmod; typmod == types.NoTypmod {
			p.DatetimePrecision = number(microseconds)
		}
	case types.Interval:
		spelled := datetime.FormatIntervalTypmod(typmod)
		if strings.HasPrefix(spelled, " ") {
			p.IntervalType = varchar(strings.ToUpper(spelled[1:]))
		}
		if p.DatetimePrecision = number(microseconds); strings.HasSuffix(spelled, ")") {
			p.DatetimePrecision = number(int(spelled[len(spelled)-2] - '0'))
		}
	}
	return p
}

// baseOf looks through one domain, as information_schema does.
func baseOf(t *types.Type, typmod int32) (*types.Type, int32) {
	if t.Form == types.Domain {
		return t.Base, t.BaseTypmod
	}
	return t, typmod
}

type domainRow struct {
	Domain qualified
	typeDescriptor
	DomainDefault varchar
	Udt           qualified
	typeScope
}

func listDomains(s *source, add func(domainRow)) {
	for definition := range listed(s, s.definitions("")) {
		if t := s.Type(definition.OID); definition.Domain != nil {
			add(domainRow{
				s.qualifyType(t), s.descriptor(t.Base, t.BaseTypmod, t.Collation()), s.shown(definition.Domain.Default, nil), s.qualifyType(t.Base), identifiedAs(1),
			})
		}
	}
}

type attributeRow struct {
	Udt                          qualified
	AttributeName                name
	OrdinalPosition              int32
	AttributeDefault, IsNullable varchar
	typeDescriptor
	AttributeUdt qualified
	typeScope
	IsDerivedReferenceAttribute varchar
}

func listCompositeAttributes(s *source, add func(attributeRow)) {
	for r := range s.relationsIn("udt_schema", "udt_name") {
		for i, column := range r.Columns {
			if r.Kind != catalog.KindComposite || column.Dropped {
				continue
			}
			base, typmod := baseOf(column.Type, column.Typmod)
			descriptor := s.descriptor(base, typmod, column.EffectiveCollation())
			descriptor.DataType = dataType(column.Type)
			add(attributeRow{
				s.qualifyRelation(r), name(column.Name), int32(i + 1), "", s.isNullable(column), descriptor, s.qualifyType(column.Type), identifiedAs(i + 1), "NO",
			})
		}
	}
}

func (s *source) isNullable(column catalog.Column) varchar {
	return yesIf(!column.NotNull && (column.Type.Form != types.Domain || !s.Definition(column.Type.OID).Domain.NotNull))
}

type userDefinedTypeRow struct {
	UserDefinedType                                                                  qualified
	UserDefinedTypeCategory, IsInstantiable, IsFinal, OrderingForm, OrderingCategory varchar
	OrderingRoutine                                                                  qualified
	ReferenceType                                                                    varchar
	typeDescriptor
	SourceDtdIdentifier, RefDtdIdentifier name
}

func listUserDefinedTypes(s *source, add func(userDefinedTypeRow)) {
	for r := range s.relationsIn("user_defined_type_schema", "user_defined_type_name") {
		if r.Kind == catalog.KindComposite {
			add(userDefinedTypeRow{UserDefinedType: s.qualifyRelation(r), UserDefinedTypeCategory: "STRUCTURED", IsInstantiable: "YES"})
		}
	}
}

type elementTypeRow struct {
	Object                   qualified
	ObjectType               varchar
	CollectionTypeIdentifier name
	typeDescriptor
	DomainDefault varchar
	Udt           qualified
	typeScope
}

func listElementTypes(s *source, add func(elementTypeRow)) {
	element := func(object qualified, kind varchar, number int, t *types.Type, collation types.Collation) {
		if t.Elem == nil {
			return
		}
		identifier, descriptor := identifiedAs(number).DtdIdentifier, bareDescriptor(t.Elem)
		descriptor.Collation = s.collationOf(collation)
		add(elementTypeRow{object, kind, identifier, descriptor, "", s.qualifyType(t.Elem), typeScope{DtdIdentifier: "a" + identifier}})
	}
	for r := range s.relationsIn("object_schema", "object_name") {
		kind := map[catalog.RelationKind]varchar{catalog.KindTable: "TABLE", catalog.KindView: "TABLE", catalog.KindComposite: "USER-DEFINED TYPE"}[r.Kind]
		for i, column := range r.Columns {
			if kind != "" && !column.Dropped {
				element(s.qualifyRelation(r), kind, i+1, column.Type, column.EffectiveCollation())
			}
		}
	}
	for definition := range listed(s, s.definitions("")) {
		if t := s.Type(definition.OID); definition.Domain != nil {
			element(s.qualifyType(t), "DOMAIN", 1, t.Base, t.Collation())
		}
	}
	for f := range listed(s, s.routines()) {
		element(s.specificName(f), "ROUTINE", 0, f.Result.Type, types.Collation{})
		for i, p := range f.Params {
			element(s.specificName(f), "ROUTINE", i+1, p.Type.Type, types.Collation{})
		}
	}
}

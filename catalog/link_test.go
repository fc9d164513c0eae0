package catalog

import (
	"math/rand/v2"
	"testing"

	"github.com/pgcalf/pgcalf/types"
)

func TestTypesAreLinkedInAnyOrderOfLoading(t *testing.T) {
	const schema, enum, domain, composite, outer, table, function = FirstUserOID, FirstUserOID + 3, FirstUserOID + 6,
		FirstUserOID + 9, FirstUserOID + 12, FirstUserOID + 15, FirstUserOID + 18
	named := func(oid types.OID) StoredType { return StoredType{unlinked(oid)} }
	objects := []Object{
		&Schema{OID: schema, Name: "s"},
		&Type{OID: enum, Schema: schema, Name: "e", Labels: []types.Label{{Name: "a", Rank: "1"}}},
		&Type{OID: domain, Schema: schema, Name: "d", Domain: &Domain{Base: named(enum + arrayTypeOffset)}},
		&Relation{OID: composite, Schema: schema, Name: "c", Kind: KindComposite, Columns: []Column{{Name: "d", Type: unlinked(domain)}}},
		&Type{OID: outer, Schema: schema, Name: "dc", Domain: &Domain{Base: named(composite + rowTypeOffset)}},
		&Relation{OID: table, Schema: schema, Name: "t", Kind: KindTable, Columns: []Column{{Name: "dc", Type: unlinked(outer + arrayTypeOffset)}}},
		&Function{OID: function, Schema: schema, Name: "f", Result: named(table + rowTypeOffset)},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		random.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
		s := Builtin().With(objects...)
		innermost := s.Function(function).Result.Fields[0].Type.Elem.Base.Fields[0].Type.Base.Elem
		if innermost != s.Type(enum) || innermost.QualifiedName() != "s.e" || len(innermost.Labels) != 1 {
			t.Fatalf("the function's result holds %+v", innermost)
		}
	}
}

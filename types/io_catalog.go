package types

import "strings"

// The types that only system relations have. No value of NodeTree comes from a client:
// a NodeTree is SQL that the catalog stored.
var (
	Int2Vector = listType(22, 1006, "int2vector", Int2)
	OidVector  = listType(30, 1013, "oidvector", Oid)
	Aclitem    = scalar(1033, 1034, "aclitem", "aclitem", KindBytes, 16, CategoryUser, ordinary, aclitemIO{pseudoIO{name: "aclitem"}})
	NodeTree   = &Type{OID: 194, Name: "pg_node_tree", SQLName: "pg_node_tree", Kind: KindBytes, Length: -1, Category: CategoryInternal, IO: pseudoIO{name: "pg_node_tree"}}
)

// listIO is for int2vector and oidvector: arrays that start at 0 and are written between spaces.
type listIO struct{ arrayIO }

func listType(oid, arrayOID OID, name string, elem *Type) *Type {
	t := scalar(oid, arrayOID, name, name, KindBytes, -1, CategoryArray, ordinary, listIO{arrayIO{elem}})
	t.Elem = elem
	return t
}

func (io listIO) Parse(style *Style, text string, _ int32) (Value, error) {
	var elements []Value
	for field := range strings.FieldsSeq(text) {
		element, err := io.elem.IO.Parse(style, field, NoTypmod)
		if err != nil {
			return Value{}, err
		}
		elements = append(elements, element)
	}
	list := NewArray(elements...)
	clear(list.Lower)
	return list.Value(io.elem)
}

func (io listIO) Format(style *Style, dst []byte, v Value) []byte {
	for i, element := range DecodeArray(io.elem, v.Str).Elements {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = io.elem.IO.Format(style, dst, element)
	}
	return dst
}

package sysviews

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

// The Go types of a row's fields, besides the plain ones of fieldTypes. A pointer or a slice may be
// NULL, and a slice is an array.
type (
	oid         = types.OID
	name        string
	char        byte
	regproc     types.OID
	regtype     types.OID
	xid         uint32
	nodeTree    string
	aclitem     string
	anyarray    string
	bytea       string
	decimal     string // a numeric, encoded
	timestamptz int64
	interval    string // encoded
	int2vector  []int16
	oidvector   []oid
)

var fieldTypes = map[reflect.Type]*types.Type{
	reflect.TypeFor[bool]():        types.Bool,
	reflect.TypeFor[int16]():       types.Int2,
	reflect.TypeFor[int32]():       types.Int4,
	reflect.TypeFor[int64]():       types.Int8,
	reflect.TypeFor[float32]():     types.Float4,
	reflect.TypeFor[float64]():     types.Float8,
	reflect.TypeFor[decimal]():     types.Numeric,
	reflect.TypeFor[string]():      types.Text,
	reflect.TypeFor[oid]():         types.Oid,
	reflect.TypeFor[name]():        types.Name,
	reflect.TypeFor[char]():        types.Char,
	reflect.TypeFor[regproc]():     types.Regproc,
	reflect.TypeFor[regtype]():     types.Regtype,
	reflect.TypeFor[xid]():         types.Xid,
	reflect.TypeFor[nodeTree]():    types.NodeTree,
	reflect.TypeFor[aclitem]():     types.Aclitem,
	reflect.TypeFor[anyarray]():    types.AnyArray,
	reflect.TypeFor[bytea]():       types.Bytea,
	reflect.TypeFor[timestamptz](): types.Timestamptz,
	reflect.TypeFor[interval]():    types.Interval,
	reflect.TypeFor[int2vector]():  types.Int2Vector,
	reflect.TypeFor[oidvector]():   types.OidVector,
}

// definition is a system relation.
type definition struct {
	relation *catalog.Relation
	rows     func(*source) ([]*types.Vector, error)
}

// declare defines a system relation. Its columns are Row's fields in lower case, or as their "sql"
// tags say, and its rows are those that list adds.
func declare[Row any](id oid, relname string, list func(s *source, add func(Row))) definition {
	relation := &catalog.Relation{
		OID: id, Schema: catalog.SystemSchemaOID, Name: relname, Kind: catalog.KindTable, Owner: catalog.SuperuserOID, Computed: true,
	}
	relation.Columns = columnsOf(reflect.TypeFor[Row](), isView(relation))
	return definition{relation, func(s *source) ([]*types.Vector, error) {
		vectors := types.NewVectors(len(relation.Columns))
		for i, column := range relation.Columns {
			vectors[i].Reset(column.Type.Kind, 0)
		}
		list(s, func(row Row) {
			if s.err == nil {
				s.err = cmp.Or(s.env.Interrupted(), appendRow(vectors, relation.Columns, reflect.ValueOf(row)))
			}
		})
		return vectors, s.err
	}}
}

// empty defines the catalog of a kind of object that pgcalf does not have.
func empty[Row any](id oid, relname string) definition {
	return declare(id, relname, func(*source, func(Row)) {})
}

// isView reports whether a relation is a view. Those of PostgreSQL's that are computed here like its
// catalogs are told by their OIDs.
func isView(relation *catalog.Relation) bool {
	const firstSystemView = 12000
	return relation.Kind == catalog.KindView || relation.Computed && relation.Kind == catalog.KindTable && relation.OID >= firstSystemView
}

func columnsOf(row reflect.Type, nullable bool) []catalog.Column {
	columns := make([]catalog.Column, row.NumField())
	for i := range columns {
		field := row.Field(i)
		t, notNull := fieldTypes[field.Type]
		if !notNull {
			if t = fieldTypes[field.Type.Elem()]; field.Type.Kind() == reflect.Slice {
				t = t.Array
			}
		}
		columns[i] = catalog.Column{
			Name: cmp.Or(field.Tag.Get("sql"), strings.ToLower(field.Name)), Type: t, Typmod: types.NoTypmod,
			NotNull: notNull && !nullable, Strategy: catalog.DefaultStrategy(t),
		}
	}
	return columns
}

func appendRow(vectors []*types.Vector, columns []catalog.Column, row reflect.Value) error {
	for i, vector := range vectors {
		field := row.Field(i)
		if field.Kind() != reflect.Slice {
			vector.AppendValue(scalarValue(field))
			continue
		}
		value, err := arrayValue(field, columns[i].Type)
		if err != nil {
			return err
		}
		vector.AppendValue(value)
	}
	return nil
}

func scalarValue(field reflect.Value) types.Value {
	switch field = reflect.Indirect(field); field.Kind() {
	case reflect.Invalid:
		return types.Null()
	case reflect.Bool:
		return types.BoolValue(field.Bool())
	case reflect.Float32, reflect.Float64:
		return types.FloatValue(field.Float())
	case reflect.String:
		return types.StringValue(field.String())
	case reflect.Uint8:
		return types.StringValue(strings.Trim(string(rune(field.Uint())), "\x00"))
	case reflect.Uint32:
		return types.IntValue(int64(field.Uint()))
	}
	return types.IntValue(field.Int())
}

func arrayValue(field reflect.Value, t *types.Type) (types.Value, error) {
	isVector := t.Elem.Array != t
	if field.IsNil() && !isVector {
		return types.Null(), nil
	}
	elements := make([]types.Value, field.Len())
	for i := range elements {
		elements[i] = scalarValue(field.Index(i))
	}
	array := types.NewArray(elements...)
	if isVector {
		clear(array.Lower)
	}
	encoded, err := array.Encode(t.Elem)
	return types.StringValue(encoded), err
}

// nonZero returns a field that is NULL in place of the zero value.
func nonZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

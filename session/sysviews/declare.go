package sysviews

import (
	"cmp"
	"reflect"
	"slices"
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
	lsn         int64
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
	reflect.TypeFor[varchar]():     types.Varchar,
	reflect.TypeFor[oid]():         types.Oid,
	reflect.TypeFor[name]():        types.Name,
	reflect.TypeFor[char]():        types.Char,
	reflect.TypeFor[regproc]():     types.Regproc,
	reflect.TypeFor[regtype]():     types.Regtype,
	reflect.TypeFor[lsn]():         types.LSN,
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
	return define(catalog.SystemSchemaOID, id, relname, strings.ToLower, list)
}

func define[Row any](schema, id oid, relname string, spell func(field string) string, list func(s *source, add func(Row))) definition {
	relation := &catalog.Relation{OID: id, Schema: schema, Name: relname, Kind: catalog.KindTable, Owner: catalog.SuperuserOID, Computed: true}
	addColumns(relation, reflect.TypeFor[Row](), "", spell)
	relation.Keys = keyPlaces(relation)
	return definition{relation, func(s *source) ([]*types.Vector, error) {
		vectors := types.NewVectors(len(relation.Columns))
		for i, column := range relation.Columns {
			vectors[i].Reset(column.Type.Kind, 0)
		}
		list(s, func(row Row) {
			if s.err == nil {
				_, err := appendFields(vectors, relation, 0, reflect.ValueOf(row))
				s.err = cmp.Or(s.env.Interrupted(), err)
			}
		})
		return vectors, s.err
	}}
}

// empty defines the catalog of a kind of object that pgcalf does not have.
func empty[Row any](id oid, relname string) definition {
	return declare(id, relname, func(*source, func(Row)) {})
}

func addColumns(relation *catalog.Relation, row reflect.Type, prefix string, spell func(string) string) {
	relation.Columns = slices.Grow(relation.Columns, row.NumField())
	for i := range row.NumField() {
		field := row.Field(i)
		spelled := prefix + cmp.Or(field.Tag.Get("sql"), spell(field.Name))
		if field.Anonymous {
			addColumns(relation, field.Type, prefix, spell)
			continue
		}
		if field.Type.Kind() == reflect.Struct {
			addColumns(relation, field.Type, spelled+"_", spell)
			continue
		}
		t, notNull := fieldTypes[field.Type]
		if !notNull {
			if t = fieldTypes[field.Type.Elem()]; field.Type.Kind() == reflect.Slice {
				t = t.Array
			}
		}
		column := catalog.Column{Name: spelled, Type: t, Typmod: types.NoTypmod, NotNull: notNull && !relation.IsView(), Strategy: catalog.DefaultStrategy(t)}
		if t == types.Varchar {
			column.Collation = types.Name.Collation()
		}
		relation.Columns = append(relation.Columns, column)
	}
}

// appendFields appends a struct's fields to the vectors from one column on, and returns the next column.
func appendFields(vectors []*types.Vector, relation *catalog.Relation, column int, row reflect.Value) (next int, err error) {
	for i := 0; i < row.NumField() && err == nil; i++ {
		var value types.Value
		switch field := row.Field(i); {
		case field.Kind() == reflect.Struct:
			column, err = appendFields(vectors, relation, column, field)
			continue
		case reflect.Indirect(field).Kind() == reflect.Slice:
			value, err = arrayValue(reflect.Indirect(field), relation.Columns[column].Type)
		case field.Kind() == reflect.String && field.Len() == 0 && relation.Schema == catalog.InformationSchemaOID:
			value = types.Null()
		default:
			value = scalarValue(field)
		}
		vectors[column].AppendValue(value)
		column++
	}
	return column, err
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

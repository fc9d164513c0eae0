package types

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/pgcalf/pgcalf/pgerr"
)

// A record, the value of a composite type or of Record, describes itself. Tables hold this form:
//
//	record      depth (1 byte) | OID of its type | fields
//	            depth (1 byte) | 0 | size of the description | description | fields    if anonymous
//	description for each field: size of its name | name | OID of its type | type modifier + 1
//	field       0 for NULL, 1 if dropped, or else the OID of its carrier and then an array's element
//
// Numbers are uvarints. An empty name stands for f1, f2 and so on. The depth is 1 for a record that
// holds no other. A value keeps the fields that its type had when it was made: those added since
// read as NULL, and only the type tells which have been dropped since.
const (
	fieldNull    = 0
	fieldDropped = 1
)

// MaxRecordDepth bounds the nesting of records, and so every recursion over one.
const MaxRecordDepth = 255

// RecordShape is the type of a record value, prepared for making such values. It is immutable.
type RecordShape struct {
	Type   *Type   // a composite type, or Record
	Fields []Field // the dropped ones too

	header   string
	carriers []*Type // nil for a dropped field
}

// CompositeShape returns the shape of a composite type's values.
func CompositeShape(t *Type) *RecordShape { return t.Underlying().IO.(recordIO).shape }

// AnonymousShape returns the shape of records with these fields, none of which is dropped.
func AnonymousShape(fields []Field) *RecordShape {
	var description []byte
	for i, field := range fields {
		name := field.Name
		if name == AnonymousFieldName(i) {
			name = ""
		}
		description = append(binary.AppendUvarint(description, uint64(len(name))), name...)
		description = binary.AppendUvarint(description, uint64(field.Type.OID))
		description = binary.AppendUvarint(description, uint64(uint32(field.Typmod+1)))
	}
	return newShape(Record, fields, append(binary.AppendUvarint([]byte{0}, uint64(len(description))), description...))
}

// AnonymousFieldName is the name that ROW() gives a field, counted from 0.
func AnonymousFieldName(i int) string { return "f" + strconv.Itoa(i+1) }

func newShape(t *Type, fields []Field, header []byte) *RecordShape {
	s := &RecordShape{Type: t, Fields: fields, header: string(header), carriers: make([]*Type, len(fields))}
	for i, field := range fields {
		if !field.Dropped {
			s.carriers[i] = cmp.Or(field.Type.Carrier(), Bytea)
		}
	}
	return s
}

// LiveFields returns the fields that have not been dropped.
func (s *RecordShape) LiveFields() []Field {
	if !slices.Contains(s.carriers, nil) {
		return s.Fields
	}
	return slices.DeleteFunc(slices.Clone(s.Fields), func(f Field) bool { return f.Dropped })
}

// Equal reports whether two shapes, either of which may be nil, have the same type and fields.
func (s *RecordShape) Equal(other *RecordShape) bool {
	return s == other || s != nil && other != nil && s.Type == other.Type && slices.Equal(s.Fields, other.Fields)
}

// Encode makes a record. There is a value for each of Fields; that of a dropped one is ignored.
func (s *RecordShape) Encode(arena *Arena, values []Value) (string, error) {
	size, depth := 1+len(s.header), 0
	for i, carrier := range s.carriers {
		if size += 4; carrier != nil && !values[i].Null {
			size += len(values[i].Str)
			depth = max(depth, recordDepth(carrier, values[i].Str))
		}
	}
	switch {
	case size > MaxValueSize:
		return "", pgerr.New(pgerr.ProgramLimitExceeded, "record size exceeds the maximum allowed (%d)", MaxValueSize)
	case depth == MaxRecordDepth:
		return "", pgerr.New(pgerr.StatementTooComplex, "records are nested more than %d deep", MaxRecordDepth)
	}
	dst := append(append(arena.Buffer(size+8*len(values)), byte(depth+1)), s.header...)
	for i, carrier := range s.carriers {
		switch {
		case carrier == nil:
			dst = append(dst, fieldDropped)
		case values[i].Null:
			dst = append(dst, fieldNull)
		default:
			dst = appendArrayElement(binary.AppendUvarint(dst, uint64(carrier.OID)), carrier.Kind, values[i])
		}
	}
	return arena.Keep(dst), nil
}

// EncodeRows sets the selected rows of out to records, from a column for each of Fields.
func (s *RecordShape) EncodeRows(columns []*Vector, sel Selection, out *Vector) (err error) {
	var buffer [16]Value
	values, records := buffer[:0], Values[string](out)
	for _, row := range sel {
		values = values[:0]
		for _, column := range columns {
			values = append(values, column.GetIn(&out.Arena, row))
		}
		if records[row], err = s.Encode(&out.Arena, values); err != nil {
			return err
		}
	}
	return nil
}

// Value is Encode for a caller that wants one Value.
func (s *RecordShape) Value(values ...Value) (Value, error) {
	encoded, err := s.Encode(new(Arena), values)
	return StringValue(encoded), err
}

// Decode appends a value for each of Fields. That of a dropped one is NULL.
func (s *RecordShape) Decode(dst []Value, record string) []Value {
	reader := ReadRecord(record)
	for _, carrier := range s.carriers {
		v := reader.Next()
		if carrier == nil {
			v = Null()
		}
		dst = append(dst, v)
	}
	return dst
}

func recordDepth(carrier *Type, s string) (depth int) {
	switch {
	case carrier == Record:
		return int(s[0])
	case carrier.Elem == Record:
		for reader := ReadArray(Record, s); reader.More(); {
			if element := reader.Next(); !element.Null {
				depth = max(depth, int(element.Str[0]))
			}
		}
	}
	return depth
}

// ShapeCache finds the shapes of record values, quickly when one is like the last. The zero
// ShapeCache is ready to use. It must not outlive the statement, since types change.
type ShapeCache struct{ last *RecordShape }

// Of returns the shape of a record.
func (c *ShapeCache) Of(names ObjectNames, record string) (*RecordShape, error) {
	oid, description, rest := cutRecordHeader(record)
	if c.last != nil && c.last.header == record[1:len(record)-len(rest)] {
		return c.last, nil
	}
	if oid != 0 {
		t := findType(names, oid)
		if t == nil {
			return nil, errNoSuchType(oid)
		}
		c.last = CompositeShape(t)
		return c.last, nil
	}
	var fields []Field
	for description != "" {
		var field Field
		field.Name, oid, field.Typmod, description = cutFieldDescription(description)
		if field.Type = findType(names, oid); field.Type == nil {
			return nil, errNoSuchType(oid)
		}
		if field.Name == "" {
			field.Name = AnonymousFieldName(len(fields))
		}
		fields = append(fields, field)
	}
	c.last = AnonymousShape(fields)
	return c.last, nil
}

func findType(names ObjectNames, oid OID) *Type {
	if t := ByOID(oid); t != nil || names == nil {
		return t
	}
	return names.Type(oid)
}

func errNoSuchType(oid OID) error {
	return pgerr.New(pgerr.UndefinedObject, "type with OID %d does not exist", oid)
}

func cutUvarint(s string) (x uint64, rest string) {
	if s[0] < 0x80 {
		return uint64(s[0]), s[1:]
	}
	x, n := binary.Uvarint([]byte(s[:min(len(s), binary.MaxVarintLen32)]))
	return x, s[n:]
}

func cutRecordHeader(record string) (oid OID, description, fields string) {
	x, rest := cutUvarint(record[1:])
	if x != 0 {
		return OID(x), "", rest
	}
	size, rest := cutUvarint(rest)
	return 0, rest[:size], rest[size:]
}

func cutFieldDescription(s string) (name string, oid OID, typmod int32, rest string) {
	size, s := cutUvarint(s)
	x, rest := cutUvarint(s[size:])
	modifier, rest := cutUvarint(rest)
	return s[:size], OID(x), int32(modifier) - 1, rest
}

// RecordReader reads the fields of a record in place, without allocating.
type RecordReader struct{ rest string }

// ReadRecord starts to read a record.
func ReadRecord(record string) RecordReader {
	_, _, fields := cutRecordHeader(record)
	return RecordReader{fields}
}

// Next returns the next field. A dropped field takes its turn, and those past the end are NULL.
func (r *RecordReader) Next() Value {
	_, v := r.next()
	return v
}

// next also returns the field's tag: fieldNull, fieldDropped or its carrier.
func (r *RecordReader) next() (tag OID, v Value) {
	if r.rest == "" {
		return fieldNull, Null()
	}
	x, rest := cutUvarint(r.rest)
	if x <= fieldDropped {
		r.rest = rest
		return OID(x), Null()
	}
	element := ArrayReader{kind: ByOID(OID(x)).Kind, rest: rest}
	v = element.Next()
	r.rest = element.rest
	return OID(x), v
}

// RecordField returns one field of a record, by its place among the Fields of its type.
func RecordField(record string, field int) Value {
	reader := readFrom(record, field)
	return reader.Next()
}

// RecordFieldCarrier returns the carrier of one field, or nil if that is NULL.
func RecordFieldCarrier(record string, field int) *Type {
	reader := readFrom(record, field)
	tag, _ := reader.next()
	return ByOID(tag)
}

func readFrom(record string, field int) RecordReader {
	reader := ReadRecord(record)
	for ; field > 0 && reader.rest != ""; field-- {
		tag, rest := cutUvarint(reader.rest)
		if reader.rest = rest; tag > fieldDropped {
			size, rest := cutUvarint(rest)
			reader.rest = rest[size-1:]
		}
	}
	return reader
}

// IsRecord reports whether t is Record, a composite type or a domain over one.
func (t *Type) IsRecord() bool { return t == Record || t.Underlying().Form == Composite }

// EveryField reports whether all the fields of a record of type t are NULL, or if null is false, none.
func EveryField(style *Style, t *Type, record string, null bool) bool {
	fields := t.Underlying().IO.(recordIO).typed(style, record)
	for t, v := fields.next(); t != nil; t, v = fields.next() {
		if v.Null != null {
			return false
		}
	}
	return true
}

package types

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/collation"
)

// recordIO is for a composite type, or for Record if that is nil.
type recordIO struct {
	composite *Type
	shape     *RecordShape
	unordered bool // the type of some field has no order
}

func compositeIO(t *Type) IO {
	unordered := slices.ContainsFunc(t.Fields, func(f Field) bool { return !f.Dropped && !f.Type.Ordered() })
	return recordIO{t, newShape(t, t.Fields, binary.AppendUvarint(nil, uint64(t.OID))), unordered}
}

func recordType() *Type {
	t := scalar(2249, 2287, "record", "record", KindBytes, -1, CategoryPseudo, ordinary, recordIO{})
	t.Array.Category = CategoryPseudo
	return t
}

// fieldCursor goes over the fields of a record that have not been dropped. It takes their types
// from the composite type if that is known, or else from the description, or else their carriers.
type fieldCursor struct {
	reader      RecordReader
	composite   *Type
	place       int
	description string
	names       ObjectNames
}

// carried returns a cursor that needs no catalog.
func (io recordIO) carried(record string) fieldCursor {
	return fieldCursor{reader: ReadRecord(record), composite: io.composite}
}

// typed returns a cursor that gives the fields' own types.
func (io recordIO) typed(style *Style, record string) fieldCursor {
	oid, description, fields := cutRecordHeader(record)
	c := fieldCursor{reader: RecordReader{fields}, composite: io.composite}
	if style != nil {
		c.names = style.Names
	}
	if c.composite == nil && oid != 0 {
		c.composite = findType(c.names, oid)
	} else if c.composite == nil {
		c.description = description
	}
	return c
}

// next returns a nil type, and NULL, at the end.
func (c *fieldCursor) next() (*Type, Value) {
	for c.composite != nil {
		if c.place == len(c.composite.Fields) {
			return nil, Null()
		}
		field, v := &c.composite.Fields[c.place], c.reader.Next()
		if c.place++; !field.Dropped {
			return field.Type, v
		}
	}
	for c.reader.rest != "" {
		tag, v := c.reader.next()
		if c.description != "" {
			var oid OID
			_, oid, _, c.description = cutFieldDescription(c.description)
			if t := findType(c.names, oid); t != nil {
				return t, v
			}
		}
		if tag != fieldDropped {
			return cmp.Or(ByOID(tag), Unknown), v
		}
	}
	return nil, Null()
}

func errAnonymousInput() error {
	return pgerr.New(pgerr.FeatureNotSupported, "input of anonymous composite types is not implemented")
}

func (io recordIO) Parse(style *Style, text string, _ int32) (Value, error) {
	if io.composite == nil {
		return Value{}, errAnonymousInput()
	}
	return io.shape.Parse(style, text)
}

// Parse reads the text form of a record.
func (s *RecordShape) Parse(style *Style, text string) (Value, error) {
	malformed := func(detail string) (Value, error) {
		return Value{}, pgerr.New(pgerr.InvalidTextRepresentation, `malformed record literal: "%s"`, text).WithDetail("%s", detail)
	}
	rest, ok := strings.CutPrefix(strings.TrimLeft(text, arrayBlanks), "(")
	if !ok {
		return malformed("Missing left parenthesis.")
	}
	values, first := make([]Value, len(s.Fields)), true
	for i, field := range s.Fields {
		if field.Dropped {
			continue
		}
		if !first {
			if rest, ok = strings.CutPrefix(rest, ","); !ok {
				return malformed("Too few columns.")
			}
		}
		first = false
		if values[i], rest, ok = cutFieldText(rest, ')'); !ok {
			return malformed("Unexpected end of input.")
		}
		var err error
		if values[i].Null {
			err = CheckNull(style, field.Type)
		} else {
			values[i], err = field.Type.IO.Parse(style, values[i].Str, field.Typmod)
		}
		if err != nil {
			return Value{}, err
		}
	}
	if rest, ok = strings.CutPrefix(rest, ")"); !ok {
		return malformed("Too many columns.")
	}
	if trimBlanks(rest) != "" {
		return malformed("Junk after right parenthesis.")
	}
	return s.Value(values...)
}

// cutFieldText reads up to the comma, parenthesis or other closer that ends a field. Nothing at all is NULL.
func cutFieldText(s string, closer byte) (field Value, rest string, ok bool) {
	var text []byte
	for i, quoted := 0, false; i < len(s); i++ {
		switch c := s[i]; {
		case !quoted && (c == ',' || c == ')' || c == closer):
			return Value{Str: string(text), Null: i == 0}, s[i:], true
		case i+1 < len(s) && (c == '\\' || quoted && c == '"' && s[i+1] == '"'):
			i++
			text = append(text, s[i])
		case c == '"':
			quoted = !quoted
		default:
			text = append(text, c)
		}
	}
	return Value{}, "", false
}

// hopelessText is where a record's or an array's text is cut short, well past what any caller takes.
// Quoting makes it grow exponentially with the depth, so a small value could fill all memory.
const hopelessText = MaxValueSize + 1<<26

func (io recordIO) Format(style *Style, dst []byte, v Value) []byte {
	fields, separator := io.typed(style, v.Str), byte('(')
	for t, field := fields.next(); t != nil && len(dst) < hopelessText; t, field = fields.next() {
		if dst, separator = append(dst, separator), ','; !field.Null {
			dst = quoteField(t.IO.Format(style, dst, field), len(dst))
		}
	}
	if separator == '(' {
		dst = append(dst, '(')
	}
	return append(dst, ')')
}

// quoteField quotes dst[start:] in place, if it could otherwise be misread. It gives up on a text
// that is already too long to be used.
func quoteField(dst []byte, start int) []byte {
	text, end := dst[start:], len(dst)
	if len(text) > MaxValueSize || len(text) > 0 && !bytes.ContainsAny(text, `(),"\`+arrayBlanks) {
		return dst
	}
	extra := 2 + bytes.Count(text, []byte(`"`)) + bytes.Count(text, []byte(`\`))
	dst = slices.Grow(dst, extra)[:end+extra]
	to := len(dst) - 1
	dst[to] = '"'
	for from := end - 1; from >= start; from-- {
		c := dst[from]
		to--
		if dst[to] = c; c == '"' || c == '\\' {
			to--
			dst[to] = c
		}
	}
	dst[start] = '"'
	return dst
}

// styledSender is an IO whose values may name types that only a Style can find.
type styledSender interface {
	sendStyled(style *Style, dst []byte, v Value) []byte
}

// SendValue appends the binary form of a value, which is not NULL.
func SendValue(style *Style, dst []byte, t *Type, v Value) []byte {
	if sender, ok := t.Underlying().IO.(styledSender); ok {
		return sender.sendStyled(style, dst, v)
	}
	return t.IO.Send(dst, v)
}

func (io recordIO) Send(dst []byte, v Value) []byte { return io.sendStyled(nil, dst, v) }

// The binary form is the number of fields, then each one's type, size (-1 for NULL) and bytes.
func (io recordIO) sendStyled(style *Style, dst []byte, v Value) []byte {
	fields, head, count := io.typed(style, v.Str), len(dst), uint32(0)
	dst = appendInt32s(dst, 0)
	for t, field := fields.next(); t != nil; t, field = fields.next() {
		count++
		if dst = appendInt32s(dst, int32(t.OID), -1); !field.Null {
			start := len(dst)
			dst = SendValue(style, dst, t, field)
			binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	binary.BigEndian.PutUint32(dst[head:], count)
	return dst
}

// firstUserOID is where OIDs start to differ from one database to the next.
const firstUserOID = 10000

func (io recordIO) Receive(style *Style, data string, _ int32) (Value, error) {
	if io.composite == nil {
		return Value{}, errAnonymousInput()
	}
	var count, want int32
	data, err := cutInt32s(data, &count)
	if err != nil {
		return Value{}, err
	}
	for _, field := range io.composite.Fields {
		if !field.Dropped {
			want++
		}
	}
	if count != want {
		return Value{}, pgerr.New(pgerr.DatatypeMismatch, "wrong number of columns: %d, expected %d", count, want)
	}
	values := make([]Value, len(io.composite.Fields))
	for i, field := range io.composite.Fields {
		if field.Dropped {
			continue
		}
		var sent, size int32
		switch data, err = cutInt32s(data, &sent, &size); {
		case err != nil:
		case OID(sent) != field.Type.OID && OID(sent) < firstUserOID && field.Type.OID < firstUserOID:
			name := "???"
			if t := ByOID(OID(sent)); t != nil {
				name = t.SQLName
			}
			err = pgerr.New(pgerr.DatatypeMismatch, "binary data has type %d (%s) instead of expected %d (%s) in record column %d", sent, name, field.Type.OID, field.Type, i+1)
		case size < -1 || int(size) > len(data):
			err = pgerr.New(pgerr.InvalidBinaryRepresentation, "insufficient data left in message")
		case size == -1:
			values[i], err = Null(), CheckNull(style, field.Type)
		default:
			values[i], err = field.Type.IO.Receive(style, data[:size], field.Typmod)
			data = data[size:]
		}
		if err != nil {
			return Value{}, err
		}
	}
	if err := checkBinarySize(data, 0); err != nil {
		return Value{}, err
	}
	return io.shape.Value(values...)
}

// Compare orders records by their fields, NULLs last. Fields of different types, which the
// operators refuse but a sort may meet, go by their keys.
func (io recordIO) Compare(a, b string) int {
	x, y := io.carried(a), io.carried(b)
	for {
		s, v := x.next()
		t, w := y.next()
		var order int
		switch {
		case s == nil && t == nil:
			return 0
		case v.Null || w.Null:
			order = cmp.Compare(BoolValue(v.Null).Int, BoolValue(w.Null).Int)
		case s == t:
			order = x.order(t, collation.Collator{}).Compare(t, v, w)
		default:
			order = bytes.Compare(AppendValueKey(nil, s, v, Order{}), AppendValueKey(nil, t, w, Order{}))
		}
		if order != 0 {
			return order
		}
	}
}

// AppendSortForm appends the key of each field, with a NULL as FF 00 and the NULLs at the end,
// however many, as FF FF. Adding a field to a type thus changes no key.
func (io recordIO) AppendSortForm(dst []byte, s string) []byte {
	return io.appendSortForm(dst, s, collation.Collator{})
}

func (io recordIO) appendSortForm(dst []byte, s string, byDefault collation.Collator) []byte {
	fields, end := io.carried(s), len(dst)
	for t, v := fields.next(); t != nil; t, v = fields.next() {
		if dst = AppendValueKey(dst, t, v, fields.order(t, byDefault)); v.Null {
			dst = append(dst, 0)
		} else {
			end = len(dst)
		}
	}
	return append(dst[:end], keyNullLast, keyNullLast)
}

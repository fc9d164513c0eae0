package jsonfunc

import (
	"bytes"
	"strconv"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
)

// encoder turns values of any type into JSON. It serves one batch, since types change between statements.
type encoder struct {
	env     *expr.Env
	iso     types.Style        // for dates, which ignore DateStyle
	shapes  []types.ShapeCache // for each depth of records
	depth   int
	scratch []byte
	builder json.Builder
}

func newEncoder(env *expr.Env) *encoder {
	return &encoder{env: env, iso: types.Style{Zone: env.Style.Zone}}
}

// The separators of the items of an array or a record.
const compact, onLines = ",", ",\n "

// isStructured reports whether a type's values become arrays or objects, other than by being JSON.
func isStructured(t *types.Type) bool {
	t = t.Underlying()
	return t.Elem != nil || t.IsRecord()
}

// appendText appends v as JSON. The separator applies only to the outermost array or record.
func (e *encoder) appendText(dst []byte, t *types.Type, v types.Value, separator string) (_ []byte, err error) {
	switch t = t.Underlying(); {
	case v.Null:
		dst = append(dst, "null"...)
	case t == types.JSON || t == jsonb:
		dst = t.IO.Format(e.env.Style, dst, v)
	case t.Elem != nil:
		reader := types.ReadArray(t.Elem, v.Str)
		dst, err = e.appendArray(dst, t.Elem, &reader, 0, separator)
	case t.IsRecord():
		dst, err = e.appendRecord(dst, v.Str, separator)
	default:
		if s := e.scalarText(t, v); t == boolean || isNumber(t) && s[len(s)-1]-'0' <= 9 {
			dst = append(dst, s...)
		} else {
			dst = json.AppendQuoted(dst, s)
		}
	}
	if err != nil {
		return nil, err
	}
	return dst, checkTextSize(len(dst))
}

func isNumber(t *types.Type) bool {
	return t == int4 || t == types.Int8 || t == types.Numeric || t == types.Float8 || t == types.Int2 || t == types.Float4
}

// borrow views bytes as a string, which is valid until they change.
func borrow(b []byte) string { return new(types.Arena).Keep(b) }

// scalarText returns a scalar without quotes. It is valid until the next call.
func (e *encoder) scalarText(t *types.Type, v types.Value) string {
	switch t {
	case text, types.Varchar, types.Unknown:
		return v.Str
	case boolean:
		return strconv.FormatBool(v.Bool())
	case types.Date:
		e.scratch = t.IO.Format(&e.iso, e.scratch[:0], v)
	case types.Timestamp, types.Timestamptz:
		e.scratch = iso8601(t.IO.Format(&e.iso, e.scratch[:0], v))
	default:
		e.scratch = t.IO.Format(e.env.Style, e.scratch[:0], v)
	}
	return borrow(e.scratch)
}

// iso8601 puts a T into a timestamp of the ISO style, and gives its zone minutes.
func iso8601(stamp []byte) []byte {
	const era = " BC"
	space := bytes.IndexByte(stamp, ' ')
	if space < 0 { // infinite
		return stamp
	}
	stamp[space] = 'T'
	stamp, beforeChrist := bytes.CutSuffix(stamp, []byte(era))
	if sign := stamp[len(stamp)-len("+00")]; sign == '+' || sign == '-' {
		stamp = append(stamp, ":00"...)
	}
	if beforeChrist {
		stamp = append(stamp, era...)
	}
	return stamp
}

func (e *encoder) appendArray(dst []byte, elem *types.Type, reader *types.ArrayReader, dim int, separator string) (_ []byte, err error) {
	if reader.Dims() == 0 {
		return append(dst, "[]"...), nil
	}
	length, _ := reader.Dim(dim)
	dst = append(dst, '[')
	for i := range length {
		if i > 0 {
			dst = append(dst, separator...)
		}
		if dim+1 < reader.Dims() {
			dst, err = e.appendArray(dst, elem, reader, dim+1, compact)
		} else {
			dst, err = e.appendText(dst, elem, reader.Next(), compact)
		}
		if err == nil && i%types.BatchSize == types.BatchSize-1 {
			err = e.env.Interrupted()
		}
		if err != nil {
			return nil, err
		}
	}
	return append(dst, ']'), nil
}

func (e *encoder) appendRecord(dst []byte, record, separator string) ([]byte, error) {
	if e.depth == len(e.shapes) {
		e.shapes = append(e.shapes, types.ShapeCache{})
	}
	shape, err := e.shapes[e.depth].Of(e.env.Style.Names, record)
	if err != nil {
		return nil, err
	}
	e.depth++
	defer func() { e.depth-- }()
	dst = append(dst, '{')
	reader, before := types.ReadRecord(record), ""
	for _, field := range shape.Fields {
		v := reader.Next()
		if field.Dropped {
			continue
		}
		dst = append(json.AppendQuoted(append(dst, before...), field.Name), ':')
		if dst, err = e.appendText(dst, field.Type, v, compact); err != nil {
			return nil, err
		}
		before = separator
	}
	return append(dst, '}'), nil
}

// appendBinary appends v as a json.Binary.
func (e *encoder) appendBinary(dst []byte, t *types.Type, v types.Value) ([]byte, error) {
	defer e.builder.Reset()
	switch t = t.Underlying(); {
	case v.Null:
		return append(dst, json.NullValue...), nil
	case t == jsonb:
		return append(dst, v.Str...), nil
	case t == text:
		e.builder.AddString(v.Str)
	default:
		extended, err := e.appendText(dst, t, v, compact)
		if err == nil {
			err = e.builder.AddText(borrow(extended[len(dst):]))
		}
		if err != nil {
			return nil, err
		}
		dst = extended[:len(dst)]
	}
	built, err := e.builder.Finish()
	return append(dst, built...), err
}

// appendAs appends v as a value of result, which is json or jsonb.
func (e *encoder) appendAs(dst []byte, result, t *types.Type, v types.Value) ([]byte, error) {
	if result == jsonb {
		return e.appendBinary(dst, t, v)
	}
	return e.appendText(dst, t, v, compact)
}

// key returns v, which is not NULL, as a key. It is valid until the encoder's next use.
func (e *encoder) key(t *types.Type, v types.Value) (string, error) {
	if t = t.Underlying(); isStructured(t) || t == types.JSON || t == jsonb {
		return "", errInvalid("key value must be scalar, not array, composite, or json")
	}
	return e.scalarText(t, v), nil
}

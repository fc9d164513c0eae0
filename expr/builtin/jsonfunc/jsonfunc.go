// Package jsonfunc holds the built-in functions, operators, aggregates and casts of json and jsonb.
//
// Invariants:
//   - What the two types have in common is written once, over a document.
//   - A part of a value is a substring of it, so reading one allocates nothing.
//   - A function that reads the keys or strings of a json value first checks all its escapes, as
//     PostgreSQL's do.
//
// This package is internal to pgcalf; its API may change.
package jsonfunc

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
)

// The types that most declarations name.
var (
	jsonb   = types.JSONB
	text    = types.Text
	texts   = types.Text.Array
	int4    = types.Int4
	boolean = types.Bool
)

// Family declares the package's built-ins. Its casts to numbers end with those from numeric.
func Family(numbers expr.Family) expr.Family {
	family := casts(numbers.Casts)
	family.Funcs = slices.Concat(family.Funcs, extractFuncs(), containFuncs(), setFuncs(), editFuncs(), buildFuncs(), aggregateFuncs(), populateFuncs(), pathFuncs())
	return family
}

// document is a value of either type.
type document[D json.Text | json.Binary] interface {
	json.Text | json.Binary
	Kind() json.Kind
	Str() string
	Len() int
	Field(key string) D
	Element(index int) D
	At(json.Path) D
	Read() json.Reader[D]
}

func isBinary[D document[D]]() bool {
	_, binary := any(D("")).(json.Binary)
	return binary
}

func typeOf[D document[D]]() *types.Type { return either[D](types.JSON, jsonb) }

// either chooses between what json has and what jsonb has.
func either[D document[D], T any](forText, forBinary T) T {
	if isBinary[D]() {
		return forBinary
	}
	return forText
}

func checkEscapes[D document[D]](d D) error {
	if isBinary[D]() {
		return nil
	}
	return json.Text(d).CheckEscapes()
}

// usualSize is the room to ask of an arena for a value whose size is not known.
const usualSize = 64

// spelled returns a value's JSON text.
func spelled[D document[D]](arena *types.Arena, d D) string {
	if isBinary[D]() {
		return arena.Keep(json.Binary(d).AppendText(arena.Buffer(usualSize + len(d))))
	}
	return string(d)
}

// asText is a value as ->> gives it.
func asText[D document[D]](arena *types.Arena, d D) types.Value {
	switch d.Kind() {
	case json.Null:
		return types.Null()
	case json.String:
		return types.StringValue(d.Str())
	}
	return types.StringValue(spelled(arena, d))
}

// finish copies a Builder's value.
func finish(arena *types.Arena, b *json.Builder) (string, error) {
	built, err := b.Finish()
	if err != nil {
		return "", err
	}
	return keep(arena, built), nil
}

func keep(arena *types.Arena, b []byte) string {
	return arena.Keep(append(arena.Buffer(len(b)), b...))
}

// pathCache decodes a text[] once for as long as it stays the same.
type pathCache struct {
	array string
	path  json.Path
}

func (c *pathCache) of(array string) json.Path {
	if array != c.array {
		c.array, c.path = array, c.path[:0]
		for reader := types.ReadArray(text, array); reader.More(); {
			element := reader.Next()
			step := json.KeyStep(element.Str)
			step.Null = element.Null
			c.path = append(c.path, step)
		}
	}
	return c.path
}

func errInvalid(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

// errCalledOn is for a function that cannot take a value of some kind.
func errCalledOn(function string, kind json.Kind) error {
	if kind.IsScalar() {
		return errInvalid("cannot call %s on a scalar", function)
	}
	return errInvalid("cannot call %s on an %s", function, kind)
}

func checkTextSize(size int) error {
	if size > types.MaxValueSize {
		return pgerr.New(pgerr.ProgramLimitExceeded, "out of memory").WithDetail("A JSON text cannot exceed %d bytes.", types.MaxValueSize)
	}
	return nil
}

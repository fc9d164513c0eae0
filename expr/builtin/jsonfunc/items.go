package jsonfunc

import (
	"encoding/binary"
	"iter"

	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
)

// An itemList gathers what an array or an object will hold. Each key and each value is its size, in
// four bytes, and then its bytes. A value is json or jsonb, as the result will be; one of size 0 is
// absent, and leaves its key there only to be checked for duplicates.
type itemList []byte

const itemHeaderSize = 4

func (l itemList) add(item string) itemList {
	return append(binary.LittleEndian.AppendUint32(l, uint32(len(item))), item...)
}

func (l itemList) addValue(e *encoder, result, t *types.Type, v types.Value) (itemList, error) {
	start := len(l)
	l, err := e.appendAs(l.add(""), result, t, v)
	if err != nil {
		return nil, err
	}
	binary.LittleEndian.PutUint32(l[start:], uint32(len(l)-start-itemHeaderSize))
	return l, checkTextSize(len(l))
}

func (l itemList) addKey(e *encoder, t *types.Type, v types.Value) (itemList, error) {
	key, err := e.key(t, v)
	return l.add(key), err
}

func (l itemList) cut() (item string, rest itemList) {
	end := itemHeaderSize + binary.LittleEndian.Uint32(l)
	return borrow(l[itemHeaderSize:end]), l[end:]
}

// all lists the keys, if the items are those of an object, and the values.
func (l itemList) all(kind json.Kind) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for rest := l; len(rest) > 0; {
			var key, value string
			if kind == json.Object {
				key, rest = rest.cut()
			}
			if value, rest = rest.cut(); !yield(key, value) {
				return
			}
		}
	}
}

// assembler makes an array or an object of an itemList.
type assembler struct {
	result  *types.Type
	kind    json.Kind
	padding string // inside the brackets of json
	onLines bool   // each element of json that is not null starts a line
	builder json.Builder
}

func (a *assembler) assemble(arena *types.Arena, list itemList) (string, error) {
	if a.result == jsonb {
		return a.assembleBinary(arena, list)
	}
	dst := append(append(arena.Buffer(len(list)+usualSize), a.kind.Opener()), a.padding...)
	start := len(dst)
	for key, value := range list.all(a.kind) {
		if value == "" {
			continue
		}
		if len(dst) > start {
			if dst = append(dst, ", "...); a.onLines && value != "null" {
				dst = append(dst, "\n "...)
			}
		}
		if a.kind == json.Object {
			dst = append(json.AppendQuoted(dst, key), " : "...)
		}
		dst = append(dst, value...)
	}
	dst = append(append(dst, a.padding...), a.kind.Closer())
	return arena.Keep(dst), checkTextSize(len(dst))
}

func (a *assembler) assembleBinary(arena *types.Arena, list itemList) (string, error) {
	defer a.builder.Reset()
	a.builder.Begin(a.kind)
	for key, value := range list.all(a.kind) {
		if value == "" {
			continue
		}
		if a.kind == json.Object {
			a.builder.Key(key)
		}
		a.builder.Add(json.Binary(value))
	}
	a.builder.End()
	return finish(arena, &a.builder)
}

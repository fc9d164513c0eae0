package gin

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
)

// keyTag begins an item that is a key. One that is a scalar begins with its json.Kind.
const keyTag = 0x10

// appendScalar appends a form that is the same for equal scalars.
func appendScalar(dst []byte, v json.Binary) []byte {
	switch dst = append(dst, byte(v.Kind())); v.Kind() {
	case json.Number:
		return v.Number().AppendKey(dst)
	case json.String:
		return append(dst, v.Str()...)
	}
	return append(dst, v...)
}

// jsonParts is jsonb_ops. The items are the keys and the scalars, at any depth. A string that no
// object has as a value counts as a key, since ? finds it.
type jsonParts struct{ item []byte }

func (c *jsonParts) key(name string) []byte {
	c.item = append(append(c.item[:0], keyTag), name...)
	return c.item
}

func (c *jsonParts) Items(value string, add func([]byte)) {
	for at := range json.Binary(value).Walk() {
		if at.HasKey {
			add(c.key(at.Key))
		}
		switch kind := at.Value.Kind(); {
		case kind == json.String && !at.HasKey:
			add(c.key(at.Value.Str()))
		case kind.IsScalar():
			c.item = appendScalar(c.item[:0], at.Value)
			add(c.item)
		}
	}
}

func (*jsonParts) Answers(operator string) bool {
	return operator == "@>" || operator == "?" || operator == "?|" || operator == "?&"
}

func (c *jsonParts) Search(operator, operand string) Query {
	switch operator {
	case "@>":
		return allOf(itemsOf(c, operand))
	case "?":
		return having(c.key(operand))
	}
	var keys []Query
	for _, name := range types.DecodeArray(types.Text, operand).Elements {
		if !name.Null {
			keys = append(keys, having(c.key(name.Str)))
		}
	}
	if operator == "?|" {
		return anyOf(keys)
	}
	return allOf(keys)
}

// jsonPaths is jsonb_path_ops. An item is a hash of a scalar and the keys that lead to it: the XXH64
// of its container's hash (at first 0; 8 bytes, big-endian), and of its key or, last, of itself.
type jsonPaths struct {
	hashes  []uint64 // of the containers around the value in hand
	scratch []byte
}

func (c *jsonPaths) after(hash uint64) []byte {
	return binary.BigEndian.AppendUint64(c.scratch[:0], hash)
}

func (c *jsonPaths) Items(value string, add func([]byte)) {
	c.hashes = append(c.hashes[:0], 0)
	for at := range json.Binary(value).Walk() {
		hash := c.hashes[at.Depth]
		if at.HasKey {
			c.scratch = append(c.after(hash), at.Key...)
			hash = xxhash.Sum64(c.scratch)
		}
		if c.hashes = append(c.hashes[:at.Depth+1], hash); at.Value.Kind().IsScalar() {
			c.scratch = appendScalar(c.after(hash), at.Value)
			add(c.after(xxhash.Sum64(c.scratch)))
		}
	}
}

func (*jsonPaths) Answers(operator string) bool { return operator == "@>" }

func (c *jsonPaths) Search(_, operand string) Query { return allOf(itemsOf(c, operand)) }

// Package gin says which entries an inverted index has for a value, and which of them a condition
// needs. The entries are (key, row id) in an ordinary B-tree, under keys that must never change:
//
//	number of the index's column (1 byte) | the item as a bytea key (see types.AppendKey)
//
// An item longer than 128 bytes is cut to its first 120 and its XXH64. A value with no items has
// one entry, with a NULL key in place of an item. A NULL has none, since every operator is strict.
//
// Invariants:
//   - A Query finds every row that meets its condition, and may find others: the scan tests each again.
//   - A row has each key once.
//
// This package is internal to pgcalf; its API may change.
package gin

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

// Class is an operator class, for values of one type. It serves one goroutine.
type Class interface {
	// Items gives add each item of a value, in any order and perhaps twice. Add keeps no item.
	Items(value string, add func(item []byte))
	// Answers reports whether Search takes an operator, which has the indexed value on its left.
	Answers(operator string) bool
	// Search says which rows may meet a condition whose right operand is not NULL.
	Search(operator, operand string) Query
}

// ClassOf returns the class of an index's key, whose type is t.
func ClassOf(key catalog.IndexKey, t *types.Type) Class {
	switch t = t.Underlying(); {
	case key.Class == "jsonb_path_ops":
		return new(jsonPaths)
	case key.Class == "gin_trgm_ops":
		return new(trigrams)
	case t == types.TSVector:
		return new(lexemes)
	case t == types.JSONB:
		return new(jsonParts)
	}
	return &elements{element: t.Elem}
}

// Query is a set of rows.
type Query struct {
	Kind  Kind
	Item  string
	Parts []Query
}

// Kind says which rows a Query is.
type Kind uint8

// The kinds.
const (
	Union        Kind = iota // of Parts
	Intersection             // of at least one of Parts
	Having                   // those with Item
	Prefixed                 // those with an item of text that begins with Item
	Itemless
	Everything // those that are not NULL
)

// allOf and anyOf are the rows that have all or any of the items.
func allOf(items []Query) Query {
	if len(items) == 0 {
		return Query{Kind: Everything}
	}
	return Query{Kind: Intersection, Parts: items}
}

func anyOf(items []Query) Query { return Query{Kind: Union, Parts: items} }

func having(item []byte) Query { return Query{Kind: Having, Item: string(item)} }

// itemsOf has a query for each distinct item of a value.
func itemsOf(c Class, value string) (items []Query) {
	seen := map[string]bool{}
	c.Items(value, func(item []byte) {
		if q := having(item); !seen[q.Item] {
			seen[q.Item], items = true, append(items, q)
		}
	})
	return items
}

// Range returns the keys, from lower up to upper, of a query that has no parts.
func (q Query) Range(column int) (lower, upper []byte) {
	switch q.Kind {
	case Having:
		lower = appendKey(nil, column, []byte(q.Item))
	case Prefixed:
		lower = appendKey(nil, column, []byte(q.Item[:min(len(q.Item), kept-1)]))
		lower = lower[:len(lower)-1] // without the end of the key
		return lower, append(slices.Clip(lower), 0xFF)
	case Itemless:
		lower = appendItemless(nil, column)
	default:
		return []byte{byte(column)}, []byte{byte(column + 1)}
	}
	return lower, append(slices.Clip(lower), 0)
}

const longest, kept = 128, 120

func appendKey(dst []byte, column int, item []byte) []byte {
	if len(item) > longest {
		item = binary.BigEndian.AppendUint64(item[:kept:kept], xxhash.Sum64(item))
	}
	return types.AppendValueKey(append(dst, byte(column)), types.Bytea, types.StringValue(string(item)), types.Order{})
}

func appendItemless(dst []byte, column int) []byte {
	return types.AppendValueKey(append(dst, byte(column)), types.Bytea, types.Null(), types.Order{})
}

// Keys makes the keys of values. The zero Keys is ready for use.
type Keys struct {
	list   [][]byte
	buffer []byte
	column int
	add    func(item []byte)
}

// Of returns the keys of a value in an index's column, in order. They are valid until the next call.
func (k *Keys) Of(c Class, column int, value string) [][]byte {
	if k.add == nil {
		k.add = func(item []byte) { k.keep(appendKey(k.buffer, k.column, item)) }
	}
	k.list, k.buffer, k.column = k.list[:0], k.buffer[:0], column
	if c.Items(value, k.add); len(k.list) == 0 {
		k.keep(appendItemless(k.buffer, column))
	}
	slices.SortFunc(k.list, bytes.Compare)
	return slices.CompactFunc(k.list, bytes.Equal)
}

func (k *Keys) keep(extended []byte) {
	k.list, k.buffer = append(k.list, extended[len(k.buffer):]), extended
}

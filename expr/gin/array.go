package gin

import (
	"github.com/pgcalf/pgcalf/types"
)

// elements is array_ops. An item is the B-tree key of an element, which may be NULL.
type elements struct {
	element *types.Type
	item    []byte
}

func (c *elements) Items(value string, add func([]byte)) {
	for _, element := range types.DecodeArray(c.element, value).Elements {
		c.item = types.AppendValueKey(c.item[:0], c.element, element, types.Order{})
		add(c.item)
	}
}

func (*elements) Answers(operator string) bool {
	return operator == "@>" || operator == "<@" || operator == "&&" || operator == "="
}

func (c *elements) Search(operator, operand string) Query {
	switch items := itemsOf(c, operand); {
	case operator == "&&":
		return anyOf(items)
	case operator == "<@", operator == "=" && len(items) == 0:
		return anyOf(append(items, Query{Kind: Itemless}))
	default:
		return allOf(items)
	}
}

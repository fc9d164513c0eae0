package jsonpath

import (
	"math"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/json"
)

func (p *Path) access(n *node, it Item) error {
	switch n.op {
	case member:
		return p.member(n, it)
	case anyMember:
		if !it.is(json.Object) {
			return p.misfit(pgerr.SQLJSONObjectNotFound, "jsonpath wildcard member accessor can only be applied to an object")
		}
		return p.emitChildren(n, it.Value)
	case anyElement:
		switch {
		case it.is(json.Array):
			return p.emitChildren(n, it.Value)
		case p.strict:
			return p.misfit(pgerr.SQLJSONArrayNotFound, "jsonpath wildcard array accessor can only be applied to an array")
		}
		return p.emit(n, it)
	case elements:
		return p.elements(n, it)
	case descendants:
		lenient := p.lenient
		p.lenient = true
		err := p.descendants(n, it, 0)
		p.lenient = lenient
		return err
	}
	outer := p.current
	p.current = it
	result, err := p.test(n.left, it)
	if p.current = outer; err != nil || result != True {
		return err
	}
	return p.emit(n, it)
}

// misfit is for an item that does not have the structure that an accessor expects.
func (p *Path) misfit(code pgerr.Code, message string) error {
	if p.lenient {
		return nil
	}
	return p.fail(code, message)
}

func (p *Path) member(n *node, it Item) error {
	if !it.is(json.Object) {
		return p.misfit(pgerr.SQLJSONMemberNotFound, "jsonpath member accessor can only be applied to an object")
	}
	if value := it.Value.Field(n.text); value != "" {
		return p.emit(n, Item{Value: value})
	}
	if p.lenient {
		return nil
	}
	return p.failWith(pgerr.SQLJSONMemberNotFound, `JSON object does not contain key "%s"`, n.text)
}

func (p *Path) emitChildren(n *node, container json.Binary) error {
	for _, child := range container.All() {
		if err := p.emit(n, Item{Value: child}); err != nil {
			return err
		}
	}
	return nil
}

func (p *Path) elements(n *node, it Item) error {
	isArray, lastIndex := it.is(json.Array), 0
	if isArray {
		lastIndex = it.Value.Len() - 1
	} else if p.strict {
		return p.misfit(pgerr.SQLJSONArrayNotFound, "jsonpath array accessor can only be applied to an array")
	}
	outer := p.lastIndex
	for _, s := range n.subscripts {
		p.lastIndex = lastIndex
		from, err := p.index(s.from, it)
		to := from
		if err == nil && s.to != nil {
			to, err = p.index(s.to, it)
		}
		if p.lastIndex = outer; err == nil && (from < 0 || from > to || to > lastIndex) {
			err = p.misfit(pgerr.InvalidSQLJSONSubscript, "jsonpath array subscript is out of bounds")
		}
		for i := max(from, 0); i <= min(to, lastIndex) && err == nil; i++ {
			element := it
			if isArray {
				element = Item{Value: it.Value.Element(i)}
			}
			err = p.emit(n, element)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Path) index(n *node, array Item) (int, error) {
	defer p.release(p.mark())
	items, err := p.collect(n, array, false)
	if err != nil {
		return 0, err
	}
	if !isOneNumber(items) {
		return 0, p.fail(pgerr.InvalidSQLJSONSubscript, "jsonpath array subscript is not a single numeric value")
	}
	index, fits := items[0].Value.Number().Trunc(0).Int64()
	if !fits || index < math.MinInt32 || index > math.MaxInt32 {
		return 0, p.fail(pgerr.InvalidSQLJSONSubscript, "jsonpath array subscript is out of integer range")
	}
	return int(index), nil
}

func isOneNumber(items []Item) bool { return len(items) == 1 && items[0].is(json.Number) }

// descendants gives an item that is at some level, and what is below it. The level LAST alone means the scalars.
func (p *Path) descendants(n *node, it Item, level int) error {
	defer func() { p.depth-- }()
	err, isScalar := p.enter(), it.Value.Kind().IsScalar()
	if err == nil && (level >= n.from || n.from == lastLevel && n.to == lastLevel && isScalar && level > 0) {
		err = p.emit(n, it)
	}
	if err != nil || isScalar || level >= n.to {
		return err
	}
	for _, child := range it.Value.All() {
		if err := p.descendants(n, Item{Value: child}, level+1); err != nil {
			return err
		}
	}
	return nil
}

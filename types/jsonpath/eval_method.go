package jsonpath

import (
	"slices"
	"unsafe"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/json"
	"github.com/pgcalf/pgcalf/types/numeric"
)

func (p *Path) call(n *node, it Item) error {
	if it.Value.Kind().IsScalar() {
		if err := p.spend(len(it.Value)); err != nil {
			return err
		}
	}
	switch n.op {
	case typeMethod:
		name := it.Value.Kind().String()
		if it.form != noMoment {
			name = momentNames[it.form].long
		}
		p.builder.AddString(name)
		return p.emitBuilt(n)
	case sizeMethod:
		switch {
		case it.is(json.Array):
			return p.emitInteger(n, it.Value.Len())
		case p.strict:
			return p.misfit(pgerr.SQLJSONArrayNotFound, "jsonpath item method .size() can only be applied to an array")
		}
		return p.emitInteger(n, 1)
	case doubleMethod:
		return p.double(n, it)
	case keyValueMethod:
		return p.keyValue(n, it)
	case datetimeMethod:
		return p.datetime(n, it)
	}
	return p.round(n, it)
}

func (p *Path) refuse(method *node, code pgerr.Code, wanted string) error {
	return p.failWith(code, "jsonpath item method .%s() can only be applied to "+wanted, method.op.String())
}

// pair is an object that .keyvalue() has made.
type pair struct {
	value  json.Binary
	number int64
}

func (p *Path) keyValue(n *node, it Item) error {
	if !it.is(json.Object) {
		return p.refuse(n, pgerr.SQLJSONObjectNotFound, "an object")
	}
	id := numeric.FromInt(p.objectID(it.Value))
	for key, value := range it.Value.All() {
		b := &p.builder
		b.Begin(json.Object)
		b.Key("id")
		b.AddNumber(id)
		b.Key("key")
		b.AddString(key)
		b.Key("value")
		b.Add(value)
		b.End()
		object, err := p.built()
		if err != nil {
			return err
		}
		p.pairCount++
		p.pairs = append(p.pairs, pair{object, varsNumber + p.pairCount})
		err = p.emit(n, Item{Value: object})
		if p.pairs = p.pairs[:len(p.pairs)-1]; err != nil {
			return err
		}
	}
	return nil
}

// The target is value number 0, and the pairs come after the variables.
const (
	varsNumber  = 1
	idsPerValue = 10_000_000_000
)

// objectID tells objects apart by the value that they are part of, and their offset in it.
func (p *Path) objectID(object json.Binary) int64 {
	if offset, inside := offsetIn(p.Target, object); inside {
		return offset
	}
	if offset, inside := offsetIn(p.Vars, object); inside {
		return varsNumber*idsPerValue + offset
	}
	for _, made := range slices.Backward(p.pairs) {
		if offset, inside := offsetIn(made.value, object); inside {
			return made.number*idsPerValue + offset
		}
	}
	panic("jsonpath: an object is part of no value")
}

func offsetIn(whole, part json.Binary) (offset int64, inside bool) {
	address := func(v json.Binary) uintptr { return uintptr(unsafe.Pointer(unsafe.StringData(string(v)))) }
	distance := address(part) - address(whole)
	return int64(distance), distance < uintptr(len(whole))
}

package json

import "context"

// Has is the ? operator: it reports whether s is a key of v, an element of it, or v itself.
func (v Binary) Has(s string) bool {
	is := func(v Binary) bool { return v.Kind() == String && v.Str() == s }
	switch v.Kind() {
	case Object:
		return v.Field(s) != ""
	case Array:
		c := v.open()
		for i := range c.count {
			if is(c.element(i)) {
				return true
			}
		}
	}
	return is(v)
}

// Containment is the @> operator. For arrays that takes quadratic time, so it can be interrupted.
type Containment struct {
	Context context.Context
	steps   int
	err     error
}

// Contains reports whether whole contains part.
func (c *Containment) Contains(whole, part Binary) (bool, error) {
	if whole.Kind() == Array && part.Kind().IsScalar() { // only at the top
		elements := whole.open()
		return c.anyContains(&elements, part), c.err
	}
	return c.contains(whole, part), c.err
}

func (c *Containment) contains(whole, part Binary) bool {
	kind := part.Kind()
	switch {
	case kind != whole.Kind():
		return false
	case kind.IsScalar():
		return whole == part || kind == Number && compare(whole, part) == 0
	}
	have, wanted := whole.open(), part.open()
	for i := range wanted.count {
		if key, value := wanted.item(kind, i); kind == Array {
			if !c.anyContains(&have, value) {
				return false
			}
		} else if found := have.field(key); found == "" || !c.contains(found, value) {
			return false
		}
	}
	return true
}

func (c *Containment) anyContains(elements *container, part Binary) bool {
	const stepsPerCheck = 1 << 16
	for i := 0; i < elements.count && c.err == nil; i++ {
		if c.contains(elements.element(i), part) {
			return true
		}
		if c.steps++; c.steps%stepsPerCheck == 0 && c.err == nil {
			c.err = context.Cause(c.Context)
		}
	}
	return false
}

package json

import "github.com/pgcalf/pgcalf/pgerr"

// AddItems adds the members of an object, the elements of an array, or a scalar, to the open container.
// keep, unless nil, chooses among them.
func (b *Builder) AddItems(v Binary, keep func(index int, key string, value Binary) bool) {
	kind := v.Kind()
	if kind.IsScalar() {
		b.Add(v)
		return
	}
	c := v.open()
	for i := range c.count {
		if key, value := c.item(kind, i); keep == nil || keep(i, key, value) {
			if kind == Object {
				b.Key(key)
			}
			b.Add(value)
		}
	}
}

// AddConcatenation adds x || y.
func (b *Builder) AddConcatenation(x, y Binary) {
	kind := Array
	if x.Kind() == Object && y.Kind() == Object {
		kind = Object
	}
	b.Begin(kind)
	for _, v := range [...]Binary{x, y} {
		if v.Kind() == kind {
			b.AddItems(v, nil)
		} else {
			b.Add(v)
		}
	}
	b.End()
}

// AddWithoutNulls adds v without the members, at any depth, whose value is null.
func (b *Builder) AddWithoutNulls(v Binary) {
	kind := v.Kind()
	if kind.IsScalar() {
		b.Add(v)
		return
	}
	b.Begin(kind)
	c := v.open()
	for i := range c.count {
		key, value := c.item(kind, i)
		if kind == Object {
			if value == NullValue {
				continue
			}
			b.Key(key)
		}
		b.AddWithoutNulls(value)
	}
	b.End()
}

// Action is what an Edit does at the end of its path.
type Action uint8

// The actions. The first two do nothing where no value is. Only Assign makes the containers that are
// missing on the way, and pads an array with nulls.
const (
	Delete Action = iota
	Replace
	Set
	InsertBefore
	InsertAfter
	Assign
)

// Edit is a change at the end of a path, which is not empty.
type Edit struct {
	Action Action
	Path   Path
	Value  Binary
}

// AddEdited adds v as an edit changes it. After an error the Builder must be Reset.
func (b *Builder) AddEdited(v Binary, edit Edit) error { return editor{b, edit}.edit(v, 0) }

type editor struct {
	*Builder
	Edit
}

func (e editor) edit(v Binary, level int) (err error) {
	kind := v.Kind()
	switch {
	case e.Path[level].Null:
		return pgerr.New(pgerr.NullValueNotAllowed, "path element at position %d is null", level+1)
	case kind.IsScalar() && e.Action == Assign:
		return errExistingKey().WithDetail("The path assumes key is a composite object, but it is a scalar value.")
	case kind.IsScalar():
		e.Add(v)
		return nil
	}
	if e.Begin(kind); kind == Object {
		err = e.editObject(v, level)
	} else {
		err = e.editArray(v, level)
	}
	if err == nil {
		e.End()
	}
	return err
}

func errExistingKey() *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, "cannot replace existing key")
}

func (e editor) isLast(level int) bool { return level == len(e.Path)-1 }

// creates reports whether a value is made where a step finds none.
func (e editor) creates(level int) bool {
	return e.Action == Assign || e.Action > Replace && e.isLast(level)
}

func (e editor) editObject(v Binary, level int) error {
	key := e.Path[level].Key
	e.AddItems(v, func(_ int, other string, _ Binary) bool { return other != key })
	switch old := v.Field(key); {
	case old == "":
		if e.creates(level) {
			e.Key(key)
			e.create(level + 1)
		}
	case !e.isLast(level):
		e.Key(key)
		return e.edit(old, level+1)
	case e.Action == InsertBefore || e.Action == InsertAfter:
		return errExistingKey().WithHint("Try using the function jsonb_set to replace key value.")
	case e.Action != Delete:
		e.Key(key)
		e.Add(e.Value)
	}
	return nil
}

func (e editor) editArray(v Binary, level int) error {
	step, c := e.Path[level], v.open()
	if !step.IsIndex {
		return pgerr.New(pgerr.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`, level+1, step.Key)
	}
	index := step.Index
	if index < 0 {
		index += c.count
	}
	if index < 0 && e.Action == Assign {
		return pgerr.New(pgerr.InvalidParameterValue, "path element at position %d is out of range: %d", level+1, step.Index)
	}
	if index < 0 && e.creates(level) {
		e.Add(e.Value)
	}
	for i := range c.count {
		switch old := c.element(i); {
		case i != index:
			e.Add(old)
		case !e.isLast(level):
			if err := e.edit(old, level+1); err != nil {
				return err
			}
		case e.Action == InsertBefore:
			e.Add(e.Value)
			e.Add(old)
		case e.Action == InsertAfter:
			e.Add(old)
			e.Add(e.Value)
		case e.Action != Delete:
			e.Add(e.Value)
		}
	}
	if index >= c.count && e.creates(level) {
		if e.Action == Assign {
			e.addNulls(index - c.count)
		}
		e.create(level + 1)
	}
	return nil
}

// create adds the new value inside a new container for each step from level on.
func (e editor) create(level int) {
	for _, step := range e.Path[level:] {
		if step.IsIndex {
			e.Begin(Array)
			e.addNulls(step.Index)
		} else {
			e.Begin(Object)
			e.Key(step.Key)
		}
	}
	e.Add(e.Value)
	for range e.Path[level:] {
		e.End()
	}
}

func (b *Builder) addNulls(n int) {
	const nullSize = 5 // with its offset
	if b.room(n * nullSize) {
		for range n {
			b.Add(NullValue)
		}
	}
}

package catalog

import (
	"cmp"
	"reflect"

	"github.com/pgcalf/pgcalf/types"
)

// OwnerOf returns the role that owns an object. Only superusers may change what has no owner of its own.
func OwnerOf(object Object) types.OID {
	if owner := ownerField(object); owner != nil {
		return cmp.Or(*owner, SuperuserOID)
	}
	return SuperuserOID
}

func ownerField(object Object) *types.OID {
	switch o := object.(type) {
	case *Relation:
		return &o.Owner
	case *Schema:
		return &o.Owner
	case *Function:
		return &o.Owner
	case *Type:
		return &o.Owner
	case *SearchObject:
		return &o.Owner
	case *Collation:
		return &o.Owner
	case *Extension:
		return &o.Owner
	case *Subscription:
		return &o.Owner
	case *Publication:
		return &o.Owner
	case *Tablespace:
		return &o.Owner
	case *Database:
		return &o.Owner
	}
	return nil
}

// WithOwner returns a copy of an object that has an owner, with another.
func WithOwner(object Object, owner types.OID) Object {
	original := reflect.ValueOf(object).Elem()
	copied := reflect.New(original.Type())
	copied.Elem().Set(original)
	object = copied.Interface().(Object)
	*ownerField(object) = owner
	return object
}

// SchemaOf returns the schema that an object is in, or 0.
func SchemaOf(object Object) types.OID { return object.name().schema }

// Guarded returns an editor that locks only the objects that pass a check, both before it waits and after.
func (e Editor) Guarded(check func(Object) error) Editor {
	e.guard = check
	return e
}

func (e Editor) checkGuard(object Object) error {
	if e.guard == nil {
		return nil
	}
	return e.guard(object)
}

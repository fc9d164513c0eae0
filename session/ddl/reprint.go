package ddl

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// putRenamed stores a locked object that has a new name or schema, or a part with a new name, and
// prints all stored SQL that names it again.
func (c *command) putRenamed(renamed catalog.Object) error {
	old := c.snapshot().Object(renamed.ID())
	if err := c.editor.Put(renamed); err != nil {
		return err
	}
	return c.reprintAfter(old)
}

// reprintAfter prints again the SQL that names an object, which old was until this statement.
func (c *command) reprintAfter(old catalog.Object) error { return c.reprintEach(c.mayName(old), old) }

// hasQuery reports whether an object is a view or a function.
func (c *command) hasQuery(oid types.OID) bool {
	relation := c.snapshot().Relation(oid)
	return relation != nil && relation.Query != "" || c.snapshot().Function(oid) != nil
}

func (c *command) reprintEach(oids []types.OID, old catalog.Object) error {
	var before, after, ready *catalog.Snapshot // ready is after, with what has been printed again
	var reprinted []catalog.Object
	reprint := func(oid types.OID) (catalog.Object, error) {
		if after != c.snapshot() {
			after = c.snapshot()
			before, ready = after.With(old), after.With(reprinted...)
		}
		if after.Function(oid) != nil { // A body that writes is bound again, with its tables' defaults and checks.
			return binder.Reprint(c.Binder, before, ready, oid)
		}
		return binder.Reprint(c.Binder, before, after, oid)
	}
	isFunction := func(oid types.OID) bool { return c.snapshot().Function(oid) != nil }
	functions := slices.DeleteFunc(slices.Clone(oids), func(oid types.OID) bool { return !isFunction(oid) })
	for _, oid := range append(slices.DeleteFunc(slices.Clone(oids), isFunction), functions...) {
		object, err := reprint(oid)
		if object != nil {
			if err = c.editor.Lock(object, reprintLock(object)); err == nil && after != c.snapshot() {
				object, err = reprint(oid)
			}
		}
		if err != nil {
			return err
		}
		if object != nil {
			reprinted, ready = append(reprinted, object), ready.With(object)
		}
	}
	for _, object := range reprinted {
		if err := c.editor.Put(object); err != nil {
			return err
		}
	}
	return nil
}

// reprintLock lets the readers of a view or a function in, since it means what it did, and a
// binding that missed the change starts again. One that writes a table does not.
func reprintLock(object catalog.Object) storage.LockMode {
	if relation, ok := object.(*catalog.Relation); ok && relation.Kind != catalog.KindView {
		return storage.AccessExclusive
	}
	return storage.ShareUpdateExclusive
}

// mayName lists the objects whose SQL may name one, itself among them.
func (c *command) mayName(object catalog.Object) []types.OID {
	oids := []types.OID{object.ID()}
	_, isSchema := object.(*catalog.Schema)
	_, isExtension := object.(*catalog.Extension)
	for dependent := range c.snapshot().DependentObjects(object.ID()) {
		if oids = append(oids, dependent.ID()); isSchema || isExtension {
			oids = append(oids, c.mayName(dependent)...)
		}
	}
	slices.Sort(oids)
	return slices.Compact(oids)
}

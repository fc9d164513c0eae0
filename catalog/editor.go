package catalog

import (
	"context"
	"hash/fnv"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Editor locks and changes objects for one statement.
type Editor struct {
	*Tx
	ctx     context.Context
	storage *storage.Tx
	guard   func(Object) error // or nil
}

// Edit returns an editor whose rows and locks belong to storageTx, and whose waits end with ctx.
func (tx *Tx) Edit(ctx context.Context, storageTx *storage.Tx) Editor {
	return Editor{Tx: tx, ctx: ctx, storage: storageTx}
}

// NewOID returns an OID that no object has ever had.
func (e Editor) NewOID() (types.OID, error) { return e.catalog.NewOID() }

// RelationLock is the tag under which statements lock a relation.
func RelationLock(oid types.OID) storage.LockTag {
	return storage.LockTag{Kind: storage.LockRelation, A: uint64(oid)}
}

// Lock locks an object until the transaction ends.
func (e Editor) Lock(object Object, mode storage.LockMode) error {
	if Pinned(object.ID()) {
		return nil
	}
	e.NoteUse(object)
	tag := RelationLock(object.ID())
	if _, ok := object.(*Relation); !ok {
		tag.Kind = storage.LockObject
	}
	return e.storage.Lock(e.ctx, tag, mode)
}

// LockName waits for any transaction that creates or removes an object with the same name, and
// returns the object that then has it, if any.
func (e Editor) LockName(object Object) (Object, error) {
	n, hash := object.name(), fnv.New64a()
	hash.Write([]byte(n.text))
	class := n.class
	if class == typeClass {
		class = relationClass // one lock covers a relation's name and its row type's
	}
	tag := storage.LockTag{Kind: storage.LockName, A: uint64(class)<<32 | uint64(n.schema), B: hash.Sum64()}
	if err := e.storage.Lock(e.ctx, tag, storage.AccessExclusive); err != nil {
		return nil, err
	}
	return byName[Object](e.Snapshot(), n), nil
}

// Put creates an object whose name the caller has locked, or replaces one that it has locked.
func (e Editor) Put(object Object) error {
	if f, ok := object.(*Function); ok && f.Code != nil {
		return pgerr.Unsupported("changing function %s, which is compiled in,", f.Name)
	}
	before := e.Snapshot()
	old, _ := before.objects.get(id(object.ID()))
	if err := before.checkTypeUsage(object, old.object); err != nil {
		return err
	}
	for _, oid := range object.references() {
		if old.object == nil || !slices.Contains(old.object.references(), oid) {
			if err := e.keep(oid); err != nil {
				return err
			}
			if err := e.keepOutOf(object, old, oid); err != nil {
				return err
			}
		}
	}
	if err := e.catalog.deleteRow(e.ctx, e.storage, old); err != nil {
		return err
	}
	stored, err := e.catalog.insertRow(e.storage, object.ID(), recordOf(object))
	if err != nil {
		return err
	}
	if old.object != nil {
		err = e.eraseComments(object.ID(), object)
	}
	e.changes = append(e.changes, change{object.ID(), stored})
	if err != nil || before.grants == 0 {
		return err
	}
	return e.adjustGrants(object, old.object)
}

// keep stops other transactions from dropping an object.
func (e Editor) keep(oid types.OID) error {
	if extension := ExtensionOf(e.Snapshot().Object(oid)); extension != 0 {
		oid = extension
	}
	if object := e.Snapshot().Object(oid); object != nil {
		if err := e.Lock(object, storage.AccessShare); err != nil {
			return err
		}
	}
	if e.Snapshot().Object(oid) == nil {
		return pgerr.New(pgerr.UndefinedObject, "object %d was concurrently dropped", oid)
	}
	return nil
}

// keepOutOf checks that a relation which gets a column of the type that definer defines is not part of that
// type, and stops other transactions from making it so.
func (e Editor) keepOutOf(object Object, old entry, definer types.OID) (err error) {
	relation, ok := object.(*Relation)
	if !ok || old.object == nil || !slices.ContainsFunc(relation.Columns, func(c Column) bool { return c.storedType().Definer == definer }) {
		return nil
	}
	for checked := (*types.Type)(nil); ; {
		t := e.Snapshot().TypeDefinedBy(definer)
		if t == checked || t == nil {
			return nil
		}
		if t.Contains(func(part *types.Type) bool {
			if err = e.keep(part.Definer); err == nil && part.Definer == relation.OID {
				err = pgerr.New(pgerr.InvalidTableDefinition, "composite type %s cannot be made a member of itself", relation.Name)
			}
			return err != nil
		}) {
			return err
		}
		checked = t
	}
}

// Remove drops an object that the caller has locked and that has no dependents left.
func (e Editor) Remove(object Object) error {
	if _, err := e.LockName(object); err != nil {
		return err
	}
	return e.RemoveWithSchema(object)
}

// RemoveWithSchema is Remove for an object whose schema goes too. The lock on that covers its name.
func (e Editor) RemoveWithSchema(object Object) error {
	if err := e.eraseComments(object.ID(), nil); err != nil {
		return err
	}
	if err := e.unsubscribe(object); err != nil {
		return err
	}
	if err := e.eraseGrants(object); err != nil {
		return err
	}
	return e.erase(object.ID())
}

func (e Editor) erase(oid types.OID) error {
	old, _ := e.Snapshot().objects.get(id(oid))
	if err := e.catalog.deleteRow(e.ctx, e.storage, old); err != nil {
		return err
	}
	if oid < FirstUserOID {
		if _, err := e.catalog.insertRow(e.storage, oid, record{}); err != nil {
			return err
		}
	}
	e.changes = append(e.changes, change{oid: oid})
	return nil
}

// LockFound locks the object that find returns, and returns its newest version. It looks again
// after each wait, since the name may by then mean another object, or none.
func LockFound[T interface {
	comparable
	Object
}](e Editor, mode storage.LockMode, find func(*Snapshot) T) (T, error) {
	return lockFound(e, find, func(object T) error { return e.Lock(object, mode) })
}

func lockFound[T interface {
	comparable
	Object
}](e Editor, find func(*Snapshot) T, lock func(T) error) (T, error) {
	var none T
	for object := find(e.Snapshot()); object != none; {
		if err := e.checkGuard(object); err != nil {
			return none, err
		}
		if err := lock(object); err != nil {
			return none, err
		}
		newest := find(e.Snapshot())
		if newest != none && newest.ID() == object.ID() {
			if err := e.checkGuard(newest); err != nil {
				return none, err
			}
			return newest, nil
		}
		object = newest
	}
	return none, nil
}

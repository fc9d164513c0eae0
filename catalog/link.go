package catalog

import (
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/types"
)

// Types are compared by pointer and never change, so a snapshot has one *types.Type for each type,
// and links every object to it. Changing a type relinks its dependents in memory, as Indexes is
// derived: their rows stay as they are, and they need no lock.

// unlinked stands for a type that has not been loaded yet. It is a whole type, so that others can be built on it.
func unlinked(oid types.OID) *types.Type {
	return types.NewEnum(types.Identity{OID: oid, Definer: definerOf(oid)}, nil)
}

func appendDefiner(references []types.OID, t *types.Type) []types.OID {
	if t == nil || t.Definer == 0 || slices.Contains(references, t.Definer) {
		return references
	}
	return append(references, t.Definer)
}

// storedType is the column's type, except that a dropped column depends on no type.
func (c Column) storedType() *types.Type {
	switch t := c.Type.Underlying(); {
	case !c.Dropped:
		return c.Type
	case t.Definer == 0:
		return t
	}
	return types.Bytea
}

// current returns the snapshot's version of a type.
func (s *Snapshot) current(t *types.Type) *types.Type {
	if t != nil && !Predefined(t.Definer) {
		if newest := s.Type(t.OID); newest != nil {
			return newest
		}
	}
	return t
}

// stale reports whether an object is linked to another version of some type or schema.
func (s *Snapshot) stale(e entry) bool {
	differs := func(t *types.Type) bool { return s.current(t) != t }
	switch object := e.object.(type) {
	case *Relation:
		return object.row != nil && object.row.id.SchemaName != s.schemaName(object.Schema) ||
			slices.ContainsFunc(object.Columns, func(c Column) bool { return differs(c.Type) })
	case *Function:
		return differs(object.Result.Type) || slices.ContainsFunc(object.Params, func(p Parameter) bool { return differs(p.Type.Type) })
	case *Type:
		return e.typ == nil || e.typ.SchemaName != s.schemaName(object.Schema) || differs(e.typ.Base)
	}
	return false
}

func (s *Snapshot) schemaName(oid types.OID) string {
	if schema := s.Schema(oid); schema != nil {
		return schema.Name
	}
	return ""
}

// link returns e, which is about to replace old, with the snapshot's types.
func (s *Snapshot) link(e, old entry) entry {
	stale := s.stale(e)
	switch object := e.object.(type) {
	case *Relation:
		previous, _ := old.object.(*Relation)
		e.object = s.linkRelation(object, previous, stale)
	case *Function:
		if stale {
			e.object = s.linkFunction(*object)
		}
	case *Type:
		if stale {
			e.object, e.typ = s.linkType(object)
		}
	}
	return e
}

func (s *Snapshot) linkRelation(r, previous *Relation, stale bool) *Relation {
	if stale {
		r = r.Clone()
		for i := range r.Columns {
			r.Columns[i].Type = s.current(r.Columns[i].Type)
		}
	}
	if r.Kind == KindIndex || r.Kind == KindSequence || r.OID < FirstUserOID {
		return r
	}
	id := types.Identity{
		OID: r.OID + rowTypeOffset, ArrayOID: r.OID + arrayTypeOffset, Definer: r.OID,
		Name: r.Name, Schema: r.Schema, SchemaName: s.schemaName(r.Schema), OfType: r.OfType,
	}
	if r.row.describes(id, r.Columns) {
		return r
	}
	linked := *r
	if previous != nil && previous.row.describes(id, r.Columns) {
		linked.row = previous.row
	} else {
		linked.row = &rowType{id: id, columns: r.Columns}
	}
	return &linked
}

func (s *Snapshot) linkFunction(f Function) *Function {
	f.Result.Type, f.Params = s.current(f.Result.Type), slices.Clone(f.Params)
	for i := range f.Params {
		f.Params[i].Type.Type = s.current(f.Params[i].Type.Type)
	}
	return &f
}

func (s *Snapshot) linkType(t *Type) (*Type, *types.Type) {
	id := types.Identity{
		OID: t.OID, ArrayOID: t.OID + arrayTypeOffset, Definer: t.OID,
		Name: t.Name, Schema: t.Schema, SchemaName: s.schemaName(t.Schema),
	}
	if t.Domain == nil {
		return t, types.NewEnum(id, t.Labels)
	}
	t = t.Clone()
	t.Domain.Base.Type = s.current(t.Domain.Base.Type)
	domain := types.NewDomain(id, t.Domain.Base.Type, t.Domain.Typmod)
	domain.DomainCollation = t.Domain.Collation
	return t, domain
}

// definesOtherThan reports whether what depends on old may have to be linked again.
func (e entry) definesOtherThan(old entry) bool {
	switch object := e.object.(type) {
	case *Relation:
		previous, _ := old.object.(*Relation)
		return object.row != nil && (previous == nil || previous.row != object.row)
	case *Schema:
		previous, _ := old.object.(*Schema)
		return previous == nil || previous.Name != object.Name
	}
	return e.typ != old.typ
}

// relinkDependents ends, since no type contains itself.
func (s *Snapshot) relinkDependents(oid types.OID) {
	for d := range s.dependents.from(dependency{referenced: oid}) {
		if d.referenced != oid {
			return
		}
		if e, _ := s.objects.get(id(d.dependent)); s.stale(e) {
			s.put(e)
		}
	}
}

// rowType is built on first use, and shared by the versions of a relation that have the same columns.
type rowType struct {
	id      types.Identity
	columns []Column
	once    sync.Once
	typ     *types.Type
}

func (c Column) field() types.Field {
	return types.Field{Name: c.Name, Type: c.Type, Typmod: c.Typmod, Collation: c.Collation, Dropped: c.Dropped}
}

func (row *rowType) describes(id types.Identity, columns []Column) bool {
	return row != nil && row.id == id && slices.EqualFunc(row.columns, columns, func(a, b Column) bool { return a.field() == b.field() })
}

// RowType returns the composite type of the relation's rows, as of the snapshot that it came from.
// It is nil for an index, a sequence, a system relation and one that no snapshot has had.
func (r *Relation) RowType() *types.Type {
	row := r.row
	if row == nil {
		return nil
	}
	row.once.Do(func() {
		fields := make([]types.Field, len(row.columns))
		for i, c := range row.columns {
			fields[i] = c.field()
		}
		row.typ = types.NewComposite(row.id, fields)
	})
	return row.typ
}

// RowTypeOID is the OID of RowType, or 0.
func (r *Relation) RowTypeOID() types.OID {
	if r.row == nil {
		return 0
	}
	return r.row.id.OID
}

package catalog

import (
	"iter"
	"maps"
	"slices"

	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Grants holds the access control lists of one object, or a role's default privileges for one kind of object. It is
// an object of its own, so GRANT keeps no reader out and works on built-ins. The Editor makes, moves and
// removes it with its holder. That of a database is in the shared catalog.
type Grants struct {
	OID  types.OID
	Kind acl.Kind
	// Holder is the object. Of default privileges it is their schema, or 0.
	Holder types.OID
	// Creator is 0, or else the role whose new objects get List.
	Creator types.OID `json:",omitempty"`
	List    acl.List
	Columns map[int16]acl.List `json:",omitempty"` // by attnum
}

// ID returns the OID.
func (g *Grants) ID() types.OID           { return g.OID }
func (g *Grants) references() []types.OID { return nil }
func (g *Grants) name() name              { return grantsName(g.Kind, g.Holder, g.Creator) }

func grantsName(kind acl.Kind, holder, creator types.OID) name {
	return name{class: grantsClass, schema: holder, text: string(rune(kind)), table: creator}
}

// Grants returns an object's, or nil if it has those that it started with.
func (s *Snapshot) Grants(of Securable) *Grants { return s.DefaultGrants(of.Kind, of.OID, 0) }

// DefaultGrants returns a role's default privileges in a schema or, given 0, everywhere.
func (s *Snapshot) DefaultGrants(kind acl.Kind, schema, creator types.OID) *Grants {
	if s.grants == 0 {
		return nil
	}
	return byName[*Grants](s, grantsName(kind, schema, creator))
}

// AllGrants yields those of objects, and default privileges.
func (s *Snapshot) AllGrants() iter.Seq[*Grants] { return ofClass[*Grants](s, grantsClass) }

// GrantsNaming returns those that keep a role from being dropped.
func (s *Snapshot) GrantsNaming(role types.OID) (naming []*Grants) {
	for g := range s.AllGrants() {
		if g.Creator == role || g.List.Names(role) || slices.ContainsFunc(slices.Collect(maps.Values(g.Columns)), func(l acl.List) bool { return l.Names(role) }) {
			naming = append(naming, g)
		}
	}
	return naming
}

// mapped returns a copy with each list changed.
func (g *Grants) mapped(change func(acl.List) acl.List) *Grants {
	changed := *g
	changed.List, changed.Columns = change(g.List), map[int16]acl.List{}
	for attnum, list := range g.Columns {
		changed.Columns[attnum] = change(list)
	}
	return &changed
}

// LockGrants waits for others who change an object's grants or a role's default privileges, and returns a
// copy for PutGrants. The caller keeps the holder from being dropped or given away.
func (e Editor) LockGrants(kind acl.Kind, holder, creator types.OID) (*Grants, error) {
	g := &Grants{Kind: kind, Holder: holder, Creator: creator, Columns: InitialColumnACLs(kind, holder)}
	var err error
	switch kind {
	case acl.Database:
		err = e.lockShared(databaseRow, uint64(holder), storage.AccessExclusive)
	case acl.Tablespace:
		err = e.lockShared(tablespaceRow, uint64(holder), storage.AccessExclusive)
	default:
		_, err = e.LockName(g)
	}
	if old := e.Snapshot().DefaultGrants(kind, holder, creator); old != nil {
		g = old
	}
	return g.mapped(slices.Clone), err
}

// PutGrants stores what LockGrants returned. With no list left it is removed.
func (e Editor) PutGrants(g *Grants) (err error) {
	maps.DeleteFunc(g.Columns, func(_ int16, list acl.List) bool { return len(list) == 0 })
	switch empty := g.List == nil && len(g.Columns) == 0; {
	case empty && g.OID == 0:
		return nil
	case empty:
		return e.erase(g.OID)
	case g.OID == 0:
		if g.OID, err = e.NewOID(); err != nil {
			return err
		}
	}
	return e.Put(g)
}

// SetDefault gives default privileges a list, which is not kept if it changes nothing.
func (g *Grants) SetDefault(list acl.List) {
	if g.List = list.Sorted(); slices.Equal(g.List, g.Implied().Sorted()) {
		g.List = nil
	}
}

// Implied is the list of default privileges that have none. Those of a schema add to those for everywhere.
func (g *Grants) Implied() acl.List {
	if g.Holder != 0 {
		return acl.List{}
	}
	return acl.Default(g.Kind, g.Creator)
}

// RevokeAll takes a role out of every list, and removes its default privileges.
func (e Editor) RevokeAll(a Authority, role types.OID) error {
	for _, naming := range e.Snapshot().GrantsNaming(role) {
		g, err := e.LockGrants(naming.Kind, naming.Holder, naming.Creator)
		if err != nil {
			return err
		}
		switch rules := a.Rules(OwnerOf(e.Snapshot().Object(g.Holder))); {
		case g.OID == 0 || g.Creator == 0 && rules.Owner == role:
			continue
		case g.Creator == role:
			g.List = nil
		case g.Creator != 0:
			g.SetDefault(a.Rules(g.Creator).RevokeAll(g.List, role))
		default:
			g = g.mapped(func(list acl.List) acl.List { return rules.RevokeAll(list, role) })
		}
		if err := e.PutGrants(g); err != nil {
			return err
		}
	}
	return nil
}

// grantsHeldBy returns an object's grants and, of a schema, the default privileges in it.
func (s *Snapshot) grantsHeldBy(holder types.OID) (held []*Grants) {
	for n, oid := range s.names.from(name{class: grantsClass, schema: holder}) {
		if n.class != grantsClass || n.schema != holder {
			break
		}
		held = append(held, byOID[*Grants](s, oid))
	}
	return held
}

func (e Editor) eraseGrants(holder Object) error {
	s := e.Snapshot()
	held := s.grantsHeldBy(holder.ID())
	if extension, ok := holder.(*Extension); ok {
		for _, member := range s.Members(extension) {
			held = append(held, s.grantsHeldBy(member.ID())...)
		}
		for _, member := range extension.Types() {
			held = append(held, s.grantsHeldBy(member.OID)...)
		}
	}
	for _, g := range held {
		if err := e.erase(g.OID); err != nil {
			return err
		}
	}
	return nil
}

// adjustGrants follows the Put of an object, which replaced old unless that is nil.
func (e Editor) adjustGrants(object, old Object) error {
	if old == nil {
		return e.applyDefaults(object)
	}
	from, to := OwnerOf(old), OwnerOf(object)
	relation, _ := object.(*Relation)
	isDropped := func(attnum int16, _ acl.List) bool { return attnum > 0 && relation.Columns[attnum-1].Dropped }
	for _, held := range e.Snapshot().grantsHeldBy(object.ID()) {
		columns := maps.Clone(held.Columns)
		if maps.DeleteFunc(columns, isDropped); held.Creator != 0 || from == to && len(columns) == len(held.Columns) {
			continue
		}
		g, err := e.LockGrants(held.Kind, held.Holder, 0)
		if err != nil {
			return err
		}
		maps.DeleteFunc(g.Columns, isDropped)
		if err := e.PutGrants(g.mapped(func(list acl.List) acl.List { return list.Moved(from, to) })); err != nil {
			return err
		}
	}
	return nil
}

// applyDefaults gives a new object its owner's default privileges.
func (e Editor) applyDefaults(object Object) error {
	of, s := SecurableOf(object), e.Snapshot()
	if schema, ok := object.(*Schema); of.Kind == 0 || ok && schema.IsTemporary() {
		return nil
	}
	initial := acl.Default(of.Kind, of.Owner).Sorted()
	list := initial
	if everywhere := s.DefaultGrants(of.Kind, 0, of.Owner); everywhere != nil {
		list = everywhere.List
	}
	if local := s.DefaultGrants(of.Kind, object.name().schema, of.Owner); local != nil {
		list = list.With(local.List...).Sorted()
	}
	if slices.Equal(list, initial) {
		return nil
	}
	return e.PutGrants(&Grants{Kind: of.Kind, Holder: of.OID, List: list})
}

package acl

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// Public is the grantee that stands for every role.
const Public types.OID = 0

// Item is what one role has granted to another.
type Item struct {
	Grantee, Grantor types.OID
	Privileges       Privileges
	Grantable        Privileges `json:",omitempty"`
}

// Encode returns the item as a value of type aclitem.
func (item Item) Encode() string {
	return types.ACLItem{Grantee: item.Grantee, Grantor: item.Grantor, Privileges: uint32(item.Privileges), Grantable: uint32(item.Grantable)}.Encode()
}

// Decode reads a value of type aclitem.
func Decode(data string) Item {
	item := types.DecodeACLItem(data)
	return Item{item.Grantee, item.Grantor, Privileges(item.Privileges), Privileges(item.Grantable)}
}

// List is an access control list. An empty one allows nothing; where it is stored, nil stands for the default.
type List []Item

// Default returns the list of a new object.
func Default(kind Kind, owner types.OID) List {
	if kind == Column {
		return List{}
	}
	return List{}.With(Item{Grantee: Public, Grantor: owner, Privileges: kind.Public()}, Item{Grantee: owner, Grantor: owner, Privileges: kind.All()})
}

// Held returns what the list gives to PUBLIC and to the roles for which is returns true.
func (l List) Held(owner types.OID, is func(types.OID) bool) (held, grantable Privileges) {
	if is(owner) {
		grantable = Every
	}
	for _, item := range l {
		if item.Grantee == Public || is(item.Grantee) {
			held, grantable = held|item.Privileges, grantable|item.Grantable
		}
	}
	return held, grantable
}

// Names reports whether a role is a grantee or a grantor.
func (l List) Names(role types.OID) bool {
	return slices.ContainsFunc(l, func(item Item) bool { return item.Grantee == role || item.Grantor == role })
}

func (l List) find(like Item) int {
	return slices.IndexFunc(l, func(item Item) bool { return item.Grantee == like.Grantee && item.Grantor == like.Grantor })
}

// With adds privileges and grant options. The result is not nil.
func (l List) With(items ...Item) List {
	l = append(List{}, l...)
	for _, item := range items {
		if i := l.find(item); i >= 0 {
			l[i].Privileges |= item.Privileges
			l[i].Grantable |= item.Grantable
		} else if item.Privileges != 0 {
			l = append(l, item)
		}
	}
	return l
}

// Sorted returns the list in the order of its grantees' OIDs.
func (l List) Sorted() List {
	l = slices.Clone(l)
	slices.SortFunc(l, func(a, b Item) int {
		return cmp.Or(cmp.Compare(a.Grantee, b.Grantee), cmp.Compare(a.Grantor, b.Grantor))
	})
	return l
}

// Moved returns the list with a new owner in place of the old.
func (l List) Moved(from, to types.OID) List {
	if l == nil {
		return nil
	}
	moved := slices.Clone(l)
	for i := range moved {
		for _, role := range []*types.OID{&moved[i].Grantee, &moved[i].Grantor} {
			if *role == from {
				*role = to
			}
		}
	}
	return List{}.With(moved...)
}

// Rules is what changing an object's list depends on.
type Rules struct {
	Owner types.OID
	// Inherits reports whether a member has a role's privileges.
	Inherits func(member, role types.OID) bool
}

func (r Rules) grantable(l List, member types.OID) Privileges {
	_, grantable := l.Held(r.Owner, func(role types.OID) bool { return r.Inherits(member, role) })
	return grantable
}

// Grant adds an item, unless the grantor owes its grant options to the grantee.
func (r Rules) Grant(l List, item Item) (List, error) {
	if item.Grantable != 0 && item.Grantee == Public {
		return nil, pgerr.New(pgerr.InvalidGrantOperation, "grant options can only be granted to roles")
	}
	if item.Grantable != 0 && item.Grantor != r.Owner {
		without := l
		for _, held := range l {
			if held.Grantee == item.Grantee {
				without, _ = r.Revoke(without, held)
			}
		}
		if item.Grantable&^r.grantable(without, item.Grantor) != 0 {
			return nil, pgerr.New(pgerr.InvalidGrantOperation, "grant options cannot be granted back to your own grantor")
		}
	}
	return l.With(item), nil
}

// Revoke takes away an item's privileges and grant options, and then whatever was granted by means of those.
// It reports whether there was any of that.
func (r Rules) Revoke(l List, revoked Item) (_ List, cascaded bool) {
	l = append(List{}, l...)
	for pending := []Item{revoked}; len(pending) > 0; pending = pending[1:] {
		item := pending[0]
		i := l.find(item)
		if i < 0 {
			continue
		}
		lost := l[i].Grantable & (item.Privileges | item.Grantable)
		l[i].Grantable &^= lost
		if l[i].Privileges &^= item.Privileges; l[i].Privileges == 0 {
			l = slices.Delete(l, i, i+1)
		}
		if lost != 0 {
			lost &^= r.grantable(l, item.Grantee)
		}
		for _, given := range l {
			if given.Grantor == item.Grantee && given.Privileges&lost != 0 {
				pending, cascaded = append(pending, Item{Grantee: given.Grantee, Grantor: given.Grantor, Privileges: lost}), true
			}
		}
	}
	return l, cascaded
}

// RevokeAll takes away all that a role was granted or has granted.
func (r Rules) RevokeAll(l List, role types.OID) List {
	for _, item := range l {
		if item.Grantee == role || item.Grantor == role {
			l, _ = r.Revoke(l, item)
		}
	}
	return l
}

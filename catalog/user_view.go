package catalog

import (
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// actor is what a session's Tx knows of its current user.
type actor struct {
	values   **settings.Values // nil if it has no session
	shared   *Tx
	database types.OID
	last     atomic.Pointer[ownView]
}

// ActFor makes the snapshots follow the current user of a session, whose settings are in *values.
func (tx *Tx) ActFor(values **settings.Values, shared *Tx, database types.OID) {
	tx.actor.values, tx.actor.shared, tx.actor.database = values, shared, database
}

// userView returns a snapshot as a user other than SuperuserOID sees it. It is another pointer for each user and
// each change to roles, so what was found to hold, or to be allowed, is then checked again.
func (tx *Tx) userView(s *Snapshot) *Snapshot {
	a := &tx.actor
	user := Authority{Shared: a.shared.Snapshot(), Role: (*a.values).Users.Current, Database: a.database}
	v := a.last.Load()
	if v == nil || v.of != s || v.user != user {
		v = &ownView{*s, s}
		if v.user = user; s == tx.catalog.root.Load() && !a.shared.Dirty() {
			v = tx.catalog.users.intern(v)
		}
		a.last.Store(v)
	}
	return &v.Snapshot
}

// userViews lets the sessions of one user share a view of the committed catalog, and so what they have checked in it.
type userViews struct {
	mutex      sync.Mutex
	of, shared *Snapshot
	byRole     map[types.OID]*ownView
}

func (u *userViews) intern(v *ownView) *ownView {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.of != v.of || u.shared != v.user.Shared {
		u.of, u.shared, u.byRole = v.of, v.user.Shared, map[types.OID]*ownView{}
	}
	if u.byRole[v.user.Role] == nil {
		u.byRole[v.user.Role] = v
	}
	return u.byRole[v.user.Role]
}

// IsSeenBy reports whether the snapshot is the view of that user, with those roles.
func (s *Snapshot) IsSeenBy(user Authority) bool { return s.user == user }

// MayUse reports whether the snapshot's user may look names up in a schema.
func (s *Snapshot) MayUse(schema *Schema) bool {
	return s.user.Shared == nil || s.user.Has(s, SecurableOf(schema), acl.Usage)
}

// CheckQualifier refuses a name whose schema exists but is closed to the snapshot's user.
func (s *Snapshot) CheckQualifier(qualifier string) error {
	if s.user.Shared == nil || qualifier == "" {
		return nil
	}
	if schema := s.SchemaByName(qualifier); schema != nil && !s.MayUse(schema) {
		return SecurableOf(schema).Denied()
	}
	return nil
}

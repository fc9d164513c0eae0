package catalog

import (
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

// view returns a snapshot as the current user sees it. Unless that is SuperuserOID, it is another pointer for each user and
// each change to roles, so what was found to hold, or to be allowed, is then checked again.
func (a *actor) view(s *Snapshot) *Snapshot {
	if a.values == nil || (*a.values).Users.Current == SuperuserOID {
		return s
	}
	user := Authority{Shared: a.shared.Snapshot(), Role: (*a.values).Users.Current, Database: a.database}
	v := a.last.Load()
	if v == nil || v.of != s || v.user != user {
		v = &ownView{*s, s}
		v.user = user
		a.last.Store(v)
	}
	return &v.Snapshot
}

// IsSeenBy reports whether the snapshot is one that a role, not SuperuserOID, has to itself.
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

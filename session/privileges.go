package session

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/session/plpgsql"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// authorityOf is Authority for a frame's user.
func (s *Session) authorityOf(user types.OID) catalog.Authority {
	return catalog.Authority{Shared: s.SharedCatalog(), Role: user, Database: s.database.oid}
}

// checkNeeds comes before each execution of a binding.
func (s *Session) checkNeeds(b *binding, user types.OID, snapshot *catalog.Snapshot) error {
	if user == catalog.SuperuserOID && !b.Needs.Delegated {
		return nil
	}
	authority := s.authorityOf(user)
	own := snapshot.IsSeenBy(authority)
	if own && b.allowedIn.Load() == snapshot {
		return nil
	}
	err := b.Needs.Check(authority, snapshot)
	if own && err == nil {
		b.allowedIn.Store(snapshot)
	}
	return err
}

// planOnce checks a statement's needs, and makes a plan for one execution.
func (s *Session) planOnce(bound *query.Statement, f *frame) (*readyPlan, error) {
	if err := bound.Needs.Check(s.Authority(), s.Catalog()); err != nil {
		return nil, err
	}
	return s.plan(bound, f)
}

// checkExecute covers the calls that are in no statement's needs: those of COPY, of DDL, and of the
// constraints of a table that is written on another's account.
func (c *caller) checkExecute(f *expr.Func) error {
	s, inQuery := c.session, c.frame.hasSnapshot() && !c.interprets
	var user types.OID
	if inQuery { // As whom it started.
		user = c.frame.Settings.Users.Current
	} else {
		user = s.settings.Users.Current
	}
	if user == catalog.SuperuserOID {
		return nil
	}
	snapshot := c.frame.Catalog
	if !inQuery {
		snapshot = s.Catalog()
	}
	return s.authorityOf(user).Require(snapshot, catalog.SecurableOf(f.Routine.Function), acl.Execute)
}

// ActAs changes the frame's user too, since the calls of its statement go by that.
func (c *caller) ActAs(role types.OID, why settings.Confinement, do func() error) error {
	s, f := c.session, c.frame
	return s.ActAs(role, why, func() error {
		defer func(before *settings.Values) { f.Settings = before }(f.Settings)
		f.Settings = f.Settings.WithUsers(s.settings.Users)
		return do()
	})
}

func (h *host) CheckNeeds(query plpgsql.Query) error {
	s := h.session
	return s.checkNeeds(query.(*nestedQuery).bound, s.settings.Users.Current, s.Catalog())
}

package session

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/settings"
)

// Authority returns what the current user may do.
func (s *Session) Authority() catalog.Authority {
	return catalog.Authority{Shared: s.SharedCatalog(), Role: s.settings.Users.Current, Database: s.database.oid}
}

// loggedInAs returns the values with which a role's session starts.
func loggedInAs(role *catalog.Role, values *settings.Values) *settings.Values {
	return values.WithUsers(settings.Users{Session: role.OID, Current: role.OID, CurrentName: role.Name})
}

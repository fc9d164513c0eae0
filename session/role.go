package session

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// Authority returns what the current user may do.
func (s *Session) Authority() catalog.Authority {
	return catalog.Authority{Shared: s.SharedCatalog(), Role: s.settings.Users.Current, Database: s.database.oid}
}

// loggedInAs returns the values with which a role's session starts.
func loggedInAs(role *catalog.Role, values *settings.Values) *settings.Values {
	if role.OID == catalog.SuperuserOID {
		return values
	}
	return values.WithSessionUser(userOf(role))
}

// checkSettingsOf refuses what a client has asked for at start-up but could not SET.
func checkSettingsOf(login Login, by catalog.Authority) error {
	for _, p := range login.Settings {
		setting, err := settings.Lookup(p.Name)
		if err != nil {
			return err
		}
		if setting.Name == settings.SessionUserSetting {
			return pgerr.Unsupported("%s as a start-up parameter", setting.Name)
		}
		if err := by.CheckSetting(setting); err != nil {
			return err
		}
	}
	return nil
}

// startingRole gives effect to the setting "role" in the values with which a session starts.
func startingRole(by catalog.Authority, v *settings.Values) (*settings.Values, error) {
	if name, _ := v.Show(settings.RoleSetting); name != settings.NoRole { // It exists.
		return withRole(by, v, name)
	}
	return v, nil
}

// withRole is SET ROLE, by the session's user.
func withRole(by catalog.Authority, v *settings.Values, name string) (*settings.Values, error) {
	switch role := by.Shared.RoleByName(name); {
	case name == settings.NoRole:
		return v.WithRole(userOf(by.Attributes()), false), nil
	case role == nil:
		return nil, errNoSuchUser(name)
	case !by.CanSetRole(role.OID):
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set role "%s"`, name)
	default:
		return v.WithRole(userOf(role), true), nil
	}
}

func errNoSuchUser(name string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `role "%s" does not exist`, name)
}

func userOf(role *catalog.Role) settings.Role {
	return settings.Role{OID: role.OID, Name: role.Name, Superuser: role.Superuser}
}

// setUser is SET ROLE or SET SESSION AUTHORIZATION.
func (s *Session) setUser(name, value string, local bool) error {
	switch s.settings.Users.Confinement {
	case settings.InDefiner:
		return pgerr.New(pgerr.InsufficientPrivilege, `cannot set parameter "%s" within security-definer function`, name)
	case settings.Restricted:
		return pgerr.New(pgerr.InsufficientPrivilege, `cannot set parameter "%s" within security-restricted operation`, name)
	}
	next, err := s.withUser(s.settings, name, value)
	switch {
	case err != nil:
		return err
	case local:
	case s.lasting == s.settings:
		s.lasting = next
	default: // The session's user may itself be a local one, who alone may take the role.
		lasting, err := s.withUser(s.lasting, name, value)
		if err != nil {
			return err
		}
		s.lasting = lasting
	}
	s.settings = next
	return nil
}

func (s *Session) withUser(v *settings.Values, name, value string) (*settings.Values, error) {
	if name == settings.RoleSetting {
		return withRole(s.Authority().As(v.Users.Session), v, value)
	}
	authenticated := s.Authority().As(s.presence.process.Role)
	role := authenticated.Shared.RoleByName(value)
	if value == s.identity.User { // It may have been renamed since.
		role = authenticated.Attributes()
	}
	switch {
	case role == nil:
		return nil, errNoSuchUser(value)
	case role.OID != authenticated.Role && !authenticated.Superuser():
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set session authorization "%s"`, value)
	}
	return v.WithSessionUser(userOf(role)), nil
}

// followRename keeps "$user" in step with a role that another session has renamed.
func (s *Session) followRename() {
	users := s.settings.Users
	if role := s.SharedCatalog().Role(users.Current); role != nil && role.Name != users.CurrentName && s.lasting == s.settings {
		users.CurrentName = role.Name
		s.settings = s.settings.WithUsers(users)
		s.lasting = s.settings
	}
}

// A confinement is the last change of user that ActAs made, which a function that is called for each row repeats.
type confinement struct{ from, to *settings.Values }

// ActAs runs do as another role. What a restricted operation sets is undone when it ends.
func (s *Session) ActAs(role types.OID, why settings.Confinement, do func() error) error {
	before, lasting, users := s.settings, s.lasting, s.settings.Users
	users.Current, users.CurrentName, users.Confinement = role, s.SharedCatalog().RoleName(role), max(why, users.Confinement)
	if s.confined.from != before || s.confined.to.Users != users {
		s.confined = confinement{before, before.WithUsers(users)}
	}
	during := s.confined.to
	s.settings = during
	defer func() {
		switch {
		case why == settings.Restricted:
			s.settings, s.lasting = before, lasting
		case s.settings == during:
			s.settings = before
		default:
			s.settings = s.settings.WithUsers(before.Users)
		}
	}()
	if why != settings.Restricted {
		return do()
	}
	queued := s.deferred.Savepoint()
	if err := do(); err != nil || !s.deferred.DueSince(queued) {
		return err
	}
	return errRestricted("fire deferred trigger") // It would run as the session's user.
}

// inFunction runs do as the body of a function: as its owner if it says so, and with its SET clauses.
func (s *Session) inFunction(f *catalog.Function, do func() error) error {
	if !f.SecurityDefiner {
		return s.withSettings(f.Settings, do)
	}
	return s.ActAs(catalog.OwnerOf(f), settings.InDefiner, func() error { return s.withSettings(f.Settings, do) })
}

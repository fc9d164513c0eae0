package session

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/ddl"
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
	by, authenticated := s.Authority().As(v.Users.Session), s.initial.Users.Session
	if name == settings.RoleSetting && value == settings.NoRole {
		return v.WithRole(userOf(by.Attributes()), false), nil
	}
	role := by.Shared.RoleByName(value)
	if name == settings.SessionUserSetting && value == s.identity.User { // It may have been renamed since.
		role = by.As(authenticated).Attributes()
	}
	switch {
	case role == nil:
		return nil, pgerr.New(pgerr.InvalidParameterValue, `role "%s" does not exist`, value)
	case name == settings.RoleSetting && !by.CanSetRole(role.OID):
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set role "%s"`, value)
	case name == settings.RoleSetting:
		return v.WithRole(userOf(role), true), nil
	case role.OID != authenticated && !by.As(authenticated).Superuser():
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
	queued := s.deferred.Queued()
	if err := do(); err != nil || s.deferred.Queued() <= queued {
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

func errRestricted(action string) error {
	return pgerr.New(pgerr.InsufficientPrivilege, "cannot %s within security-restricted operation", action)
}

// permit decides whether the current user may begin a utility statement.
func (s *Session) permit(node *pg_query.Node) error {
	if s.settings.Users.Confinement == settings.Restricted {
		if err := checkLeavesNothing(node); err != nil {
			return err
		}
	}
	switch by, copying := s.Authority(), node.GetCopyStmt(); {
	case by.Superuser():
		return nil
	case node.GetCheckPointStmt() != nil && !by.HasPrivilegesOf(catalog.CheckpointRole):
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to execute CHECKPOINT command").
			WithDetail(`Only roles with privileges of the "pg_checkpoint" role may execute this command.`)
	case copying.GetFilename() != "" || copying.GetIsProgram():
		return errCopiesFile(copying)
	default:
		return ddl.Admit(by, node)
	}
}

func errCopiesFile(stmt *pg_query.CopyStmt) error {
	what := "to a file"
	if stmt.IsProgram {
		what = "to or from an external program"
	} else if stmt.IsFrom {
		what = "from a file"
	}
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to COPY %s", what).
		WithDetail("Only roles with the SUPERUSER attribute may COPY %s.", what).
		WithHint(`Anyone can COPY to stdout or from stdin. psql's \copy command also works for anyone.`)
}

// checkLeavesNothing refuses the statements by which a restricted operation could change what the session does later.
func checkLeavesNothing(node *pg_query.Node) error {
	switch n := node.GetNode().(type) {
	case *pg_query.Node_PrepareStmt, *pg_query.Node_DeallocateStmt, *pg_query.Node_ListenStmt, *pg_query.Node_UnlistenStmt,
		*pg_query.Node_DiscardStmt, *pg_query.Node_ClosePortalStmt:
		return errRestricted("execute " + ddl.CommandWords(node))
	case *pg_query.Node_DeclareCursorStmt:
		if n.DeclareCursorStmt.Options&holdCursor != 0 {
			return errRestricted("create a cursor WITH HOLD")
		}
	}
	return nil
}

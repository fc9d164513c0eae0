package settings

import (
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// UserOID is the role that User names.
const UserOID types.OID = 10

// Users says whom a session acts as. It is among the Values since it rolls back as they do, and binding depends on it.
type Users struct {
	Session     types.OID // session_user
	Chosen      types.OID // by SET ROLE, or else Session
	Current     types.OID // current_user, whose privileges are checked
	CurrentName string    // what "$user" means
	Confinement Confinement
}

// Confinement says why the current user is not the one that the session chose.
type Confinement uint8

// The confinements, the strictest last.
const (
	Unconfined Confinement = iota
	// InDefiner is for the call of a SECURITY DEFINER function and the action of a foreign key.
	InDefiner
	// Restricted is a security-restricted operation: an owner's code must leave nothing in another's session.
	Restricted
)

// WithUsers returns the values for a session that acts as others.
func (v *Values) WithUsers(users Users) *Values {
	if v.Users == users {
		return v
	}
	next := *v
	if next.Users = users; users.Current != v.Users.Current || users.CurrentName != v.Users.CurrentName {
		_, _ = assignSearchPath(&next, byName()["search_path"].Raw(v)) // It has been checked.
		next.planKey = next.encodePlanKey()
	}
	return &next
}

// The settings that name a session's users, and the value of the first when the session's user is the current one.
const (
	RoleSetting        = "role"
	SessionUserSetting = "session_authorization"
	NoRole             = "none"
)

// NamesUser reports whether the setting is one of those. Only a session can check them, and RESET ALL leaves them alone.
func (s *Setting) NamesUser() bool { return s.Name == RoleSetting || s.Name == SessionUserSetting }

// Role is what the settings show of a user.
type Role struct {
	OID       types.OID
	Name      string
	Superuser bool
}

// WithSessionUser returns the values after SET SESSION AUTHORIZATION.
func (v *Values) WithSessionUser(role Role) *Values {
	next := v.WithRole(role, false)
	next.Users.Session = role.OID
	next.record(SessionUserSetting, assignment{value: role.Name})
	return next
}

// WithRole returns the values after SET ROLE, of the session's user unless the role is named.
func (v *Values) WithRole(role Role, named bool) *Values {
	next := *v.WithUsers(Users{Session: v.Users.Session, Chosen: role.OID, Current: role.OID, CurrentName: role.Name})
	if !named {
		role.Name = NoRole
	}
	next.record(RoleSetting, assignment{value: role.Name})
	next.record("is_superuser", assignment{value: FormatBool(role.Superuser)})
	return &next
}

// OnStandby returns the values with in_hot_standby set.
func (v *Values) OnStandby(on bool) *Values {
	next := *v
	next.record("in_hot_standby", assignment{value: FormatBool(on)})
	return &next
}

func assignSelfGrant(v *Values, value string) (string, error) {
	options, ok := SplitIdentifiers(value)
	if !ok {
		return "", errInvalidValue("createrole_self_grant", value).WithDetail("List syntax is invalid.")
	}
	if i := slices.IndexFunc(options, func(option string) bool { return option != "set" && option != "inherit" }); i >= 0 {
		return "", errInvalidValue("createrole_self_grant", value).WithDetail(`Unrecognized key word: "%s".`, options[i])
	}
	v.CreateRoleSelfGrant = options
	return value, nil
}

package settings

import (
	"github.com/pgcalf/pgcalf/types"
)

// UserOID is the role that User names.
const UserOID types.OID = 10

// Users says whom a session acts as. It is among the Values since it rolls back as they do, and binding depends on it.
type Users struct {
	Session     types.OID // session_user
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

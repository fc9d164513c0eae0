package catalog

import (
	"iter"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// Authority says what a role may do in a database, as of one snapshot of the shared catalog.
type Authority struct {
	Shared         *Snapshot
	Role, Database types.OID
}

// As returns the authority of another role.
func (a Authority) As(role types.OID) Authority {
	a.Role = role
	return a
}

// Superuser reports whether the role passes every check.
func (a Authority) Superuser() bool { return a.Role == SuperuserOID || a.Attributes().Superuser }

// Attributes returns the role's row. One that has been dropped has no attribute.
func (a Authority) Attributes() *Role {
	if role := a.Shared.Role(a.Role); role != nil {
		return role
	}
	return &Role{OID: a.Role}
}

// Owns reports whether the role may act as an object's owner.
func (a Authority) Owns(object Object) bool { return a.HasPrivilegesOf(OwnerOf(object)) }

// HasPrivilegesOf reports whether the role can use another's privileges without SET ROLE.
func (a Authority) HasPrivilegesOf(role types.OID) bool {
	return a.Role == role || a.Superuser() || a.reaches(role, inherits)
}

// CanSetRole reports whether the role may become another.
func (a Authority) CanSetRole(role types.OID) bool {
	return a.Role == role || a.Superuser() || a.reaches(role, func(m *Membership) bool { return m.Set })
}

// IsMember reports whether the role is in another, by grants with any options.
func (a Authority) IsMember(role types.OID) bool { return a.Superuser() || a.WasGranted(role) }

// WasGranted is IsMember with no exception for a superuser.
func (a Authority) WasGranted(role types.OID) bool { return a.reaches(role, anyOptions) }

// IsAdmin reports whether the role, or one that it is in, has the ADMIN option on another.
func (a Authority) IsAdmin(role types.OID) bool {
	return a.Superuser() || a.admin(role, anyOptions) != 0
}

// NearestAdmin returns the first of Inherited that has the ADMIN option on a role, or 0.
func (a Authority) NearestAdmin(role types.OID) types.OID { return a.admin(role, inherits) }

// Inherited yields the role and those whose privileges it has been granted, the nearest first.
func (a Authority) Inherited() iter.Seq[types.OID] { return a.walk(inherits) }

// CheckSignal refuses to cancel a query or terminate a process of another role. That is 0 for background work.
func (a Authority) CheckSignal(of types.OID, verb, noun string) error {
	refusal, whose := pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s %s", verb, noun), "canceled"
	if verb == "terminate" {
		whose = "terminated"
	}
	switch {
	case a.Superuser():
	case of == 0 || a.As(of).Superuser():
		return refusal.WithDetail("Only roles with the SUPERUSER attribute may %s %s of roles with the SUPERUSER attribute.",
			verb, map[string]string{"query": "queries", "process": "processes"}[noun])
	case !a.HasPrivilegesOf(of) && !a.HasPrivilegesOf(SignalBackendRole):
		return refusal.WithDetail(`Only roles with privileges of the role whose %s is being %s or with privileges of the "pg_signal_backend" role may %s this %[1]s.`, noun, whose, verb)
	}
	return nil
}

// CheckSetting refuses to change a setting that is for superusers.
func (a Authority) CheckSetting(setting *settings.Setting) error {
	if a.Superuser() || setting.Context != settings.PerSession || !setting.SuperuserOnly() {
		return nil
	}
	return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set parameter "%s"`, setting.Name)
}

// SeesActivityOf reports whether the role may see what another's sessions are doing.
func (a Authority) SeesActivityOf(role types.OID) bool {
	return a.HasPrivilegesOf(role) || a.HasPrivilegesOf(ReadAllStatsRole)
}

func inherits(m *Membership) bool { return m.Inherit }
func anyOptions(*Membership) bool { return true }

func (a Authority) admin(role types.OID, follow func(*Membership) bool) types.OID {
	if a.Role == role {
		return 0
	}
	for holder := range a.walk(follow) {
		for m := range a.Shared.MembershipsOf(holder) {
			if m.Role == role && m.Admin {
				return holder
			}
		}
	}
	return 0
}

func (a Authority) reaches(role types.OID, follow func(*Membership) bool) bool {
	for reached := range a.walk(follow) {
		if reached == role {
			return true
		}
	}
	return false
}

// walk goes breadth first through the grants that follow accepts.
func (a Authority) walk(follow func(*Membership) bool) iter.Seq[types.OID] {
	return func(yield func(types.OID) bool) {
		queue, seen := append(make([]types.OID, 0, 8), a.Role), map[types.OID]bool{a.Role: true}
		database := a.Shared.Database(a.Database)
		for i := 0; i < len(queue) && yield(queue[i]); i++ {
			for m := range a.Shared.MembershipsOf(queue[i]) {
				if follow(m) && !seen[m.Role] {
					queue, seen[m.Role] = append(queue, m.Role), true
				}
			}
			if database != nil && database.Owner == queue[i] && !seen[DatabaseOwnerOID] {
				queue, seen[DatabaseOwnerOID] = append(queue, DatabaseOwnerOID), true
			}
		}
	}
}

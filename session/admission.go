package session

import (
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// Role returns the role that a client names, or nil.
func (in *Instance) Role(name string) *catalog.Role {
	return in.shared.Snapshot().RoleByName(catalog.ClipName(name, catalog.MaxNameLength))
}

// ErrPassword is the one error for every reason that a password does not let a user in.
func ErrPassword(user string) error {
	return pgerr.New(pgerr.InvalidPassword, `password authentication failed for user "%s"`, user)
}

// Expired reports whether a role's password is past VALID UNTIL.
func Expired(role *catalog.Role) bool {
	return role.ValidUntil != nil && *role.ValidUntil < int64(datetime.FromTime(time.Now()))
}

// roleFor returns the role of a login, if it is still what the client was authenticated as.
func (in *Instance) roleFor(login Login) (*catalog.Role, error) {
	switch role := in.Role(login.User); {
	case role == nil:
		return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, `role "%s" does not exist`, login.User)
	case login.Authenticated != nil && (role.OID != login.Authenticated.OID || role.Password != login.Authenticated.Password):
		return nil, ErrPassword(login.User)
	case !role.Login:
		return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, `role "%s" is not permitted to log in`, login.User)
	default:
		return role, nil
	}
}

// places counts the sessions against their limits. The instance's mutex guards it.
type places struct {
	total   int
	senders int               // which count against nothing else
	byOID   map[types.OID]int // of each role and each database, which share the OIDs of one catalog
}

// takePlace lets a role's session into the database that it has entered, and returns what gives the place back.
func (in *Instance) takePlace(role *catalog.Role, database types.OID, mode ReplicationMode) (leave func(), err error) {
	shared, limits := in.shared.Snapshot(), in.config.Settings
	listed := shared.Database(database)
	authority := catalog.Authority{Shared: shared, Role: role.OID, Database: database}
	if mode != PhysicalReplication && !authority.Superuser() && !authority.Has(shared, catalog.SecurableOf(listed), acl.Connect) {
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied for database "%s"`, listed.Name).
			WithDetail("User does not have CONNECT privilege.")
	}
	if mode != NoReplication {
		return in.takeSenderPlace()
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	p := &in.places
	full := func(oid types.OID, limit int32) bool { return limit >= 0 && p.byOID[oid] >= int(limit) }
	switch {
	case p.total >= limits.MaxConnections:
		return nil, ErrTooManyClients()
	case authority.Superuser():
	case p.total >= limits.MaxConnections-limits.SuperuserReservedConnections:
		return nil, pgerr.New(pgerr.TooManyConnections, "remaining connection slots are reserved for roles with the SUPERUSER attribute")
	case full(role.OID, role.ConnectionLimit):
		return nil, pgerr.New(pgerr.TooManyConnections, `too many connections for role "%s"`, role.Name)
	case full(database, listed.ConnectionLimit):
		return nil, pgerr.New(pgerr.TooManyConnections, `too many connections for database "%s"`, listed.Name)
	}
	p.add(1, role.OID, database)
	return func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		p.add(-1, role.OID, database)
	}, nil
}

func (p *places) add(n int, oids ...types.OID) {
	if p.total += n; p.byOID == nil {
		p.byOID = map[types.OID]int{}
	}
	for _, oid := range oids {
		if p.byOID[oid] += n; p.byOID[oid] == 0 {
			delete(p.byOID, oid)
		}
	}
}

// ErrTooManyClients is the error of a server that is full.
func ErrTooManyClients() error {
	return pgerr.New(pgerr.TooManyConnections, "sorry, too many clients already")
}

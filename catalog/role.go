package catalog

import (
	"hash/fnv"
	"iter"
	"strconv"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// The OIDs of the predefined roles, besides DatabaseOwnerOID.
const (
	MonitorRole                types.OID = 3373
	ReadAllSettingsRole        types.OID = 3374
	ReadAllStatsRole           types.OID = 3375
	StatScanTablesRole         types.OID = 3377
	SignalBackendRole          types.OID = 4200
	CheckpointRole             types.OID = 4544
	UseReservedConnectionsRole types.OID = 4550
	ReadServerFilesRole        types.OID = 4569
	WriteServerFilesRole       types.OID = 4570
	ExecuteServerProgramRole   types.OID = 4571
	ReadAllDataRole            types.OID = 6181
	WriteAllDataRole           types.OID = 6182
	CreateSubscriptionRole     types.OID = 6304
)

// Role is an object of the shared catalog. The role SuperuserOID is always a superuser called settings.User.
type Role struct {
	OID  types.OID
	Name string

	Superuser, Inherit, CreateRole, CreateDB, Login, Replication, BypassRLS bool `json:",omitempty"`

	ConnectionLimit int32
	Password        string `json:",omitempty"` // the verifier, as pg_authid shows it
	ValidUntil      *int64 `json:",omitempty"` // a timestamptz
	// Settings has the role's defaults by database. Those under 0 are for all.
	Settings map[types.OID][]Option `json:",omitempty"`
	// EveryonesSettings are those of ALTER ROLE ALL. The role SuperuserOID has them, since it is always there.
	EveryonesSettings []Option `json:",omitempty"`
}

// ID returns the OID.
func (r *Role) ID() types.OID           { return r.OID }
func (r *Role) name() name              { return name{class: roleClass, text: r.Name} }
func (r *Role) references() []types.OID { return nil }

// Membership is a row of pg_auth_members. A member may have been given one role by several grantors.
type Membership struct {
	OID                   types.OID
	Role, Member, Grantor types.OID
	Admin, Inherit, Set   bool `json:",omitempty"`
}

// ID returns the OID.
func (m *Membership) ID() types.OID           { return m.OID }
func (m *Membership) references() []types.OID { return nil }

func (m *Membership) name() name {
	return name{class: membershipClass, schema: m.Member, text: strconv.Itoa(int(m.Role)), table: m.Grantor}
}

func builtinRoles() []Object {
	objects := []Object{&Role{
		OID: SuperuserOID, Name: settings.User, ConnectionLimit: NoConnectionLimit,
		Superuser: true, Inherit: true, CreateRole: true, CreateDB: true, Login: true, Replication: true, BypassRLS: true,
	}}
	for oid, text := range map[types.OID]string{
		DatabaseOwnerOID: "database_owner", ReadAllDataRole: "read_all_data", WriteAllDataRole: "write_all_data", MonitorRole: "monitor",
		ReadAllSettingsRole: "read_all_settings", ReadAllStatsRole: "read_all_stats", StatScanTablesRole: "stat_scan_tables",
		ReadServerFilesRole: "read_server_files", WriteServerFilesRole: "write_server_files", ExecuteServerProgramRole: "execute_server_program",
		SignalBackendRole: "signal_backend", CheckpointRole: "checkpoint", UseReservedConnectionsRole: "use_reserved_connections",
		CreateSubscriptionRole: "create_subscription",
	} {
		objects = append(objects, &Role{OID: oid, Name: "pg_" + text, Inherit: true, ConnectionLimit: NoConnectionLimit})
	}
	for i, role := range []types.OID{ReadAllSettingsRole, ReadAllStatsRole, StatScanTablesRole} {
		objects = append(objects, &Membership{OID: 10226 + types.OID(i), Role: role, Member: MonitorRole, Grantor: SuperuserOID, Inherit: true, Set: true})
	}
	return objects
}

// Role returns the role with that OID.
func (s *Snapshot) Role(oid types.OID) *Role { return byOID[*Role](s, oid) }

// RoleByName returns the role with that name.
func (s *Snapshot) RoleByName(text string) *Role {
	return byName[*Role](s, name{class: roleClass, text: text})
}

// RoleNamed is RoleByName for whichever snapshot is the newest after a wait.
func RoleNamed(text string) func(*Snapshot) *Role {
	return func(s *Snapshot) *Role { return s.RoleByName(text) }
}

// RoleName is pg_get_userbyid.
func (s *Snapshot) RoleName(oid types.OID) string {
	if role := s.Role(oid); role != nil {
		return role.Name
	}
	return "unknown (OID=" + strconv.FormatUint(uint64(oid), 10) + ")"
}

// UndefinedRole is the error for a name that no role has.
func UndefinedRole(name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, name)
}

// Membership returns one grantor's grant of a role to a member.
func (s *Snapshot) Membership(role, member, grantor types.OID) *Membership {
	return byName[*Membership](s, (&Membership{Role: role, Member: member, Grantor: grantor}).name())
}

// MembershipsOf yields the grants of other roles to a member.
func (s *Snapshot) MembershipsOf(member types.OID) iter.Seq[*Membership] {
	return func(yield func(*Membership) bool) {
		for n, oid := range s.names.from(name{class: membershipClass, schema: member}) {
			if n.class != membershipClass || n.schema != member || !yield(byOID[*Membership](s, oid)) {
				return
			}
		}
	}
}

// KeepRole stops other transactions from dropping the role that find returns. It returns its newest version, or nil.
func (e Editor) KeepRole(find func(*Snapshot) *Role) (*Role, error) {
	return lockFound(e, find, func(r *Role) error {
		if Pinned(r.OID) {
			return nil
		}
		return e.lockShared(roleUse, uint64(r.OID), storage.AccessShare)
	})
}

// LockRoleRow is KeepRole for those who Put a role, or change who its members are. They keep out each other.
func (e Editor) LockRoleRow(find func(*Snapshot) *Role) (*Role, error) {
	return lockFound(e, find, func(r *Role) error {
		if err := e.lockShared(roleUse, uint64(r.OID), storage.AccessShare); err != nil {
			return err
		}
		return e.lockShared(roleRow, uint64(r.OID), storage.AccessExclusive)
	})
}

// LockRoleToDrop waits for every transaction that has changed a role or given it anything, unless check refuses.
func (e Editor) LockRoleToDrop(find func(*Snapshot) *Role, check func(*Role) error) (*Role, error) {
	e = e.Guarded(func(object Object) error { return check(object.(*Role)) })
	return lockFound(e, find, func(r *Role) error { return e.lockShared(roleUse, uint64(r.OID), storage.AccessExclusive) })
}

// LockRoleName waits for any transaction that gives a role the name, and fails if one then has it.
func (e Editor) LockRoleName(text string) error {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	err := e.lockShared(roleName, hash.Sum64(), storage.AccessExclusive)
	if err == nil && e.Snapshot().RoleByName(text) != nil {
		return pgerr.New(pgerr.DuplicateObject, `role "%s" already exists`, text)
	}
	return err
}

func (e Editor) lockShared(part, key uint64, mode storage.LockMode) error {
	return e.storage.Lock(e.ctx, storage.LockTag{Kind: storage.LockDatabase, A: part, B: key}, mode)
}

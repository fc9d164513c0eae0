package sysviews

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// roleCatalogs describe the roles and their members. Their privileges keep pg_authid and pg_shadow from other roles.
func roleCatalogs() []definition {
	return []definition{
		declare(catalog.RoleCatalog, "pg_authid", listAuthIDs),
		declare(1261, "pg_auth_members", listMemberships),
		declare(12000, "pg_roles", listRoles),
		declare(12005, "pg_shadow", listShadows),
		declare(12010, "pg_group", listGroups),
		declare(12014, "pg_user", listUsers),
	}
}

func (s *source) roleName(id oid) name { return name(s.databases().RoleName(id)) }

// hiddenPassword is what the views of roles show for any password.
const hiddenPassword = "********"

type pgAuthID struct {
	OID                                                                                         oid
	RolName                                                                                     name
	RolSuper, RolInherit, RolCreateRole, RolCreateDB, RolCanLogin, RolReplication, RolBypassRLS bool
	RolConnLimit                                                                                int32
	RolPassword                                                                                 *string
	RolValidUntil                                                                               *timestamptz
}

func listAuthIDs(s *source, add func(pgAuthID)) {
	for r := range catalog.All[*catalog.Role](s.databases()) {
		add(pgAuthID{r.OID, name(r.Name), r.Superuser, r.Inherit, r.CreateRole, r.CreateDB, r.Login, r.Replication, r.BypassRLS,
			r.ConnectionLimit, nonZero(r.Password), (*timestamptz)(r.ValidUntil)})
	}
}

type pgRoles struct {
	RolName                                                                       name
	RolSuper, RolInherit, RolCreateRole, RolCreateDB, RolCanLogin, RolReplication bool
	RolConnLimit                                                                  int32
	RolPassword                                                                   string
	RolValidUntil                                                                 *timestamptz
	RolBypassRLS                                                                  bool
	RolConfig                                                                     []string
	OID                                                                           oid
}

func listRoles(s *source, add func(pgRoles)) {
	for r := range catalog.All[*catalog.Role](s.databases()) {
		add(pgRoles{name(r.Name), r.Superuser, r.Inherit, r.CreateRole, r.CreateDB, r.Login, r.Replication, r.ConnectionLimit,
			hiddenPassword, (*timestamptz)(r.ValidUntil), r.BypassRLS, roleConfig(r), r.OID})
	}
}

func roleConfig(r *catalog.Role) []string { return assignments(r.Settings[0]) }

type pgUser struct {
	UseName                                      name
	UseSysID                                     oid
	UseCreateDB, UseSuper, UseRepl, UseBypassRLS bool
	Passwd                                       *string
	ValUntil                                     *timestamptz
	UseConfig                                    []string
}

func listShadows(s *source, add func(pgUser)) {
	for r := range catalog.All[*catalog.Role](s.databases()) {
		if r.Login {
			add(pgUser{name(r.Name), r.OID, r.CreateDB, r.Superuser, r.Replication, r.BypassRLS, nonZero(r.Password), (*timestamptz)(r.ValidUntil), roleConfig(r)})
		}
	}
}

func listUsers(s *source, add func(pgUser)) {
	listShadows(s, func(user pgUser) {
		user.Passwd = new(hiddenPassword)
		add(user)
	})
}

type pgGroup struct {
	GroName  name
	GroSysID oid
	GroList  []oid
}

func listGroups(s *source, add func(pgGroup)) {
	members := map[oid][]oid{}
	listMemberships(s, func(m pgAuthMembers) { members[m.RoleID] = append(members[m.RoleID], m.Member) })
	for r := range catalog.All[*catalog.Role](s.databases()) {
		if !r.Login {
			add(pgGroup{name(r.Name), r.OID, append([]oid{}, members[r.OID]...)})
		}
	}
}

type pgAuthMembers struct {
	OID, RoleID, Member, Grantor oid
	AdminOption                  bool `sql:"admin_option"`
	InheritOption                bool `sql:"inherit_option"`
	SetOption                    bool `sql:"set_option"`
}

func listMemberships(s *source, add func(pgAuthMembers)) {
	for m := range catalog.All[*catalog.Membership](s.databases()) {
		add(pgAuthMembers{m.OID, m.Role, m.Member, m.Grantor, m.Admin, m.Inherit, m.Set})
	}
}

func listEnabledRoles(s *source, add func(struct{ RoleName name })) {
	by := s.env.Session.Authority()
	for r := range catalog.All[*catalog.Role](by.Shared) {
		if by.HasPrivilegesOf(r.OID) {
			add(struct{ RoleName name }{name(r.Name)})
		}
	}
}

type applicableRoleRow struct {
	Grantee, RoleName name
	IsGrantable       varchar
}

func listApplicableRoles(s *source, add func(applicableRoleRow)) {
	by := s.env.Session.Authority()
	owner := &catalog.Membership{Role: catalog.DatabaseOwnerOID, Member: by.Shared.Database(by.Database).Owner}
	for _, m := range append(slices.Collect(catalog.All[*catalog.Membership](by.Shared)), owner) {
		if by.HasPrivilegesOf(m.Member) {
			add(applicableRoleRow{s.roleName(m.Member), s.roleName(m.Role), yesIf(m.Admin)})
		}
	}
}

func listAdministrableRoles(s *source, add func(applicableRoleRow)) {
	listApplicableRoles(s, func(row applicableRoleRow) {
		if row.IsGrantable == yesIf(true) {
			add(row)
		}
	})
}

// roleFuncs name the session's users, and tell who is in which role.
func roleFuncs() expr.Family {
	current := func(s *source, _ []types.Value) (types.Value, error) {
		return s.userName(s.env.Session.Settings().Users.Current)
	}
	session := func(s *source, _ []types.Value) (types.Value, error) {
		return s.userName(s.env.Session.Settings().Users.Session)
	}
	byID := func(s *source, args []types.Value) (types.Value, error) {
		return text(string(s.roleName(oidOf(args[0]))))
	}
	funcs := []*expr.Func{
		stable(745, "current_user", current, types.Name),
		stable(710, "getpgusername", current, types.Name),
		stable(746, "session_user", session, types.Name),
		stable(1642, "pg_get_userbyid", byID, types.Name, types.Oid),
	}
	n, o := types.Name, types.Oid
	for i, roles := range [][]*types.Type{{n, n}, {n, o}, {o, n}, {o, o}, {n}, {o}} {
		funcs = append(funcs, stable(2705+oid(i), "pg_has_role", hasRole(roles), types.Bool, append(roles, types.Text)...))
	}
	return expr.Family{Funcs: funcs}
}

// forSuperusers makes f a function that no other role may call.
func forSuperusers(f *expr.Func) *expr.Func {
	kernel := f.Kernel
	f.Kernel = func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		if !env.Session.Authority().Superuser() {
			return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for function %s", f.Name)
		}
		return kernel(env, args, sel, out)
	}
	return f
}

func (s *source) userName(id oid) (types.Value, error) {
	if role := s.databases().Role(id); role != nil {
		return text(role.Name)
	}
	return types.Value{}, pgerr.New(pgerr.UndefinedObject, "invalid role OID: %d", id)
}

// hasRole is pg_has_role for a member, which may be left out, and a role, of these types.
func hasRole(given []*types.Type) body {
	return func(s *source, args []types.Value) (_ types.Value, err error) {
		by := s.env.Session.Authority()
		var role oid
		for i, t := range given {
			if i > 0 {
				by = by.As(role)
			}
			if role = oidOf(args[i]); t == types.Name {
				if role, err = s.names().roleOID(args[i].Str); err != nil {
					return types.Value{}, err
				}
			}
		}
		has := false
		for privilege := range strings.SplitSeq(args[len(given)].Str, ",") {
			privilege = strings.TrimSpace(privilege)
			kind, option, _ := strings.Cut(strings.ToLower(privilege), " with ")
			test := map[string]func(oid) bool{"usage": by.HasPrivilegesOf, "member": by.IsMember, "set": by.CanSetRole}[kind]
			if test == nil || option != "" && option != "admin option" && option != "grant option" {
				return types.Value{}, pgerr.New(pgerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, privilege)
			}
			if option != "" {
				test = by.IsAdmin
			}
			has = has || test(role)
		}
		return boolean(has)
	}
}

func (n names) roleOID(rolname string) (oid, error) {
	if role := n.session.SharedCatalog().RoleByName(rolname); role != nil {
		return role.OID, nil
	}
	return 0, catalog.UndefinedRole(rolname)
}

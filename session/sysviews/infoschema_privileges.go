package sysviews

import (
	"iter"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/types"
)

// The views called role_*_grants differ only in leaving out what was granted to PUBLIC by others.
func informationOnPrivileges() []informationView {
	return []informationView{
		inform(12482, "column_privileges", listColumnPrivileges), inform(12541, "role_column_grants", listColumnPrivileges),
		inform(12550, "routine_privileges", listRoutinePrivileges), inform(12555, "role_routine_grants", listRoutinePrivileges),
		inform(12613, "table_privileges", listTablePrivileges), inform(12618, "role_table_grants", listTablePrivileges),
		inform(12642, "udt_privileges", listTypePrivileges), inform(12647, "role_udt_grants", listTypePrivileges),
		inform(12651, "usage_privileges", listUsagePrivileges), inform(12656, "role_usage_grants", listUsagePrivileges),
	}
}

// mayList reports whether the view of information_schema that is being read shows the current user an object.
func (s *source) mayList(object catalog.Object) bool {
	user := s.env.Session.Authority()
	if user.Owns(object) {
		return true
	}
	of, telling := catalog.SecurableOf(object), acl.Every
	switch s.read.Name {
	case "check_constraints", "constraint_column_usage", "constraint_table_usage", "column_domain_usage", "column_udt_usage", "view_table_usage", "view_column_usage":
		return false
	case "table_constraints", "referential_constraints", "triggers", "triggered_update_columns":
		telling &^= acl.Select
	case "column_privileges", "role_column_grants", "table_privileges", "role_table_grants", "routine_privileges", "role_routine_grants",
		"udt_privileges", "role_udt_grants", "usage_privileges", "role_usage_grants":
		return true // Each grant is judged by itself.
	}
	held, _ := user.Privileges(s.Snapshot, of)
	onColumns, _ := user.AnyColumnPrivileges(s.Snapshot, of)
	return (held|onColumns)&telling != 0
}

func (s *source) mayListColumn(r *catalog.Relation, column int) bool {
	user := s.env.Session.Authority()
	return user.Owns(r) || slices.ContainsFunc(slices.Collect(acl.OfColumns.Each()), func(p acl.Privileges) bool {
		return user.HasOnColumns(s.Snapshot, r, p, catalog.Attnums(column))
	})
}

// listed yields those of some objects that mayList accepts.
func listed[T catalog.Object](s *source, objects iter.Seq[T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		for object := range objects {
			if s.mayList(object) && !yield(object) {
				return
			}
		}
	}
}

type grantRoles struct{ Grantor, Grantee name }
type grantKind struct{ PrivilegeType, IsGrantable varchar }

// eachGrant shows those of some privileges in a list that concern the current user.
func (s *source) eachGrant(list acl.List, owner oid, privileges acl.Privileges, visit func(grantRoles, grantKind)) {
	user := s.env.Session.Authority()
	ofPublicToo := !strings.HasPrefix(s.read.Name, "role_")
	for _, item := range list {
		isPublic := item.Grantee == acl.Public
		if !user.HasPrivilegesOf(item.Grantor) && !user.HasPrivilegesOf(item.Grantee) && (!isPublic || !ofPublicToo) {
			continue
		}
		roles := grantRoles{name(user.Shared.RoleName(item.Grantor)), "PUBLIC"}
		if !isPublic {
			roles.Grantee = name(user.Shared.RoleName(item.Grantee))
		}
		for p := range (item.Privileges & privileges).Each() {
			visit(roles, grantKind{varchar(p.String()), yesIf(item.Grantable&p != 0 || user.As(item.Grantee).HasPrivilegesOf(owner))})
		}
	}
}

func (s *source) eachGrantOn(of catalog.Securable, privileges acl.Privileges, visit func(grantRoles, grantKind)) {
	s.eachGrant(s.ACL(of), of.Owner, privileges, visit)
}

type tablePrivilegeRow struct {
	grantRoles
	Table qualified
	grantKind
	WithHierarchy varchar
}

func listTablePrivileges(s *source, add func(tablePrivilegeRow)) {
	for r := range s.tablesIn("table") {
		s.eachGrantOn(catalog.SecurableOf(r), acl.Every, func(roles grantRoles, kind grantKind) {
			add(tablePrivilegeRow{roles, s.qualifyRelation(r), kind, yesIf(kind.PrivilegeType == "SELECT")})
		})
	}
}

type columnPrivilegeRow struct {
	grantRoles
	Table      qualified
	ColumnName name
	grantKind
}

func listColumnPrivileges(s *source, add func(columnPrivilegeRow)) {
	for r := range s.tablesIn("table") {
		of := catalog.SecurableOf(r)
		for i, column := range r.Columns {
			if !column.Dropped {
				s.eachGrant(s.ACL(of).With(s.ColumnACL(of, attnum(i))...), of.Owner, acl.OfColumns, func(roles grantRoles, kind grantKind) {
					add(columnPrivilegeRow{roles, s.qualifyRelation(r), name(column.Name), kind})
				})
			}
		}
	}
}

type routinePrivilegeRow struct {
	grantRoles
	Specific, Routine qualified
	grantKind
}

func listRoutinePrivileges(s *source, add func(routinePrivilegeRow)) {
	for f := range s.standardRoutines() {
		s.eachGrantOn(catalog.SecurableOf(f), acl.Execute, func(roles grantRoles, kind grantKind) {
			add(routinePrivilegeRow{roles, s.specificName(f), s.qualify(f.Schema, f.Name), kind})
		})
	}
}

type typePrivilegeRow struct {
	grantRoles
	Udt qualified
	grantKind
}

func listTypePrivileges(s *source, add func(typePrivilegeRow)) {
	for r := range s.relationsIn("udt_schema", "udt_name") {
		if t := r.RowType(); t != nil {
			s.eachGrantOn(s.SecurableType(t), acl.Usage, func(roles grantRoles, kind grantKind) {
				add(typePrivilegeRow{roles, s.qualifyRelation(r), grantKind{"TYPE USAGE", kind.IsGrantable}})
			})
		}
	}
}

type usagePrivilegeRow struct {
	grantRoles
	Object     qualified
	ObjectType varchar
	grantKind
}

func listUsagePrivileges(s *source, add func(usagePrivilegeRow)) {
	row := func(schema types.OID, object string, objectType varchar) func(grantRoles, grantKind) {
		return func(roles grantRoles, kind grantKind) {
			add(usagePrivilegeRow{roles, s.qualify(schema, object), objectType, kind})
		}
	}
	for c := range s.Collations() {
		owner := catalog.OwnerOf(c)
		s.eachGrant(acl.List{{Grantee: acl.Public, Grantor: owner, Privileges: acl.Usage}}, owner, acl.Usage, row(c.Schema, c.Name, "COLLATION"))
	}
	for t := range s.definitions("") {
		if t.Domain != nil {
			s.eachGrantOn(catalog.SecurableOf(t), acl.Usage, row(t.Schema, t.Name, "DOMAIN"))
		}
	}
	for r := range s.relationsIn("object_schema", "object_name") {
		if r.Sequence != nil {
			s.eachGrantOn(catalog.SecurableOf(r), acl.Usage, row(r.Schema, r.Name, "SEQUENCE"))
		}
	}
}

package catalog

import (
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/types"
)

// InitialACL returns the list that a built-in object starts with, or nil if that is the default of its kind.
func (of Securable) InitialACL() acl.List {
	if of.OID >= FirstUserOID {
		return nil
	}
	to := func(grantee types.OID, privileges acl.Privileges) acl.Item {
		return acl.Item{Grantee: grantee, Grantor: of.Owner, Privileges: privileges}
	}
	own := to(of.Owner, of.Kind.All())
	switch of.Kind {
	case acl.Schema:
		return acl.List{own, to(acl.Public, acl.Usage)}
	case acl.Database:
		if of.OID != DefaultDatabaseOID {
			return acl.List{to(acl.Public, acl.Connect), own}
		}
	case acl.Table:
		switch of.Name {
		case "pg_authid", "pg_shadow", "pg_statistic", "pg_statistic_ext_data", "pg_hba_file_rules", "pg_ident_file_mappings", "pg_file_settings",
			"pg_config", "pg_user_mapping", "pg_largeobject", "pg_replication_origin_status", "pg_subscription":
			return acl.List{own}
		case "pg_backend_memory_contexts", "pg_shmem_allocations":
			return acl.List{own, to(ReadAllStatsRole, acl.Select)}
		case "pg_settings":
			return acl.List{own, to(acl.Public, acl.Select|acl.Update)}
		}
		return acl.List{own, to(acl.Public, acl.Select)}
	}
	return nil
}

// InitialColumnACLs opens all of pg_subscription but its connection strings. No other built-in starts with any.
func InitialColumnACLs(kind acl.Kind, holder types.OID) map[int16]acl.List {
	if kind != acl.Table || holder != SubscriptionCatalog {
		return nil
	}
	const columns, connInfo = 17, 13
	lists := map[int16]acl.List{}
	for attnum := range int16(columns) {
		lists[attnum+1] = acl.List{{Grantee: acl.Public, Grantor: SuperuserOID, Privileges: acl.Select}}
	}
	delete(lists, connInfo)
	return lists
}

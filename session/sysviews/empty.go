package sysviews

// emptyCatalogs are those that clients read to learn that there is no such object.
func emptyCatalogs() []definition {
	return []definition{
		empty[pgPolicy](3256, "pg_policy"),
	}
}

type pgPolicy struct {
	OID                   oid
	PolName               name
	PolRelID              oid
	PolCmd                char
	PolPermissive         bool
	PolRoles              []oid
	PolQual, PolWithCheck *nodeTree
}

package sysviews

// emptyCatalogs are those that clients read to learn that there is no such object.
func emptyCatalogs() []definition {
	return []definition{
		empty[pgPolicy](3256, "pg_policy"),
		empty[pgPublication](6104, "pg_publication"),
		empty[pgPublicationRel](6106, "pg_publication_rel"),
		empty[pgPublicationNamespace](6237, "pg_publication_namespace"),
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

type pgPublication struct {
	OID                                                                    oid
	PubName                                                                name
	PubOwner                                                               oid
	PubAllTables, PubInsert, PubUpdate, PubDelete, PubTruncate, PubViaRoot bool
}

type pgPublicationRel struct {
	OID, PrPubID, PrRelID oid
	PrQual                *nodeTree
	PrAttrs               *int2vector
}

type pgPublicationNamespace struct {
	OID, PnPubID, PnNspID oid
}

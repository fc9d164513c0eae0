package catalog

// IdentityKind is pg_attribute.attidentity. It is 0 for a column that is no identity column.
type IdentityKind byte

// The kinds of identity column.
const (
	IdentityAlways    IdentityKind = 'a'
	IdentityByDefault IdentityKind = 'd'
)

// ReplicaIdentity is pg_class.relreplident, which may also be 0 for the default.
type ReplicaIdentity byte

// The choices of REPLICA IDENTITY.
const (
	ReplicaDefault    ReplicaIdentity = 'd'
	ReplicaNothing    ReplicaIdentity = 'n'
	ReplicaFull       ReplicaIdentity = 'f'
	ReplicaUsingIndex ReplicaIdentity = 'i'
)

// HasDefault reports whether the column has a value of its own for a row that gives none.
func (c Column) HasDefault() bool { return c.Default != "" || c.Identity != 0 }

// KeyOf returns the constraint that an index enforces, or nil.
func (r *Relation) KeyOf(index *Relation) *Constraint {
	return r.FindConstraint(func(c Constraint) bool { return c.Index == index.OID })
}

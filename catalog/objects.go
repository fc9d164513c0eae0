package catalog

import "github.com/pgcalf/pgcalf/types"

// Schema is a namespace.
type Schema struct {
	OID   types.OID
	Name  string
	Owner types.OID
}

// RelationKind is pg_class.relkind.
type RelationKind byte

// The kinds of relation.
const (
	KindTable RelationKind = 'r'
	KindIndex RelationKind = 'i'
	KindView  RelationKind = 'v'
)

// Relation is a table, an index or a view. It is immutable: DDL replaces it with a changed copy.
type Relation struct {
	OID     types.OID
	Schema  types.OID
	Name    string
	Kind    RelationKind
	Owner   types.OID
	Columns []Column // by attnum-1, which is also the column's place in storage
	// Computed marks a system relation, whose rows are derived from the catalog and not stored.
	Computed bool

	Storage     uint64 // the storage id of a table or index; TRUNCATE swaps it
	Toast       uint64 // the storage id of a table's TOAST chunks, or 0
	Indexes     []types.OID
	Constraints []Constraint
	Options     []Option

	Index *Index // of an index
	Query string // of a view, as SQL with one meaning
}

// Option is a storage parameter or a codec's option.
type Option struct{ Name, Value string }

// Column is a column of a relation.
type Column struct {
	Name    string
	Type    *types.Type
	Typmod  int32
	NotNull bool
	Dropped bool
	Default string // as SQL with one meaning, or ""

	Strategy           Strategy
	Compression        string // the access method's name, or "" for default_toast_compression
	CompressionOptions []Option
}

// Strategy is pg_attribute.attstorage: what TOAST may do to a large value.
type Strategy byte

// The strategies of SET STORAGE.
const (
	Plain    Strategy = 'p'
	External Strategy = 'e'
	Extended Strategy = 'x'
	Main     Strategy = 'm'
)

// Index describes a B-tree over a table.
type Index struct {
	Table   types.OID
	Keys    []IndexKey
	Unique  bool
	Primary bool
}

// IndexKey is one column of an index's key.
type IndexKey struct {
	Column int // in the table's Columns
	Order  types.Order
}

// ConstraintKind is pg_constraint.contype.
type ConstraintKind byte

// The kinds of constraint.
const (
	Check      ConstraintKind = 'c'
	PrimaryKey ConstraintKind = 'p'
	Unique     ConstraintKind = 'u'
)

// Constraint is a constraint on a table.
type Constraint struct {
	OID     types.OID
	Name    string
	Kind    ConstraintKind
	Columns []int     // in the table's Columns
	Check   string    // as SQL with one meaning
	Index   types.OID // that enforces a key
}

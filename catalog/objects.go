package catalog

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/types"
)

// Object is a *Schema, a *Relation, a *Type, a *Function or an *AccessMethod.
type Object interface {
	ID() types.OID
	name() name
	// references lists the objects that this one cannot outlive.
	references() []types.OID
}

// MaxNameLength is the most bytes in the name of an object.
const MaxNameLength = 63

// ClipName cuts a name to at most n bytes, between characters.
func ClipName(text string, n int) string { return strings.ToValidUTF8(text[:min(n, len(text))], "") }

// Schema is a namespace.
type Schema struct {
	OID   types.OID
	Name  string
	Owner types.OID
}

// ID returns the OID.
func (s *Schema) ID() types.OID           { return s.OID }
func (s *Schema) name() name              { return name{class: schemaClass, text: s.Name} }
func (s *Schema) references() []types.OID { return nil }

// MethodKind is pg_am.amtype.
type MethodKind byte

// The kinds of access method.
const (
	TableMethod       MethodKind = 't'
	IndexMethod       MethodKind = 'i'
	CompressionMethod MethodKind = 'c'
)

// AccessMethod is a way to store tables, indexes or compressed values.
type AccessMethod struct {
	OID     types.OID
	Name    string
	Kind    MethodKind
	Handler string // of a compression method, its codec's name
}

// ID returns the OID.
func (m *AccessMethod) ID() types.OID           { return m.OID }
func (m *AccessMethod) name() name              { return name{class: methodClass, text: m.Name} }
func (m *AccessMethod) references() []types.OID { return nil }

// RelationKind is pg_class.relkind.
type RelationKind byte

// The kinds of relation.
const (
	KindTable    RelationKind = 'r'
	KindIndex    RelationKind = 'i'
	KindView     RelationKind = 'v'
	KindSequence RelationKind = 'S'
	// KindComposite is a relation that only defines its row type.
	KindComposite RelationKind = 'c'
)

// Relation is a table, an index, a view or a sequence. It is immutable: DDL replaces it with a changed copy.
type Relation struct {
	OID     types.OID
	Schema  types.OID
	Name    string
	Kind    RelationKind
	Owner   types.OID
	Columns []Column // by attnum-1, which is also the column's place in storage
	// Computed marks a system relation or a sequence, whose rows are derived and not stored.
	Computed bool `json:",omitempty"`
	// Extension is set in a computed relation that comes and goes with one.
	Extension types.OID `json:"-"`
	// Keys are the columns by which a system relation finds some rows without computing the rest.
	Keys []int `json:"-"`
	// Unlogged marks a table or a sequence that a crash resets. An index follows its table.
	Unlogged bool     `json:",omitempty"`
	OnCommit OnCommit `json:",omitempty"` // of a temporary table

	Storage uint64 // the storage id of all but a view; TRUNCATE and rewrites swap it
	Toast   uint64 `json:",omitempty"` // the storage id of a table's TOAST chunks, or 0
	// Tablespace has its storage, or with 0 the database's default does.
	Tablespace types.OID `json:",omitempty"`
	// Indexes lists a table's indexes, oldest first. The snapshot derives it from the indexes, so
	// that two transactions can index one table at once.
	Indexes     []types.OID  `json:"-"`
	Constraints []Constraint `json:",omitempty"`
	Options     []Option     `json:",omitempty"`
	Triggers    []Trigger    `json:",omitempty"` // in the order of their names
	// DisabledKeys lists the foreign keys, from or to a table, that DISABLE TRIGGER ALL has told to ignore its writes.
	DisabledKeys []types.OID `json:",omitempty"`

	OfType types.OID `json:",omitempty"` // of a typed table, the relation of its composite type
	// ClusteredOn and ReplicaIndex name indexes of the table, which may have been dropped since.
	ClusteredOn                   types.OID       `json:",omitempty"`
	ReplicaIdentity               ReplicaIdentity `json:",omitempty"`
	ReplicaIndex                  types.OID       `json:",omitempty"`
	RowSecurity, ForceRowSecurity bool            `json:",omitempty"`
	Policies                      []Policy        `json:",omitempty"` // in the order of their names
	Statistics                    []Statistics    `json:",omitempty"`

	Index    *Index    `json:",omitempty"` // of an index
	Sequence *Sequence `json:",omitempty"` // of a sequence
	Query    string    `json:",omitempty"` // of a view, as SQL with one meaning
	// Unpopulated marks a materialized view that cannot be read until it is refreshed.
	Unpopulated bool `json:",omitempty"`
	// Uses lists what the definition names: the relations of a view's query, and those of a
	// table's defaults and checks, with the compression methods of its columns.
	Uses []types.OID `json:",omitempty"`

	Partitioning *Partitioning `json:",omitempty"` // of a partitioned table
	Partition    *Partition    `json:",omitempty"` // of a partition

	// Inherits lists the parents that INHERITS names. Clones of the table share it.
	Inherits []types.OID `json:",omitempty"`
	HasHeirs bool        `json:"-"` // set by the snapshot

	row *rowType // set by the snapshot
}

// ID returns the OID.
func (r *Relation) ID() types.OID { return r.OID }
func (r *Relation) name() name    { return name{class: relationClass, schema: r.Schema, text: r.Name} }

func (r *Relation) references() []types.OID {
	if r.Extension != 0 {
		return []types.OID{r.Extension}
	}
	references := append([]types.OID{r.Schema}, r.Uses...)
	references = r.appendTriggerUses(append(references, r.Inherits...))
	for i := range r.Policies {
		references = append(references, r.Policies[i].Uses...)
	}
	for _, c := range r.Columns {
		references = appendDefiner(references, c.storedType())
		if !c.Dropped {
			references = AppendCollation(references, c.Collation.OID)
		}
		if r.Kind == KindView {
			references = append(references, c.DefaultUses...)
		}
	}
	if r.OfType != 0 {
		references = append(references, r.OfType)
	}
	if r.Index != nil {
		references = append(references, r.Index.Table)
	}
	if r.Sequence != nil && r.Sequence.Table != 0 {
		references = append(references, r.Sequence.Table)
	}
	return references
}

// Clone returns a copy whose columns, constraints, triggers, policies, statistics and Sequence may be changed.
func (r *Relation) Clone() *Relation {
	clone := *r
	clone.Columns, clone.Constraints = slices.Clone(r.Columns), slices.Clone(r.Constraints)
	clone.Triggers, clone.Statistics = slices.Clone(r.Triggers), slices.Clone(r.Statistics)
	clone.Policies = slices.Clone(r.Policies)
	if r.Sequence != nil {
		clone.Sequence = new(*r.Sequence)
	}
	return &clone
}

// FindColumn returns the place in Columns of the column with that name, or -1.
func (r *Relation) FindColumn(name string) int {
	return slices.IndexFunc(r.Columns, func(c Column) bool { return c.Name == name && !c.Dropped })
}

// PrimaryKey returns the table's primary key, or nil.
func (r *Relation) PrimaryKey() *Constraint {
	return r.FindConstraint(func(c Constraint) bool { return c.Kind == PrimaryKey })
}

// FindConstraint returns the first constraint that matches, or nil.
func (r *Relation) FindConstraint(match func(Constraint) bool) *Constraint {
	if i := slices.IndexFunc(r.Constraints, match); i >= 0 {
		return &r.Constraints[i]
	}
	return nil
}

// Option is a storage parameter or a codec's option.
type Option struct{ Name, Value string }

// Column is a column of a relation.
type Column struct {
	Name   string
	Type   *types.Type
	Typmod int32
	// Collation is set if it is not that of Type.
	Collation types.Collation `json:",omitzero"`
	NotNull   bool            `json:",omitempty"`
	// Inherited says that an heir has it only from its parents, and loses it when they do.
	Inherited bool `json:",omitempty"`
	// Dropped marks a column that keeps its place and layout, but whose values are never read.
	Dropped bool   `json:",omitempty"`
	Default string `json:",omitempty"` // as SQL with one meaning, or ""
	// DefaultOID identifies the default in pg_attrdef.
	DefaultOID types.OID `json:",omitempty"`
	// DefaultUses lists the relations and functions that the default names.
	DefaultUses []types.OID `json:",omitempty"`
	// Generated says that Default is an expression over the row's other columns, which the column always holds.
	Generated bool `json:",omitempty"`
	// An identity column has no Default. It draws from Sequence.
	Identity IdentityKind `json:",omitempty"`
	Sequence types.OID    `json:",omitempty"`

	// These are hints that nothing reads.
	StatisticsTarget *int16   `json:",omitempty"`
	Options          []Option `json:",omitempty"`

	Strategy           Strategy
	Compression        string   `json:",omitempty"` // the access method's name, or "" for default_toast_compression
	CompressionOptions []Option `json:",omitempty"`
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

// DefaultStrategy is pg_type.typstorage: the strategy that a column of type t starts with.
func DefaultStrategy(t *types.Type) Strategy {
	switch t = t.Underlying(); {
	case t.Length != -1 || t.Elem != nil && t.Elem.Array != t:
		return Plain
	case t == types.Numeric || t.Category == types.CategoryNetwork:
		return Main
	}
	return Extended
}

// ConstraintKind is pg_constraint.contype.
type ConstraintKind byte

// The kinds of constraint.
const (
	Check      ConstraintKind = 'c'
	ForeignKey ConstraintKind = 'f'
	PrimaryKey ConstraintKind = 'p'
	Unique     ConstraintKind = 'u'
	Exclusion  ConstraintKind = 'x'
)

// Constraint is a constraint on a table.
type Constraint struct {
	OID     types.OID
	Name    string
	Kind    ConstraintKind
	Columns []int       // in the table's Columns
	Check   string      // as SQL with one meaning
	Uses    []types.OID // the relations and functions that the check names
	Index   types.OID   // that enforces a key or an exclusion

	// Parent is the constraint of the table's parent that it stands for, or 0.
	Parent types.OID `json:",omitempty"`

	Reference *Reference `json:",omitempty"` // of a foreign key

	// Of a check: the rows that the table had have not been checked; it is not for a table's descendants.
	NotValid  bool `json:",omitempty"`
	NoInherit bool `json:",omitempty"`
	Inherited bool `json:",omitempty"` // as in a Column
}

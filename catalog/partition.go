package catalog

import (
	"iter"
	"slices"

	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
)

// PartitionStrategy is pg_partitioned_table.partstrat.
type PartitionStrategy byte

// The strategies of PARTITION BY.
const (
	ByRange PartitionStrategy = 'r'
	ByList  PartitionStrategy = 'l'
	ByHash  PartitionStrategy = 'h'
)

func (s PartitionStrategy) String() string {
	switch s {
	case ByRange:
		return "range"
	case ByList:
		return "list"
	}
	return "hash"
}

// Partitioning says how a table divides its rows. Such a table and its indexes have storage like
// any other, which stays empty. Clones of the table share it.
type Partitioning struct {
	Strategy PartitionStrategy
	Keys     []PartitionKey
	Columns  []int       // all that the keys read
	Uses     []types.OID `json:",omitempty"` // the functions and types that they name
}

// PartitionKey is a column or an expression of PARTITION BY.
type PartitionKey struct {
	Column int    // in the table's Columns, or -1
	Expr   string `json:",omitempty"` // as SQL with one meaning
	// Collation is the key's, and Collated says that its values have another. Collator orders the bounds of a range.
	Collation types.OID          `json:",omitempty"`
	Collated  bool               `json:",omitempty"`
	Collator  collation.Collator `json:",omitzero"`
	Class     string             `json:",omitempty"` // the operator class, unless it is the default
}

// Order is that of the key in bounds.
func (k PartitionKey) Order() types.Order { return types.Order{Collator: k.Collator} }

// Partition makes a table part of another, whose columns it has in any order. The snapshot derives
// the parent's list, so the parent's row does not change. Clones of the table share it.
type Partition struct {
	Parent  types.OID
	Default bool `json:",omitempty"`
	// Detaching marks one that DETACH CONCURRENTLY has begun on. Statements on the parent pass it over.
	Detaching bool `json:",omitempty"`

	Lower, Upper       Bound   `json:",omitzero"`
	List               []Bound `json:",omitempty"`
	Modulus, Remainder int     `json:",omitempty"`
}

// Bound is a value for each of the parent's keys.
type Bound struct {
	Datums []Datum
	// Key orders bounds and rows: types.AppendValueKey of each value, ascending with NULL last. It
	// ends at a MINVALUE, and with NullKey at a MAXVALUE.
	Key []byte
}

// NullKey is the key of NULL, which is above every other.
const NullKey = "\xff"

// Datum is a value in a bound.
type Datum struct {
	Int      int64  `json:",omitempty"`
	Bytes    []byte `json:",omitempty"`
	Null     bool   `json:",omitempty"`
	Infinite int8   `json:",omitempty"` // -1 for MINVALUE and 1 for MAXVALUE
}

// DatumOf returns the datum of a value that is not packed.
func DatumOf(v types.Value) Datum { return Datum{Int: v.Int, Bytes: []byte(v.Str), Null: v.Null} }

// Value returns the value of a finite datum.
func (d Datum) Value() types.Value {
	return types.Value{Int: d.Int, Str: string(d.Bytes), Null: d.Null}
}

// Parent returns the table of which one is a partition, or nil.
func (s *Snapshot) Parent(table *Relation) *Relation {
	if table.Partition == nil {
		return nil
	}
	return s.Relation(table.Partition.Parent)
}

// Lineage yields a table, its parent, and so on up.
func (s *Snapshot) Lineage(table *Relation) iter.Seq[*Relation] {
	return func(yield func(*Relation) bool) {
		for r := table; r != nil && yield(r); r = s.Parent(r) {
		}
	}
}

// Within reports whether a table is the one with an OID, or a descendant of it.
func (s *Snapshot) Within(table *Relation, ancestor types.OID) bool {
	for r := range s.Lineage(table) {
		if r.OID == ancestor {
			return true
		}
	}
	return table != nil && len(table.Inherits) > 0 && s.inheritsFrom(table, ancestor)
}

// Children lists a table's own partitions, those being detached too, in the order of their bounds.
// For an index it lists the partitions' indexes that are attached to it.
func (s *Snapshot) Children(parent *Relation) (children []*Relation) {
	if parent.Index == nil {
		for _, oid := range s.Partitions(parent.OID).All() {
			children = append(children, s.Relation(oid))
		}
		return children
	}
	for _, oid := range s.Partitions(parent.Index.Table).All() {
		if index := s.AttachedIndex(s.Relation(oid), parent.OID); index != nil {
			children = append(children, index)
		}
	}
	return children
}

// Family lists a table or an index and all its descendants, level by level.
func (s *Snapshot) Family(root *Relation) []*Relation {
	family := []*Relation{root}
	for i := 0; i < len(family); i++ {
		family = append(family, s.Children(family[i])...)
	}
	return family
}

// AttachedIndex returns a partition's part of an index of its parent, or nil.
func (s *Snapshot) AttachedIndex(partition *Relation, parentIndex types.OID) *Relation {
	for _, oid := range partition.Indexes {
		if index := s.Relation(oid); index.Index.Parent == parentIndex {
			return index
		}
	}
	return nil
}

// IsPartitioned reports whether a relation is a partitioned table, or an index of one.
func (s *Snapshot) IsPartitioned(r *Relation) bool {
	if r.Index != nil {
		r = s.Relation(r.Index.Table)
	}
	return r != nil && r.Partitioning != nil
}

// MapColumn returns the place in one table of a column of another in its family, or -1 if it is dropped.
func MapColumn(from, to *Relation, column int) int {
	c := &from.Columns[column]
	switch {
	case c.Dropped:
		return -1
	case column < len(to.Columns) && to.Columns[column].Name == c.Name && !to.Columns[column].Dropped:
		return column
	}
	return to.FindColumn(c.Name)
}

// MapColumns is MapColumn for a list.
func MapColumns(from, to *Relation, columns []int) []int {
	mapped := slices.Clone(columns)
	for i, column := range columns {
		mapped[i] = MapColumn(from, to, column)
	}
	return mapped
}

// ColumnMap is MapColumn for all the columns of from.
func ColumnMap(from, to *Relation) []int {
	mapped := make([]int, len(from.Columns))
	for column := range mapped {
		mapped[column] = MapColumn(from, to, column)
	}
	return mapped
}

// ReferencesInto lists the foreign keys that may refer to a table's rows, as they were declared:
// those to it and to its ancestors, without the copies that partitions have, unless their parent
// passes them over. The columns that they refer to are given as the table's own.
func (s *Snapshot) ReferencesInto(table *Relation) (links []Link) {
	for referenced := range s.Lineage(table) {
		for _, link := range s.ReferencesTo(referenced) {
			if link.Parent != 0 && !link.From.Partition.Detaching {
				continue
			}
			if referenced != table {
				link.Constraint = new(*link.Constraint)
				link.Reference = new(*link.Reference)
				link.Reference.Columns = MapColumns(referenced, table, link.Reference.Columns)
			}
			links = append(links, link)
		}
	}
	return links
}

// WithCopies lists a constraint and those that stand for it in the descendants of its table.
func (s *Snapshot) WithCopies(constraint types.OID) []types.OID {
	table, _ := s.Constraint(constraint)
	oids, listed := []types.OID{constraint}, map[types.OID]bool{constraint: true}
	if table == nil {
		return oids
	}
	for _, member := range s.Family(table)[1:] {
		if k := member.FindConstraint(func(k Constraint) bool { return listed[k.Parent] }); k != nil {
			oids, listed[k.OID] = append(oids, k.OID), true
		}
	}
	return oids
}

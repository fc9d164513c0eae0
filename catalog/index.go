package catalog

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// Index describes an index of a table.
type Index struct {
	// Parent is the index of the table's parent to which it is attached, or 0.
	Parent types.OID `json:",omitempty"`

	Table  types.OID
	Hashed bool // it is a hash index, and no B-tree
	// OtherMethod is the access method, unless the entries are those of a B-tree or a hash table.
	OtherMethod types.OID `json:",omitempty"`
	Keys        []IndexKey
	Include     []int  `json:",omitempty"` // in the table's Columns
	Predicate   string `json:",omitempty"` // of a partial index, as SQL with one meaning
	// Reads lists the table's columns that the expressions and the predicate read. What else they
	// name is in the relation's Uses.
	Reads            []int `json:",omitempty"`
	NullsNotDistinct bool  `json:",omitempty"`
	Unique           bool
	Primary          bool
	// Deferrable marks the index of a deferrable key, which may hold duplicates while a transaction is open.
	Deferrable        bool `json:",omitempty"`
	InitiallyDeferred bool `json:",omitempty"`
	State             IndexState
}

// IndexState is how far an index is in use. States are stored.
type IndexState uint8

// Only CONCURRENTLY makes an index that is not valid, and leaves it so if it fails.
const (
	IndexValid     IndexState = iota
	IndexWriteOnly            // writers keep it up, but it may lack older rows
	IndexAbandoned            // it is not among its table's Indexes
	IndexAnnounced            // writers move the rows in which they change what it reads, but give it no entries
)

// Valid reports whether queries and constraints may rely on the index.
func (x *Index) Valid() bool { return x.State == IndexValid && !x.Outdated() }

// Method returns the OID of the index's access method.
func (x *Index) Method() types.OID {
	if x.Hashed {
		return HashOID
	}
	return cmp.Or(x.OtherMethod, BTreeOID)
}

// Ordered reports whether the index is a B-tree.
func (x *Index) Ordered() bool { return x.Method() == BTreeOID }

// Inverted reports whether it is a GIN index.
func (x *Index) Inverted() bool { return x.OtherMethod == GinOID }

// Hollow reports whether its method is one that we lack, so that no query can use it.
func (x *Index) Hollow() bool { return x.OtherMethod != 0 && !x.Inverted() }

// Excludes reports whether it is the index of an exclusion constraint.
func (x *Index) Excludes() bool { return x.Keys[0].Operator != "" }

// Empty reports whether it has no entries, since neither queries nor a constraint use it.
func (x *Index) Empty() bool { return x.Hollow() && !x.Excludes() }

// Plain reports whether every key is a column, and there is no predicate.
func (x *Index) Plain() bool {
	return x.Predicate == "" && !slices.ContainsFunc(x.Keys, IndexKey.Computed)
}

// Inputs lists, once each, the table's columns on which the entries depend.
func (x *Index) Inputs() []int {
	inputs := slices.Concat(x.Reads, x.Include)
	for _, key := range x.Keys {
		if !key.Computed() {
			inputs = append(inputs, key.Column)
		}
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

// Clone returns a copy that may be changed.
func (x *Index) Clone() *Index {
	clone := *x
	clone.Keys, clone.Include, clone.Reads = slices.Clone(x.Keys), slices.Clone(x.Include), slices.Clone(x.Reads)
	return &clone
}

// For returns the same index of another table, in which place finds each column of this one's.
// The columns must have the same names, which its SQL uses.
func (x *Index) For(table types.OID, place func(column int) int) *Index {
	x = x.Clone()
	x.Table = table
	for i, key := range x.Keys {
		if !key.Computed() {
			x.Keys[i].Column = place(key.Column)
		}
	}
	for _, columns := range [][]int{x.Include, x.Reads} {
		for i, column := range columns {
			columns[i] = place(column)
		}
	}
	return x
}

// IndexKey is one column of an index's key.
type IndexKey struct {
	Column     int // in the table's Columns, or -1 for an expression
	Order      types.Order
	Expression string    `json:",omitempty"` // as SQL with one meaning
	Class      string    `json:",omitempty"` // the operator class, unless it is the default
	Collation  types.OID `json:",omitempty"` // unless it is that of the column or the expression
	Siglen     string    `json:",omitempty"` // the option of a GiST class, which is only recorded
	Operator   string    `json:",omitempty"` // by which an exclusion constraint compares it
}

// Computed reports whether the key is an expression.
func (k IndexKey) Computed() bool { return k.Expression != "" }

// Outdated reports whether the entries were ordered by another version of some collation.
func (x *Index) Outdated() bool {
	return slices.ContainsFunc(x.Keys, func(k IndexKey) bool { return k.Order.Collator != k.Order.Collator.Current() })
}

// UpToDate returns the index for entries that are about to be made.
func (x *Index) UpToDate() *Index {
	if !x.Outdated() {
		return x
	}
	x = x.Clone()
	for i, key := range x.Keys {
		x.Keys[i].Order.Collator = key.Order.Collator.Current()
	}
	return x
}

package types

import "github.com/pgcalf/pgcalf/types/collation"

// Order is the direction of one sort or index key. The zero Order is ASC NULLS LAST.
type Order struct {
	Descending, NullsFirst bool
	// Collator orders text, in an array or a record too. It changes no equality.
	Collator collation.Collator `json:",omitzero"`
}

// Reversed is the order in which a backward scan meets the keys.
func (o Order) Reversed() Order { return Order{!o.Descending, !o.NullsFirst, o.Collator} }

// Ordering is implemented by the IO of a KindBytes type whose values do not order as their bytes
// do. Comparisons, keys and canonical forms are all derived from it.
type Ordering interface {
	Compare(a, b string) int
	// AppendSortForm appends bytes that order as the value does, and are the same for equal values.
	// They may be any bytes, of any length, and need not be prefix-free.
	AppendSortForm(dst []byte, s string) []byte
}

// Ordered reports whether the type has a B-tree comparison.
func (t *Type) Ordered() bool {
	if io, ok := t.Underlying().IO.(recordIO); ok {
		return !io.unordered
	}
	if t.Elem != nil {
		return t.Elem.Ordered()
	}
	return t.Category != CategoryPseudo && t.Underlying() != JSON && t.Underlying() != JSONPath && t.Underlying() != Refcursor
}

// Clause spells the direction as it follows a key.
func (o Order) Clause() string {
	switch {
	case o.Descending && o.NullsFirst:
		return " DESC"
	case o.Descending:
		return " DESC NULLS LAST"
	case o.NullsFirst:
		return " NULLS FIRST"
	}
	return ""
}

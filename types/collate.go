package types

import (
	"bytes"
	"cmp"

	"github.com/pgcalf/pgcalf/types/collation"
)

// The OIDs of the collations that built-in types have.
const (
	DefaultCollation OID = 100
	CCollation       OID = 950
)

// Collation is a collation and how it behaves, which never changes. Only the catalog knows how the
// default one does, so types and columns have that by its OID alone.
type Collation struct {
	OID OID
	collation.Locale
}

// Collation returns the collation that values of t have unless they are given one. Its OID is 0 if they can have none.
func (t *Type) Collation() Collation {
	for ; t.Elem != nil || t.Base != nil; t = cmp.Or(t.Base, t.Elem) {
		if t.DomainCollation.OID != 0 {
			return t.DomainCollation
		}
	}
	switch {
	case t == Name:
		return Collation{CCollation, collation.Locale{Ctype: collation.ASCII}}
	case t.Category == CategoryString || t == NodeTree:
		return Collation{OID: DefaultCollation}
	}
	return Collation{}
}

// Collatable reports whether values of t have a collation.
func (t *Type) Collatable() bool { return t.Kind == KindBytes && t.Collation().OID != 0 }

// HoldsRecords reports whether t is a record or an array of them.
func (t *Type) HoldsRecords() bool {
	for t.Elem != nil || t.Base != nil {
		t = cmp.Or(t.Base, t.Elem)
	}
	return t.IsRecord()
}

// Collator returns the order of the field's values, where the database's is byDefault.
func (f *Field) Collator(byDefault collation.Collator) collation.Collator {
	if c := cmp.Or(f.Collation, f.Type.Collation()); c.OID != 0 && c.OID != DefaultCollation {
		return c.Collator
	}
	return byDefault
}

// Compare is CompareValues under o's collator. It takes no notice of the direction.
func (o Order) Compare(t *Type, a, b Value) int {
	switch t = t.Underlying(); {
	case o.Collator.Bytewise():
	case t.Category == CategoryString:
		return o.Collator.Compare(collatedPart(t, a.Str), collatedPart(t, b.Str))
	case t.Kind == KindBytes:
		ascending := Order{Collator: o.Collator}
		return bytes.Compare(AppendValueKey(nil, t, a, ascending), AppendValueKey(nil, t, b, ascending))
	}
	return CompareValues(t, a, b)
}

// Comparator is the function of that name under o's collator.
func (o Order) Comparator(t *Type) func(a, b string) int {
	if o.Collator.Bytewise() {
		return Comparator(t)
	}
	return func(a, b string) int { return o.Compare(t, StringValue(a), StringValue(b)) }
}

// collatedPart returns what a collator sees of a value of a string type: its sort form.
func collatedPart(t *Type, s string) string {
	if t == Bpchar {
		return TrimPadding(s)
	}
	if ordering, ok := t.IO.(Ordering); ok {
		return string(ordering.AppendSortForm(nil, s))
	}
	return s
}

// appendCollatedForm appends the sort form of a KindBytes value under a collator.
func appendCollatedForm(dst []byte, t *Type, s string, c collation.Collator) []byte {
	if t = t.Underlying(); t.Category == CategoryString {
		return c.AppendKey(dst, collatedPart(t, s))
	}
	switch io := t.IO.(type) {
	case arrayIO:
		return io.appendSortForm(dst, s, c)
	case recordIO:
		return io.appendSortForm(dst, s, c)
	case Ordering:
		return io.AppendSortForm(dst, s)
	}
	return append(dst, s...)
}

// order returns that of the field which the cursor has just given as a t.
func (c *fieldCursor) order(t *Type, byDefault collation.Collator) Order {
	if c.composite != nil {
		return Order{Collator: c.composite.Fields[c.place-1].Collator(byDefault)}
	}
	return Order{Collator: (&Field{Type: t}).Collator(byDefault)}
}

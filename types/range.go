package types

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// CategoryRange is the category of ranges and multiranges.
const CategoryRange Category = 'R'

// The range types. Each leads to its multirange type.
var (
	Int4Range = rangeType("int4", Int4, 3904, 4451, 6150)
	Int8Range = rangeType("int8", Int8, 3926, 4536, 6157)
	NumRange  = rangeType("num", Numeric, 3906, 4532, 6151)
	TsRange   = rangeType("ts", Timestamp, 3908, 4533, 6152)
	TstzRange = rangeType("tstz", Timestamptz, 3910, 4534, 6153)
	DateRange = rangeType("date", Date, 3912, 4535, 6155)
)

// The pseudo-types of ranges.
var (
	AnyRange                = variablePseudo(3831, "anyrange")
	AnyMultirange           = variablePseudo(4537, "anymultirange")
	AnyCompatibleRange      = variablePseudo(5080, "anycompatiblerange")
	AnyCompatibleMultirange = variablePseudo(4538, "anycompatiblemultirange")
)

func variablePseudo(oid OID, name string) *Type {
	t := pseudo(oid, name)
	t.Length = -1
	return t
}

// RangeFamily is what a range type shares with its multirange type.
//
// Both hold a value as a list of Ranges that ascend and neither overlap nor touch, so that a range
// is also a multirange, and an empty one has no bytes. The encoded form is, for each Range, its
// lower and then its upper bound:
//
//	1 if it is inclusive, else 0 (1 byte) | the value, as an element of an Array; NULL if there is none
type RangeFamily struct{ Subtype, Range, Multirange *Type }

func rangeType(prefix string, subtype *Type, oid, multiOID, multiArrayOID OID) *Type {
	f, name, multiName := &RangeFamily{Subtype: subtype}, prefix+"range", prefix+"multirange"
	f.Range = scalar(oid, oid+1, name, name, KindBytes, -1, CategoryRange, ordinary, rangeIO{f})
	f.Multirange = scalar(multiOID, multiArrayOID, multiName, multiName, KindBytes, -1, CategoryRange, ordinary, multirangeIO{f})
	f.Range.Ranges, f.Multirange.Ranges = f, f
	return f.Range
}

// IsRange reports whether t is a range type.
func (t *Type) IsRange() bool { return t.Ranges != nil && t.Ranges.Range == t }

// IsMultirange reports whether t is a multirange type.
func (t *Type) IsMultirange() bool { return t.Ranges != nil && t.Ranges.Multirange == t }

// IsPseudoRange reports whether t stands for range or multirange types.
func (t *Type) IsPseudoRange() bool {
	return t == AnyRange || t == AnyMultirange || t == AnyCompatibleRange || t == AnyCompatibleMultirange
}

// Range is a range that is not empty.
type Range struct{ Lower, Upper Bound }

// Bound is one end of a Range. If its value is NULL, the range is unbounded there, and it is not inclusive.
type Bound struct {
	Value
	Inclusive, IsUpper bool
}

// NewRange returns the range between two values, for Canonical to check.
func NewRange(lower, upper Value, lowerInclusive, upperInclusive bool) Range {
	return Range{Bound{lower, lowerInclusive && !lower.Null, false}, Bound{upper, upperInclusive && !upper.Null, true}}
}

// Opposite is the bound of what lies just beyond b, which has a value.
func (b Bound) Opposite() Bound { return Bound{b.Value, !b.Inclusive, !b.IsUpper} }

// inward is the direction in which b's range lies.
func (b Bound) inward() int64 { return 1 - 2*BoolValue(b.IsUpper).Int }

// A bound orders by its side of all values, then by its value, then by its side of that value.
func (b Bound) sideOfAll() int64   { return -b.inward() * BoolValue(b.Null).Int }
func (b Bound) sideOfValue() int64 { return b.inward() * BoolValue(!b.Inclusive).Int }

// CompareBounds orders any two bounds by the outermost value that each admits.
func (f *RangeFamily) CompareBounds(a, b Bound) int {
	if a.Null || b.Null {
		return cmp.Compare(a.sideOfAll(), b.sideOfAll())
	}
	return cmp.Or(CompareValues(f.Subtype, a.Value, b.Value), cmp.Compare(a.sideOfValue(), b.sideOfValue()))
}

// Ordered reports whether a is at or before b.
func (f *RangeFamily) Ordered(a, b Bound) bool { return f.CompareBounds(a, b) <= 0 }

// Touch reports whether one range starts just where another ends.
func (f *RangeFamily) Touch(upper, lower Bound) bool {
	return !upper.Null && f.CompareBounds(upper.Opposite(), lower) == 0
}

// Joined reports whether no value lies between two ranges.
func (f *RangeFamily) Joined(a, b Range) bool {
	return f.Ordered(a.Lower, b.Upper) && f.Ordered(b.Lower, a.Upper) || f.Touch(a.Upper, b.Lower) || f.Touch(b.Upper, a.Lower)
}

// Hull returns the smallest range that contains both.
func (f *RangeFamily) Hull(a, b Range) Range {
	if !f.Ordered(b.Lower, a.Lower) {
		b.Lower = a.Lower
	}
	if !f.Ordered(a.Upper, b.Upper) {
		b.Upper = a.Upper
	}
	return b
}

// Normalize turns any ranges, in place, into the list that a multirange holds.
func (f *RangeFamily) Normalize(list []Range) []Range {
	slices.SortStableFunc(list, f.compareRanges)
	merged := list[:0]
	for _, r := range list {
		if last := len(merged) - 1; last >= 0 && f.Joined(merged[last], r) {
			merged[last] = f.Hull(merged[last], r)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (f *RangeFamily) compareRanges(a, b Range) int {
	if order := f.CompareBounds(a.Lower, b.Lower); order != 0 {
		return order
	}
	return f.CompareBounds(a.Upper, b.Upper)
}

// Canonical checks r and appends it to list, unless it is empty. Over a discrete subtype it becomes [).
func (f *RangeFamily) Canonical(list []Range, r Range) (_ []Range, err error) {
	if !r.Lower.Null && !r.Upper.Null && CompareValues(f.Subtype, r.Lower.Value, r.Upper.Value) > 0 {
		return nil, pgerr.New(pgerr.DataException, "range lower bound must be less than or equal to range upper bound")
	}
	if !f.Ordered(r.Lower, r.Upper) {
		return list, nil
	}
	if r.Lower, err = f.canonicalBound(r.Lower); err != nil {
		return nil, err
	}
	if r.Upper, err = f.canonicalBound(r.Upper); err != nil || !f.Ordered(r.Lower, r.Upper) {
		return list, err
	}
	return append(list, r), nil
}

func (f *RangeFamily) canonicalBound(b Bound) (Bound, error) {
	switch t := f.Subtype; {
	case b.Null || b.Inclusive != b.IsUpper:
		return b, nil
	case t == Int4 && b.Int == math.MaxInt32, t == Int8 && b.Int == math.MaxInt64:
		return b, pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", t)
	case t == Date && datetime.Date(b.Int).Finite():
		if _, err := datetime.Date(b.Int).AddDays(1); err != nil {
			return b, err
		}
	case t != Int4 && t != Int8:
		return b, nil
	}
	return Bound{IntValue(b.Int + 1), !b.Inclusive, b.IsUpper}, nil
}

// Encode returns the value that holds a normal list.
func (f *RangeFamily) Encode(arena *Arena, list ...Range) (Value, error) {
	const boundOverhead = 12
	size := 0
	for _, r := range list {
		size += 2*boundOverhead + len(r.Lower.Str) + len(r.Upper.Str)
	}
	if size > MaxValueSize {
		return Value{}, pgerr.New(pgerr.ProgramLimitExceeded, "multirange size exceeds the maximum allowed (%d)", MaxValueSize)
	}
	dst := arena.Buffer(size)
	for _, r := range list {
		for _, b := range [...]Bound{r.Lower, r.Upper} {
			dst = appendArrayElement(append(dst, byte(BoolValue(b.Inclusive).Int)), f.Subtype.Kind, b.Value)
		}
	}
	return StringValue(arena.Keep(dst)), nil
}

// Decode appends the ranges of an encoded value to list. Their strings point into s.
func (f *RangeFamily) Decode(list []Range, s string) []Range {
	for s != "" {
		var r Range
		r, s = f.cut(s)
		list = append(list, r)
	}
	return list
}

func (f *RangeFamily) cut(s string) (r Range, rest string) {
	reader := ArrayReader{kind: f.Subtype.Kind, rest: s[1:]}
	r.Lower = Bound{reader.Next(), s[0] == 1, false}
	s, reader.rest = reader.rest, reader.rest[1:]
	r.Upper = Bound{reader.Next(), s[0] == 1, true}
	return r, reader.rest
}

// Compare orders encoded values range by range, each by its lower and then its upper bound.
func (f *RangeFamily) Compare(a, b string) int {
	for a != "" && b != "" {
		var x, y Range
		x, a = f.cut(a)
		y, b = f.cut(b)
		if order := f.compareRanges(x, y); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

// AppendSortForm appends, for each bound, the key of its value and then that of its side of the value.
// Indexes store it.
func (f *RangeFamily) AppendSortForm(dst []byte, s string) []byte {
	for s != "" {
		var r Range
		r, s = f.cut(s)
		for _, b := range [...]Bound{r.Lower, r.Upper} {
			dst = appendIntKey(AppendValueKey(dst, f.Subtype, b.Value, Order{NullsFirst: !b.IsUpper}), b.sideOfValue(), Order{})
		}
	}
	return dst
}

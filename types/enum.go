package types

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Label is a value of an enum.
//
// Vectors and tables hold its Rank, which orders as bytes and never changes: a fraction in base 64,
// written with the digits '0' to 'o' and without trailing zeros. There is always room between two.
type Label struct {
	OID  OID
	Name string
	Rank string
	// SortOrder is pg_enum.enumsortorder, which is only shown.
	SortOrder float32
	Added     bool `json:",omitempty"` // by ALTER TYPE
}

// Value returns the label as a value of its enum, if it may be used yet.
func (l Label) Value(style *Style, enum *Type) (Value, error) {
	if l.Added {
		return StringValue(l.Rank), style.Names.CheckLabel(enum, l)
	}
	return StringValue(l.Rank), nil
}

const rankZero, rankBase = '0', 64

// RankBetween returns a short rank above low and below high. "" stands for no bound.
func RankBetween(low, high string) string {
	digit := func(rank string, i int) int {
		if i < len(rank) {
			return int(rank[i] - rankZero)
		}
		return 0
	}
	var rank []byte
	for i, bounded := 0, high != ""; ; i++ {
		below, above := digit(low, i), rankBase
		if bounded {
			above = digit(high, i)
		}
		switch {
		case above-below > 1 && high == "": // labels are mostly added at the end, so leave room there
			return string(append(rank, byte(rankZero+below+1)))
		case above-below > 1:
			return string(append(rank, byte(rankZero+(below+above)/2)))
		}
		rank, bounded = append(rank, byte(rankZero+below)), bounded && above == below
	}
}

// SpreadRank returns the rank of label i among the n of a new enum.
func SpreadRank(i, n int) string {
	digits := 1
	for room := rankBase; room <= n; room *= rankBase {
		digits++
	}
	rank := make([]byte, digits)
	for place, x := digits-1, i+1; place >= 0; place, x = place-1, x/rankBase {
		rank[place] = byte(rankZero + x%rankBase)
	}
	return strings.TrimRight(string(rank), string(rankZero))
}

// NewEnum returns an enum with labels that are in order.
func NewEnum(id Identity, labels []Label) *Type {
	t := &Type{Kind: KindBytes, Length: 4, Category: CategoryEnum}
	io := &enumIO{t, make(map[string]int, len(labels))}
	for i, label := range labels {
		io.places[label.Name] = i
	}
	t.Form, t.Labels, t.IO = Enum, labels, io
	return id.define(t)
}

// FindLabel returns the place in an enum's Labels of a value, or where it would be.
func (t *Type) FindLabel(rank string) (place int, found bool) {
	return slices.BinarySearchFunc(t.Labels, rank, func(l Label, rank string) int { return cmp.Compare(l.Rank, rank) })
}

type enumIO struct {
	enum   *Type
	places map[string]int // in Labels, by name
}

func (io *enumIO) Parse(style *Style, text string, _ int32) (Value, error) {
	place, found := io.places[text]
	if !found {
		return Value{}, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input value for enum %s: "%s"`, io.enum, text)
	}
	return io.enum.Labels[place].Value(style, io.enum)
}

func (io *enumIO) Format(style *Style, dst []byte, v Value) []byte {
	enum := io.enum
	place, found := enum.FindLabel(v.Str)
	if !found && style != nil { // the label is newer than the statement
		enum = cmp.Or(style.Names.Type(enum.OID), enum)
		place, found = enum.FindLabel(v.Str)
	}
	if !found {
		panic("types: invalid internal value for enum " + enum.Name)
	}
	return append(dst, enum.Labels[place].Name...)
}

func (io *enumIO) Receive(style *Style, data string, typmod int32) (Value, error) {
	if err := ValidateText(data); err != nil {
		return Value{}, err
	}
	return io.Parse(style, data, typmod)
}

func (io *enumIO) Send(dst []byte, v Value) []byte { return io.Format(nil, dst, v) }

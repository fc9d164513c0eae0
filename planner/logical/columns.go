package logical

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// Columns describes the columns of a statement, those that the planner adds included.
type Columns struct{ Info []query.ColumnInfo }

// New adds a computed column.
func (c *Columns) New(t expr.Typed) expr.ColumnID {
	c.Info = append(c.Info, query.ColumnInfo{Typed: t, Name: "?column?"})
	return expr.ColumnID(len(c.Info) - 1)
}

// Ref returns an expression that reads a column.
func (c *Columns) Ref(id expr.ColumnID) *expr.Column {
	return &expr.Column{Typed: c.Info[id].Typed, ID: id}
}

// ColumnSet is a set of columns. Only Add changes its receiver.
type ColumnSet []uint64

// SetOf returns the set of the given columns.
func SetOf(ids ...expr.ColumnID) (s ColumnSet) {
	for _, id := range ids {
		s.Add(id)
	}
	return s
}

// Add inserts a column.
func (s *ColumnSet) Add(id expr.ColumnID) {
	for int(id/64) >= len(*s) {
		*s = append(*s, 0)
	}
	(*s)[id/64] |= 1 << (id % 64)
}

// Has reports whether a column is in s.
func (s ColumnSet) Has(id expr.ColumnID) bool { return s.word(int(id/64))&(1<<(id%64)) != 0 }

func (s ColumnSet) word(i int) uint64 {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// Union returns the columns that are in either set.
func (s ColumnSet) Union(t ColumnSet) ColumnSet {
	union := make(ColumnSet, max(len(s), len(t)))
	for i := range union {
		union[i] = s.word(i) | t.word(i)
	}
	return union
}

// Minus returns the columns of s that are not in t.
func (s ColumnSet) Minus(t ColumnSet) ColumnSet {
	rest := slices.Clone(s)
	for i := range rest {
		rest[i] &^= t.word(i)
	}
	return rest
}

// Intersect returns the columns that are in both sets.
func (s ColumnSet) Intersect(t ColumnSet) ColumnSet { return s.Minus(s.Minus(t)) }

// Intersects reports whether the sets share a column.
func (s ColumnSet) Intersects(t ColumnSet) bool {
	for i, word := range s {
		if word&t.word(i) != 0 {
			return true
		}
	}
	return false
}

// Empty reports whether s has no column.
func (s ColumnSet) Empty() bool { return !s.Intersects(s) }

// All yields the columns in ascending order.
func (s ColumnSet) All() iter.Seq[expr.ColumnID] {
	return func(yield func(expr.ColumnID) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(expr.ColumnID(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// List returns the columns in ascending order.
func (s ColumnSet) List() []expr.ColumnID { return slices.Collect(s.All()) }

// ColumnsOf returns the columns that the expressions read. A nil expression reads none.
func ColumnsOf(exprs ...expr.Expr) (s ColumnSet) {
	s.addRead(exprs...)
	return s
}

func (s *ColumnSet) addRead(exprs ...expr.Expr) {
	for _, e := range exprs {
		contains(e, func(e expr.Expr) bool {
			if column, ok := e.(*expr.Column); ok {
				s.Add(column.ID)
			}
			return false
		})
	}
}

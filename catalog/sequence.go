package catalog

import (
	"iter"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Sequence is the definition of a sequence. Its state is in storage.
type Sequence struct {
	Type                              types.OID
	Start, Increment, Min, Max, Cache int64
	Cycle                             bool
	// Table, unless 0, has the column that owns the sequence, at the place Column.
	Table  types.OID
	Column int
	// Identity says that the sequence is a part of that column.
	Identity bool `json:",omitempty"`
}

// Step is how the sequence advances.
func (s *Sequence) Step() storage.Step {
	return storage.Step{Increment: s.Increment, Min: s.Min, Max: s.Max, Cycle: s.Cycle}
}

// OwnedSequences yields the sequences that a table's columns own, oldest first.
func (s *Snapshot) OwnedSequences(table types.OID) iter.Seq[*Relation] {
	return func(yield func(*Relation) bool) {
		for dependent := range s.Dependents(table) {
			if dependent.Sequence != nil && dependent.Sequence.Table == table && !yield(dependent) {
				return
			}
		}
	}
}

package catalog

import (
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Layout returns the form in which storage keeps the column's values.
func (c Column) Layout() storage.Column {
	const maxScaledPrecision = 18
	if t, typmod := c.Type.UnderlyingWith(c.Typmod); t == types.Numeric {
		if precision, scale, ok := types.NumericTypmod(typmod); ok && precision <= maxScaledPrecision && scale >= 0 && scale <= precision {
			return storage.Column{Kind: types.KindScaled, Scale: int16(scale)}
		}
	}
	return storage.Column{Kind: c.Type.Kind}
}

// Persistence says whether the contents of a relation, which need not be in s yet, survive a crash.
func (s *Snapshot) Persistence(r *Relation) storage.Persistence {
	if r.Index != nil {
		r = s.Relation(r.Index.Table)
	}
	if r.Unlogged || s.IsTemporary(r) {
		return storage.Unlogged
	}
	return storage.Logged
}

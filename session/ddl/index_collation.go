package ddl

import (
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
)

// collateKey orders a key of type t, whose column the index has just been given. own is the collation of its values.
func (c *command) collateKey(index *catalog.Relation, key *catalog.IndexKey, t *types.Type, own types.Collation) error {
	switch {
	case key.Collation == own.OID:
		key.Collation = 0
	case key.Collation == 0:
	case !t.Collatable():
		return binder.ErrNotCollatable(t)
	default:
		written := c.snapshot().Collation(key.Collation)
		if written == nil {
			return pgerr.New(pgerr.UndefinedObject, "collation %d was concurrently dropped", key.Collation)
		}
		own, index.Uses = written.Use(), catalog.AppendCollation(index.Uses, written.OID)
	}
	if own.OID == expr.NoCollation {
		return expr.ErrNoCollation("index expression")
	}
	index.Columns[len(index.Columns)-1].Collation = own
	if key.Order.Collator = (collation.Collator{}); index.Index.Ordered() && !strings.HasSuffix(key.Class, "_pattern_ops") {
		key.Order.Collator = binder.Collator(c.snapshot(), t, own)
	}
	return nil
}

package ddl

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
)

// writtenCollation resolves the COLLATE of a key. It returns 0 if there is none.
func (c *command) writtenCollation(name []*pg_query.Node) (types.OID, error) {
	if len(name) == 0 {
		return 0, nil
	}
	found, err := binder.FindCollation(c.Binder, name)
	if err != nil {
		return 0, err
	}
	return found.OID, nil
}

// keyCollation returns the collation that was written for a key of type t, or else that of its values.
func (c *command) keyCollation(written types.OID, t *types.Type, own types.Collation) (types.Collation, error) {
	switch {
	case written == 0:
		return own, nil
	case !t.Collatable():
		return own, binder.ErrNotCollatable(t)
	}
	found := c.snapshot().Collation(written)
	if found == nil {
		return own, pgerr.New(pgerr.UndefinedObject, "collation %d was concurrently dropped", written)
	}
	return found.Use(), nil
}

func ordersByBytes(operatorClass string) bool {
	return strings.HasSuffix(operatorClass, "_pattern_ops")
}

// collateKey orders a key of type t, whose column the index has just been given. own is the collation of its values.
func (c *command) collateKey(index *catalog.Relation, key *catalog.IndexKey, t *types.Type, own types.Collation) error {
	if key.Collation == own.OID {
		key.Collation = 0
	}
	if key.Collation == 0 && own.OID == expr.NoCollation {
		return expr.ErrNoCollation("index expression")
	}
	used, err := c.keyCollation(key.Collation, t, own)
	if err != nil {
		return err
	}
	index.Columns[len(index.Columns)-1].Collation, index.Uses = used, catalog.AppendCollation(index.Uses, key.Collation)
	if key.Order.Collator = (collation.Collator{}); index.Index.Ordered() && !ordersByBytes(key.Class) {
		key.Order.Collator = binder.Collator(c.snapshot(), t, used)
	}
	return nil
}

// collatePartitionKey gives a new key its collation. A list or a hash asks only what is equal, so it needs no collator.
func (c *command) collatePartitionKey(table *catalog.Relation, p *catalog.Partitioning, key *catalog.PartitionKey, name []*pg_query.Node) error {
	sql := key.Expr
	if key.Column >= 0 {
		sql = types.QuoteIdentifier(table.Columns[key.Column].Name)
	}
	values, err := binder.RebindIndexKey(c.Binder, sql, table)
	if err != nil {
		return err
	}
	written, err := c.writtenCollation(name)
	if err != nil {
		return err
	}
	if written == 0 && values.Collation.OID == expr.NoCollation {
		return pgerr.New(pgerr.InvalidTableDefinition, "no collation was derived for partition key column %d with collatable type %s", len(p.Keys)+1, values.Expr.Type()).
			WithHint("Use the COLLATE clause to set the collation explicitly.")
	}
	used, err := c.keyCollation(written, values.Expr.Type(), values.Collation)
	if key.Collation, key.Collated = used.OID, used.OID != values.Collation.OID; p.Strategy == catalog.ByRange {
		key.Collator = binder.Collator(c.snapshot(), values.Expr.Type(), used)
	}
	return err
}

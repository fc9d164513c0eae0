package ddl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// refreshConcurrently puts the query's rows in a scratch table, and then deletes and inserts only those that
// differ. The scratch table is gone again before anyone else can see it.
func (c *command) refreshConcurrently(view *catalog.Relation) (err error) {
	key := c.matchingKey(view)
	if key == nil {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot refresh materialized view "%s" concurrently`, c.qualified(view)).
			WithHint("Create a unique index with no WHERE clause on one or more columns of the materialized view.")
	}
	scratch := &catalog.Relation{Schema: view.Schema, Kind: catalog.KindTable, Owner: view.Owner, Columns: view.Columns, Unlogged: true}
	if scratch.OID, err = c.editor.NewOID(); err != nil {
		return err
	}
	scratch.Name = fmt.Sprintf("pg_refresh_%d", scratch.OID)
	if existing, err := c.lockName(scratch); existing != nil || err != nil {
		return cmp.Or[error](err, duplicateRelation(scratch.Name))
	}
	if err := c.createStorage(scratch); err != nil {
		return err
	}
	if err := c.editor.Put(scratch); err != nil {
		return err
	}
	if err := c.fillFromQuery(scratch, view); err != nil {
		return err
	}
	if err := c.applyDifferences(view, scratch, key); err != nil {
		return err
	}
	return c.remove(scratch)
}

// matchingKey returns the names, as SQL, of the columns of a unique index that has every row.
func (c *command) matchingKey(view *catalog.Relation) (names []string) {
	for _, oid := range view.Indexes {
		index := c.snapshot().Relation(oid).Index
		if index.Unique && index.Valid() && index.Predicate == "" && !slices.ContainsFunc(index.Keys, func(k catalog.IndexKey) bool { return k.Column < 0 }) {
			for _, key := range index.Keys {
				names = append(names, types.QuoteIdentifier(view.Columns[key.Column].Name))
			}
			break
		}
	}
	return names
}

func (c *command) qualified(relation *catalog.Relation) string {
	return types.QuoteIdentifier(c.snapshot().Schema(relation.Schema).Name) + "." + types.QuoteIdentifier(relation.Name)
}

// applyDifferences keeps a row only if it is the same byte for byte. One with a NULL in the key matches none.
func (c *command) applyDifferences(view, scratch *catalog.Relation, key []string) error {
	same := "a.* *= b.*"
	for _, column := range key {
		same += fmt.Sprintf(" AND a.%[1]s = b.%[1]s", column)
	}
	was, now, keys := c.qualified(view), c.qualified(scratch), strings.Join(key, ", ")
	duplicates, err := c.bindOwn(fmt.Sprintf(`SELECT a.*::text FROM %[1]s a WHERE (%[2]s) IN (SELECT %[2]s FROM %[1]s GROUP BY %[2]s HAVING count(*) > 1)
		AND EXISTS (SELECT FROM %[1]s b WHERE %[3]s AND a.ctid <> b.ctid) LIMIT 1`, now, keys, same), view)
	if err != nil {
		return err
	}
	if err := c.Read(duplicates, func(rows *types.Batch) error {
		return pgerr.New(pgerr.CardinalityViolation, `new data for materialized view "%s" contains duplicate rows without any null columns`, view.Name).
			WithDetail("Row: %s", rows.Columns[0].Get(rows.Sel[0]).Str)
	}); err != nil {
		return err
	}
	for _, format := range []string{
		"DELETE FROM %[1]s a WHERE NOT EXISTS (SELECT FROM %[2]s b WHERE %[3]s)",
		"INSERT INTO %[1]s SELECT * FROM %[2]s a WHERE NOT EXISTS (SELECT FROM %[1]s b WHERE %[3]s)",
	} {
		write, err := c.bindOwn(fmt.Sprintf(format, was, now, same), view)
		if err == nil {
			_, err = c.Run(write)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

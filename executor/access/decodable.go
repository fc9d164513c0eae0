package access

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/description"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/toast"
	"github.com/pgcalf/pgcalf/types"
)

// described is a Writer's table as a catalog has it, for logical decoding.
type described struct {
	catalog  *catalog.Snapshot
	table    *storage.Table
	stored   *storage.Description
	largeKey []int // the columns of the replica identity that may be in chunks
	old      []*types.Vector
	found    []int32
}

// beginDecodable returns the newest catalog, by which a change of a publication takes effect at its place in
// the log, even in the middle of a statement.
func beginDecodable(c *Context) (*catalog.Snapshot, error) {
	if err := c.Tx.BeginDecodable(); err != nil || c.Env.Session == nil {
		return c.Catalog, err
	}
	return c.Env.Session.Catalog(), nil
}

// makeDecodable comes before a batch is written, and reports whether decoding will see it.
func (w *Writer) makeDecodable(c *Context) (decoded bool, err error) {
	if !c.Database.Engine().Logical() || !c.Catalog.Publishable(w.dest.Relation) {
		return false, nil
	}
	newest, err := beginDecodable(c)
	if table := w.table(c); err == nil && (w.described == nil || w.described.catalog != newest || w.described.table != table) {
		w.described, err = newDescribed(newest, w.dest.Relation, table)
	}
	if err != nil {
		return false, err
	}
	c.Tx.Decode(w.described.stored)
	return true, nil
}

func newDescribed(s *catalog.Snapshot, relation *catalog.Relation, table *storage.Table) (*described, error) {
	if newest := s.Relation(relation.OID); newest != nil && newest.Storage == relation.Storage {
		relation = newest // Its types may have new labels or names.
	}
	data, err := description.Encode(s, relation, false)
	if err != nil {
		return nil, err
	}
	key := s.IdentityColumns(relation)
	d := &described{catalog: s, table: table, stored: table.Describe(data, key, relation.Toast)}
	d.largeKey = slices.DeleteFunc(slices.Clone(key), func(column int) bool { return !toastable(relation.Columns[column]) })
	d.old = types.NewVectors(len(d.largeKey))
	return d, nil
}

// makeReplacementDecodable is makeDecodable for rows that are to be updated or deleted. It logs the chunks of
// their keys, which storage cannot follow.
func (w *Writer) makeReplacementDecodable(c *Context, snap *storage.Snapshot, rows []storage.RowID, sel types.Selection) error {
	if decoded, err := w.makeDecodable(c); !decoded || len(w.described.largeKey) == 0 || !w.hasChunks(c) {
		return err
	}
	d := w.described
	for _, i := range sel {
		var err error
		if d.found, err = d.table.Fetch(snap, rows[i:i+1], d.largeKey, d.old, d.found[:0], nil); err != nil || len(d.found) == 0 {
			return err // A row that it cannot see stops the write.
		}
		for _, v := range d.old {
			if packed := types.Values[string](v)[0]; err == nil && isPacked(v, 0) && toast.InChunks(packed) {
				err = c.Toast.LogChunks(c.Tx, d.stored, packed)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// DescribeRewrite comes before ALTER TABLE fills a table's new storage. Only a plugin that asks gets those rows.
func DescribeRewrite(c *Context, table *catalog.Relation) error {
	if !c.Database.Engine().Logical() || !c.Catalog.Publishable(table) {
		return nil
	}
	data, err := description.Encode(c.Catalog, table, true)
	if err == nil {
		err = c.Tx.BeginDecodable()
	}
	if err == nil {
		c.Tx.Decode(c.Database.Table(table.Storage).Describe(data, nil, table.Toast))
	}
	return err
}

// LogTruncation tells logical decoding of a TRUNCATE.
func LogTruncation(c *Context, tables []*catalog.Relation, cascade, restartIdentity bool) error {
	if !c.Database.Engine().Logical() || !slices.ContainsFunc(tables, c.Catalog.Publishable) {
		return nil
	}
	newest, err := beginDecodable(c)
	if err != nil {
		return err
	}
	t := logical.Truncation{Cascade: cascade, RestartIdentity: restartIdentity}
	for _, table := range tables {
		if !newest.Publishable(table) {
			continue
		}
		data, err := description.Encode(newest, table, false)
		if err != nil {
			return err
		}
		t.Descriptions = append(t.Descriptions, data)
	}
	return c.Tx.LogTruncation(t)
}

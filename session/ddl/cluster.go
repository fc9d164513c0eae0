package ddl

import (
	"cmp"
	"slices"
	"time"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
)

func checkClusterable(index *catalog.Relation) error {
	switch x := index.Index; {
	case x.Hashed || x.Inverted():
		return pgerr.New(pgerr.FeatureNotSupported, `cannot cluster on index "%s" because access method does not support clustering`, index.Name)
	case !x.Ordered():
		return pgerr.Unsupported("clustering on an index that is no B-tree")
	case x.Predicate != "":
		return pgerr.New(pgerr.FeatureNotSupported, `cannot cluster on partial index "%s"`, index.Name)
	case !x.Valid():
		return pgerr.New(pgerr.FeatureNotSupported, `cannot cluster on invalid index "%s"`, index.Name)
	}
	return nil
}

// cluster rewrites tables in the order of an index.
func (c *command) cluster(stmt *pg_query.ClusterStmt) error {
	verbose := false
	for _, node := range stmt.Params {
		option, isBool := optionOf(node.GetDefElem()), false
		if option.Name != "verbose" {
			return pgerr.New(pgerr.SyntaxError, `unrecognized CLUSTER option "%s"`, option.Name).At(node.GetDefElem().Location)
		}
		if verbose, isBool = parseBool(option.Value); !isBool {
			return pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", option.Name)
		}
	}
	if stmt.Relation == nil {
		return c.clusterAll(verbose)
	}
	table, err := c.owning().openRelation(stmt.Relation, storage.AccessExclusive)
	if err != nil {
		return err
	}
	if table.Index != nil || table.Storage == 0 || table.Sequence != nil {
		return cmp.Or[error](checkNotSystem(table), pgerr.New(pgerr.WrongObjectType, `"%s" is not a table or materialized view`, table.Name))
	}
	index := c.snapshot().Relation(table.ClusteredOn)
	if stmt.Indexname != "" {
		index, err = c.indexOf(table, stmt.Indexname)
	} else if index == nil {
		err = pgerr.New(pgerr.UndefinedObject, `there is no previously clustered index for table "%s"`, table.Name)
	}
	if err := cmp.Or(c.checkOwn("cluster", table), err); err != nil {
		return err
	}
	if table.Partitioning != nil {
		if err := checkClusterable(index); err != nil {
			return err
		}
		return c.eachLeaf("CLUSTER", index, storage.AccessExclusive, func(part *catalog.Relation) error {
			if !c.owns(part) {
				return nil
			}
			return c.clusterTable(c.snapshot().Relation(part.Index.Table), part, verbose)
		})
	}
	return c.clusterTable(table, index, verbose)
}

// clusterAll does each table that has been clustered before, in a transaction of its own.
func (c *command) clusterAll(verbose bool) error {
	if err := c.checkAlone("CLUSTER"); err != nil {
		return err
	}
	for _, listed := range slices.Collect(catalog.All[*catalog.Relation](c.snapshot())) {
		if listed.ClusteredOn == 0 || c.snapshot().IsOthersTemporary(listed) || !c.owns(listed) {
			continue
		}
		table, err := c.lockOID(listed.OID, storage.AccessExclusive)
		if table != nil && c.snapshot().Relation(table.ClusteredOn) != nil {
			err = c.clusterTable(table, c.snapshot().Relation(table.ClusteredOn), verbose)
		}
		if err != nil {
			return err
		}
		if err := c.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func (c *command) clusterTable(old, index *catalog.Relation, verbose bool) error {
	if err := cmp.Or(c.checkNoPendingEvents("CLUSTER", old), checkClusterable(index)); err != nil {
		return err
	}
	if verbose {
		c.Inform(pgerr.New(pgerr.SuccessfulCompletion, `clustering "%s.%s" using index scan on "%s"`, c.snapshot().Schema(old.Schema).Name, old.Name, index.Name))
	}
	table := old.Clone()
	table.ClusteredOn = index.OID
	patience := time.Second
	if c.InBlock { // It may be the transaction's own changes that others do not see.
		patience = 0
	}
	switch settled, err := c.Database.Table(old.Storage).AwaitSettled(c.Env.Context, patience); {
	case err != nil:
		return err
	case settled:
		return c.asOwner(old, func() error { return c.rewriteForAll(old, table, index) })
	}
	return c.asOwner(old, func() error { return c.rewriteInOrder(old, table, nil, index) })
}

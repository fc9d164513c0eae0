package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// lockParentOf locks the parent of the partition with that name, if there is one, since statements
// lock a parent first.
func (c *command) lockParentOf(name *pg_query.RangeVar) error {
	if err := c.checkOwnerOfNamed(name); err != nil {
		return err
	}
	_, err := catalog.LockFound(c.guarded(nil).editor, storage.AccessExclusive, func(s *catalog.Snapshot) *catalog.Relation {
		if table := c.finder(name)(s); table != nil {
			return s.Parent(table)
		}
		return nil
	})
	return err
}

// checkIndexStandsAlone comes before DROP INDEX.
func (c *command) checkIndexStandsAlone(index *catalog.Relation, concurrently bool) error {
	if parent := c.snapshot().Relation(index.Index.Parent); parent != nil {
		return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", c.describe(index), c.describe(parent)).
			WithHint("You can drop %s instead.", c.describe(parent))
	}
	if concurrently && c.snapshot().IsPartitioned(index) && !c.snapshot().IsTemporary(index) {
		return pgerr.New(pgerr.FeatureNotSupported, `cannot drop partitioned index "%s" concurrently`, index.Name)
	}
	return nil
}

// keyNeeds reports whether a table's partition key names an object, so that the table goes with it.
func keyNeeds(table *catalog.Relation, object types.OID) bool {
	p := table.Partitioning
	return p != nil && (slices.Contains(p.Uses, object) || slices.ContainsFunc(p.Columns, func(i int) bool { return table.Columns[i].Type.Definer == object }))
}

// addFamily takes in what goes with a table or an index by way of partitioning.
func (d *deletion) addFamily(relation *catalog.Relation) error {
	if relation.Index != nil {
		return d.addIndexParts(relation)
	}
	children, err := d.lockChildren(relation, storage.AccessExclusive)
	for i := 0; i < len(children) && err == nil; i++ {
		d.targets[children[i].OID] = true
		err = d.add(children[i], "")
	}
	if err != nil || relation.Partition == nil || d.seen[relation.Partition.Parent] {
		return err
	}
	parent, err := d.lockOID(relation.Partition.Parent, storage.AccessExclusive)
	if parent == nil {
		return err
	}
	if _, err := d.lockDefault(parent); err != nil {
		return err
	}
	for _, link := range d.snapshot().ReferencesInto(parent) {
		if err := d.addForeignKey(link, d.describe(relation)); err != nil {
			return err
		}
	}
	return nil
}

// addForeignKey takes in a foreign key that may refer to the rows of a partition which goes.
func (d *deletion) addForeignKey(link catalog.Link, cause string) error {
	from, err := d.lockOID(link.From.OID, storage.AccessExclusive)
	if from == nil || d.seen[link.OID] {
		return err
	}
	family, err := d.lockFamily(from, storage.AccessExclusive)
	d.seen[link.OID] = true
	d.cascades = append(d.cascades, cascade{d.describeConstraint(from, link.Constraint), cause, from.OID})
	d.steps = append(d.steps, func() error {
		gone := map[types.OID]bool{link.OID: true}
		for _, member := range family {
			if err := d.removeConstraints(member.OID, func(k catalog.Constraint) bool {
				gone[k.OID] = gone[k.OID] || gone[k.Parent]
				return gone[k.OID]
			}); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}

// removeConstraints changes a table, if it is still there.
func (d *deletion) removeConstraints(oid types.OID, goes func(catalog.Constraint) bool) error {
	table := d.snapshot().Relation(oid)
	if table == nil {
		return nil
	}
	changed := table.Clone()
	if changed.Constraints = slices.DeleteFunc(changed.Constraints, goes); len(changed.Constraints) == len(table.Constraints) {
		return nil
	}
	return d.putTable(changed)
}

func (d *deletion) addIndexParts(index *catalog.Relation) error {
	children, err := d.lockChildren(d.snapshot().Relation(index.Index.Table), storage.AccessExclusive)
	if err != nil {
		return err
	}
	for _, table := range children {
		part := d.snapshot().AttachedIndex(table, index.OID)
		if part == nil || d.seen[part.OID] {
			continue
		}
		if part, err = d.lockIndexAgain(part); err != nil {
			return err
		}
		d.targets[part.OID] = true
		d.steps = append(d.steps, func() error {
			return d.removeConstraints(table.OID, func(k catalog.Constraint) bool { return k.Index == part.OID })
		})
		if err := d.add(part, ""); err != nil {
			return err
		}
	}
	return nil
}

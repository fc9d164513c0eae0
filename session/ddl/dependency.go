package ddl

import (
	"fmt"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// maxReported is the most dependents that a message lists.
const maxReported = 100

// deletion is all that goes when some objects are dropped.
type deletion struct {
	*command
	targets, seen map[types.OID]bool
	steps         []func() error // dependents first
	cascades      []cascade      // in the same order
}

// cascade describes an object that goes only with CASCADE, and the one that it depends on.
type cascade struct {
	object, cause string
	table         types.OID // unless 0, with which it goes anyway
}

func (c *command) newDeletion() *deletion {
	return &deletion{command: c, targets: map[types.OID]bool{}, seen: map[types.OID]bool{}}
}

// add takes in a locked object, after its dependents. Those come newest first, so that the report,
// which reads backward, has PostgreSQL's order.
func (d *deletion) add(object catalog.Object, cause string) error {
	if d.seen[object.ID()] {
		return nil
	}
	d.seen[object.ID()] = true
	if relation, ok := object.(*catalog.Relation); ok {
		if err := d.addFamily(relation); err != nil {
			return err
		}
	}
	description := d.describe(object)
	if index, ok := object.(*catalog.Relation); ok && index.Index != nil && !d.targets[index.OID] {
		description = cause // A foreign key depends on a table and its columns by way of their index.
	}
	for _, dependent := range slices.Backward(slices.Collect(d.snapshot().DependentObjects(object.ID()))) {
		if index, ok := dependent.(*catalog.Relation); ok && index.Index != nil && index.Index.Table != object.ID() {
			if slices.Contains(index.Uses, object.ID()) {
				if err := d.addIndexUsing(index, description); err != nil {
					return err
				}
			}
			continue // Otherwise it goes with its table or its column.
		}
		if err := d.addDependent(dependent.ID(), object, d.asCause(object, description)); err != nil {
			return err
		}
	}
	if catalog.ExtensionOf(object) != 0 {
		return nil // it goes with its extension
	}
	d.steps = append(d.steps, func() error {
		if d.seen[catalog.SchemaOf(object)] {
			return d.removeBy(d.editor.RemoveWithSchema, object)
		}
		return d.remove(object)
	})
	if relation, ok := object.(*catalog.Relation); (!ok || relation.Index == nil) && !d.targets[object.ID()] {
		found := cascade{object: description, cause: cause}
		if ok && relation.Sequence != nil {
			found.table = relation.Sequence.Table
		}
		d.cascades = append(d.cascades, found)
	}
	return nil
}

// addDependent locks and takes in an object, unless it has ceased to depend on object meanwhile.
func (d *deletion) addDependent(oid types.OID, object catalog.Object, cause string) error {
	if err := d.Env.Interrupted(); err != nil {
		return err
	}
	locked, err := catalog.LockFound(d.editor, storage.AccessExclusive, func(s *catalog.Snapshot) catalog.Object { return s.Object(oid) })
	if err != nil || locked == nil || !d.snapshot().DependsOn(oid, object.ID()) {
		return err
	}
	if listing, ok := locked.(*catalog.Listing); ok {
		d.addListing(listing, object.ID(), cause)
		return nil
	}
	dependent, ok := locked.(*catalog.Relation)
	if t, isType := locked.(*catalog.Type); isType && t.Domain != nil && d.addDomainChecks(t, object, cause) {
		return nil
	}
	if ok && dependent.Kind == catalog.KindView && d.addViewDefaults(dependent, object, cause) {
		return nil
	}
	if !ok || dependent.Extension != 0 || dependent.Kind != catalog.KindTable && dependent.Kind != catalog.KindComposite || dependent.Schema == object.ID() || dependent.OfType == object.ID() ||
		slices.Contains(dependent.Inherits, object.ID()) || keyNeeds(dependent, object.ID()) {
		return d.add(locked, cause)
	}
	if err := d.addColumnsOfType(dependent, object, cause); err != nil {
		return err
	}
	for _, part := range slices.Backward(d.removeParts(dependent.Clone(), object)) {
		d.cascades = append(d.cascades, cascade{part, cause, oid})
	}
	d.steps = append(d.steps, func() error {
		if d.seen[oid] {
			return nil
		}
		table := d.snapshot().Relation(oid).Clone()
		d.removeParts(table, object)
		return d.putTable(table)
	})
	return nil
}

// removeParts takes from a clone of a table whatever names an object, and describes it. Values that
// a compression method packed stay readable, since each names its codec's handler.
func (c *command) removeParts(table *catalog.Relation, object catalog.Object) (parts []string) {
	for i := range table.Columns {
		column := &table.Columns[i]
		if method, ok := object.(*catalog.AccessMethod); ok && column.Compression == method.Name {
			column.Compression, column.CompressionOptions = "", nil
			parts = append(parts, "compression of "+c.describeColumn(table, *column))
		}
		if slices.Contains(column.DefaultUses, object.ID()) && column.Type.Definer != object.ID() && !column.Generated {
			column.Default, column.DefaultUses = "", nil
			parts = append(parts, "default value for "+c.describeColumn(table, *column))
		}
	}
	table.Constraints = slices.DeleteFunc(table.Constraints, func(constraint catalog.Constraint) bool {
		uses := slices.Contains(constraint.Uses, object.ID())
		if uses && (constraint.Parent == 0 || constraint.Kind == catalog.Check) && !slices.ContainsFunc(constraint.Columns, func(i int) bool { return table.Columns[i].Type.Definer == object.ID() }) {
			parts = append(parts, c.describeConstraint(table, &constraint))
		}
		return uses
	})
	return slices.Concat(parts, c.removeTriggersUsing(table, object.ID()), c.removePoliciesUsing(table, object.ID()))
}

// addViewsNeedingKey takes in the views whose GROUP BY relied on the primary key that a table has just lost.
func (d *deletion) addViewsNeedingKey(table *catalog.Relation, key string) error {
	for _, view := range slices.Backward(slices.Collect(d.viewsOver(table))) {
		if d.seen[view.OID] {
			continue
		}
		_, err := binder.ExamineView(d.Binder, view)
		if pgerr.Is(err, pgerr.GroupingError) {
			err = d.addDependent(view.OID, table, key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// run drops it all, or refuses to without CASCADE. only describes the target, if there is just one.
func (d *deletion) run(only string, behavior pg_query.DropBehavior) error {
	d.cascades = slices.DeleteFunc(d.cascades, func(c cascade) bool { return d.seen[c.table] })
	switch n := len(d.cascades); {
	case n > 0 && behavior != pg_query.DropBehavior_DROP_CASCADE:
		message := "cannot drop desired object(s) because other objects depend on them"
		if only != "" {
			message = "cannot drop " + only + " because other objects depend on it"
		}
		return pgerr.New(pgerr.DependentObjectsStillExist, "%s", message).
			WithDetail("%s", d.report(func(c cascade) string { return c.object + " depends on " + c.cause })).
			WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	case n == 1:
		d.Notice(pgerr.New(pgerr.SuccessfulCompletion, "drop cascades to %s", d.cascades[0].object))
	case n > 1:
		d.Notice(pgerr.New(pgerr.SuccessfulCompletion, "drop cascades to %d other objects", n).
			WithDetail("%s", d.report(func(c cascade) string { return "drop cascades to " + c.object })))
	}
	for _, step := range d.steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (d *deletion) report(line func(cascade) string) string {
	var lines []string
	for i, c := range slices.Backward(d.cascades) {
		if len(lines) == maxReported {
			rest := fmt.Sprintf("and %d other objects", i+1)
			if i == 0 {
				rest = "and 1 other object"
			}
			lines = append(lines, rest)
			break
		}
		lines = append(lines, line(c))
	}
	return strings.Join(lines, "\n")
}

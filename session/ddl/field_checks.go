package ddl

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// addChecksSelecting takes in the checks and indexes of other tables, and the checks of domains, that select a field of a relation's row type.
func (d *deletion) addChecksSelecting(relation types.OID, field int, cause string) error {
	selects := func(definition binder.Definition) bool {
		return slices.ContainsFunc(definition.Fields, func(f *expr.Field) bool { return f.Selects(relation, field) })
	}
	for _, dependent := range slices.Collect(d.snapshot().DependentObjects(relation)) {
		var err error
		switch dependent := dependent.(type) {
		case *catalog.Relation:
			if dependent.Index != nil {
				err = d.addIndexSelecting(dependent, relation, selects, cause)
			} else {
				err = d.addTableChecks(dependent, relation, selects, cause)
			}
		case *catalog.Type:
			err = d.addValueChecks(dependent, relation, selects, cause)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkFieldChecks finds out whether the checks that name a composite type make sense with its new fields.
func (c *command) checkFieldChecks(composite types.OID) error {
	if err := c.newDeletion().addChecksSelecting(composite, -1, ""); err != nil {
		unplaced := *pgerr.From(err)
		unplaced.Position = 0
		return &unplaced
	}
	return nil
}

func (d *deletion) addTableChecks(table *catalog.Relation, relation types.OID, goes func(binder.Definition) bool, cause string) error {
	for _, constraint := range table.Constraints {
		if table.OID == relation || !slices.Contains(constraint.Uses, relation) {
			continue
		}
		definition, err := binder.RebindCheck(d.Binder, constraint.Check, table, table)
		if err != nil {
			return err
		}
		if !goes(definition) {
			continue
		}
		if err := d.editor.Lock(table, storage.AccessExclusive); err != nil {
			return err
		}
		d.cascades = append(d.cascades, cascade{d.describeConstraint(table, &constraint), cause, table.OID})
		d.steps = append(d.steps, func() error {
			current := d.snapshot().Relation(table.OID)
			if current == nil {
				return nil
			}
			current = current.Clone()
			current.Constraints = slices.DeleteFunc(current.Constraints, func(c catalog.Constraint) bool { return c.Name == constraint.Name })
			return d.putTable(current)
		})
	}
	return nil
}

func (d *deletion) addValueChecks(t *catalog.Type, relation types.OID, goes func(binder.Definition) bool, cause string) error {
	if t.Domain == nil {
		return nil
	}
	for _, check := range t.Domain.Checks {
		if !slices.Contains(check.Uses, relation) {
			continue
		}
		node, err := parser.ParseExpr(check.Check)
		if err != nil {
			return err
		}
		definition, err := binder.BindDomainCheck(d.Binder, node, t.Domain)
		if err != nil {
			return err
		}
		if !goes(definition) {
			continue
		}
		if err := d.editor.Lock(t, storage.AccessExclusive); err != nil {
			return err
		}
		d.cascades = append(d.cascades, cascade{"constraint " + check.Name, cause, t.OID})
		d.steps = append(d.steps, func() error {
			current := d.snapshot().Definition(t.OID)
			if current == nil {
				return nil
			}
			current = current.Clone()
			current.Domain.Checks = slices.DeleteFunc(current.Domain.Checks, func(c catalog.DomainCheck) bool { return c.Name == check.Name })
			return d.editor.Put(current)
		})
	}
	return nil
}

func (d *deletion) addIndexSelecting(index *catalog.Relation, relation types.OID, goes func(binder.Definition) bool, cause string) error {
	if index.Index.Table == relation || !slices.Contains(index.Uses, relation) {
		return nil
	}
	texts := []string{index.Index.Predicate}
	for _, key := range index.Index.Keys {
		texts = append(texts, key.Expression)
	}
	for _, sql := range slices.DeleteFunc(texts, func(sql string) bool { return sql == "" }) {
		part, err := binder.RebindIndexKey(d.Binder, sql, d.snapshot().Relation(index.Index.Table))
		if err != nil {
			return err
		}
		if goes(part.Definition) {
			return d.addIndexUsing(index, cause)
		}
	}
	return nil
}

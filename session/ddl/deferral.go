package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/pgerr"
)

// attributeNames spells the clauses that, in a column's definition, qualify the constraint before them.
var attributeNames = map[pg_query.ConstrType]string{
	pg_query.ConstrType_CONSTR_ATTR_DEFERRABLE:     "DEFERRABLE",
	pg_query.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE: "NOT DEFERRABLE",
	pg_query.ConstrType_CONSTR_ATTR_DEFERRED:       "INITIALLY DEFERRED",
	pg_query.ConstrType_CONSTR_ATTR_IMMEDIATE:      "INITIALLY IMMEDIATE",
}

// addAttribute applies the last of a column's clauses, which is one of those, to its constraint.
func (d *tableDefinition) addAttribute(clauses []*pg_query.Node) error {
	attribute := clauses[len(clauses)-1].GetConstraint()
	var owner pg_query.ConstrType
	given := map[pg_query.ConstrType]int{}
	for _, node := range clauses {
		if kind := node.GetConstraint().Contype; attributeNames[kind] != "" {
			given[kind]++
		} else {
			owner = kind
			clear(given)
		}
	}
	deferrable, notDeferrable := given[pg_query.ConstrType_CONSTR_ATTR_DEFERRABLE], given[pg_query.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE]
	deferred, immediate := given[pg_query.ConstrType_CONSTR_ATTR_DEFERRED], given[pg_query.ConstrType_CONSTR_ATTR_IMMEDIATE]
	var problem string
	switch {
	case owner != pg_query.ConstrType_CONSTR_PRIMARY && owner != pg_query.ConstrType_CONSTR_UNIQUE && owner != pg_query.ConstrType_CONSTR_FOREIGN:
		problem = "misplaced " + attributeNames[attribute.Contype] + " clause"
	case deferrable+notDeferrable > 1:
		problem = "multiple DEFERRABLE/NOT DEFERRABLE clauses not allowed"
	case deferred+immediate > 1:
		problem = "multiple INITIALLY IMMEDIATE/DEFERRED clauses not allowed"
	case deferred > 0 && notDeferrable > 0:
		problem = "constraint declared INITIALLY DEFERRED must be DEFERRABLE"
	case owner != pg_query.ConstrType_CONSTR_FOREIGN:
		k := &d.keys[len(d.keys)-1]
		k.deferrable, k.deferred = deferrable+deferred > 0, deferred > 0
		return nil
	default:
		k := &d.foreignKeys[len(d.foreignKeys)-1]
		k.deferrable, k.deferred = deferrable+deferred > 0, deferred > 0
		return nil
	}
	return pgerr.New(pgerr.SyntaxError, "%s", problem).At(attribute.Location)
}

// checkNoPendingEvents refuses to go on with DDL on a table whose rows have checks waiting.
func (c *command) checkNoPendingEvents(command string, table *catalog.Relation) error {
	if slices.ContainsFunc(c.Events.Deferred.Due(), func(r *event.Run) bool { return c.snapshot().Within(c.snapshot().Relation(r.Table), table.OID) }) {
		return pgerr.New(pgerr.ObjectInUse, `cannot %s "%s" because it has pending trigger events`, command, table.Name)
	}
	return nil
}

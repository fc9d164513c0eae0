package apply

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/schemachange"
	"github.com/pgcalf/pgcalf/types"
)

// A digest sums up what a table had, before it was emptied, in the columns that are to keep their values.
type digest struct{ query, value string }

func ownRows(s *catalog.Snapshot, table *catalog.Relation) string {
	return schemachange.Only(table) + QualifiedName(s, table)
}

// empty deletes the rows of a table that the publisher is about to send again.
func (a *Applier) empty(table *catalog.Relation, changing []string) (err error) {
	row, from := "0", ownRows(a.Replica.Catalog(), table)
	for _, column := range table.Columns {
		if !column.Dropped && !slices.Contains(changing, column.Name) {
			row += ", " + types.QuoteIdentifier(column.Name)
		}
	}
	before := digest{query: "SELECT format('%s %s', count(*), sum(hashtextextended(ROW(" + row + ")::text, 0))) FROM " + from}
	if before.value, err = a.Replica.Text(before.query); err != nil {
		return err
	}
	if a.emptied == nil {
		a.emptied = map[types.OID]digest{}
	}
	a.emptied[table.OID] = before
	return a.Replica.Execute("DELETE FROM "+from, nil)
}

// checkVacant fails if a row is left whose values the next step would throw away.
func (a *Applier) checkVacant(table *catalog.Relation) error {
	some, err := a.Replica.Text("SELECT 'some' FROM " + QualifiedName(a.Replica.Catalog(), table) + " LIMIT 1")
	if err == nil && some != "" {
		return errWouldLose(table, "The publisher sends the new values only for the rows that it publishes, and a partition or child table has others.")
	}
	return err
}

// checkRefilled fails unless all that empty deleted has come back, and nothing else.
func (a *Applier) checkRefilled(table *catalog.Relation) error {
	before, found := a.emptied[table.OID]
	if !found {
		return errBadStep()
	}
	delete(a.emptied, table.OID)
	after, err := a.Replica.Text(before.query)
	if err == nil && after != before.value {
		return errWouldLose(table, "The publisher's rows would replace the table's, which differ from them.")
	}
	return err
}

func errWouldLose(table *catalog.Relation, why string) error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot replicate the change to table "%s" without losing local data`, table.Name).WithDetail("%s", why).
		WithHint("Move the local data to another table, or make the change by hand and pass the transaction over with ALTER SUBSCRIPTION ... SKIP.")
}

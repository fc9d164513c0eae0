package query

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
)

// OnConflict says what an INSERT does with a row whose key is taken.
type OnConflict struct {
	// Arbiters are the unique indexes in which a duplicate is a conflict, and no error.
	Arbiters []*catalog.Relation
	Targeted bool // the statement chose them

	// The rest is for DO UPDATE. In it the table's columns are those of the row that has the key.
	Excluded []expr.ColumnID // the proposed row's, one for each of the table's
	Set      []Assignment    // in column order
	Where    expr.Expr
}

// Updates reports whether the action is DO UPDATE, rather than DO NOTHING.
func (c *OnConflict) Updates() bool { return len(c.Set) > 0 }

// Assigned lists the columns of Set.
func (c *OnConflict) Assigned() (columns []int) {
	for _, assignment := range c.Set {
		columns = append(columns, assignment.Column)
	}
	return columns
}

// Values lists the values of Set.
func (c *OnConflict) Values() (values []expr.Expr) {
	for _, assignment := range c.Set {
		values = append(values, assignment.Value)
	}
	return values
}

// Exprs lists the values of Set, the rows that they share, and Where if there is one.
func (c *OnConflict) Exprs() []expr.Expr {
	exprs := c.Values()
	for _, row := range SharedRows(c.Set) {
		exprs = append(exprs, row.Expr)
	}
	if c.Where == nil {
		return exprs
	}
	return append(exprs, c.Where)
}

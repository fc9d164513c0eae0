package query

import "github.com/pgcalf/pgcalf/expr"

// Load is COPY FROM.
type Load struct {
	Into     *Destination
	Defaults []expr.Expr // for each of the table's columns
	Declared []bool      // for each, whether it or its domain has a DEFAULT
	Where    expr.Expr   // over the table's columns, or nil
}

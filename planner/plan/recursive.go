package plan

import "github.com/pgcalf/pgcalf/expr"

// RecursiveUnion gives the rows of its first input, and then runs its second over those that it gave
// last, until there are none. It gives the column Iteration a new value for each such run.
type RecursiveUnion struct {
	Append
	All       bool
	CTE       *CTE // whose body it is
	Iteration expr.ColumnID
}

// WorkTableScan reads the rows that a union gave in its last iteration.
type WorkTableScan struct {
	Base
	Union   *RecursiveUnion
	Alias   string
	Columns []expr.ColumnID // for each of the union's
}

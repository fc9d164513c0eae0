package query

import "github.com/pgcalf/pgcalf/expr"

// Call is a CALL. It needs no plan, since its arguments have no subqueries.
type Call struct {
	Func *expr.Func
	Args []expr.Expr // of the inputs
	// Outputs has the argument that stands for each of Func.Columns. That of an OUT parameter is never computed.
	Outputs []expr.Expr
}

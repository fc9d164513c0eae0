package binder

import pg "github.com/pganalyze/pg_query_go/v5"

// IsQuery reports whether a statement is one that Bind takes.
func IsQuery(stmt *pg.Node) bool {
	switch stmt.GetNode().(type) {
	case *pg.Node_SelectStmt:
		return FirstSelect(stmt).IntoClause == nil
	case *pg.Node_InsertStmt, *pg.Node_UpdateStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt:
		return true
	}
	return false
}

// FirstSelect returns the leftmost operand of a query's set operations, which is where INTO goes.
func FirstSelect(node *pg.Node) *pg.SelectStmt {
	first := node.GetSelectStmt()
	for first.GetLarg() != nil {
		first = first.Larg
	}
	return first
}

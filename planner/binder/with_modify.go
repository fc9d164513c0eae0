package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// statement binds the outermost statement.
func (b *binder) statement(stmt *pg.Node) (query.Command, []query.Target, error) {
	b.topWith = withOf(stmt)
	return b.command(stmt)
}

// withOf returns a statement's own WITH clause, if it has one.
func withOf(stmt *pg.Node) *pg.WithClause {
	switch n := stmt.GetNode().(type) {
	case *pg.Node_InsertStmt:
		return n.InsertStmt.WithClause
	case *pg.Node_UpdateStmt:
		return n.UpdateStmt.WithClause
	case *pg.Node_MergeStmt:
		return n.MergeStmt.WithClause
	case *pg.Node_DeleteStmt:
		return n.DeleteStmt.WithClause
	}
	return stmt.GetSelectStmt().GetWithClause()
}

// cteBody binds the statement of an item of a WITH clause.
func (b *binder) cteBody(cte *query.CTE, n *pg.CommonTableExpr, clause *pg.WithClause) (err error) {
	switch {
	case n.Ctequery.GetSelectStmt() != nil:
		cte.Query, err = b.query(n.Ctequery.GetSelectStmt())
		return err
	case clause != b.topWith:
		return pgerr.New(pgerr.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level").At(n.Location)
	}
	defer b.enter(b.nestedScope())()
	cte.Query, b.writes = &query.Select{}, append(b.writes, cte)
	cte.Write, cte.Query.Targets, err = b.command(n.Ctequery)
	return err
}

// checkReadable refuses a reference to a CTE that writes, and gives no rows.
func checkReadable(cte *query.CTE, at int32) error {
	if cte.Write != nil && len(cte.Query.Targets) == 0 {
		return pgerr.New(pgerr.FeatureNotSupported, `WITH query "%s" does not have a RETURNING clause`, cte.Name).At(at)
	}
	return nil
}

package query

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// Viewer is all that decides, besides the tables themselves, which policies a statement gets.
type Viewer struct {
	catalog.Authority
	RowSecurity bool // the setting
}

// Verdicts say whether policies let a row be stored. Each is nil, or a text over the table's columns and
// tableoid: NULL if they do, and otherwise the message of the error.
type Verdicts struct{ Inserted, Updated expr.Expr }

// checkSecured refuses to run a binding whose policies were chosen for someone else, or not at all.
func (n *Needs) checkSecured(user catalog.Authority) error {
	if n.Refusal != nil {
		return n.Refusal
	}
	for _, need := range n.Relations {
		if need.Of(user).IsBoundBy(need.Relation) && (!need.Secured || n.Viewer.Role != user.Role) {
			return pgerr.New(pgerr.InsufficientPrivilege, `row-level security policies for table "%s" changed while the statement was being prepared`, need.Relation.Name)
		}
	}
	return nil
}

// PrintCondition returns the WHERE of a SELECT from one table.
func (p Printer) PrintCondition(stmt *Statement) string {
	w, s := p.newWriter(stmt), stmt.Command.(*Select)
	w.declare(s.From[0])
	w.depth, w.unqualified = 1, true
	return expr.TrimLines(w.expr(s.Where))
}

// FirstRefused returns the first selected row that the result of a verdict is against, with its error, or -1.
func FirstRefused(verdicts *types.Vector, sel types.Selection) (int32, error) {
	for _, row := range sel {
		if !verdicts.IsNull(row) {
			return row, pgerr.New(pgerr.InsufficientPrivilege, "%s", verdicts.Get(row).Str)
		}
	}
	return -1, nil
}

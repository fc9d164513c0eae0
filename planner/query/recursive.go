package query

import (
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// Recursion is what a CTE that reads itself has besides its Query, which is a UNION.
type Recursion struct {
	// Union is what runs: the UNION of the Query, with the columns that SEARCH and CYCLE add.
	Union  *SetOp
	Search *Search // or nil
	Cycle  *Cycle  // or nil
}

// Search is a SEARCH clause. Its columns are given by their names in the CTE, as are those of Cycle.
type Search struct {
	BreadthFirst bool
	By           []string
	Sequence     string
}

// Cycle is a CYCLE clause.
type Cycle struct {
	By           []string
	Mark, Path   string
	Set, Default expr.Expr
}

// Names lists the names of the CTE's columns, with those that SEARCH and CYCLE add.
func (cte *CTE) Names() []string {
	names := append([]string(nil), cte.ColumnNames...)
	for _, output := range cte.Query.Outputs()[len(names):] {
		names = append(names, output.Name)
	}
	if r := cte.Recursion; r != nil && r.Search != nil {
		names = append(names, r.Search.Sequence)
	}
	if r := cte.Recursion; r != nil && r.Cycle != nil {
		names = append(names, r.Cycle.Mark, r.Cycle.Path)
	}
	return names
}

// tracking writes the SEARCH and CYCLE clauses of a CTE.
func (w *writer) tracking(r *Recursion) (sql string) {
	if r == nil {
		return ""
	}
	if s := r.Search; s != nil {
		order := "DEPTH"
		if s.BreadthFirst {
			order = "BREADTH"
		}
		sql = " SEARCH " + order + " FIRST BY " + joinEach(s.By, ", ", types.QuoteIdentifier) + " SET " + types.QuoteIdentifier(s.Sequence)
	}
	if c := r.Cycle; c != nil {
		sql += " CYCLE " + joinEach(c.By, ", ", types.QuoteIdentifier) + " SET " + types.QuoteIdentifier(c.Mark)
		if set, otherwise := w.mark(c.Set), w.mark(c.Default); set != "true" || otherwise != "false" {
			sql += " TO " + set + " DEFAULT " + otherwise
		}
		sql += " USING " + types.QuoteIdentifier(c.Path)
	}
	return sql
}

// mark writes a value of CYCLE's mark, where the grammar takes a constant but no cast.
func (w *writer) mark(e expr.Expr) string {
	for {
		switch cast := e.(type) {
		case *expr.Call:
			e = cast.Args[0]
		case *expr.Cast:
			e = cast.Arg
		default:
			text := w.expr(e)
			literal := strings.TrimSuffix(text, "::"+expr.TypeName(w.Style.Names, expr.TypeOf(e)))
			if literal == text || literal == "NULL" {
				return literal
			}
			if !strings.HasSuffix(literal, "'") {
				literal = expr.QuoteLiteral(literal)
			}
			return expr.TypeName(w.Style.Names, expr.Of(e.Type())) + " " + literal
		}
	}
}

package expr

import (
	"slices"
	"testing"

	"github.com/pgcalf/pgcalf/types"
)

// renumber moves every column's id.
func renumber(e Expr, by ColumnID) Expr {
	if column, ok := e.(*Column); ok {
		return &Column{column.Typed, column.ID + by}
	}
	return MapChildren(e, func(child Expr) Expr { return renumber(child, by) })
}

func TestRewritesCopyOnlyWhatChanges(t *testing.T) {
	g := newGenerator(t)
	for range 500 {
		e := g.expr(0, 3)
		text, hasColumn := newPrinter(false).Print(e), false
		Walk(e, func(e Expr) bool {
			_, column := e.(*Column)
			hasColumn = hasColumn || column
			return true
		})
		switch moved := renumber(e, 1); {
		case newPrinter(false).Print(e) != text:
			t.Fatalf("%s was changed in place", text)
		case (moved == e) == hasColumn, Equal(moved, e) == hasColumn:
			t.Fatalf("%s became %s", text, newPrinter(false).Print(moved))
		case !Equal(renumber(moved, -1), e):
			t.Fatalf("%s differs from its copy", text)
		}
	}
}

func TestChildrenSkipsMissingBounds(t *testing.T) {
	array, bound := &Column{Of(types.Int4.Array), 0}, integer(2)
	e := &Subscript{array.Typed, array, true, []Expr{nil}, []Expr{bound}}
	if got := slices.Collect(Children(e)); !slices.Equal(got, []Expr{array, bound}) {
		t.Errorf("got %v", got)
	}
}

func TestVolatilityOf(t *testing.T) {
	asText := func(t *types.Type) Expr { return &Cast{Typed: Of(types.Text), Method: ViaText, Arg: &Param{Of(t), 0}} }
	for e, want := range map[Expr]Volatility{
		asText(types.Int4): Immutable,
		asText(types.Date): Stable,
		counted(nil, Stable, counted(nil, Volatile, intColumn)): Volatile,
	} {
		if got := VolatilityOf(e); got != want {
			t.Errorf("%s: got %d, want %d", newPrinter(false).Print(e), got, want)
		}
	}
}

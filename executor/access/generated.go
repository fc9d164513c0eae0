package access

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A generator computes one generated column.
type generator struct {
	query.Generated
	program *expr.Program
	input   []*types.Vector
	spread  types.Vector
}

// generation is a table's generators, with the space that an update needs for them.
type generation struct {
	generators []generator

	due     []*generator
	columns []int
	values  []*types.Vector
	origins []int32
}

func newGeneration(dest *query.Destination) (g generation) {
	for _, column := range dest.Generated {
		var layout expr.Layout
		for _, read := range column.Reads {
			layout.Columns = append(layout.Columns, dest.Columns[read])
		}
		g.generators = append(g.generators, generator{
			Generated: column, program: expr.Compile(column.Value, layout), input: make([]*types.Vector, len(column.Reads)),
		})
	}
	return g
}

// compute takes a vector for each of the table's columns that it reads.
func (g *generator) compute(env *expr.Env, row []*types.Vector, sel types.Selection) (*types.Vector, error) {
	for i, column := range g.Reads {
		g.input[i] = row[column]
	}
	return g.program.Eval(env, g.input, sel)
}

// generate puts the generated columns of the selected rows in their places in row.
func (w *Writer) generate(c *Context, row []*types.Vector, sel types.Selection) error {
	for i := range w.generation.generators {
		g := &w.generation.generators[i]
		values, err := g.compute(c.Env, row, sel)
		if err == nil {
			row[g.Column] = values
			continue
		}
		for at := range sel {
			if _, err := g.compute(c.Env, row, sel[at:at+1]); err != nil {
				w.failed = int32(at)
				return err
			}
		}
		return err
	}
	return nil
}

// keepOwnGenerated corrects columns where a partition, which has just inserted some of the selected
// rows, computes a column by another expression than its parent.
func (w *Writer) keepOwnGenerated(b *branch, columns []*types.Vector, sel, inserted types.Selection) {
	for _, g := range w.dest.Generated {
		place := b.places[g.Column]
		if b.relation.Columns[place].Default == w.dest.Relation.Columns[g.Column].Default {
			continue
		}
		corrected := new(types.Vector)
		corrected.Gather(columns[g.Column], types.All(types.Span(sel)))
		for i, row := range inserted {
			corrected.Set(sel[row], b.row[place].Get(int32(i)))
		}
		columns[g.Column] = corrected
	}
}

// updateGenerating is Update for a table with generated columns. It computes those that are listed,
// whose places in values it fills, and those that read a column that is.
func (w *Writer) updateGenerating(c *Context, snap *storage.Snapshot, rows []storage.RowID, columns []int, values []*types.Vector, sel types.Selection) (done int, stop storage.Conflict, err error) {
	g := &w.generation
	g.due, w.needed = g.due[:0], w.needed[:0]
	for i := range g.generators {
		if generator := &g.generators[i]; slices.Contains(columns, generator.Column) || overlap(generator.Reads, columns) {
			g.due = append(g.due, generator)
			w.includeUnchanged(generator.Reads, columns)
		}
	}
	if len(g.due) == 0 || len(sel) == 0 {
		return w.update(c, snap, rows, columns, values, sel)
	}
	w.take(columns, values, sel)
	w.takeIDs(rows, sel)
	n, err := w.complete(c, snap, columns, w.needed)
	if err == nil && n > 0 {
		if err = w.regenerate(c, columns, values, sel[:n]); err == nil {
			done, stop, err = w.update(c, snap, rows, g.columns, g.values, sel[:n])
		}
	}
	if err == nil && stop.Kind == storage.NoConflict && n < len(sel) {
		stop = storage.Conflict{Kind: storage.Deleted, Row: rows[sel[n]]}
	}
	return done, stop, err
}

// regenerate runs the generators that are due on the batch in hand, and lists all that the update writes.
func (w *Writer) regenerate(c *Context, columns []int, values []*types.Vector, sel types.Selection) error {
	g := &w.generation
	g.columns, g.values = append(g.columns[:0], columns...), append(g.values[:0], values...)
	g.origins = slices.Grow(g.origins[:0], types.Span(sel))[:types.Span(sel)]
	clear(g.origins)
	for i, row := range sel {
		g.origins[row] = int32(i)
	}
	for _, generator := range g.due {
		computed, err := generator.compute(c.Env, w.row, types.All(len(sel)))
		if err != nil {
			return err
		}
		generator.spread.Gather(computed, g.origins)
		if i := slices.Index(columns, generator.Column); i >= 0 {
			values[i], g.values[i] = &generator.spread, &generator.spread
			continue
		}
		i, _ := slices.BinarySearch(g.columns, generator.Column)
		g.columns, g.values = slices.Insert(g.columns, i, generator.Column), slices.Insert(g.values, i, &generator.spread)
	}
	return nil
}

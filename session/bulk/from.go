package bulk

import (
	"io"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// A Loader is COPY FROM.
type Loader struct {
	c        *access.Context
	table    *catalog.Relation
	format   *rowFormat
	writer   *access.Writer
	fields   []int           // by column: its place in a line, or -1
	defaults []*expr.Program // by column, where one may be needed
	where    *expr.Program   // or nil
	step     int             // how many rows are completed at a time

	row            []*types.Vector
	marked         types.Selection
	rows, excluded int64
}

// NewLoader returns a loader for lines that have a field for each of columns. The table's other
// columns get their defaults.
func NewLoader(c *access.Context, load *query.Load, columns []int, opts Options) (*Loader, error) {
	format, err := newRowFormat(opts, c.Env.Style, load.Into.Relation, columns)
	if err != nil {
		return nil, err
	}
	width := len(load.Defaults)
	l := &Loader{
		c: c, table: load.Into.Relation, format: format, writer: access.NewWriter(load.Into), step: types.BatchSize,
		fields: make([]int, width), defaults: make([]*expr.Program, width), row: make([]*types.Vector, width),
	}
	for _, column := range columns {
		format.defaulted = append(format.defaulted, load.Declared[column])
	}
	var computed []expr.Expr
	for i, value := range load.Defaults {
		if l.fields[i] = slices.Index(columns, i); l.fields[i] < 0 || opts.hasMarker {
			l.defaults[i], computed = expr.Compile(value, expr.Layout{}), append(computed, value)
			// As in PostgreSQL, a constant that does not fit its column fails even if no row needs it.
			if !hasDomain(value.Type()) && expr.VolatilityOf(value) == expr.Immutable {
				if _, err := l.defaults[i].Eval(c.Env, nil, types.All(1)); err != nil {
					return nil, err
				}
			}
		}
	}
	if load.Where != nil {
		l.where, computed = expr.Compile(load.Where, expr.Layout{Columns: load.Into.Columns}), append(computed, load.Where)
	}
	if expr.Entangled(computed...) {
		l.step = 1
	}
	return l, nil
}

// Load returns the number of rows that it has stored. Unless it fails, it reads the input to its end.
func (l *Loader) Load(input io.Reader) (rows int64, err error) {
	target, err := l.c.Triggers.Begin(l.table, catalog.OnInsert, nil)
	if err != nil {
		return 0, err
	}
	if target.Intercepts() { // It may see what was drawn for its own row.
		l.step = 1
	}
	if err := decode(l.format, input, l.c.Settings.MaxParallelWorkers, l.write); err != nil {
		return l.rows, err
	}
	if l.table.Kind != catalog.KindView { // PostgreSQL counts all that an INSTEAD OF trigger is given.
		l.rows -= int64(target.TakeSkipped())
	}
	return l.rows, l.c.Triggers.End(target)
}

func (l *Loader) write(b *batch) error {
	for sel := range slices.Chunk(types.All(len(b.lines)), l.step) {
		if err := l.writeRows(b, sel); err != nil {
			return err
		}
	}
	l.c.Env.Process.Advance(activity.Copying, func(t *activity.Task) { t.Rows.Done, t.RowsExcluded = l.rows, l.excluded })
	return nil
}

func (l *Loader) writeRows(b *batch, sel types.Selection) error {
	if err := l.completeRows(b, sel); err != nil {
		return b.errorIn(err, b.lines[sel[0]])
	}
	return l.filterAndInsert(b, sel)
}

// filterAndInsert goes over rows singly if WHERE fails, to find the line at fault.
func (l *Loader) filterAndInsert(b *batch, sel types.Selection) error {
	if l.where == nil {
		return l.insert(b, sel)
	}
	passed, err := l.where.Filter(l.c.Env, l.row, sel)
	switch {
	case err == nil:
		l.excluded += int64(len(sel) - len(passed))
		return l.insert(b, passed)
	case len(sel) == 1:
		return b.errorIn(err, b.lines[sel[0]])
	}
	for i := range sel {
		if err := l.filterAndInsert(b, sel[i:i+1]); err != nil {
			return err
		}
	}
	return b.errorIn(err, b.lines[sel[0]])
}

func (l *Loader) insert(b *batch, sel types.Selection) error {
	if len(sel) == 0 {
		return nil
	}
	if err := l.writer.Insert(l.c, l.row, sel); err != nil {
		failed := b.lines[sel[l.writer.FailedRow()]]
		if pgerr.Is(err, pgerr.UniqueViolation) { // PostgreSQL no longer has the line's text by then.
			return b.errorAt(err, failed.number, "")
		}
		return b.errorIn(err, failed)
	}
	l.rows += int64(len(sel))
	return nil
}

func (l *Loader) completeRows(b *batch, sel types.Selection) (err error) {
	for column, field := range l.fields {
		if field < 0 {
			l.row[column], err = l.defaults[column].Eval(l.c.Env, nil, sel)
		} else if l.row[column] = b.vectors[field]; b.hasMarker {
			err = l.replaceMarkers(column, b.markers[field*b.stride:], sel)
		}
		if err != nil {
			return err
		}
	}
	return l.c.Env.Interrupted()
}

// replaceMarkers gives a column its default in the rows that ask for it.
func (l *Loader) replaceMarkers(column int, markers []bool, sel types.Selection) error {
	l.marked = slices.DeleteFunc(append(l.marked[:0], sel...), func(row int32) bool { return !markers[row] })
	if len(l.marked) == 0 {
		return nil
	}
	values, err := l.defaults[column].Eval(l.c.Env, nil, l.marked)
	if err != nil {
		return err
	}
	for _, row := range l.marked {
		l.row[column].Set(row, values.Get(row))
	}
	return nil
}

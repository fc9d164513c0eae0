package bulk

import (
	"io"
	"slices"

	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// From is COPY FROM. Each line has a field for each of columns. The table's other columns get
// their defaults, which are listed by the table's columns, and nil for NULL. Unless it fails, From
// reads the input to its end.
func From(c *access.Context, dest *query.Destination, columns []int, defaults []expr.Expr, opts Options, input io.Reader) (rows int64, err error) {
	format, err := newRowFormat(opts, c.Env.Style, dest.Relation, columns)
	if err != nil {
		return 0, err
	}
	width := len(dest.Relation.Columns)
	l := loader{c: c, writer: access.NewWriter(dest), columns: columns,
		defaults: make([]*expr.Program, width), row: make([]*types.Vector, width)}
	var computed []expr.Expr
	for i, column := range dest.Relation.Columns {
		if slices.Contains(columns, i) {
			continue
		}
		value := defaults[i]
		if value == nil {
			value = expr.NewNull(expr.Of(column.Type))
		}
		l.defaults[i], computed = expr.Compile(value, expr.Layout{}), append(computed, value)
	}
	if l.step = types.BatchSize; expr.Entangled(computed...) {
		l.step = 1
	}
	err = decode(format, input, l.write)
	return l.rows, err
}

type loader struct {
	c        *access.Context
	writer   *access.Writer
	columns  []int
	defaults []*expr.Program // nil for a column that is copied
	row      []*types.Vector
	step     int // how many rows get their defaults at a time
	rows     int64
}

func (l *loader) write(b *batch) error {
	for sel := range slices.Chunk(types.All(len(b.lines)), l.step) {
		if err := l.writeRows(b, sel); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) writeRows(b *batch, sel types.Selection) error {
	if err := l.completeRows(b, sel); err != nil {
		return b.errorIn(err, b.lines[sel[0]])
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

func (l *loader) completeRows(b *batch, sel types.Selection) (err error) {
	for i, column := range l.columns {
		l.row[column] = b.vectors[i]
	}
	for column, program := range l.defaults {
		if program == nil {
			continue
		}
		if l.row[column], err = program.Eval(l.c.Env, nil, sel); err != nil {
			return err
		}
	}
	return l.c.Env.Interrupted()
}

package pgoutput

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/replication/decode"
	"github.com/pgcalf/pgcalf/session/sysviews"
	"github.com/pgcalf/pgcalf/types"
)

// A filter passes the rows that any of some publications has.
type filter struct {
	program *expr.Program
	reads   []int
	inputs  []*types.Vector
	patched []*types.Vector
}

// A fate says on which sides of a change its row passes the filter.
type fate uint8

const (
	passedBefore fate = 1 << iota
	passesAfter
)

func (p *plugin) compileFilters(t *decode.Table, ways []catalog.Published) (map[catalog.TriggerEvent]*filter, error) {
	filters := map[catalog.TriggerEvent]*filter{}
	context := &binder.Context{Context: p.Context, Catalog: binder.Unlocked(p.Catalog()), Registry: sysviews.Registry(), Style: p.Style, Stored: true}
	for _, operation := range []catalog.TriggerEvent{catalog.OnInsert, catalog.OnUpdate, catalog.OnDelete} {
		having := slices.DeleteFunc(slices.Clone(ways), func(how catalog.Published) bool { return how.Publish&operation == 0 })
		if len(having) == 0 || slices.ContainsFunc(having, func(how catalog.Published) bool { return how.Filter == "" }) {
			continue
		}
		either := new(expr.Or)
		for _, how := range having {
			condition, err := binder.StoredRowFilter(context, how.Filter, t.Columns)
			if err != nil {
				return nil, err
			}
			either.Args = append(either.Args, condition)
		}
		filters[operation] = newFilter(logical.Fold(&p.env, either))
	}
	return filters, nil
}

func newFilter(condition expr.Expr) *filter {
	f, layout := new(filter), expr.Layout{}
	expr.Walk(condition, func(e expr.Expr) bool {
		if column, ok := e.(*expr.Column); ok && !slices.Contains(layout.Columns, column.ID) {
			f.reads, layout.Columns = append(f.reads, int(column.ID)), append(layout.Columns, column.ID)
		}
		return true
	})
	f.program, f.inputs, f.patched = expr.Compile(condition, layout), make([]*types.Vector, len(f.reads)), types.NewVectors(len(f.reads))
	return f
}

// judge sets p.fates, by row. An update that has no old row is judged by the new one.
func (p *plugin) judge(f *filter, c *decode.Changes) error {
	p.fates = slices.Grow(p.fates[:0], types.Span(c.Rows))[:types.Span(c.Rows)]
	clear(p.fates)
	after := passesAfter
	if c.Old == nil {
		after |= passedBefore
	} else if err := p.mark(f, c, c.Old, passedBefore); err != nil || c.New == nil {
		return err
	}
	return p.mark(f, c, c.New, after)
}

func (p *plugin) mark(f *filter, c *decode.Changes, row []*types.Vector, with fate) error {
	for i, column := range f.reads {
		if f.inputs[i] = row[column]; len(row[column].Packed) > 0 {
			f.inputs[i] = f.patched[i]
			withKeptValues(f.inputs[i], row[column], c, column)
		}
	}
	passed, err := f.program.Filter(&p.env, f.inputs, c.Rows)
	for _, i := range passed {
		p.fates[i] |= with
	}
	return err
}

// withKeptValues copies a column, taking from the old row the large values that an update left alone.
func withKeptValues(out, values *types.Vector, c *decode.Changes, column int) {
	out.Reset(values.Kind, types.Span(c.Rows))
	for _, row := range c.Rows {
		switch {
		case !values.IsPacked(row) || values.IsNull(row):
			out.Set(row, values.Get(row))
		case c.Old != nil:
			out.Set(row, c.Old[column].Get(row))
		default:
			out.SetNull(row)
		}
	}
}

package foreignkey

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
)

// A key is a foreign key, ready to be enforced.
type key struct {
	catalog.Link
	referencing, referenced side
	// Made at the first action.
	writer  *access.Writer
	updates [2]*update // by event.Kind
}

// A side is one of a key's two tables.
type side struct {
	table   *catalog.Relation
	columns []int
	types   []*types.Type   // as which the columns are compared
	casts   []*expr.Program // to those types; nil where a column has it already

	index   *catalog.Relation // the best one to search, or nil
	leading []int             // for its first columns, their places in columns
}

func (e *Enforcer) newKey(link catalog.Link) (*key, error) {
	k := &key{
		Link:        link,
		referencing: side{table: link.From, columns: link.Columns},
		referenced:  side{table: e.c.Catalog.Relation(link.Reference.Table), columns: link.Reference.Columns},
	}
	c := e.Session.Binder()
	for i := range link.Columns {
		from, to := binder.KeyTypes(c, k.referencing.column(i).Type, k.referenced.column(i).Type)
		k.referencing.types, k.referenced.types = append(k.referencing.types, from), append(k.referenced.types, to)
	}
	for _, s := range []*side{&k.referencing, &k.referenced} {
		if err := s.bindCasts(c); err != nil {
			return nil, err
		}
		s.chooseIndex(e.c.Catalog)
	}
	return k, nil
}

func (s *side) column(i int) catalog.Column { return s.table.Columns[s.columns[i]] }

func (s *side) bindCasts(c *binder.Context) (err error) {
	s.casts = make([]*expr.Program, len(s.columns))
	for i, t := range s.types {
		if t != s.column(i).Type && err == nil {
			s.casts[i], err = compileAssignment(c, s.column(i), catalog.Column{Type: t, Typmod: types.NoTypmod})
		}
	}
	return err
}

func compileAssignment(c *binder.Context, source, target catalog.Column) (*expr.Program, error) {
	converted, err := binder.BindAssignment(c, source, target)
	if err != nil {
		return nil, err
	}
	return expr.Compile(converted, expr.Layout{Columns: []expr.ColumnID{0}}), nil
}

// chooseIndex takes the index that starts with the most of the side's columns.
func (s *side) chooseIndex(snapshot *catalog.Snapshot) {
	for _, oid := range s.table.Indexes {
		index := snapshot.Relation(oid)
		if !index.Index.Valid() || index.Index.Predicate != "" || index.Index.OtherMethod != 0 {
			continue
		}
		var leading []int
		for _, k := range index.Index.Keys {
			i := slices.Index(s.columns, k.Column)
			if i < 0 || s.casts[i] != nil {
				break
			}
			leading = append(leading, i)
		}
		if len(leading) > len(s.leading) {
			s.index, s.leading = index, leading
		}
	}
}

// comparable puts in out the selected values of the side's columns, in the form in which they are compared.
func (s *side) comparable(env *expr.Env, values []*types.Vector, sel types.Selection, out []*types.Vector) (_ []*types.Vector, err error) {
	out = append(out[:0], values[:len(s.columns)]...)
	for i := 0; i < len(out) && err == nil; i++ {
		if s.casts[i] != nil {
			out[i], err = s.casts[i].Eval(env, values[i:i+1], sel)
		} else if len(out[i].Packed) > 0 {
			out[i], err = expr.Expand(env, out[i], sel, new(types.Vector))
		}
	}
	return out, err
}

// appendKey appends what is the same for equal rows of comparable values, on either side.
func (s *side) appendKey(dst []byte, values []*types.Vector, row int32) []byte {
	for i, t := range s.types {
		dst = types.AppendKey(dst, t, values[i], row, types.Order{})
	}
	return dst
}

func countNulls(values []*types.Vector, row int32) (nulls int) {
	for _, v := range values {
		if v.IsNull(row) {
			nulls++
		}
	}
	return nulls
}

// describe writes a row of the side's columns as error details do, leaving out what the user may not read.
func (s *side) describe(env *expr.Env, values []*types.Vector, row int32) (string, error) {
	if !env.MayShow(s.table, s.columns...) {
		return "Key", nil
	}
	var names, texts []string
	for i := range s.columns {
		v, err := expr.Expand(env, values[i], []int32{row}, new(types.Vector))
		if err != nil {
			return "", err
		}
		names, texts = append(names, s.column(i).Name), append(texts, string(types.AppendText(nil, env.Style, s.column(i).Type, v, row)))
	}
	return "Key (" + strings.Join(names, ", ") + ")=(" + strings.Join(texts, ", ") + ")", nil
}

func (e *Enforcer) errViolation(k *key, format string, args ...any) *pgerr.Error {
	err := pgerr.New(pgerr.ForeignKeyViolation, format, args...)
	err.Schema, err.Table, err.Constraint = e.c.Catalog.Schema(k.From.Schema).Name, k.From.Name, k.Name
	return err
}

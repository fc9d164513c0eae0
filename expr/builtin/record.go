package builtin

import (
	"cmp"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
)

// recordFamily compares records whose types may differ, by value and by their stored bytes.
func recordFamily() (family expr.Family) {
	record := types.Record
	byValue, byImage := comparisonOIDs{2981, 2982, 2983, 2985, 2984, 2986}, comparisonOIDs{3181, 3182, 3183, 3185, 3184, 3186}
	for i, c := range comparisonOps {
		holds := func(order int) types.Value { return types.BoolValue(c.op.Holds(order)) }
		plain := recordComparer{equality: c.op == expr.Eq || c.op == expr.Ne, result: holds}
		f := expr.PerSite(byValue[i], "record_"+c.name, plain.newKernel, types.Bool, record, record).AsOperator(c.op.String())
		if f.Compare = c.op; !plain.equality {
			f.Collating(expr.ForComparison)
		}
		image := recordComparer{image: true, result: holds}
		family.Funcs = append(family.Funcs, f,
			expr.PerSite(byImage[i], "record_image_"+c.name, image.newKernel, types.Bool, record, record).AsOperator("*"+c.op.String()))
	}
	sign := func(order int) types.Value { return types.IntValue(int64(order)) }
	family.Funcs = append(family.Funcs,
		expr.PerSite(2987, "btrecordcmp", recordComparer{result: sign}.newKernel, types.Int4, record, record).Collating(expr.ForComparison),
		expr.PerSite(3187, "btrecordimagecmp", recordComparer{image: true, result: sign}.newKernel, types.Int4, record, record))
	return family
}

type recordComparer struct {
	equality, image bool
	result          func(order int) types.Value
	byDefault       collation.Collator
}

func (c recordComparer) newKernel(site *expr.Call) expr.Kernel {
	c.byDefault = site.Func.Collation.Collator
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		var shapes [2]types.ShapeCache
		var sides [2]recordSide
		for _, row := range sel {
			for i := range sides {
				record := types.Values[string](args[i])[row]
				shape, err := shapes[i].Of(env.Style.Names, record)
				if err != nil {
					return err
				}
				sides[i] = recordSide{shape.Fields, types.ReadRecord(record)}
			}
			order, err := c.compare(&sides[0], &sides[1])
			if err != nil {
				return err
			}
			out.Set(row, c.result(order))
		}
		return nil
	}
}

// recordSide is the fields of a record that are still to be compared.
type recordSide struct {
	fields []types.Field
	reader types.RecordReader
}

// next returns a nil type at the end.
func (s *recordSide) next() (types.Field, types.Value) {
	for len(s.fields) > 0 {
		field, v := s.fields[0], s.reader.Next()
		if s.fields = s.fields[1:]; !field.Dropped {
			return field, v
		}
	}
	return types.Field{}, types.Null()
}

// compare finds fault with the types only as far as it needs to read, as PostgreSQL does.
func (c recordComparer) compare(left, right *recordSide) (order int, _ error) {
	for column := 1; order == 0; column++ {
		field, v := left.next()
		other, w := right.next()
		switch s, t := field.Type, other.Type; {
		case s == nil && t == nil:
			return 0, nil
		case s == nil || t == nil:
			return 0, pgerr.New(pgerr.DatatypeMismatch, "cannot compare record types with different numbers of columns")
		case s.OID != t.OID:
			return 0, pgerr.New(pgerr.DatatypeMismatch, "cannot compare dissimilar column types %s and %s at record column %d", s, t, column)
		case !c.image && !t.Ordered() && c.equality:
			return 0, pgerr.New(pgerr.UndefinedFunction, "could not identify an equality operator for type %s", t)
		case !c.image && !t.Ordered():
			return 0, pgerr.New(pgerr.UndefinedFunction, "could not identify a comparison function for type %s", t)
		case v.Null || w.Null:
			order = cmp.Compare(types.BoolValue(v.Null).Int, types.BoolValue(w.Null).Int)
		case c.image:
			order = cmp.Or(cmp.Compare(uint64(v.Int), uint64(w.Int)), strings.Compare(v.Str, w.Str))
		default:
			order = types.Order{Collator: field.Collator(c.byDefault)}.Compare(t, v, w)
		}
	}
	return order, nil
}

package executor

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// unpacker turns a set of records into a column for each field. A NULL record is a row of NULLs.
type unpacker struct {
	expr.RowSource
	shape   *types.RecordShape
	records []*types.Vector
}

func (u *unpacker) Next(env *expr.Env, limit int, out []*types.Vector) (int, error) {
	n, err := u.RowSource.Next(env, limit, u.records)
	if n == 0 || err != nil {
		return 0, err
	}
	fields := u.shape.LiveFields()
	for i, column := range out {
		column.Reset(fields[i].Type.Kind, 0)
	}
	var shapes types.ShapeCache
	var checked *types.RecordShape
	for row := range int32(n) {
		record, shape := u.records[0].Get(row), u.shape
		if !record.Null && shape.Type == types.Record {
			if shape, err = shapes.Of(env.Style.Names, record.Str); err == nil && shape != checked {
				checked, err = shape, checkReturnedRow(shape.LiveFields(), fields)
			}
			if err != nil {
				return 0, err
			}
		}
		var reader types.RecordReader
		if !record.Null {
			reader = types.ReadRecord(record.Str)
		}
		columns := out
		for i := range shape.Fields {
			if v := reader.Next(); !shape.Fields[i].Dropped {
				columns[0].AppendValue(v)
				columns = columns[1:]
			}
		}
	}
	return n, nil
}

func checkReturnedRow(returned, expected []types.Field) error {
	mismatch := func(detail string, args ...any) error {
		return pgerr.New(pgerr.DatatypeMismatch, "function return row and query-specified return row do not match").WithDetail(detail, args...)
	}
	switch {
	case len(returned) == len(expected):
	case len(returned) == 1:
		return mismatch("Returned row contains 1 attribute, but query expects %d.", len(expected))
	default:
		return mismatch("Returned row contains %d attributes, but query expects %d.", len(returned), len(expected))
	}
	for i, field := range returned {
		have, want := field.Type.Underlying(), expected[i].Type
		if have == types.Varchar && want == types.Text || have == types.Text && want == types.Varchar || have.IsRecord() && want == types.Record {
			continue
		}
		if field.Type.OID != want.OID && have.OID != want.OID {
			return mismatch("Returned type %s at ordinal position %d, but query expects %s.", field.Type, i+1, want)
		}
	}
	return nil
}

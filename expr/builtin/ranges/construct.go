package ranges

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
	"github.com/pgcalf/pgcalf/types/numeric"
)

func constructors() (family expr.Family) {
	for _, c := range []struct {
		t *types.Type
		// The first two are each the first of a run of OIDs.
		constructor, multiConstructor, canonical, subdiff types.OID
	}{
		{types.Int4Range, 3840, 4280, 3914, 3922}, {types.Int8Range, 3945, 4295, 3928, 3923},
		{types.NumRange, 3844, 4283, 0, 3924}, {types.DateRange, 3941, 4292, 3915, 3925},
		{types.TsRange, 3933, 4286, 0, 3929}, {types.TstzRange, 3937, 4289, 0, 3930},
	} {
		t, subtype, multi := c.t, c.t.Ranges.Subtype, c.t.Ranges.Multirange
		ofOne := declare(c.multiConstructor+1, multi.Name, unchanged, multi, t)
		ofMany := declare(c.multiConstructor+2, multi.Name, gather, multi, t.Array)
		ofMany.Gathers = true
		family.Funcs = append(family.Funcs, ofOne, ofMany,
			declare(c.multiConstructor, multi.Name, func(s *Site, _ []types.Value) (types.Value, error) { return s.encode(nil) }, multi),
			declare(c.constructor, t.Name, construct, t, subtype, subtype).CalledOnNull(),
			declare(c.constructor+1, t.Name, construct, t, subtype, subtype, types.Text).CalledOnNull(),
			expr.Strict(c.subdiff, t.Name+"_subdiff", difference(subtype), types.Float8, subtype, subtype))
		if c.canonical != 0 { // every value is canonical already
			family.Funcs = append(family.Funcs, declare(c.canonical, t.Name+"_canonical", unchanged, t, t))
		}
		family.Casts = append(family.Casts, expr.CastRule{Source: t, Target: multi, Context: expr.Explicit, Func: ofOne})
	}
	family.Funcs = append(family.Funcs, declare(4298, "multirange", unchanged, types.AnyMultirange, types.AnyRange))
	return family
}

func unchanged(_ *Site, args []types.Value) (types.Value, error) { return args[0], nil }

func construct(s *Site, args []types.Value) (types.Value, error) {
	flags := types.StringValue("[)")
	if len(args) == 3 {
		flags = args[2]
	}
	switch f := flags.Str; {
	case flags.Null:
		return types.Value{}, pgerr.New(pgerr.DataException, "range constructor flags argument must not be null")
	case f != "[)" && f != "[]" && f != "(]" && f != "()":
		return types.Value{}, pgerr.New(pgerr.SyntaxError, "invalid range bound flags").WithHint(`Valid values are "[]", "[)", "(]", and "()".`)
	}
	list, err := s.Canonical(s.result[:0], types.NewRange(args[0], args[1], flags.Str[0] == '[', flags.Str[1] == ']'))
	if err != nil {
		return types.Value{}, err
	}
	return s.encode(list)
}

func gather(s *Site, args []types.Value) (types.Value, error) {
	members, list := types.ReadArray(s.Range, args[0].Str), s.result[:0]
	if members.Dims() > 1 {
		return types.Value{}, pgerr.New(pgerr.CardinalityViolation, "multiranges cannot be constructed from multidimensional arrays")
	}
	for members.More() {
		member := members.Next()
		if member.Null {
			return types.Value{}, pgerr.New(pgerr.NullValueNotAllowed, "multirange values cannot contain null members")
		}
		list = s.Decode(list, member.Str)
	}
	return s.encode(s.Normalize(list))
}

// difference subtracts values of a subtype, giving seconds for timestamps.
func difference(subtype *types.Type) expr.Kernel {
	return expr.LiftValues(func(_ *expr.Env, args []types.Value) (types.Value, error) {
		d := float64(args[0].Int) - float64(args[1].Int)
		switch subtype {
		case types.Timestamp, types.Timestamptz:
			d /= datetime.MicrosPerSecond
		case types.Numeric:
			var fits bool
			n := numeric.Decode(args[0].Str).Minus(numeric.Decode(args[1].Str))
			if d, fits = n.Float(64); !fits {
				return types.Value{}, pgerr.New(pgerr.NumericValueOutOfRange, `"%s" is out of range for type double precision`, n.AppendText(nil))
			}
		}
		return types.FloatValue(d), nil
	})
}

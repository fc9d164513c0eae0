package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// The bits of WindowDef.FrameOptions. Each of the end's is the one after the start's.
const (
	frameWritten            = 0x1
	frameRows               = 0x4
	frameGroups             = 0x8
	frameBetween            = 0x10
	startUnboundedPreceding = 0x20
	startUnboundedFollowing = 0x80
	startPreceding          = 0x800
	startFollowing          = 0x2000
	excludeCurrentRow       = 0x8000
	excludeGroup            = 0x10000
	excludeTies             = 0x20000
)

func boundKind(options int32) query.BoundKind {
	switch {
	case options&startUnboundedPreceding != 0:
		return query.UnboundedPreceding
	case options&startUnboundedFollowing != 0:
		return query.UnboundedFollowing
	case options&startPreceding != 0:
		return query.Preceding
	case options&startFollowing != 0:
		return query.Following
	}
	return query.CurrentRow
}

func frameOf(options int32) query.Frame {
	f := query.Frame{Written: options&frameWritten != 0, Between: options&frameBetween != 0}
	f.Start.Kind, f.End.Kind = boundKind(options), boundKind(options>>1)
	switch {
	case options&frameRows != 0:
		f.Unit = query.Rows
	case options&frameGroups != 0:
		f.Unit = query.Groups
	}
	switch {
	case options&excludeCurrentRow != 0:
		f.Exclude = query.ExcludeCurrentRow
	case options&excludeGroup != 0:
		f.Exclude = query.ExcludeGroup
	case options&excludeTies != 0:
		f.Exclude = query.ExcludeTies
	}
	return f
}

// frame binds the frame of a window that has the given order.
func (b *binder) frame(def *pg.WindowDef, order []query.SortExpr) (query.Frame, error) {
	f := frameOf(def.FrameOptions)
	switch {
	case f.Unit == query.Range && (def.StartOffset != nil || def.EndOffset != nil) && len(order) != 1:
		return f, pgerr.New(pgerr.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column").At(def.Location)
	case f.Unit == query.Groups && len(order) == 0:
		return f, pgerr.New(pgerr.WindowingError, "GROUPS mode requires an ORDER BY clause").At(def.Location)
	}
	if err := b.frameOffset(&f.Start, f.Unit, def.StartOffset, order); err != nil {
		return f, err
	}
	err := b.frameOffset(&f.End, f.Unit, def.EndOffset, order)
	return f, err
}

func (b *binder) frameOffset(bound *query.FrameBound, unit query.FrameUnit, node *pg.Node, order []query.SortExpr) error {
	if node == nil {
		return nil
	}
	v, err := b.exprIn([...]clause{query.Range: inWindowRange, query.Rows: inWindowRows, query.Groups: inWindowGroups}[unit], node)
	if err != nil {
		return err
	}
	t := types.Int8
	if unit == query.Range {
		if bound.InRange, err = b.inRange(order[0].Expr.Type().Underlying(), v); err != nil {
			return err
		}
		t = bound.InRange.Args[2]
	}
	if bound.Offset, err = b.coerce.Argument(unit.String(), v, t); err != nil {
		return err
	}
	if column := b.findColumn(bound.Offset, b.isLocal); column != nil {
		return pgerr.New(pgerr.InvalidColumnReference, "argument of %s must not contain variables", unit).At(b.placeOf(column))
	}
	return nil
}

// inRange finds the function that moves a sort key by an offset.
func (b *binder) inRange(key *types.Type, offset value) (*expr.Func, error) {
	const unsupported = "RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s"
	if key == types.Varchar {
		key = types.Text
	}
	funcs := slices.DeleteFunc(slices.Clone(b.Registry.Funcs("in_range")), func(f *expr.Func) bool { return f.Args[0] != key })
	if len(funcs) == 0 {
		return nil, pgerr.New(pgerr.FeatureNotSupported, unsupported, key).At(offset.At)
	}
	given := offset.Type()
	funcs = slices.DeleteFunc(funcs, func(f *expr.Func) bool { return !b.coerce.Can(given, f.Args[2], expr.Implicit) })
	switch exact := slices.IndexFunc(funcs, func(f *expr.Func) bool { return f.Args[2] == given || given == types.Unknown && f.Args[2] == key }); {
	case exact >= 0:
		return funcs[exact], nil
	case len(funcs) == 1:
		return funcs[0], nil
	case len(funcs) == 0:
		return nil, pgerr.New(pgerr.FeatureNotSupported, unsupported+" and offset type %s", key, given).
			WithHint("Cast the offset value to an appropriate type.").At(offset.At)
	}
	return nil, pgerr.New(pgerr.FeatureNotSupported, "RANGE with offset PRECEDING/FOLLOWING has multiple interpretations for column type %s and offset type %s", key, given).
		WithHint("Cast the offset value to the exact intended type.").At(offset.At)
}

package temporal

import (
	"cmp"
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

func seriesFuncs() []*expr.Func {
	return []*expr.Func{
		generateSeries(938, types.Timestamp),
		generateSeries(939, types.Timestamptz).With(expr.Stable),
		generateSeries(6274, types.Timestamptz, types.Text),
	}
}

func generateSeries(oid types.OID, of *types.Type, zoneArg ...*types.Type) *expr.Func {
	f := expr.Strict(oid, "generate_series", nil, of, append([]*types.Type{of, of, types.Interval}, zoneArg...)...)
	f.NewRows = func(*expr.Call) expr.RowSource { return &series{zoned: of == types.Timestamptz} }
	return f
}

// series adds the step to each value in turn, so that a day lost to a short month stays lost.
type series struct {
	zoned      bool
	zone       *time.Location
	next, stop datetime.Timestamp
	step       datetime.Interval
	direction  int
}

func (s *series) Start(env *expr.Env, args []types.Value) (err error) {
	s.next, s.stop = datetime.Timestamp(args[0].Int), datetime.Timestamp(args[1].Int)
	s.step, s.zone = datetime.DecodeInterval(args[2].Str), zoneOf(env, s.zoned)
	if s.direction = s.step.Compare(datetime.Interval{}); s.direction == 0 {
		return pgerr.New(pgerr.InvalidParameterValue, "step size cannot equal zero")
	}
	if len(args) > 3 {
		var named datetime.NamedZone
		named, err = datetime.FindZone(args[3].Str)
		s.zone = named.Location
	}
	return err
}

func (s *series) Next(_ *expr.Env, limit int, out []*types.Vector) (n int, err error) {
	out[0].Reset(types.KindInt64, limit)
	values := types.Values[datetime.Timestamp](out[0])
	for ; n < limit && cmp.Compare(s.next, s.stop) != s.direction; n++ {
		values[n] = s.next
		if s.next, err = s.next.Add(s.step, s.zone); err != nil {
			return 0, err
		}
	}
	out[0].Resize(n)
	return n, nil
}

package temporal

import (
	"math"
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

func clockFuncs() []*expr.Func {
	return []*expr.Func{
		reading(1299, "now", timestamptz, now),
		reading(2647, "transaction_timestamp", timestamptz, now),
		reading(2648, "statement_timestamp", timestamptz, func(env *expr.Env) datetime.Timestamp { return datetime.FromTime(env.StatementTime) }),
		reading(2649, "clock_timestamp", timestamptz, func(*expr.Env) datetime.Timestamp { return datetime.FromTime(time.Now()) }).Having(expr.NoEffect),

		// These are keywords in SQL, and have no row in pg_proc.
		reading(0, "current_timestamp", timestamptz, now),
		reading(0, "localtimestamp", timestamp, localNow),
		reading(0, "current_date", date, func(env *expr.Env) datetime.Date { return localNow(env).Date() }),
		reading(0, "localtime", timeOfDay, func(env *expr.Env) datetime.Time { return localNow(env).Clock() }),
		reading(0, "current_time", timetz, func(env *expr.Env) datetime.Timetz { return localTimetz(now(env), env.Style.Zone) }),

		reading(274, "timeofday", text, func(env *expr.Env) string {
			return time.Now().In(env.Style.Zone).Format("Mon Jan 02 15:04:05.000000 2006 MST")
		}).Having(expr.NoEffect),
		sleep(2626, "pg_sleep", types.Float8, types.Value.Float),
		sleep(3935, "pg_sleep_for", types.Interval, func(v types.Value) float64 {
			return datetime.DecodeInterval(v.Str).Extract(datetime.Epoch).Float()
		}),
		sleep(3936, "pg_sleep_until", types.Timestamptz, func(v types.Value) float64 {
			return (float64(v.Int) - float64(datetime.FromTime(time.Now()))) / datetime.MicrosPerSecond
		}),
	}
}

func now(env *expr.Env) datetime.Timestamp      { return datetime.FromTime(env.Style.Now) }
func localNow(env *expr.Env) datetime.Timestamp { return now(env).Local(env.Style.Zone) }

func reading[T any](oid types.OID, name string, result column[T], read func(*expr.Env) T) *expr.Func {
	kernel := func(env *expr.Env, _ []*types.Vector, sel types.Selection, out *types.Vector) error {
		for _, row := range sel {
			result.set(out, row, read(env))
		}
		return nil
	}
	return expr.Strict(oid, name, kernel, result.Type).With(expr.Stable)
}

func sleep(oid types.OID, name string, arg *types.Type, seconds func(types.Value) float64) *expr.Func {
	const longest = math.MaxInt32 // seconds; a time.Duration holds it
	kernel := expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
		if s := seconds(args[0]); s > 0 {
			defer env.Process.Waits().Begin(waitevent.Sleep).End()
			select {
			case <-time.After(time.Duration(min(s, longest) * float64(time.Second))):
			case <-env.Context.Done():
			}
		}
		return types.Value{}, env.Interrupted()
	})
	return expr.Strict(oid, name, kernel, types.Void, arg).With(expr.Volatile)
}

package temporal

import (
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
	"github.com/pgcalf/pgcalf/types/datetime/template"
)

func templateFuncs() []*expr.Func {
	return []*expr.Func{
		toChar(2049, timestamp, infinityOf, func(t template.Template, dst []byte, value datetime.Timestamp, _ *time.Location) ([]byte, error) {
			return t.AppendTimestamp(dst, value, nil), nil
		}),
		toChar(1770, timestamptz, infinityOf, func(t template.Template, dst []byte, value datetime.Timestamp, zone *time.Location) ([]byte, error) {
			return t.AppendTimestamp(dst, value, zone), nil
		}),
		toChar(1768, interval, neverInfinite, func(t template.Template, dst []byte, value datetime.Interval, _ *time.Location) ([]byte, error) {
			return t.AppendInterval(dst, value)
		}),
		fromChar(1778, "to_timestamp", timestamptz, template.Template.Timestamp),
		fromChar(1780, "to_date", date, func(t template.Template, s string, _ *time.Location) (datetime.Date, error) { return t.Date(s) }),
	}
}

// toChar gives NULL for an infinity, and for an empty template.
func toChar[T any](oid types.OID, of column[T], infinity func(T) int, write func(template.Template, []byte, T, *time.Location) ([]byte, error)) *expr.Func {
	return withTemplate(oid, "to_char", types.Text, of.Type, func(env *expr.Env, t template.Template, args []*types.Vector, row int32, out *types.Vector) error {
		value, length := of.get(args[0], row), len(text.get(args[1], row))
		if length == 0 || infinity(value) != 0 {
			out.SetNull(row)
			return nil
		}
		written, err := write(t, out.Arena.Buffer(2*length+8), value, env.Style.Zone)
		text.set(out, row, out.Arena.Keep(written))
		return err
	})
}

func fromChar[T any](oid types.OID, name string, result column[T], read func(template.Template, string, *time.Location) (T, error)) *expr.Func {
	return withTemplate(oid, name, result.Type, types.Text, func(env *expr.Env, t template.Template, args []*types.Vector, row int32, out *types.Vector) error {
		value, err := read(t, text.get(args[0], row), env.Style.Zone)
		result.set(out, row, value)
		return err
	})
}

type templateRow func(env *expr.Env, t template.Template, args []*types.Vector, row int32, out *types.Vector) error

// withTemplate declares a function whose second argument is compiled once for each call site.
func withTemplate(oid types.OID, name string, result, arg *types.Type, compute templateRow) *expr.Func {
	const longTemplate = 1 << 10 // so long that a batch is too much work between interruptions
	return expr.PerSite(oid, name, func(*expr.Call) expr.Kernel {
		templates := newCache(template.Compile)
		return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
			return eachRun(args[1], sel, func(source string, rows types.Selection) error {
				t, err := templates.get(source)
				for i := 0; i < len(rows) && err == nil; i++ {
					if err = compute(env, t, args, rows[i], out); err == nil && len(source) > longTemplate {
						err = env.Interrupted()
					}
				}
				return err
			})
		}
	}, result, arg, types.Text).With(expr.Stable)
}

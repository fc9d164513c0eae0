package temporal

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// templateFuncs refuses the functions that take a format template, so that a caller learns that
// they are missing here rather than misspelled.
func templateFuncs() []*expr.Func {
	refuse := func(name string, result, arg *types.Type) *expr.Func {
		kernel := func(*expr.Env, []*types.Vector, types.Selection, *types.Vector) error {
			return pgerr.Unsupported("%s with a format template", name)
		}
		return expr.Strict(0, name, kernel, result, arg, types.Text).With(expr.Stable)
	}
	return []*expr.Func{
		refuse("to_char", types.Text, types.Timestamp),
		refuse("to_char", types.Text, types.Timestamptz),
		refuse("to_char", types.Text, types.Interval),
		refuse("to_date", types.Date, types.Text),
		refuse("to_timestamp", types.Timestamptz, types.Text),
	}
}

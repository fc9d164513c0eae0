package expr

import (
	"strconv"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
)

// setPath sets path to one row's subscripts, each an integer or a text. It reports whether none is NULL.
func setPath(path json.Path, subscripts []*types.Vector, row int32) bool {
	for i, subscript := range subscripts {
		switch v := subscript.Get(row); {
		case v.Null:
			return false
		case subscript.Kind == types.KindBytes:
			path[i] = json.KeyStep(v.Str)
		case !path[i].IsIndex || path[i].Index != int(v.Int):
			path[i] = json.Step{Key: strconv.Itoa(int(v.Int)), Index: int(v.Int), IsIndex: true}
		}
	}
	return true
}

// readJSONB returns a kernel over a jsonb value and its subscripts.
func readJSONB(subscripts int) Kernel {
	path := make(json.Path, subscripts)
	return func(_ *Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		values, found := types.Values[json.Binary](args[0]), types.Values[json.Binary](out)
		for _, row := range sel {
			setPath(path, args[1:], row)
			if found[row] = values[row].At(path); found[row] == "" {
				out.SetNull(row)
			}
		}
		return nil
	}
}

// writeJSONB returns a kernel over a jsonb value, its subscripts and the new part.
func writeJSONB(subscripts int) Kernel {
	edit := json.Edit{Action: json.Assign, Path: make(json.Path, subscripts)}
	var builder json.Builder
	return func(env *Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
		defer builder.Reset()
		for _, row := range sel {
			if !setPath(edit.Path, args[1:1+subscripts], row) {
				return pgerr.New(pgerr.NullValueNotAllowed, "jsonb subscript in assignment must not be null")
			}
			whole := json.EmptyArray
			if !args[0].IsNull(row) {
				whole = types.Values[json.Binary](args[0])[row]
			} else if args[1].Kind == types.KindBytes {
				whole = json.EmptyObject
			}
			edit.Value = json.NullValue
			if part := args[1+subscripts].Get(row); !part.Null {
				edit.Value = json.Binary(part.Str)
			}
			builder.Reset()
			if err := builder.AddEdited(whole, edit); err != nil {
				return err
			}
			built, err := builder.Finish()
			if err != nil {
				return err
			}
			types.Values[string](out)[row] = out.Arena.Keep(append(out.Arena.Buffer(len(built)), built...))
			if err := env.Interrupted(); err != nil {
				return err
			}
		}
		return nil
	}
}

package jsonfunc

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
)

func editFuncs() []*expr.Func {
	yes, no := types.BoolValue(true), types.BoolValue(false)
	withoutKeys := expr.PerSite(3343, "jsonb_delete", building(deleteKeys), jsonb, jsonb, texts).AsOperator("-").Named("from_json", "path_elems")
	withoutKeys.Gathers = true
	return []*expr.Func{
		expr.PerSite(3301, "jsonb_concat", building(concatenate), jsonb, jsonb, jsonb).AsOperator("||"),
		expr.PerSite(3302, "jsonb_delete", building(deleteKey), jsonb, jsonb, text).AsOperator("-"),
		expr.PerSite(3303, "jsonb_delete", building(deleteElement), jsonb, jsonb, int4).AsOperator("-"),
		withoutKeys,
		expr.PerSite(3304, "jsonb_delete_path", building(deletePath), jsonb, jsonb, texts).AsOperator("#-"),
		expr.PerSite(3305, "jsonb_set", building(set), jsonb, jsonb, texts, jsonb, boolean).
			Named("jsonb_in", "path", "replacement", "create_if_missing").WithDefaults(yes),
		expr.PerSite(5054, "jsonb_set_lax", building(setLax), jsonb, jsonb, texts, jsonb, boolean, text).CalledOnNull().
			Named("jsonb_in", "path", "replacement", "create_if_missing", "null_value_treatment").WithDefaults(yes, types.StringValue("use_json_null")),
		expr.PerSite(3579, "jsonb_insert", building(insert), jsonb, jsonb, texts, jsonb, boolean).
			Named("jsonb_in", "path", "replacement", "insert_after").WithDefaults(no),
		expr.PerSite(3262, "jsonb_strip_nulls", building(stripNulls), jsonb, jsonb),
		expr.Strict(3261, "json_strip_nulls", appending(json.Text.AppendWithoutNulls), types.JSON, types.JSON),
		expr.Strict(3306, "jsonb_pretty", appending(json.Binary.AppendIndented), text, jsonb),
	}
}

// building makes a kernel of a function that adds its result to a Builder, or nothing for NULL.
func building(build func(*json.Builder, *pathCache, []types.Value) error) func(*expr.Call) expr.Kernel {
	return func(*expr.Call) expr.Kernel {
		var builder json.Builder
		var paths pathCache
		var arena types.Arena
		return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
			defer builder.Reset()
			if err := build(&builder, &paths, args); err != nil {
				return types.Value{}, err
			}
			built, err := finish(&arena, &builder)
			if err == nil {
				err = checkAfter(env, len(built))
			}
			return types.Value{Str: built, Null: built == ""}, err
		})
	}
}

// checkAfter looks for an interruption if a value of this size took a while to make.
func checkAfter(env *expr.Env, size int) error {
	const largeSize = 16 << 10
	if size < largeSize {
		return nil
	}
	return env.Interrupted()
}

func appending[D document[D]](appendResult func(D, []byte) ([]byte, error)) expr.Kernel {
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		documents, result := types.Values[D](args[0]), types.Values[string](out)
		for _, row := range sel {
			b, err := appendResult(documents[row], out.Arena.Buffer(len(documents[row])))
			if err == nil {
				err = checkAfter(env, len(b))
			}
			if err != nil {
				return err
			}
			result[row] = out.Arena.Keep(b)
		}
		return nil
	}
}

func concatenate(b *json.Builder, _ *pathCache, args []types.Value) error {
	b.AddConcatenation(json.Binary(args[0].Str), json.Binary(args[1].Str))
	return nil
}

func stripNulls(b *json.Builder, _ *pathCache, args []types.Value) error {
	b.AddWithoutNulls(json.Binary(args[0].Str))
	return nil
}

func filter(b *json.Builder, v json.Binary, keep func(index int, key string, value json.Binary) bool) error {
	if v.Kind().IsScalar() {
		return errInvalid("cannot delete from scalar")
	}
	b.Begin(v.Kind())
	b.AddItems(v, keep)
	b.End()
	return nil
}

// deleteStrings drops the members whose keys are chosen, or the elements that are chosen strings.
func deleteStrings(b *json.Builder, v json.Binary, chosen func(string) bool) error {
	return filter(b, v, func(_ int, key string, value json.Binary) bool {
		if v.Kind() == json.Object {
			return !chosen(key)
		}
		return value.Kind() != json.String || !chosen(value.Str())
	})
}

func deleteKey(b *json.Builder, _ *pathCache, args []types.Value) error {
	return deleteStrings(b, json.Binary(args[0].Str), func(s string) bool { return s == args[1].Str })
}

func deleteKeys(b *json.Builder, _ *pathCache, args []types.Value) error {
	if err := checkFlat(args[1]); err != nil {
		return err
	}
	var keys []string
	for reader := types.ReadArray(text, args[1].Str); reader.More(); {
		if key := reader.Next(); !key.Null {
			keys = append(keys, key.Str)
		}
	}
	slices.Sort(keys)
	return deleteStrings(b, json.Binary(args[0].Str), func(s string) bool {
		_, found := slices.BinarySearch(keys, s)
		return found
	})
}

func deleteElement(b *json.Builder, _ *pathCache, args []types.Value) error {
	v, index := json.Binary(args[0].Str), int(args[1].Int)
	if v.Kind() == json.Object {
		return errInvalid("cannot delete from object using integer index")
	}
	if index < 0 && v.Kind() == json.Array {
		index += v.Len()
	}
	return filter(b, v, func(i int, _ string, _ json.Binary) bool { return i != index })
}

func errSubscripts() error {
	return pgerr.New(pgerr.ArrayElementError, "wrong number of array subscripts")
}

func checkFlat(array types.Value) error {
	if reader := types.ReadArray(text, array.Str); reader.Dims() > 1 {
		return errSubscripts()
	}
	return nil
}

// editPath changes the first argument at the path that is the second.
func editPath(b *json.Builder, paths *pathCache, args []types.Value, action json.Action, value json.Binary) error {
	if err := checkFlat(args[1]); err != nil {
		return err
	}
	switch v, path := json.Binary(args[0].Str), paths.of(args[1].Str); {
	case v.Kind().IsScalar() && action == json.Delete:
		return errInvalid("cannot delete path in scalar")
	case v.Kind().IsScalar():
		return errInvalid("cannot set path in scalar")
	case len(path) == 0 || v.Len() == 0 && action <= json.Replace:
		b.Add(v)
		return nil
	default:
		return b.AddEdited(v, json.Edit{Action: action, Path: path, Value: value})
	}
}

func deletePath(b *json.Builder, paths *pathCache, args []types.Value) error {
	return editPath(b, paths, args, json.Delete, "")
}

func set(b *json.Builder, paths *pathCache, args []types.Value) error {
	action, value := json.Replace, json.Binary(args[2].Str)
	if args[3].Bool() {
		action = json.Set
	}
	if args[2].Null {
		value = json.NullValue
	}
	return editPath(b, paths, args, action, value)
}

func setLax(b *json.Builder, paths *pathCache, args []types.Value) error {
	switch treatment := args[4]; {
	case args[0].Null || args[1].Null || args[3].Null:
		return nil
	case treatment.Null:
	case !args[2].Null || treatment.Str == "use_json_null":
		return set(b, paths, args)
	case treatment.Str == "delete_key":
		return deletePath(b, paths, args)
	case treatment.Str == "return_target":
		b.Add(json.Binary(args[0].Str))
		return nil
	case treatment.Str == "raise_exception":
		return pgerr.New(pgerr.NullValueNotAllowed, "JSON value must not be null").
			WithDetail(`Exception was raised because null_value_treatment is "raise_exception".`).
			WithHint("To avoid, either change the null_value_treatment argument or ensure that an SQL NULL is not passed.")
	}
	return errInvalid(`null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception"`)
}

func insert(b *json.Builder, paths *pathCache, args []types.Value) error {
	action := json.InsertBefore
	if args[3].Bool() {
		action = json.InsertAfter
	}
	return editPath(b, paths, args, action, json.Binary(args[2].Str))
}

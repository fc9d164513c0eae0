package sysviews

import (
	"fmt"
	"runtime"
	"strconv"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// body computes a system function from arguments that, if it is strict, are not NULL.
type body func(s *source, args []types.Value) (types.Value, error)

// stable declares a strict function that reads the catalog or the session.
func stable(id oid, proname string, f body, result *types.Type, args ...*types.Type) *expr.Func {
	kernel := expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) { return f(sourceOf(env), args) })
	return expr.Strict(id, proname, kernel, result, args...).With(expr.Stable)
}

// lenient makes f a function that is also called with NULLs.
func lenient(f *expr.Func) *expr.Func {
	f.Strict = false
	return f
}

func text(s string) (types.Value, error)  { return types.StringValue(s), nil }
func boolean(b bool) (types.Value, error) { return types.BoolValue(b), nil }
func null() (types.Value, error)          { return types.Null(), nil }

// flag reads an optional boolean argument.
func flag(args []types.Value, i int) bool { return i < len(args) && args[i].Bool() }

// sessionFuncs tell about the server, the connection and its settings.
func sessionFuncs() expr.Family {
	database := func(s *source, _ []types.Value) (types.Value, error) { return text(s.env.Session.Identity().Database) }
	pid := func(s *source, _ []types.Value) (types.Value, error) {
		return types.IntValue(int64(s.env.Session.Identity().PID)), nil
	}
	set := lenient(stable(2078, "set_config", setConfig, types.Text, types.Text, types.Text, types.Bool)).With(expr.Volatile)
	export := stable(3809, "pg_export_snapshot", exportSnapshot, types.Text).With(expr.Volatile)
	set.LeaderOnly, export.LeaderOnly = true, true
	return expr.Family{Funcs: []*expr.Func{
		stable(89, "version", version, types.Text),
		stable(861, "current_database", database, types.Name),
		stable(1402, "current_schema", currentSchema, types.Name),
		stable(1403, "current_schemas", currentSchemas, types.Name.Array, types.Bool),
		stable(2026, "pg_backend_pid", pid, types.Int4),
		stable(2077, "current_setting", currentSetting, types.Text, types.Text),
		stable(3294, "current_setting", currentSetting, types.Text, types.Text, types.Bool),
		set, export,
		stable(2854, "pg_my_temp_schema", myTemporarySchema, types.Oid),
		stable(2855, "pg_is_other_temp_schema", isOthersTemporarySchema, types.Bool, types.Oid),
		stable(810, "pg_client_encoding", setting("client_encoding"), types.Name),
		stable(1039, "getdatabaseencoding", setting("server_encoding"), types.Name),
	}}
}

func version(*source, []types.Value) (types.Value, error) {
	return text(fmt.Sprintf("PostgreSQL %s (pgcalf) on %s-%s, compiled by %s, %d-bit",
		settings.ServerVersion, runtime.GOARCH, runtime.GOOS, runtime.Version(), strconv.IntSize))
}

func currentSchema(s *source, _ []types.Value) (types.Value, error) {
	if s.StartsWithTemporary(s.searchPath()) {
		return text(catalog.TemporarySchemaName(s.env.Session.Identity().PID))
	}
	if schema := s.CurrentSchema(s.searchPath()); schema != nil {
		return text(schema.Name)
	}
	return null()
}

func currentSchemas(s *source, args []types.Value) (types.Value, error) {
	var names []types.Value
	for schema := range s.SearchSchemas(s.searchPath(), args[0].Bool()) {
		names = append(names, types.StringValue(schema.Name))
	}
	encoded, err := types.NewArray(names...).Encode(types.Name)
	return types.StringValue(encoded), err
}

func setting(settingName string) body {
	return func(s *source, _ []types.Value) (types.Value, error) {
		return currentSetting(s, []types.Value{types.StringValue(settingName)})
	}
}

func currentSetting(s *source, args []types.Value) (types.Value, error) {
	value, err := s.env.Session.Setting(args[0].Str)
	if missingOK := flag(args, 1); missingOK && pgerr.Is(err, pgerr.UndefinedObject) {
		return null()
	}
	return types.StringValue(value), err
}

func setConfig(s *source, args []types.Value) (_ types.Value, err error) {
	session, value := s.env.Session, args[1].Str
	if args[0].Null {
		return types.Value{}, pgerr.New(pgerr.NullValueNotAllowed, "SET requires parameter name")
	}
	if args[1].Null {
		setting, err := settings.Lookup(args[0].Str)
		if err != nil {
			return types.Value{}, err
		}
		value = setting.Raw(session.InitialSettings())
	}
	value, err = session.SetSetting(args[0].Str, value, args[2].Bool())
	return types.StringValue(value), err
}

func exportSnapshot(s *source, _ []types.Value) (types.Value, error) {
	name, err := s.env.Session.ExportSnapshot()
	return types.StringValue(name), err
}

package sysviews

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// securable is a kind of object on which privileges are granted.
type securable struct {
	privileges []string
	// byName returns an error if there is no such object.
	byName func(s *source, objectName string) error
	exists func(s *source, id oid) bool
}

// privilegeFuncs ask what the current role may do. It is a superuser, so they check only their arguments.
func privilegeFuncs() expr.Family {
	table := securable{
		[]string{"select", "insert", "update", "delete", "truncate", "references", "trigger"},
		func(s *source, n string) error { _, err := s.names().ObjectOID(types.Regclass, n); return err },
		func(s *source, id oid) bool { return s.Relation(id) != nil },
	}
	schema := securable{
		[]string{"create", "usage"},
		func(s *source, n string) error { _, err := s.names().schemaOID(n); return err },
		func(s *source, id oid) bool { return s.Schema(id) != nil },
	}
	database := securable{
		[]string{"create", "connect", "temporary", "temp"},
		(*source).checkDatabase,
		func(s *source, id oid) bool { return s.databases().Database(id) != nil },
	}
	return expr.Family{Funcs: slices.Concat(
		table.funcs("has_table_privilege", 1926, 1927, types.Text),
		schema.funcs("has_schema_privilege", 2272, 2273, types.Text),
		database.funcs("has_database_privilege", 2254, 2255, types.Text),
	)}
}

func (k securable) funcs(proname string, byName, byOID oid, nameType *types.Type) []*expr.Func {
	return []*expr.Func{
		stable(byName, proname, func(s *source, args []types.Value) (types.Value, error) {
			return types.BoolValue(true), cmp.Or(k.byName(s, args[0].Str), k.check(args[1].Str))
		}, types.Bool, nameType, types.Text),
		stable(byOID, proname, func(s *source, args []types.Value) (types.Value, error) {
			return types.Value{Int: 1, Null: !k.exists(s, oidOf(args[0]))}, k.check(args[1].Str)
		}, types.Bool, types.Oid, types.Text),
	}
}

func (k securable) check(list string) error {
	for privilege := range strings.SplitSeq(list, ",") {
		privilege = strings.TrimSpace(privilege)
		if !slices.Contains(k.privileges, strings.TrimSuffix(strings.ToLower(privilege), " with grant option")) {
			return pgerr.New(pgerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, privilege)
		}
	}
	return nil
}

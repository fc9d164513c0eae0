package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// objectFuncs tell about objects, given their OIDs.
func objectFuncs() expr.Family {
	typeOf := &expr.Func{OID: 1619, Name: "pg_typeof", Args: []*types.Type{types.Any}, Result: types.Regtype, Volatility: expr.Stable}
	typeOf.NewKernel = func(site *expr.Call) expr.Kernel {
		return expr.LiftValues(func(*expr.Env, []types.Value) (types.Value, error) { return oidValue(site.Args[0].Type().OID), nil })
	}
	return expr.Family{Funcs: append(updatabilityFuncs(),
		collationFor(), typeOf,
		lenient(stable(1081, "format_type", formatType, types.Text, types.Oid, types.Int4)),
		stable(2079, "pg_table_is_visible", ofRelation(isVisible), types.Bool, types.Oid),
		stable(3815, "pg_collation_is_visible", collationIsVisible, types.Bool, types.Oid),
		stable(3448, "pg_collation_actual_version", actualCollationVersion, types.Text, types.Oid),
		stable(6249, "pg_database_collation_actual_version", actualDatabaseVersion, types.Text, types.Oid),
		stable(2080, "pg_type_is_visible", typeIsVisible, types.Bool, types.Oid),
		stable(6121, "pg_relation_is_publishable", ofRelation(isPublishable), types.Bool, types.Regclass),
		stable(1215, "obj_description", objectDescription, types.Text, types.Oid, types.Name),
		stable(1348, "obj_description", objectDescription, types.Text, types.Oid),
		stable(1216, "col_description", columnDescription, types.Text, types.Oid, types.Int4),
		stable(1993, "shobj_description", sharedDescription, types.Text, types.Oid, types.Name),
	)}
}

// ofRelation makes a function of the relation that its first argument names. It is NULL if there is none.
func ofRelation(f func(s *source, r *catalog.Relation, args []types.Value) (types.Value, error)) body {
	return func(s *source, args []types.Value) (types.Value, error) {
		if r := s.Relation(oidOf(args[0])); r != nil {
			return f(s, r, args)
		}
		return null()
	}
}

func isVisible(s *source, r *catalog.Relation, _ []types.Value) (types.Value, error) {
	return boolean(s.Visible(s.searchPath(), r))
}

func isPublishable(s *source, r *catalog.Relation, _ []types.Value) (types.Value, error) {
	return boolean(s.Publishable(r))
}

// builtinIsVisible is for the kinds of object that are all in pg_catalog, which is always searched.
func builtinIsVisible[T any](find func(oid) *T) body {
	return func(_ *source, args []types.Value) (types.Value, error) {
		if find(oidOf(args[0])) == nil {
			return null()
		}
		return boolean(true)
	}
}

func typeIsVisible(s *source, args []types.Value) (types.Value, error) {
	t := s.names().Type(oidOf(args[0]))
	if t == nil {
		return null()
	}
	return types.BoolValue(s.names().typeIsVisible(t)), nil
}

func formatType(s *source, args []types.Value) (types.Value, error) {
	switch t := s.names().Type(oidOf(args[0])); {
	case args[0].Null:
		return null()
	case args[0].Int == 0:
		return text("-")
	case t == nil:
		return text("???")
	case args[1].Null && t.Definer == 0:
		return text(t.SQLName)
	default:
		return text(expr.TypeName(s.names(), expr.Typed{Typ: t, Mod: int32(args[1].Int)}))
	}
}

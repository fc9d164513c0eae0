package sysviews

import (
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// toolFuncs are what pg_dump and psql's rarer lists call.
func toolFuncs() expr.Family {
	options := expr.SetOf(2289, "pg_options_to_table", func(*expr.Call) expr.RowSource { return new(optionRows) }, types.Record, types.Text.Array).With(expr.Stable)
	options.Columns = []expr.ResultColumn{{Name: "option_name", Type: types.Text}, {Name: "option_value", Type: types.Text}}
	absent := func(*source, oid) oid { return 0 }
	return expr.Family{Funcs: []*expr.Func{
		options,
		visibleIn(2082, "operator", func(s *source, id oid) oid {
			_, schema := operatorByOID(s.Snapshot, id)
			return schema
		}),
		visibleIn(2083, "opclass", schemaOfClass(func(c *catalog.OperatorClass) oid { return c.OID })),
		visibleIn(3829, "opfamily", schemaOfClass(func(c *catalog.OperatorClass) oid { return c.Family })),
		visibleIn(3403, "statistics_obj", func(s *source, id oid) oid {
			if table, i := s.FindStatistics(func(x catalog.Statistics) bool { return x.OID == id }); table != nil {
				return table.Statistics[i].Schema
			}
			return 0
		}),
		visibleIn(2093, "conversion", absent),
	}}
}

// visibleIn declares pg_KIND_is_visible, given how to find the schema of such an object, which is 0 if there is none.
func visibleIn(id oid, kind string, schemaOf func(*source, oid) oid) *expr.Func {
	return stable(id, "pg_"+kind+"_is_visible", func(s *source, args []types.Value) (types.Value, error) {
		if schema := schemaOf(s, oidOf(args[0])); schema != 0 {
			return boolean(s.names().searches(schema))
		}
		return null()
	}, types.Bool, types.Oid)
}

func schemaOfClass(identify func(*catalog.OperatorClass) oid) func(*source, oid) oid {
	return func(s *source, id oid) oid {
		for c, schema := range s.operatorClasses() {
			if identify(c) == id {
				return schema
			}
		}
		return 0
	}
}

type optionRows struct{ rest []types.Value }

func (r *optionRows) Start(_ *expr.Env, args []types.Value) error {
	r.rest = types.DecodeArray(types.Text, args[0].Str).Elements
	for _, option := range r.rest {
		if option.Null {
			return pgerr.New(pgerr.NullValueNotAllowed, "null array element not allowed in this context")
		}
	}
	return nil
}

func (r *optionRows) Next(_ *expr.Env, limit int, out []*types.Vector) (int, error) {
	n := min(limit, len(r.rest))
	out[0].Reset(types.KindBytes, 0)
	out[1].Reset(types.KindBytes, 0)
	for _, option := range r.rest[:n] {
		key, value, given := strings.Cut(option.Str, "=")
		out[0].AppendValue(types.StringValue(key))
		out[1].AppendValue(types.Value{Str: value, Null: !given})
	}
	r.rest = r.rest[n:]
	return n, nil
}

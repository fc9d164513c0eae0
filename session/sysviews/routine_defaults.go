package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
)

func (s *source) parameterDefault(p catalog.Parameter) (string, error) {
	e, err := binder.WrittenDefault(binderContext(s.Snapshot, s.env.Style), p)
	if err != nil {
		return "", err
	}
	if constant, ok := e.(*expr.Const); ok && constant.Typ == types.Unknown && constant.Value.Null {
		return "NULL::unknown", nil
	}
	return (&expr.Printer{Style: s.env.Style}).Print(e), nil
}

// argumentDefault is pg_get_function_arg_default, which counts all the parameters from 1.
func argumentDefault(s *source, args []types.Value) (types.Value, error) {
	f, place := s.Function(oidOf(args[0])), int(args[1].Int)-1
	if builtin := funcByOID(oidOf(args[0])); f == nil && builtin != nil {
		f = builtin.Listed()
	}
	if f == nil || place < 0 || place >= len(f.Params) || f.Params[place].Default == "" {
		return null()
	}
	sql, err := s.parameterDefault(f.Params[place])
	return types.StringValue(sql), err
}

package jsonfunc

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
	"github.com/pgcalf/pgcalf/types/jsonpath"
)

func pathFuncs() []*expr.Func {
	operator := func(oid types.OID, name, symbol string, answer pathAnswer) *expr.Func {
		return expr.PerSite(oid, name, pathCall{}.kernel(answer), boolean, jsonb, types.JSONPath).AsOperator(symbol)
	}
	funcs := []*expr.Func{
		operator(4010, "jsonb_path_exists_opr", "@?", (*pathCall).exists),
		operator(4011, "jsonb_path_match_opr", "@@", (*pathCall).match),
	}
	funcs = append(funcs, pathCall{}.declare([...]types.OID{4005, 4009, 4006, 4007, 4008})...)
	return append(funcs, pathCall{zoned: true}.declare([...]types.OID{1177, 2030, 1179, 1180, 2023})...)
}

// pathCall is the state of one call site. It parses a path once for as long as it stays the same.
type pathCall struct {
	zoned   bool // it is a _tz function
	text    string
	path    *jsonpath.Path
	input   jsonpath.Input
	builder json.Builder
	rest    []jsonpath.Item // of a set
}

type pathAnswer func(*pathCall, *types.Arena) (types.Value, error)

func (c pathCall) declare(oids [5]types.OID) []*expr.Func {
	args := []*types.Type{jsonb, types.JSONPath, jsonb, boolean}
	funcs := []*expr.Func{
		expr.PerSite(oids[0], "jsonb_path_exists", c.kernel((*pathCall).exists), boolean, args...),
		expr.PerSite(oids[1], "jsonb_path_match", c.kernel((*pathCall).match), boolean, args...),
		expr.SetOf(oids[2], "jsonb_path_query", func(*expr.Call) expr.RowSource { return new(c) }, jsonb, args...),
		expr.PerSite(oids[3], "jsonb_path_query_array", c.kernel((*pathCall).array), jsonb, args...),
		expr.PerSite(oids[4], "jsonb_path_query_first", c.kernel((*pathCall).first), jsonb, args...),
	}
	for _, f := range funcs {
		f.Named("target", "path", "vars", "silent").WithDefaults(types.StringValue(string(json.EmptyObject)), types.BoolValue(false))
		if c.zoned {
			f.Name, f.Volatility = f.Name+"_tz", expr.Stable
		}
	}
	return funcs
}

func (c pathCall) kernel(answer pathAnswer) func(*expr.Call) expr.Kernel {
	return func(*expr.Call) expr.Kernel {
		call := new(c)
		var arena types.Arena
		return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
			if err := call.prepare(env, args); err != nil {
				return types.Value{}, err
			}
			return answer(call, &arena)
		})
	}
}

// prepare takes the arguments of a function, or the two of an operator, which is silent.
func (c *pathCall) prepare(env *expr.Env, args []types.Value) error {
	c.input = jsonpath.Input{Target: json.Binary(args[0].Str), Silent: true, Interrupter: env}
	if len(args) > 2 {
		c.input.Vars, c.input.Silent = json.Binary(args[2].Str), args[3].Bool()
	}
	if c.zoned {
		c.input.Zone, c.input.Now = env.Style.Zone, env.Style.Now
	}
	if args[1].Str == c.text {
		return nil
	}
	path, err := jsonpath.Parse(args[1].Str)
	if err != nil {
		return err
	}
	c.text, c.path = args[1].Str, path
	return checkAfter(env, len(c.text))
}

func truthValue(t jsonpath.Truth, err error) (types.Value, error) {
	if t == jsonpath.Unknown {
		return types.Null(), err
	}
	return types.BoolValue(t == jsonpath.True), err
}

func (c *pathCall) exists(*types.Arena) (types.Value, error) {
	return truthValue(c.path.Exists(c.input))
}
func (c *pathCall) match(*types.Arena) (types.Value, error) { return truthValue(c.path.Match(c.input)) }

func (c *pathCall) first(*types.Arena) (types.Value, error) {
	items, err := c.path.Query(c.input)
	if err != nil || len(items) == 0 {
		return types.Null(), err
	}
	return types.StringValue(string(items[0].Value)), nil
}

func (c *pathCall) array(arena *types.Arena) (types.Value, error) {
	items, err := c.path.Query(c.input)
	if err != nil {
		return types.Value{}, err
	}
	defer c.builder.Reset()
	c.builder.Begin(json.Array)
	for _, item := range items {
		c.builder.Add(item.Value)
	}
	c.builder.End()
	built, err := finish(arena, &c.builder)
	return types.StringValue(built), err
}

func (c *pathCall) Start(env *expr.Env, args []types.Value) (err error) {
	if err = c.prepare(env, args); err == nil {
		c.rest, err = c.path.Query(c.input)
	}
	return err
}

func (c *pathCall) Next(_ *expr.Env, limit int, out []*types.Vector) (int, error) {
	n := min(limit, len(c.rest))
	out[0].Reset(types.KindBytes, 0)
	for _, item := range c.rest[:n] {
		out[0].AppendValue(types.StringValue(string(item.Value)))
	}
	c.rest = c.rest[n:]
	return n, nil
}

package jsonfunc

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
)

func populateFuncs() []*expr.Func {
	return slices.Concat(
		recordFuncs[json.Text]([...]types.OID{3960, 3961, 3204, 3205}),
		recordFuncs[json.Binary]([...]types.OID{3209, 3475, 3490, 3491}),
	)
}

func recordFuncs[D document[D]](oids [4]types.OID) []*expr.Func {
	t, base := typeOf[D](), types.AnyElement
	newSet := func(site *expr.Call) expr.RowSource { return &recordSet[D]{recordCall: recordCall[D]{site: site}} }
	funcs := []*expr.Func{
		expr.PerSite(oids[0], t.Name+"_populate_record", oneRecord[D], base, base, t).CalledOnNull(),
		expr.SetOf(oids[1], t.Name+"_populate_recordset", newSet, base, base, t).CalledOnNull(),
		expr.PerSite(oids[2], t.Name+"_to_record", oneRecord[D], types.Record, t),
		expr.SetOf(oids[3], t.Name+"_to_recordset", newSet, types.Record, t).CalledOnNull(),
	}
	for _, f := range funcs {
		if f.Volatility = expr.Stable; t == types.JSON && f.Result == base {
			f.Args = append(f.Args, boolean) // PostgreSQL keeps it for old callers, and ignores it
			f.Named("base", "from_json", "use_json_as_text").WithDefaults(types.BoolValue(false))
		}
	}
	return funcs
}

// recordCall is a call that makes records of JSON objects.
type recordCall[D document[D]] struct {
	populator[D]
	site  *expr.Call
	shape *types.RecordShape
	base  types.Value
}

// begin takes the arguments, and returns the JSON among them or "".
func (c *recordCall[D]) begin(env *expr.Env, args []types.Value) (d D, err error) {
	name, t, source := c.site.Func.Name, c.site.Typ.Underlying(), args[0]
	if c.env, c.base = env, types.Null(); len(args) > 1 {
		c.base, source = args[0], args[1]
	}
	switch {
	case !t.IsRecord():
		err = pgerr.New(pgerr.DatatypeMismatch, "first argument of %s must be a row type", name)
	case t != types.Record || !c.base.Null:
		c.shape, err = c.shapeOf(t, c.base)
	case c.site.Func.Expected == nil:
		err = pgerr.New(pgerr.FeatureNotSupported, "could not determine row type for result of %s", name).
			WithHint("Provide a non-null record argument, or call the function in the FROM clause using a column definition list.")
	default:
		c.shape = c.site.Func.Expected
	}
	if err != nil || source.Null {
		return "", err
	}
	return D(source.Str), checkEscapes(D(source.Str))
}

func (c *recordCall[D]) populate(object D) (types.Value, error) {
	record, err := c.record(c.shape, object, c.base)
	if err != nil {
		return record, err
	}
	return record, c.checkDomain(c.site.Typ, record)
}

func oneRecord[D document[D]](site *expr.Call) expr.Kernel {
	c := recordCall[D]{site: site}
	return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
		d, err := c.begin(env, args)
		if err != nil || d == "" {
			return c.base, err
		}
		return c.populate(d)
	})
}

type recordSet[D document[D]] struct {
	recordCall[D]
	reader json.Reader[D] // nil at the end
}

func (s *recordSet[D]) Start(env *expr.Env, args []types.Value) error {
	d, err := s.begin(env, args)
	switch s.reader = nil; {
	case err != nil || d == "":
		return err
	case d.Kind() == json.Array:
		s.reader = d.Read()
		return nil
	case isBinary[D]():
		return errInvalid("cannot call %s on a non-array", s.site.Func.Name)
	}
	return errCalledOn(s.site.Func.Name, d.Kind())
}

func (s *recordSet[D]) Next(_ *expr.Env, limit int, out []*types.Vector) (int, error) {
	out[0].Reset(types.KindBytes, 0)
	for out[0].Len() < limit && s.reader != nil {
		_, element := s.reader.Next()
		if element == "" {
			s.reader = nil
			break
		}
		if element.Kind() != json.Object {
			return 0, errInvalid("argument of %s must be an array of objects", s.site.Func.Name)
		}
		record, err := s.populate(element)
		if err != nil {
			return 0, err
		}
		out[0].AppendValue(record)
	}
	return out[0].Len(), nil
}

package text

import (
	"math"
	"strconv"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func casts() (family expr.Family) {
	varchar, name, char := types.Varchar, types.Name, types.Char
	// function declares a cast function, which is named after its result.
	function := func(oid types.OID, kernel expr.Kernel, result *types.Type, args ...*types.Type) *expr.Func {
		f := expr.Strict(oid, result.Name, kernel, result, args...)
		family.Funcs = append(family.Funcs, f)
		return f
	}
	rule := func(context expr.CastContext, f *expr.Func, source *types.Type, targets ...*types.Type) {
		for _, target := range targets {
			family.Casts = append(family.Casts, expr.CastRule{Source: source, Target: target, Context: context, Func: f})
		}
	}
	same, clip := expr.Pure1(func(s string) string { return s }), expr.Pure1(types.ClipName)
	charOut, charIn := expr.Lift1(charToText), expr.Lift1(textToChar)

	rule(expr.Implicit, nil, text, bpchar, varchar)
	rule(expr.Implicit, nil, varchar, text, bpchar)
	rule(expr.Implicit, function(401, expr.Pure1(types.TrimPadding), text, bpchar), bpchar, text, varchar)
	rule(expr.Implicit, function(668, fit(types.FitBpchar), bpchar, bpchar, int4, boolean), bpchar, bpchar)
	rule(expr.Implicit, function(669, fit(fitVarchar), varchar, varchar, int4, boolean), varchar, varchar)

	rule(expr.Implicit, function(406, same, text, name), name, text)
	rule(expr.Assignment, function(408, same, bpchar, name), name, bpchar)
	rule(expr.Assignment, function(1401, same, varchar, name), name, varchar)
	rule(expr.Implicit, function(407, clip, name, text), text, name)
	rule(expr.Implicit, function(1400, clip, name, varchar), varchar, name)
	rule(expr.Implicit, function(409, expr.Pure1(func(s string) string { return types.TrimPadding(types.ClipName(s)) }), name, bpchar), bpchar, name)

	fromChar, toChar := function(946, charOut, text, char), function(944, charIn, char, text)
	rule(expr.Implicit, fromChar, char, text)
	rule(expr.Assignment, fromChar, char, varchar)
	rule(expr.Assignment, function(860, charOut, bpchar, char), char, bpchar)
	for _, source := range []*types.Type{text, varchar, bpchar} {
		rule(expr.Assignment, toChar, source, char)
	}
	rule(expr.Explicit, function(77, expr.Pure1(charToInt), int4, char), char, int4)
	rule(expr.Explicit, function(78, expr.Lift1(intToChar), char, int4), int4, char)

	rule(expr.Assignment, function(2971, expr.Pure1(strconv.FormatBool), text, boolean), boolean, text, varchar, bpchar)
	return family
}

// fit makes the kernel that applies a length modifier.
func fit(apply func(arena *types.Arena, s string, typmod int32, explicit bool) (string, error)) expr.Kernel {
	return func(_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
		values, typmods, explicit := types.Values[string](args[0]), types.Values[int32](args[1]), types.Values[bool](args[2])
		result := types.Values[string](out)
		for _, row := range sel {
			if result[row], err = apply(&out.Arena, values[row], typmods[row], explicit[row]); err != nil {
				return err
			}
		}
		return nil
	}
}

func fitVarchar(_ *types.Arena, s string, typmod int32, explicit bool) (string, error) {
	return types.FitVarchar(s, typmod, explicit)
}

func charToText(env *expr.Env, c string) (string, error) {
	return string(types.Char.IO.Format(env.Style, nil, types.StringValue(c))), nil
}

func textToChar(env *expr.Env, s string) (string, error) {
	c, err := types.Char.IO.Parse(env.Style, s, types.NoTypmod)
	return c.Str, err
}

func charToInt(c string) int32 {
	if c == "" {
		return 0
	}
	return int32(int8(c[0]))
}

func intToChar(_ *expr.Env, x int32) (string, error) {
	if x < math.MinInt8 || x > math.MaxInt8 {
		return "", pgerr.New(pgerr.NumericValueOutOfRange, `"char" out of range`)
	}
	return types.CharValue(byte(x)).Str, nil
}

package text

import (
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/inet"
)

func concatFuncs() []*expr.Func {
	return []*expr.Func{
		expr.Strict(1258, "textcat", catenate, text, text, text).AsOperator("||"),
		expr.Strict(2011, "byteacat", catenate, bytea, bytea, bytea).AsOperator("||"),
		expr.PerSite(2003, "textanycat", onText(castToText, catenate), text, text, types.AnyNonArray).AsOperator("||").With(expr.Stable),
		expr.PerSite(2004, "anytextcat", onText(castToText, catenate), text, types.AnyNonArray, text).AsOperator("||").With(expr.Stable),
		variadic(3058, "concat", concat, false),
		variadic(3059, "concat_ws", concatWith, false, text),
		variadic(3539, "format", format, true, text),
		expr.Strict(3540, "format", expr.LiftValues(format), text, text).CalledOnNull().With(expr.Stable),
		expr.Strict(1282, "quote_ident", expr.Pure1(types.QuoteIdentifier), text, text),
		expr.Strict(1283, "quote_literal", expr.Pure1(expr.QuoteLiteral), text, text),
		expr.PerSite(1285, "quote_literal", onText(castToText, expr.Pure1(expr.QuoteLiteral)), text, types.AnyElement).With(expr.Stable),
		expr.Strict(1289, "quote_nullable", expr.LiftValues(quoteNullable), text, text).CalledOnNull(),
		expr.PerSite(1290, "quote_nullable", onText(castToText, expr.LiftValues(quoteNullable)), text, types.AnyElement).CalledOnNull().With(expr.Stable),
	}
}

// textForm appends one row, not NULL, as text.
type textForm func(dst []byte, style *types.Style, t *types.Type, v *types.Vector, row int32) []byte

// castToText is a value's text form, except where its cast to text gives something else.
func castToText(dst []byte, style *types.Style, t *types.Type, v *types.Vector, row int32) []byte {
	switch t.Underlying() {
	case types.Inet:
		return inet.Value(types.Values[string](v)[row]).AppendFull(dst)
	case boolean:
		return strconv.AppendBool(dst, types.Values[bool](v)[row])
	case bpchar:
		return append(dst, types.TrimPadding(types.Values[string](v)[row])...)
	}
	return types.AppendText(dst, style, t, v, row)
}

// onText lets a kernel over text take arguments of any type.
func onText(form textForm, kernel expr.Kernel) func(*expr.Call) expr.Kernel {
	const usualSize = 32
	return func(site *expr.Call) expr.Kernel {
		scratch, texts := types.NewVectors(len(site.Args)), make([]*types.Vector, len(site.Args))
		return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
			for i, arg := range args {
				t := site.Args[i].Type()
				if texts[i] = arg; t == text {
					continue
				}
				v := scratch[i]
				v.Reset(types.KindBytes, types.Span(sel))
				for _, row := range sel {
					if arg.IsNull(row) {
						v.SetNull(row)
					} else {
						types.Values[string](v)[row] = v.Arena.Keep(form(v.Arena.Buffer(usualSize), env.Style, t, arg, row))
					}
				}
				texts[i] = v
			}
			return kernel(env, texts, sel, out)
		}
	}
}

func catenate(_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
	a, b, result := types.Values[string](args[0]), types.Values[string](args[1]), types.Values[string](out)
	for _, row := range sel {
		size := len(a[row]) + len(b[row])
		if err := checkSize(size); err != nil {
			return err
		}
		result[row] = out.Arena.Keep(append(append(out.Arena.Buffer(size), a[row]...), b[row]...))
	}
	return nil
}

func concat(_ *expr.Env, args []types.Value) (types.Value, error) { return Join(args, "") }

func concatWith(_ *expr.Env, args []types.Value) (types.Value, error) {
	if args[0].Null {
		return types.Null(), nil
	}
	return Join(args[1:], args[0].Str)
}

// Join puts a separator between the texts that are not NULL.
func Join(texts []types.Value, separator string) (types.Value, error) {
	parts, size := make([]string, 0, len(texts)), -len(separator)
	for _, part := range texts {
		if !part.Null {
			parts, size = append(parts, part.Str), size+len(separator)+len(part.Str)
		}
	}
	if err := checkSize(size); err != nil {
		return types.Value{}, err
	}
	return types.StringValue(strings.Join(parts, separator)), nil
}

func quoteNullable(_ *expr.Env, args []types.Value) (types.Value, error) {
	return types.StringValue(literal(args[0])), nil
}

func literal(v types.Value) string {
	if v.Null {
		return "NULL"
	}
	return expr.QuoteLiteral(v.Str)
}

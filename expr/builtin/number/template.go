package number

import (
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
	"github.com/pgcalf/pgcalf/types/numeric/picture"
)

// templateFuncs are to_char of numbers, and to_number.
func templateFuncs() []*expr.Func {
	toChar := func(oid types.OID, t *types.Type, write writer) *expr.Func {
		return expr.PerSite(oid, "to_char", write.newKernel, types.Text, t, types.Text).With(expr.Stable)
	}
	return []*expr.Func{
		toChar(1772, types.Numeric, func(t *picture.Template, dst []byte, v *types.Vector, row int32) ([]byte, error) {
			return t.AppendNumber(dst, v.Number(row))
		}),
		toChar(1773, types.Int4, writeInteger[int32]),
		toChar(1774, types.Int8, writeInteger[int64]),
		toChar(1775, types.Float4, writeFloat[float32](types.Float4Digits)),
		toChar(1776, types.Float8, writeFloat[float64](types.Float8Digits)),
		expr.PerSite(1777, "to_number", newToNumber, types.Numeric, types.Text, types.Text).With(expr.Stable),
	}
}

// lastTemplate saves compiling a template again while it stays the same.
type lastTemplate struct {
	text     string
	compiled *picture.Template
}

func (l *lastTemplate) get(env *expr.Env, text string) (_ *picture.Template, err error) {
	if l.compiled != nil && l.text == text {
		return l.compiled, nil
	}
	if err := env.Interrupted(); err != nil {
		return nil, err
	}
	l.text = strings.Clone(text)
	l.compiled, err = picture.Compile(text)
	return l.compiled, err
}

// writer appends a row of a vector by a template.
type writer func(t *picture.Template, dst []byte, v *types.Vector, row int32) ([]byte, error)

func (write writer) newKernel(*expr.Call) expr.Kernel {
	var last lastTemplate
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		templates, result := types.Values[string](args[1]), types.Values[string](out)
		for _, row := range sel {
			template, err := last.get(env, templates[row])
			if err != nil {
				return err
			}
			const signs = 2
			text, err := write(template, out.Arena.Buffer(len(templates[row])+signs), args[0], row)
			if err != nil {
				return err
			}
			result[row] = out.Arena.Keep(text)
		}
		return nil
	}
}

func writeInteger[T integer](t *picture.Template, dst []byte, v *types.Vector, row int32) ([]byte, error) {
	return t.AppendNumber(dst, numeric.FromInt(int64(types.Values[T](v)[row])))
}

func writeFloat[T float](digits int) writer {
	return func(t *picture.Template, dst []byte, v *types.Vector, row int32) ([]byte, error) {
		return t.AppendFloat(dst, float64(types.Values[T](v)[row]), digits)
	}
}

func newToNumber(*expr.Call) expr.Kernel {
	var last lastTemplate
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		texts, templates := types.Values[string](args[0]), types.Values[string](args[1])
		return setNumbers(env, sel, out, func(row int32) (decimal, error) {
			if templates[row] == "" {
				out.SetNull(row)
				return decimal{}, nil
			}
			template, err := last.get(env, templates[row])
			if err != nil {
				return decimal{}, err
			}
			return template.Read(texts[row])
		})
	}
}

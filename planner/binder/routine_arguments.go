package binder

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/types"
)

func isPseudo(p catalog.Parameter) bool { return p.Type.Category == types.CategoryPseudo }

// omitted returns the places of the parameters that take their defaults.
func (o overload) omitted() (places []int) {
	for place := range o.params {
		if !slices.Contains(o.places, place) {
			places = append(places, place)
		}
	}
	return places
}

// omitsPolymorphic reports whether the types of the result may depend on a default.
func (o overload) omitsPolymorphic() bool {
	return slices.ContainsFunc(o.omitted(), func(place int) bool { return isPseudo(o.params[place]) })
}

// arrangeArguments returns an argument for each of an overload's params, with the defaults added and
// those of a VARIADIC array gathered, and the match as the defaults complete it.
func (b *binder) arrangeArguments(o overload, m coerce.Match, name coerce.Name, values []value) (args []expr.Expr, written []expr.WrittenArg, _ coerce.Match, err error) {
	all, omitted := slices.Clip(values), o.omitted()
	signature := signatureOf(o.defined)
	signature.Args = slices.Clip(o.signature.Args)
	for _, place := range omitted {
		e, err := b.parameterDefault(o.params[place])
		if err != nil {
			return nil, nil, m, err
		}
		all, signature.Args = append(all, value{Expr: e, At: nowhere}), append(signature.Args, o.params[place].Type.Type)
	}
	if omitted != nil {
		m, err = b.coerce.FunctionAmong([]*expr.Func{signature}, coerce.Name{}, all)
		if pgerr.Is(err, pgerr.UndefinedFunction) {
			err = pgerr.New(pgerr.DatatypeMismatch, "polymorphic arguments and defaults of %s are not all alike", name.Written).At(name.At)
		}
		if err != nil {
			return nil, nil, m, err
		}
	}
	given, err := b.coerce.Call(m, expr.FunctionSyntax, all...)
	if err != nil {
		return nil, nil, m, err
	}
	args = make([]expr.Expr, len(o.params))
	for i, place := range omitted {
		args[place] = given.Args[len(values)+i]
	}
	for i, place := range o.places {
		written = append(written, expr.WrittenArg{Index: place, Named: name.Arguments != nil && name.Arguments[i] != ""})
		if args[place] = given.Args[i]; o.spread && place == len(args)-1 {
			array, err := coerce.ArrayOf(m.Params[i], values[i].At)
			if err != nil {
				return nil, nil, m, err
			}
			args[place] = &expr.Array{Typed: expr.Of(array), Elements: given.Args[i:len(values)]}
			break
		}
	}
	return args, written, m, nil
}

// parameterDefault binds a default. That of a polymorphic parameter has a type of its own.
func (b *binder) parameterDefault(p catalog.Parameter) (expr.Expr, error) {
	defer swap(&b.copying, true)()
	if !isPseudo(p) {
		return b.columnDefault(catalog.Column{Name: p.Name, Type: p.Type.Type, Typmod: types.NoTypmod, Default: p.Default})
	}
	return b.writtenDefault(p)
}

// WrittenDefault binds a default without the cast to its parameter's type.
func WrittenDefault(c *Context, p catalog.Parameter) (expr.Expr, error) {
	return newBinder(c).writtenDefault(p)
}

func (b *binder) writtenDefault(p catalog.Parameter) (expr.Expr, error) {
	defer swap(&b.calls.stored, true)()
	node, err := b.stored.get(p.Default, parser.ParseExpr)
	if err != nil {
		return nil, err
	}
	defer b.enter(b.isolatedScope())()
	v, err := b.exprIn(inDefault, node)
	return v.Expr, unplaced(err)
}

// SameDefaultType reports whether two versions of a parameter have defaults of one type.
func SameDefaultType(c *Context, old, p catalog.Parameter) (bool, error) {
	b := newBinder(c)
	was, err := b.parameterDefault(old)
	if err != nil {
		return false, err
	}
	is, err := b.parameterDefault(p)
	return err == nil && was.Type() == is.Type(), err
}

// polymorphicDefault checks that a value can stand for a parameter of a pseudo-type.
func (b *binder) polymorphicDefault(v value, t *types.Type) error {
	_, err := b.coerce.FunctionAmong([]*expr.Func{{Args: []*types.Type{t}, Result: types.Void}}, coerce.Name{}, []value{v})
	if err != nil && v.Type() != types.Unknown {
		return pgerr.New(pgerr.DatatypeMismatch, "argument of DEFAULT must be type %s, not type %s", t, v.Type()).At(v.At)
	}
	return nil
}

package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// BindArguments binds an argument of EXECUTE for each parameter. There must be enough of them.
func BindArguments(c *Context, nodes []*pg.Node, params []*types.Type) ([]expr.Expr, error) {
	b := newBinder(c)
	args := make([]expr.Expr, len(params))
	for i, param := range params {
		if param.Definer != 0 {
			param = b.newestType(param)
		}
		v, err := b.exprIn(inExecute, nodes[i])
		if err != nil {
			return nil, err
		}
		if !b.coerce.Can(v.Type(), param, expr.Assignment) {
			return nil, pgerr.New(pgerr.DatatypeMismatch, "parameter $%d of type %s cannot be coerced to the expected type %s", i+1, v.Type(), param).
				WithHint("You will need to rewrite or cast the expression.").At(v.At)
		}
		if args[i], err = b.coerce.To(v, expr.Of(param), expr.Assignment); err != nil {
			return nil, err
		}
	}
	return args, nil
}

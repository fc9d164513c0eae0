package logical

import (
	"github.com/pgcalf/pgcalf/expr"
)

// Prepare inlines and folds an expression from the catalog as Build does those of a statement, so that the two can be compared.
func Prepare(e expr.Expr, env *expr.Env) (expr.Expr, error) {
	b := &builder{Tree: new(Tree), folder: folder{env: env}}
	e = b.expr(e)
	return e, b.err
}

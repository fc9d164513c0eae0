package access

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// AnyValue reports whether some value in a column of a locked table meets a condition that reads just that.
func AnyValue(c *Context, table *catalog.Relation, column int, condition *expr.Program) (found bool, err error) {
	err = eachBlock(c, table, []int{column}, func(loaded []*types.Vector, sel types.Selection) error {
		rows, err := condition.Filter(c.Env, loaded, sel)
		found = found || len(rows) > 0
		return err
	})
	return found, err
}

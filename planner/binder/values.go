package binder

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

const valuesAlias = "*VALUES*"

func errUnevenRows(row *pg.Node) error {
	return pgerr.New(pgerr.SyntaxError, "VALUES lists must all be the same length").At(locate(row.GetList().Items[0]))
}

// values binds VALUES as a query, in which the cells of each column take their common type.
func (b *binder) values(sel *selection, stmt *pg.SelectStmt) error {
	defer swap(&b.scope.clause, inValues)()
	var columns [][]value
	for _, row := range stmt.ValuesLists {
		cells, err := b.exprList(row.GetList().Items)
		if err != nil {
			return err
		}
		if columns == nil {
			columns = make([][]value, len(cells))
		} else if len(cells) != len(columns) {
			return errUnevenRows(row)
		}
		for i, cell := range cells {
			columns[i] = append(columns[i], cell)
		}
	}
	values := newValues(len(stmt.ValuesLists), len(columns))
	for i, column := range columns {
		common, cells, err := b.coerce.Unify("VALUES", column...)
		if err != nil {
			return err
		}
		for row, cell := range cells {
			values.Rows[row][i] = cell
		}
		if b.addValuesColumn(values, common); common.Typ == types.Record {
			b.origins[values.Columns[i]].record = b.maker(cells[0])
		}
		d, err := b.commonCollation(cells...)
		if err != nil {
			return err
		}
		b.origins[values.Columns[i]].collation = resultCollation(d, common.Typ).ofColumn()
	}
	return b.bareQuery(sel, values, b.newItem(valuesAlias, values.Columns), stmt.SortClause)
}

func newValues(rows, width int) *query.Values {
	values, cells := &query.Values{Rows: make([][]expr.Expr, rows)}, make([]expr.Expr, rows*width)
	for i := range values.Rows {
		values.Rows[i], cells = cells[:width:width], cells[width:]
	}
	return values
}

func (b *binder) addValuesColumn(values *query.Values, typed expr.Typed) {
	name := "column" + strconv.Itoa(len(values.Columns)+1)
	values.Columns = append(values.Columns, b.newColumn(typed, name, valuesAlias, origin{}).ID)
}

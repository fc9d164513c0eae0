package bulk

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
)

// Columns resolves a statement's column list to places in table.Columns. No list means all that are not generated.
func Columns(table *catalog.Relation, list []*pg_query.Node) ([]int, error) {
	var columns []int
	for i, column := range table.Columns {
		if len(list) == 0 && !column.Dropped && !column.Generated {
			columns = append(columns, i)
		}
	}
	for _, name := range names(list) {
		column := table.FindColumn(name)
		if column < 0 {
			return nil, errNoColumn(table, name)
		}
		if table.Columns[column].Generated {
			return nil, pgerr.New(pgerr.InvalidColumnReference, `column "%s" is a generated column`, name).
				WithDetail("Generated columns cannot be used in COPY.")
		}
		if slices.Contains(columns, column) {
			return nil, errColumnTwice(name)
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// forced marks the copied columns that a FORCE option lists. The table is nil for a query.
func forced(option string, listed, copied []string, table *catalog.Relation) ([]bool, error) {
	marks := make([]bool, len(copied))
	for _, name := range listed {
		switch i := slices.Index(copied, name); {
		case i < 0 && table != nil && table.FindColumn(name) >= 0:
			return nil, pgerr.New(pgerr.InvalidColumnReference, "%s column \"%s\" not referenced by COPY", option, name)
		case i < 0:
			return nil, errNoColumn(table, name)
		case marks[i]:
			return nil, errColumnTwice(name)
		default:
			marks[i] = true
		}
	}
	return marks, nil
}

func errNoColumn(table *catalog.Relation, name string) error {
	if table == nil {
		return pgerr.New(pgerr.UndefinedColumn, "column \"%s\" does not exist", name)
	}
	return pgerr.New(pgerr.UndefinedColumn, "column \"%s\" of relation \"%s\" does not exist", name, table.Name)
}

func errColumnTwice(name string) error {
	return pgerr.New(pgerr.DuplicateColumn, "column \"%s\" specified more than once", name)
}

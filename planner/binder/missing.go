package binder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

const (
	invalidReference = `invalid reference to FROM-clause entry for table "%s"`
	entryOutOfSight  = `There is an entry for table "%s", but it cannot be referenced from this part of the query.`
)

func errAmbiguousColumn(name string, at int32) error {
	return pgerr.New(pgerr.AmbiguousColumn, `column reference "%s" is ambiguous`, name).At(at)
}

// errForbidden refuses a lateral reference to the left of a right or full join, or to the table being written.
func errForbidden(s *scope, e entry, at int32) error {
	err := pgerr.New(pgerr.InvalidColumnReference, invalidReference, e.name).At(at)
	if s.written == e.rangeItem {
		return err.WithHint(entryOutOfSight, e.name)
	}
	return err.WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.")
}

// needsLateral reports whether LATERAL would bring an item into sight.
func (s *scope) needsLateral(item *rangeItem) bool {
	return !s.lateral && slices.ContainsFunc(s.visible, func(e entry) bool {
		return e.rangeItem == item && e.pending && !e.forbidden
	})
}

// errMissingItem explains why a name is not that of a FROM item in sight.
func (b *binder) errMissingItem(name string, at int32) error {
	for s := b.scope; s != nil; s = s.parent {
		for _, item := range s.items {
			if item.name != name && (item.relation == nil || item.relation.Name != name) {
				continue
			}
			err := pgerr.New(pgerr.UndefinedTable, invalidReference, name).At(at)
			if found, _ := b.findItem("", item.name, at); found == item && item.name != name {
				return err.WithHint(`Perhaps you meant to reference the table alias "%s".`, item.name)
			}
			if s.needsLateral(item) {
				err = err.WithHint("To reference that table, you must mark this subquery with LATERAL.")
			}
			return err.WithDetail(entryOutOfSight, item.name)
		}
	}
	return pgerr.New(pgerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, name).At(at)
}

// lookalike is a column that a name may have been meant for.
type lookalike struct {
	scope  *scope
	item   *rangeItem
	column string
}

// errMissingColumn explains why a name, qualified by table if that is not "", is not that of a column in sight.
func (b *binder) errMissingColumn(table, name string, at int32) error {
	if err := b.refuseSystemColumn(table, name, at); err != nil {
		return err
	}
	err := pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, name).At(at)
	if table != "" {
		err.Message = fmt.Sprintf("column %s.%s does not exist", table, name)
	}
	switch near, distance := b.lookalikes(table, name); {
	case len(near) == 0:
	case distance == 0 && len(near) > 1:
		err = err.WithDetail(`There are columns named "%s", but they are in tables that cannot be referenced from this part of the query.`, name)
		if table == "" {
			err = err.WithHint("Try using a table-qualified name.")
		}
	case distance == 0:
		err = err.WithDetail(`There is a column named "%s" in table "%s", but it cannot be referenced from this part of the query.`, name, near[0].item.name)
		if near[0].scope.needsLateral(near[0].item) {
			err = err.WithHint("To reference that column, you must mark this subquery with LATERAL.")
		}
	case len(near) <= 2:
		var names []string
		for _, match := range near {
			names = append(names, fmt.Sprintf(`the column "%s.%s"`, match.item.name, match.column))
		}
		err = err.WithHint("Perhaps you meant to reference %s.", strings.Join(names, " or "))
	}
	return err
}

// lookalikes finds the columns whose names are closest to a name, in sight or not.
func (b *binder) lookalikes(table, name string) (near []lookalike, distance int) {
	distance = 3 // the most edits that a slip of the hand explains
	for s := b.scope; s != nil; s = s.parent {
		for _, item := range s.items {
			if item.joined {
				continue
			}
			penalty := 0
			if table != "" {
				penalty = editDistance(table, item.name)
			}
			for _, column := range item.columns {
				edits := editDistance(name, column.name)
				if edits > len(name)/2 || edits+penalty > distance {
					continue
				}
				if edits+penalty < distance {
					near, distance = nil, edits+penalty
				}
				near = append(near, lookalike{s, item, column.name})
			}
		}
	}
	return near, distance
}

// editDistance is the Levenshtein distance between two names.
func editDistance(from, to string) int {
	target := []rune(to)
	row := make([]int, len(target)+1)
	for j := range row {
		row[j] = j
	}
	for _, r := range from {
		diagonal := row[0]
		row[0]++
		for j, t := range target {
			if r != t {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(target)]
}

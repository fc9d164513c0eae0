package binder

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
)

func (b *binder) columnRef(ref *pg.ColumnRef) (expr.Expr, error) {
	if b.scope.clause == inPartitionBound {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot use column reference in partition bound expression").At(ref.Location)
	}
	if b.scope.clause == inDefault {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression").At(ref.Location)
	}
	names := identifiers(ref.Fields)
	if len(names) == 1 {
		return b.unqualifiedColumn(names[0], ref.Location)
	}
	item, err := b.qualifier(names, ref.Location)
	if err != nil {
		return nil, err
	}
	if isStar(ref) {
		return b.wholeRow(item, ref.Location), nil
	}
	name := names[len(names)-1]
	switch e, err := item.find(name, ref.Location); {
	case err != nil:
		return nil, err
	case e != nil:
		return b.mention(e, ref.Location), nil
	}
	row := append(slices.Clone(ref.Fields[:len(names)-1]), pg.MakeAStarNode())
	if e, err := b.callAsField(pg.MakeColumnRefNode(row, ref.Location), name, ref.Location); e != nil || err != nil {
		return e, err
	}
	return nil, b.errMissingColumn(item.name, name, ref.Location)
}

func isStar(ref *pg.ColumnRef) bool {
	return ref != nil && ref.Fields[len(ref.Fields)-1].GetAStar() != nil
}

// mention makes a use of a column, and remembers its place.
func (b *binder) mention(e expr.Expr, at int32) expr.Expr {
	b.noteRead(e)
	if column, ok := e.(*expr.Column); ok {
		e = new(*column)
		b.references = append(b.references, value{Expr: e, At: at})
		return e
	}
	return b.copyOf(e)
}

func (b *binder) unqualifiedColumn(name string, at int32) (expr.Expr, error) {
	for s := b.scope; s != nil; s = s.parent {
		if e, err := b.findIn(s, name, at); err != nil {
			return nil, err
		} else if e != nil {
			return b.mention(e, at), nil
		}
	}
	switch item, err := b.findItem("", name, at); {
	case err != nil:
		return nil, err
	case item != nil:
		return b.wholeRow(item, at), nil
	}
	return nil, b.errMissingColumn("", name, at)
}

// findIn looks an unqualified column up in one scope. It returns nil if there is none.
func (b *binder) findIn(s *scope, name string, at int32) (found expr.Expr, err error) {
	for _, candidate := range s.visible {
		if candidate.qualifiedOnly || !s.sees(candidate) {
			continue
		}
		switch e, err := candidate.find(name, at); {
		case err != nil:
			return nil, err
		case e == nil:
		case found != nil:
			return nil, errAmbiguousColumn(name, at)
		case candidate.forbidden:
			return nil, errForbidden(s, candidate, at)
		default:
			found = e
		}
	}
	return found, nil
}

// find returns an item's column of a name, or nil.
func (item *rangeItem) find(name string, at int32) (found expr.Expr, err error) {
	for _, column := range item.columns {
		if column.name != name {
			continue
		}
		if found != nil {
			return nil, errAmbiguousColumn(name, at)
		}
		found = column.value
	}
	if i := slices.IndexFunc(item.system, func(c rangeColumn) bool { return c.name == name }); i >= 0 && found == nil {
		found = item.system[i].value
	}
	return found, nil
}

// qualifier finds the FROM item that all but the last part of a dotted name stand for.
func (b *binder) qualifier(names []string, at int32) (*rangeItem, error) {
	if b.scope.ownTable != nil {
		return b.scope.ownTable, nil
	}
	schema, name, err := b.splitName(names[:len(names)-1], names, at)
	if err != nil {
		return nil, err
	}
	item, err := b.findItem(schema, name, at)
	if item == nil && err == nil {
		err = b.errMissingItem(name, at)
	}
	return item, err
}

// splitName takes the name of a schema's object apart. It is all or the start of what was written.
func (b *binder) splitName(names, written []string, at int32) (schema, name string, err error) {
	switch n := len(names); {
	case n == 1:
		return "", names[0], nil
	case n == 2, n == 3 && names[0] == b.Database:
		return names[n-2], names[n-1], nil
	case n == 3:
		return "", "", pgerr.New(pgerr.FeatureNotSupported, "cross-database references are not implemented: %s", strings.Join(written, ".")).At(at)
	}
	return "", "", pgerr.New(pgerr.SyntaxError, "improper qualified name (too many dotted names): %s", strings.Join(written, ".")).At(at)
}

// findItem returns the innermost FROM item of a name, or nil.
func (b *binder) findItem(schema string, name string, at int32) (found *rangeItem, err error) {
	for s := b.scope; s != nil && found == nil; s = s.parent {
		for _, candidate := range s.visible {
			switch {
			case candidate.name != name || !s.sees(candidate):
			case schema != "" && (!candidate.isRelation() || b.schemaName(candidate.relation) != schema):
			case found != nil:
				return nil, pgerr.New(pgerr.AmbiguousAlias, `table reference "%s" is ambiguous`, name).At(at)
			case candidate.forbidden:
				return nil, errForbidden(s, candidate, at)
			default:
				found = candidate.rangeItem
			}
		}
	}
	return found, nil
}

// itemColumns lists the columns that * or item.* stands for.
func (b *binder) itemColumns(ref *pg.ColumnRef) (columns []rangeColumn, err error) {
	if len(ref.Fields) > 1 {
		item, err := b.qualifier(identifiers(ref.Fields), ref.Location)
		if err != nil {
			return nil, err
		}
		columns = slices.Clone(item.columns)
	} else if len(b.scope.visible) == 0 {
		return nil, pgerr.New(pgerr.SyntaxError, "SELECT * with no tables specified is not valid").At(ref.Location)
	} else {
		for _, candidate := range b.scope.visible {
			if !candidate.qualifiedOnly {
				columns = append(columns, candidate.columns...)
			}
		}
	}
	columns = slices.DeleteFunc(columns, func(c rangeColumn) bool {
		column, ok := c.value.(*expr.Column)
		return ok && b.origins[column.ID].unexpanded
	})
	return b.mentionAll(columns, ref.Location), nil
}

func (b *binder) mentionAll(columns []rangeColumn, at int32) []rangeColumn {
	for i, column := range columns {
		columns[i].value = b.mention(column.value, at)
	}
	return columns
}

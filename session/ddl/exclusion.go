package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
)

func (k key) excludes() bool { return k.Contype == pg_query.ConstrType_CONSTR_EXCLUSION }

// defineExclusion reads what EXCLUDE says of the entries of its index.
func (c *command) defineExclusion(table *catalog.Relation, k key) (*catalog.Index, error) {
	stmt := &pg_query.IndexStmt{AccessMethod: k.AccessMethod, WhereClause: k.WhereClause}
	for _, pair := range k.Exclusions {
		if name := pair.GetList().Items[0].GetIndexElem().Name; name != "" && table.FindColumn(name) < 0 && !isSystemColumn(table, name) {
			return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" named in key does not exist`, name)
		}
		stmt.IndexParams = append(stmt.IndexParams, pair.GetList().Items[0])
	}
	for _, name := range words(k.Including) {
		element := &pg_query.IndexElem{Name: name, Ordering: pg_query.SortByDir_SORTBY_DEFAULT, NullsOrdering: pg_query.SortByNulls_SORTBY_NULLS_DEFAULT}
		stmt.IndexIncludingParams = append(stmt.IndexIncludingParams, &pg_query.Node{Node: &pg_query.Node_IndexElem{IndexElem: element}})
	}
	if err := c.checkMethod(stmt.AccessMethod, catalog.IndexMethod); err != nil {
		return nil, err
	}
	index, err := c.defineIndex(table, stmt)
	if err != nil {
		return nil, err
	}
	if index.Hashed { // Its codes would not tell whether two values are equal.
		index.Hashed, index.OtherMethod = false, catalog.HashOID
	}
	for i, pair := range k.Exclusions {
		symbol := words(pair.GetList().Items[1].GetList().Items)
		index.Keys[i].Operator = symbol[len(symbol)-1]
	}
	return index, c.refuseForMethod(index, clause{index.Inverted() || index.Method() == catalog.BrinOID, "exclusion constraints"})
}

// checkExclusionOperator checks that a key of a type can be compared as an exclusion constraint says.
func (c *command) checkExclusionOperator(index *catalog.Index, key *catalog.IndexKey, t *types.Type) error {
	operator, err := binder.BindOperator(c.Binder, key.Operator, t)
	if err != nil {
		return err
	}
	class := catalog.FindOperatorClass(index.Method(), key.Class, t)
	if class == nil {
		return pgerr.Unsupported("an exclusion constraint on type %s", t)
	}
	members := []string{"="}
	switch spatial := index.Method() == catalog.GistOID || index.Method() == catalog.SPGistOID; {
	case !spatial || class.Input == types.Text.OID && class.Extension() == 0:
	case class.Extension() == types.BtreeGistExtension:
		members = append(members, "<>")
	case class.Input == types.Inet.OID:
		members = append(members, "<>", "&&")
	case t.Underlying().Ranges != nil:
		members = append(members, "&&", "-|-")
	default:
		return pgerr.Unsupported(`an exclusion constraint with operator class "%s"`, class.Name)
	}
	input := c.snapshot().Type(class.Input).String()
	spelled := key.Operator + "(" + input + "," + input + ")"
	switch call, isCall := operator.(*expr.Call); {
	case !slices.Contains([]string{"=", "<>", "&&", "-|-", "+", "*"}, key.Operator):
		return pgerr.New(pgerr.WrongObjectType, "operator %s is not commutative", spelled).
			WithDetail("Only commutative operators can be used in exclusion constraints.")
	case !slices.Contains(members, key.Operator) || isCall && call.Func.Routine != nil:
		return pgerr.New(pgerr.WrongObjectType, `operator %s is not a member of operator family "%s"`, spelled, class.FamilyName()).
			WithDetail("The exclusion operator must be related to the index operator class for the constraint.")
	case class.Input == types.Bpchar.OID && t.Underlying() != types.Bpchar: // It would not ignore trailing spaces.
		return pgerr.Unsupported("an exclusion constraint that compares text as character")
	}
	return nil
}

// removeIndexUsing drops an index whose SQL or class is going, with its constraint if it has one.
func (d *deletion) removeIndexUsing(index *catalog.Relation) error {
	if table := d.snapshot().Relation(index.Index.Table); table != nil && table.KeyOf(index) != nil {
		table = table.Clone()
		table.Constraints = slices.DeleteFunc(table.Constraints, func(k catalog.Constraint) bool { return k.Index == index.OID })
		if err := d.putTable(table); err != nil {
			return err
		}
	}
	return d.remove(index)
}

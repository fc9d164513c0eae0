package binder

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// An inference is a conflict target: what an index must be like to be an arbiter.
type inference struct {
	keys  []inferredKey
	where expr.Expr // or nil
}

type inferredKey struct {
	collation types.OID // or 0 for any
	expr      expr.Expr
	class     *catalog.OperatorClass
}

// arbiters finds the unique indexes and exclusion constraints that a conflict target stands for: all, if there is none.
func (b *binder) arbiters(target *pg.InferClause, into *query.Destination) (found []*catalog.Relation, err error) {
	unique := slices.DeleteFunc(slices.Clone(into.Indexes), func(index *catalog.Relation) bool {
		return !index.Index.Unique && !index.Index.Excludes() || index.Index.State == catalog.IndexAnnounced
	})
	if target == nil {
		return unique, nil
	}
	var named types.OID
	var wanted inference
	if target.Conname == "" {
		wanted, err = b.inference(target)
	} else {
		named, wanted, err = keyConstraint(target.Conname, into.Table)
		for _, key := range wanted.keys {
			b.noteRead(key.expr)
		}
		if view := into.Need.Through; view != nil {
			view.Privileges |= acl.Select
		}
	}
	if err != nil {
		return nil, err
	}
	usable := false
	for _, index := range unique {
		if index.Index.Excludes() {
			if named == index.OID {
				return []*catalog.Relation{index}, nil
			}
			continue
		}
		// An index that is being built or retired cannot stand alone, but may be another session's arbiter.
		if valid := index.Index.Valid(); (named == 0 || named == index.OID || !valid) && b.infers(wanted, index, into.Definition(index)) {
			found, usable = append(found, index), usable || valid
		}
	}
	if !usable {
		return nil, nil
	}
	return found, nil
}

func keyConstraint(name string, table *query.Table) (index types.OID, wanted inference, err error) {
	switch constraint := table.Relation.FindConstraint(func(c catalog.Constraint) bool { return c.Name == name }); {
	case constraint == nil:
		return 0, wanted, pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, name, table.Relation.Name)
	case constraint.Index == 0:
		return 0, wanted, pgerr.New(pgerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index")
	default:
		for _, column := range constraint.Columns {
			wanted.keys = append(wanted.keys, inferredKey{expr: table.Ref(column)})
		}
		return constraint.Index, wanted, nil
	}
}

func (b *binder) inference(target *pg.InferClause) (wanted inference, err error) {
	wanted.keys, err = mapEach(target.IndexElems, func(node *pg.Node) (inferredKey, error) {
		return b.inferredKey(node.GetIndexElem(), target.Location)
	})
	if err == nil && target.WhereClause != nil {
		var where value
		where, err = b.exprIn(inIndexPredicate, target.WhereClause)
		wanted.where = where.Expr
	}
	return wanted, err
}

func (b *binder) inferredKey(element *pg.IndexElem, at int32) (key inferredKey, err error) {
	switch {
	case element.Ordering != pg.SortByDir_SORTBY_DEFAULT:
		return key, pgerr.New(pgerr.InvalidColumnReference, "ASC/DESC is not allowed in ON CONFLICT clause").At(at)
	case element.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT:
		return key, pgerr.New(pgerr.InvalidColumnReference, "NULLS FIRST/LAST is not allowed in ON CONFLICT clause").At(at)
	}
	node := element.Expr
	if node == nil {
		node = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(element.Name)}, at)
	}
	if key.expr, err = b.indexExpr(inIndexExpression, node); err != nil {
		return key, err
	}
	if key.expr, key.collation = withoutCollate(key.expr); element.Collation != nil {
		written, err := b.collationNamed(element.Collation, at)
		if err != nil {
			return key, err
		}
		key.collation = written.OID
	}
	if element.Opclass != nil {
		key.class, err = NamedOperatorClass(element.Opclass, catalog.BTreeOID, "btree")
	}
	return key, err
}

// NamedOperatorClass looks up an operator class of an access method.
func NamedOperatorClass(name []*pg.Node, method types.OID, methodName string) (*catalog.OperatorClass, error) {
	names := identifiers(name)
	last := names[len(names)-1]
	if last == "record_image_ops" {
		return nil, pgerr.Unsupported(`operator class "%s"`, last)
	}
	class := catalog.FindOperatorClass(method, last, nil)
	if n := len(names); n > 1 && (class == nil || names[n-2] != catalog.SystemSchema && class.Extension() == 0) {
		class, last = nil, names[n-2]+"."+last
	}
	if class == nil {
		return nil, pgerr.New(pgerr.UndefinedObject, `operator class "%s" does not exist for access method "%s"`, last, methodName)
	}
	return class, nil
}

// infers reports whether an index has just the wanted keys, in any order, and every row that WHERE admits.
func (b *binder) infers(wanted inference, index *catalog.Relation, d *query.IndexDefinition) bool {
	if d.Err != nil {
		return false
	}
	for _, key := range d.Keys {
		if !slices.ContainsFunc(wanted.keys, func(k inferredKey) bool { return expr.Equal(k.expr, key) }) {
			return false
		}
	}
	for _, k := range wanted.keys {
		if !k.isAmong(index, d) {
			return false
		}
	}
	if d.Predicate == nil {
		return true
	}
	prover := logical.Prover{Env: &expr.Env{Context: context.Background(), Style: b.Style}}
	return wanted.where != nil && prover.Implies([]expr.Expr{wanted.where}, d.Predicate)
}

func (k inferredKey) isAmong(index *catalog.Relation, d *query.IndexDefinition) bool {
	for i, key := range d.Keys {
		if !expr.Equal(k.expr, key) || k.collation != 0 && k.collation != index.Columns[i].EffectiveCollation().OID {
			continue
		}
		class := catalog.FindOperatorClass(catalog.BTreeOID, index.Index.Keys[i].Class, key.Type())
		if k.class == nil || class != nil && class.Family == k.class.Family && class.Input == k.class.Input {
			return true
		}
	}
	return false
}

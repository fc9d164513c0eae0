package binder

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
)

// collate binds a COLLATE clause.
func (b *binder) collate(n *pg.CollateClause) (expr.Expr, error) {
	v, err := b.expr(n.Arg)
	if err != nil {
		return nil, err
	}
	if v.Type() != types.Unknown && !v.Type().Collatable() {
		return nil, ErrNotCollatable(v.Type()).At(n.Location)
	}
	c, err := b.collationNamed(n.Collname, n.Location)
	if err != nil {
		return nil, err
	}
	if b.clauses == nil {
		b.clauses = map[types.OID]types.Collation{}
	}
	b.clauses[c.OID], b.lastClause = c.Use(), n.Location
	b.collated = true
	return expr.NewCollate(v.Expr, c.OID), nil
}

// ErrNotCollatable is the error for giving a collation to a type that has none.
func ErrNotCollatable(t *types.Type) *pgerr.Error {
	return pgerr.New(pgerr.DatatypeMismatch, "collations are not supported by type %s", t)
}

func (b *binder) collationNamed(nodes []*pg.Node, at int32) (*catalog.Collation, error) {
	name, err := b.builtinName(nodes, at)
	if err != nil {
		return nil, err
	}
	names := identifiers(nodes)
	schema, bare, _ := b.splitName(names, names, at)
	c := b.Catalog.Snapshot().FindCollation(b.SearchPath, schema, bare)
	if c == nil {
		return nil, catalog.UndefinedCollation(name.Written).At(at)
	}
	b.calls.namesObjects = b.calls.namesObjects || c.OID >= catalog.FirstUserOID
	return c, nil
}

// FindCollation resolves a collation's name.
func FindCollation(c *Context, name []*pg.Node) (*catalog.Collation, error) {
	return newBinder(c).collationNamed(name, nowhere)
}

// BindCollation resolves the COLLATE of something of type t. It returns none if there is no clause, or if that says what t does.
func BindCollation(c *Context, clause *pg.CollateClause, t *types.Type) (types.Collation, error) {
	if clause == nil {
		return types.Collation{}, nil
	}
	return newBinder(c).declaredCollation(clause, t)
}

func (b *binder) declaredCollation(clause *pg.CollateClause, t *types.Type) (types.Collation, error) {
	if clause == nil {
		return types.Collation{}, nil
	}
	c, err := b.collationNamed(clause.Collname, clause.Location)
	switch {
	case err != nil:
		return types.Collation{}, err
	case !t.Collatable():
		return types.Collation{}, ErrNotCollatable(t).At(clause.Location)
	}
	return unlessOwn(c.Use(), t), nil
}

// unlessOwn returns c, or none if t has that anyway.
func unlessOwn(c types.Collation, t *types.Type) types.Collation {
	if c.OID == t.Collation().OID {
		return types.Collation{}
	}
	return c
}

// Collator returns the order of values of type t that have a collation. The fields of records have
// their own, or else the database's.
func Collator(snapshot *catalog.Snapshot, t *types.Type, c types.Collation) collation.Collator {
	if c.OID == types.DefaultCollation || c.OID == 0 && t.HoldsRecords() {
		return snapshot.DefaultLocale().Collator
	}
	return c.Collator.Current()
}

// inputCollation is what a function of values of type t is to go by.
func (b *binder) inputCollation(d derivation, t *types.Type) types.Collation {
	if d.strength == conflict || d.strength == none && t.Collatable() {
		return types.Collation{OID: expr.NoCollation}
	}
	if d.OID == types.DefaultCollation {
		d.Locale = b.Catalog.Snapshot().DefaultLocale()
	}
	d.Collator = Collator(b.Catalog.Snapshot(), t, d.Collation)
	return d.Collation
}

// keyCollator returns the order of a key of ORDER BY, GROUP BY or DISTINCT, which needs a collation if its type has one.
// Its peers are values that are sorted among it.
func (b *binder) keyCollator(key value, peers ...expr.Expr) (collation.Collator, error) {
	if !b.collated {
		return collation.Collator{}, nil
	}
	d, err := b.commonCollation(append(peers, key.Expr)...)
	if err != nil {
		return collation.Collator{}, err
	}
	if d.strength == conflict {
		return collation.Collator{}, b.errMismatch(d, key.At)
	}
	c := b.inputCollation(d, key.Type())
	if c.OID == expr.NoCollation {
		return c.Collator, expr.ErrNoCollation(expr.ForComparison)
	}
	return c.Collator, nil
}

// equalityKey checks that the values of a key can be told equal, and returns the order that brings those together.
func (b *binder) equalityKey(key value) (order types.Order, err error) {
	if !key.Type().Ordered() {
		return order, errNoEquality(key.Type(), key.At)
	}
	order.Collator, err = b.keyCollator(key)
	return order, err
}

// collateCall gives a call that has a column for its result its collation, and returns that of the result.
func (b *binder) collateCall(call *expr.Call) (*expr.Call, derivation, error) {
	if a := call.Func.Aggregate; a != nil && a.OrderedSet != nil && a.OrderedSet.Hypothetical {
		return call, derivation{}, nil // Each pair of arguments has its own.
	}
	assigned, d, err := b.assignCollations(call)
	if call = assigned.(*expr.Call); err == nil && call.Func.Collation.OID == expr.NoCollation {
		err = expr.ErrNoCollation(call.Func.Collates)
	}
	return call, d, err
}

// setOpCollation derives that of a column of a set operation.
func (b *binder) setOpCollation(op *query.SetOp, t *types.Type, left, right value) (derivation, error) {
	d, err := b.commonCollation(left.Expr, right.Expr)
	if err == nil && d.strength == conflict && (op.Kind != query.Union || !op.All) {
		err = b.errMismatch(d, right.At)
	}
	return resultCollation(d, t).ofColumn(), err
}

// columnCollation is that of a relation's column or a record's field, which may have none of its own.
func columnCollation(own types.Collation) derivation {
	if own.OID == 0 {
		return derivation{}
	}
	return derivation{strength: implicit, Collation: own}
}

// outputCollation is what ResultColumn has for a target.
func (b *binder) outputCollation(target query.Target) types.Collation {
	if t := target.Expr.Type(); b.collated && t.Collatable() {
		d := b.origins[target.ID].collation.orType(t)
		return unlessOwn(cmp.Or(d.Collation, types.Collation{OID: expr.NoCollation}), t)
	}
	return types.Collation{}
}

// parameterCollation is that of a variable, or else of the arguments of the function that is being bound.
func (b *binder) parameterCollation(p *expr.Param) derivation {
	var c types.Collation
	if b.seesVariables() {
		c = b.Variables.Collation(p)
	} else if b.routine != nil {
		c = b.routine.Collation
	}
	if !p.Typ.Collatable() {
		return derivation{}
	}
	return columnCollation(c)
}

// argumentCollation is what a call passes to the body of its function, unless that is the default.
func (b *binder) argumentCollation(args []expr.Expr) (types.Collation, error) {
	d, err := b.commonCollation(args...)
	if d.strength == conflict || d.OID == types.DefaultCollation {
		return types.Collation{}, err
	}
	return d.Collation, err
}

// readCollation is the collation of a new column that holds the values of e.
func (b *binder) readCollation(e expr.Expr) derivation {
	if d := b.collationOf(e); b.collated && e.Type().Collatable() {
		return d
	}
	return derivation{}
}

// checkIndexVersions refuses to write a table whose unique keys could no longer be found.
func checkIndexVersions(table *query.Table) error {
	for _, index := range table.Indexes {
		if index != nil && (index.Index.Unique || index.Index.Excludes()) && index.Index.Outdated() {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `index "%s" was built with another version of its collation`, index.Name).
				WithHint("Rebuild it with REINDEX.")
		}
	}
	return nil
}

// definedCollations adds to uses the collations of a FROM item's column definition lists.
func definedCollations(item query.FromItem, uses *[]types.OID) {
	function, ok := item.(*query.Function)
	for i := 0; ok && i < len(function.Calls); i++ {
		if shape := function.Calls[i].Call.Func.Expected; shape != nil {
			for _, field := range shape.Fields {
				*uses = catalog.AppendCollation(*uses, field.Collation.OID)
			}
		}
	}
}

package binder

import (
	"cmp"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// strength is how firmly a value has its collation. The stronger of two prevails.
type strength uint8

const (
	ofType strength = iota // a column has its type's
	none
	implicit
	conflict // two implicit ones disagree
	explicit
)

// derivation is the collation of a value, and how it came by it.
type derivation struct {
	strength strength
	types.Collation
	rival types.OID // in a conflict
}

// collations is the binder's state for deriving them.
type collations struct {
	// collated is set once a value may behave otherwise than under C.UTF-8. Until then nothing is derived.
	collated bool
	// derived has the expressions whose calls and comparisons have been given their collations.
	derived map[expr.Expr]derivation
	// clauses has the collations that COLLATE has named. A mismatch is blamed on the last.
	clauses    map[types.OID]types.Collation
	lastClause int32
}

func (c *collations) remember(e expr.Expr, d derivation) {
	if c.derived == nil {
		c.derived = map[expr.Expr]derivation{}
	}
	c.derived[e] = d
}

// notice starts deriving if d is not the default.
func (c *collations) notice(d derivation) {
	c.collated = c.collated || d.OID != 0 && d.OID != types.DefaultCollation
}

// orType returns d, or what a value of type t has if nothing else is known.
func (d derivation) orType(t *types.Type) derivation {
	if d.strength != ofType {
		return d
	}
	if t.Collatable() {
		return derivation{strength: implicit, Collation: t.Collation()}
	}
	return derivation{strength: none}
}

// ofColumn is what is left of d when another query reads the value.
func (d derivation) ofColumn() derivation {
	if d.strength == conflict {
		return derivation{strength: none}
	}
	return derivation{strength: min(d.strength, implicit), Collation: d.Collation}
}

// resultCollation is that of a result of type t, which is computed from values that have input.
func resultCollation(input derivation, t *types.Type) derivation {
	if input.strength > none && t.Collatable() {
		return input
	}
	return derivation{}.orType(t)
}

func (b *binder) mergeCollations(d, other derivation) (derivation, error) {
	switch {
	case other.strength > d.strength:
		return other, nil
	case other.strength < d.strength || other.OID == d.OID || d.strength == conflict:
	case d.strength == explicit:
		d.rival = other.OID
		return d, b.errMismatch(d, b.lastClause)
	case d.OID == types.DefaultCollation:
		return other, nil
	case other.OID != types.DefaultCollation:
		d.strength, d.rival = conflict, other.OID
	}
	return d, nil
}

func (b *binder) collationName(oid types.OID) string {
	if c := b.Catalog.Snapshot().Collation(oid); c != nil {
		return c.Name
	}
	return "(null)"
}

func (b *binder) errMismatch(d derivation, at int32) error {
	name := b.collationName
	if d.strength == explicit {
		return pgerr.New(pgerr.CollationMismatch, `collation mismatch between explicit collations "%s" and "%s"`, name(d.OID), name(d.rival)).At(at)
	}
	return pgerr.New(pgerr.CollationMismatch, `collation mismatch between implicit collations "%s" and "%s"`, name(d.OID), name(d.rival)).
		WithHint("You can choose the collation by applying the COLLATE clause to one or both expressions.").At(at)
}

// collationOf returns the collation of an expression that has been bound, and so has no mismatch in it.
func (b *binder) collationOf(e expr.Expr) derivation {
	_, d, _ := b.assignCollations(e)
	return d
}

// commonCollation merges the collations of expressions.
func (b *binder) commonCollation(list ...expr.Expr) (d derivation, err error) {
	if !b.collated {
		return d, nil
	}
	for i := 0; i < len(list) && err == nil; i++ {
		d, err = b.mergeCollations(d, b.collationOf(list[i]))
	}
	return d, err
}

// ownCollation returns that of a value which does not take one from its operands.
func (b *binder) ownCollation(e expr.Expr) (d derivation, has bool) {
	switch e := e.(type) {
	case *expr.Const, *expr.Operand:
	case *expr.Param:
		d = b.parameterCollation(e)
	case *expr.Column:
		d = b.origins[e.ID].collation
	case *expr.Field:
		if t := e.Arg.Type().Underlying(); t.Form == types.Composite && e.Index < len(t.Fields) {
			d = columnCollation(t.Fields[e.Index].Collation)
		}
	case *expr.Subquery:
		if e.Kind == expr.ScalarSubquery || e.Kind == expr.ArraySubquery {
			d = b.origins[e.Body.(*query.Select).Targets[0].ID].collation
		}
	case *expr.Cast:
		if e.Collation != 0 {
			return derivation{strength: explicit, Collation: b.clauses[e.Collation]}, true
		}
		return domainCollation(e)
	case *expr.Call:
		if e.Syntax == expr.ExplicitCastSyntax || e.Syntax == expr.ImplicitCastSyntax {
			return domainCollation(e)
		}
		return d, false
	default:
		return d, false
	}
	return d.orType(e.Type()), true
}

// domainCollation is for a cast, which acts as COLLATE if it is to a domain that has one.
func domainCollation(cast expr.Expr) (d derivation, has bool) {
	if t := cast.Type(); t.Form == types.Domain {
		d = d.orType(t)
	}
	return d, d.OID != 0 && d.OID != types.DefaultCollation
}

// assignCollations returns e with its calls and comparisons under the collations of their operands, and its own.
func (b *binder) assignCollations(e expr.Expr) (_ expr.Expr, _ derivation, err error) {
	if d, ok := b.derived[e]; ok {
		return e, d, nil
	}
	own, hasOwn := b.ownCollation(e)
	if !b.collated {
		own = own.orType(e.Type())
		if b.notice(own); !b.collated {
			return e, own, nil
		}
	}
	var input derivation
	var operand *types.Type // the first whose order or case could matter
	e = expr.MapChildren(e, func(child expr.Expr) expr.Expr {
		assigned, d, failure := b.assignCollations(child)
		if failure == nil && !hasOwn && passesCollation(e, child) {
			input, failure = b.mergeCollations(input, d)
		}
		if t := child.Type(); operand == nil && (t.Collatable() || t.HoldsRecords()) {
			operand = t
		}
		err = cmp.Or(err, failure)
		return assigned
	})
	if err == nil && operand != nil {
		e, err = underCollation(e, b.inputCollation(input, operand))
	}
	if !hasOwn {
		own = resultCollation(input, e.Type())
	}
	b.remember(e, own)
	return e, own, err
}

// passesCollation reports whether a child has a say in its parent's collation.
func passesCollation(parent, child expr.Expr) bool {
	switch parent := parent.(type) {
	case *expr.Row:
		return false
	case *expr.Case:
		return child != parent.Subject
	}
	return true
}

// underCollation returns e for operands that have the collation c.
func underCollation(e expr.Expr, c types.Collation) (expr.Expr, error) {
	switch e := e.(type) {
	case *expr.Compare:
		if f := expr.CollatedComparison(e.Op, c); f != nil {
			return &expr.Call{Typed: expr.Of(types.Bool), Func: f, Args: []expr.Expr{e.Left, e.Right}, Syntax: expr.OperatorSyntax}, nil
		}
	case *expr.Call:
		if e.Func.Collates != "" {
			call := *e
			call.Func = e.Func.Under(c)
			return &call, nil
		}
	case *expr.Quantified:
		quantified := *e
		if e.Func != nil && e.Func.Collates != "" {
			quantified.Func = e.Func.Under(c)
		} else if f := expr.CollatedComparison(e.Op, c); e.Func == nil && f != nil {
			quantified.Op, quantified.Func = 0, f
		}
		return &quantified, nil
	case *expr.Extremum:
		if c.OID == expr.NoCollation {
			return e, expr.ErrNoCollation(expr.ForComparison)
		}
		extremum := *e
		extremum.Collator = c.Collator
		return &extremum, nil
	}
	return e, nil
}

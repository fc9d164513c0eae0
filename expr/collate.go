package expr

import (
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
)

// CollationUse is what a function needs a collation for, as an error names it.
type CollationUse string

// The uses, besides those of the functions that map case.
const (
	ForComparison CollationUse = "string comparison"
	ForRegexp     CollationUse = "regular expression"
	ForILike      CollationUse = "ILIKE"
	// ForItself is the use of a function that reports the collation, and can do without one.
	ForItself CollationUse = "itself"
)

// NoCollation stands for the collation of arguments that disagree. No object has its OID.
const NoCollation types.OID = 1

// Collated is the part of a function that has to do with collations.
type Collated struct {
	// Collates is "" for a function that does the same under every collation.
	Collates CollationUse
	// Collation is that of a call's arguments, unless it behaves as C.UTF-8. Such a call has a Func
	// of its own. Only a function that reports the collation is told its OID.
	Collation types.Collation
	generic   *Func
}

// Collating makes f depend on the collation of its arguments.
func (f *Func) Collating(use CollationUse) *Func {
	f.Collates = use
	return f
}

// Order is the order of the call's arguments.
func (f *Func) Order() types.Order { return types.Order{Collator: f.Collation.Collator} }

// Same reports whether two functions, which may be nil, are one function under one collation.
func (f *Func) Same(g *Func) bool {
	return f == g || f != nil && g != nil && f.generic != nil && f.generic == g.generic && f.Collation == g.Collation
}

// Under returns f for arguments that have a collation.
func (f *Func) Under(c types.Collation) *Func {
	if f.generic != nil {
		f = f.generic
	}
	switch {
	case f.Collates == ForItself, c.OID == NoCollation:
	case f.Collates == ForComparison:
		c = types.Collation{Locale: collation.Locale{Collator: c.Collator}}
	default:
		c = types.Collation{Locale: collation.Locale{Ctype: c.Ctype}}
	}
	if c == (types.Collation{}) {
		return f
	}
	own := *f
	own.Collation, own.generic = c, f
	switch {
	case f.Aggregate != nil && f.Aggregate.Under != nil:
		own.Aggregate = f.Aggregate.Under(own.Order())
	case c.OID == NoCollation && f.Collates != ForItself && f.NewRows == nil: // The binder refuses the other calls.
		own.NewKernel = func(*Call) Kernel {
			return func(*Env, []*types.Vector, types.Selection, *types.Vector) error { return ErrNoCollation(f.Collates) }
		}
	}
	return &own
}

// ErrNoCollation is the error for using values whose collations disagree.
func ErrNoCollation(use CollationUse) *pgerr.Error {
	return pgerr.New(pgerr.IndeterminateCollation, "could not determine which collation to use for %s", use).
		WithHint("Use the COLLATE clause to set the collation explicitly.")
}

// collatedComparisons stand in for Compare where the order is not the type's own. They are calls so
// that nothing takes them for bounds in byte order.
var collatedComparisons = func() (funcs [Ge + 1]*Func) {
	for op := Eq; op <= Ge; op++ {
		funcs[op] = PerSite(0, op.String(), compareCollated, types.Bool, types.AnyElement, types.AnyElement).AsOperator(op.String()).Collating(ForComparison)
		funcs[op].Compare = op
	}
	return funcs
}()

func compareCollated(site *Call) Kernel {
	op, compare := site.Func.Compare, site.Func.Order().Comparator(site.Args[0].Type())
	return func(env *Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		left, right, result := types.Values[string](args[0]), types.Values[string](args[1]), types.Values[bool](out)
		for _, row := range sel {
			result[row] = op.Holds(compare(left[row], right[row]))
		}
		return env.Interrupted()
	}
}

// CollatedComparison returns the function that does op under a collation, or nil if Compare does it.
func CollatedComparison(op CompareOp, c types.Collation) *Func {
	if op == 0 || op > Ge || c.OID != NoCollation && (op < Lt || c.Collator.Bytewise()) {
		return nil
	}
	return collatedComparisons[op].Under(c)
}

// AsCompare returns e as a comparison, with the collator that it goes by, or nil if it is none.
func AsCompare(e Expr) (*Compare, collation.Collator) {
	call, ok := e.(*Call)
	if ok && call.Func.Compare != 0 && call.Func.generic == collatedComparisons[call.Func.Compare] && call.Func.Collation.OID != NoCollation {
		return &Compare{Op: call.Func.Compare, Left: call.Args[0], Right: call.Args[1]}, call.Func.Collation.Collator
	}
	compare, _ := e.(*Compare)
	return compare, collation.Collator{}
}

// NewCollate returns e COLLATE c.
func NewCollate(e Expr, c types.OID) *Cast { return &Cast{Typed: TypeOf(e), Arg: e, Collation: c} }

// IsCollate reports whether e is a COLLATE clause.
func IsCollate(e Expr) bool {
	cast, ok := e.(*Cast)
	return ok && cast.Collation != 0
}

// CollateClause spells a collation as it follows a column or an expression.
func CollateClause(names types.ObjectNames, c types.OID) string {
	name, _ := names.ObjectName(types.Regcollation, c)
	return " COLLATE " + name
}

func (w *writer) collate(e *Cast) {
	w.enclosedIf(isOperation(e.Arg), e.Arg)
	w.write(CollateClause(w.Style.Names, e.Collation))
}

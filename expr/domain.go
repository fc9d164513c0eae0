package expr

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// DomainRules are the bound constraints of a domain and of those under it.
type DomainRules struct {
	Domain  *types.Type
	NotNull bool
	Checks  []DomainCheck // in the order in which they apply
}

// DomainCheck is a CHECK constraint, which reads the value as the column DomainValue.
type DomainCheck struct {
	Name      string
	Condition Expr
}

// DomainValue is the column that VALUE stands for. A check is a program of its own, and has no other.
const DomainValue ColumnID = 0

// Func returns the cast from the domain's underlying type. It is stable, so that a constant is
// checked only if a row needs it.
func (r *DomainRules) Func() *Func {
	f := &Func{Name: r.Domain.Name, Args: []*types.Type{r.Domain.Underlying()}, Result: r.Domain, Volatility: Stable, NewKernel: r.newKernel}
	for _, check := range r.Checks {
		Walk(check.Condition, func(e Expr) bool {
			call, calls := e.(*Call)
			if calls && call.Func.Safety() == catalog.ParallelUnsafe {
				f.Label(catalog.ParallelUnsafe)
			}
			f.LeaderOnly = f.LeaderOnly || NeedsLeader(e) || calls && call.Func.Routine != nil // which no plan knows of
			return true
		})
	}
	return f
}

func (r *DomainRules) newKernel(*Call) Kernel {
	violations := make([]*Program, len(r.Checks))
	for i, check := range r.Checks {
		violations[i] = Compile(&Not{Arg: check.Condition}, Layout{Columns: []ColumnID{DomainValue}})
	}
	var nulls rowBuffer
	return func(env *Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		if r.NotNull && len(nulls.null(args[0], sel)) > 0 {
			return r.violation(pgerr.New(pgerr.NotNullViolation, "domain %s does not allow null values", r.Domain), "")
		}
		for i, violation := range violations {
			if failed, err := violation.Filter(env, args, sel); err != nil {
				return err
			} else if name := r.Checks[i].Name; len(failed) > 0 {
				return r.violation(pgerr.New(pgerr.CheckViolation, `value for domain %s violates check constraint "%s"`, r.Domain, name), name)
			}
		}
		copyRows(out, args[0], sel)
		return nil
	}
}

func (r *DomainRules) violation(e *pgerr.Error, constraint string) error {
	e.Schema, e.DataType, e.Constraint = r.Domain.SchemaName, r.Domain.Name, constraint
	return e
}

// NeedsLeader reports whether workers may not compute a node. Reading a domain's text form asks the session for its checks.
func NeedsLeader(e Expr) bool {
	switch e := e.(type) {
	case *Call:
		if shape := e.Func.Expected; shape != nil && slices.ContainsFunc(shape.Fields, hasDomain) {
			return true
		}
		return e.Func.LeaderOnly || e.Func.Result.Category == types.CategoryPseudo && e.Typ.HasDomain()
	case *Cast:
		return e.Method == ViaText && e.Typ.HasDomain()
	}
	return false
}

func hasDomain(field types.Field) bool { return field.Type != nil && field.Type.HasDomain() }

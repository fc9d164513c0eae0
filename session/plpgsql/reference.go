package plpgsql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/types"
)

// A reference is a variable, or a field of one, that is a parameter of some SQL.
type reference struct {
	slot int
	expr.Typed
	field fieldFinder
	// listed is set if the SQL rests on all the fields of the variable, as with a star.
	listed *types.RecordShape
}

// holds reports whether the reference still has the type with which it was bound.
func (r *reference) holds(vars []variable) bool {
	v := &vars[r.slot]
	if r.field.name != "" {
		i, err := r.field.in(v)
		return err == nil && typeOfField(v.shape.Fields[i]) == r.Typed
	}
	return v.actualType() == r.Typed && (r.listed == nil || r.listed == v.shape || v.shape != nil && slices.Equal(r.listed.Fields, v.shape.Fields))
}

func (r *reference) load(vars []variable, arena *types.Arena) (types.Value, error) {
	v := &vars[r.slot]
	if r.field.name == "" {
		return v.whole(arena)
	}
	i, err := r.field.in(v)
	if err != nil {
		return types.Value{}, err
	}
	return v.fields()[i], nil
}

// A resolver is the binder.Variables of one binding.
type resolver struct {
	declared []*syntax.Variable // by slot; nil for dynamic SQL
	vars     []variable
	// names is nil for EXECUTE, whose vars are those of USING.
	names    *syntax.Names
	conflict binder.Conflict
	partial  bool
	// constants is set for a utility statement, which is given values where a query has parameters.
	constants bool

	references []*reference
	places     map[referenceKey]int
	wholes     map[expr.Expr]*reference
}

type referenceKey struct {
	slot  int
	field string
}

func (r *resolver) Conflict() binder.Conflict { return r.conflict }
func (r *resolver) AssignsPart() bool         { return r.partial }

func (r *resolver) Types() (list []*types.Type) {
	if !r.constants {
		for _, ref := range r.references {
			list = append(list, ref.Typ)
		}
	}
	return list
}

func (r *resolver) Find(parts []string) (expr.Expr, []string, error) {
	slot, rest := r.findSlot(parts)
	if slot < 0 {
		return nil, nil, nil
	}
	v := &r.vars[slot]
	if len(rest) == 0 {
		e, err := r.use(&reference{slot: slot, Typed: v.actualType()})
		return e, nil, err
	}
	i, err := v.findField(rest[0])
	if err != nil {
		return nil, rest[1:], err
	}
	e, err := r.use(&reference{slot: slot, Typed: typeOfField(v.shape.Fields[i]), field: fieldFinder{name: rest[0]}})
	return e, rest[1:], err
}

// Collation implements binder.Variables.
func (r *resolver) Collation(p *expr.Param) types.Collation {
	ref := r.references[p.Index]
	v := &r.vars[ref.slot]
	if ref.field.name == "" && r.declared != nil {
		return r.declared[ref.slot].Collation
	}
	if ref.field.name != "" {
		if i, err := v.findField(ref.field.name); err == nil {
			return v.shape.Fields[i].Collation
		}
	}
	return types.Collation{}
}

func (r *resolver) findSlot(parts []string) (slot int, rest []string) {
	if r.names != nil {
		if v, rest := r.names.Find(parts); v != nil {
			return v.Slot, rest
		}
	} else if digits, ok := strings.CutPrefix(parts[0], "$"); ok && len(parts) == 1 {
		if number, err := strconv.Atoi(digits); err == nil && number <= len(r.vars) {
			return number - 1, nil
		}
	}
	return -1, nil
}

func (r *resolver) use(ref *reference) (e expr.Expr, err error) {
	if r.places == nil {
		r.places, r.wholes = map[referenceKey]int{}, map[expr.Expr]*reference{}
	}
	key := referenceKey{ref.slot, ref.field.name}
	place, known := r.places[key]
	if !known {
		place = len(r.references)
		r.places[key], r.references = place, append(r.references, ref)
	}
	if e = (&expr.Param{Typed: ref.Typed, Index: place}); r.constants {
		constant := &expr.Const{Typed: ref.Typed}
		constant.Value, err = ref.load(r.vars, new(types.Arena))
		e = constant
	}
	if key.field == "" && r.vars[ref.slot].isRow {
		r.wholes[e] = r.references[place]
	}
	return e, err
}

func (r *resolver) Fields(variable expr.Expr) (_ []types.Field, isRow bool, _ error) {
	whole := r.wholes[variable]
	if whole == nil {
		return nil, false, nil
	}
	v := &r.vars[whole.slot]
	if whole.listed = v.shape; v.shape == nil {
		return nil, true, v.errUnassigned()
	}
	return v.shape.Fields, true, nil
}

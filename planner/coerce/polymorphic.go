package coerce

import (
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// instance is what the polymorphic types of a signature stand for in one call.
type instance struct {
	element    *types.Type // nil if no argument says
	array      *types.Type
	compatible *types.Type
	// The families of anyrange and of anycompatiblerange, if an argument says.
	ranges, compatibleRanges *types.RangeFamily
}

// instantiate deduces the polymorphic types of a signature from the arguments. It fails if they disagree.
func (c *Coercer) instantiate(declared, actual []*types.Type) (in instance, ok bool) {
	var compatible []*types.Type
	for i, t := range actual {
		param := declared[i]
		if t == types.Unknown || param.Category != types.CategoryPseudo {
			continue
		}
		switch param {
		case types.AnyArray:
			in.array, t = t.Underlying(), t.Underlying().Elem
		case types.AnyCompatibleArray:
			t = t.Underlying().Elem
		case types.AnyRange, types.AnyMultirange:
			t = subtypeOf(t.Underlying(), param == types.AnyMultirange, &in.ranges)
		case types.AnyCompatibleRange, types.AnyCompatibleMultirange:
			t = subtypeOf(t.Underlying(), param == types.AnyCompatibleMultirange, &in.compatibleRanges)
		}
		if t == nil || param == types.AnyNonArray && t.Underlying().Elem != nil || param == types.AnyEnum && t.Form != types.Enum {
			return in, false
		}
		switch param {
		case types.AnyElement, types.AnyNonArray, types.AnyEnum, types.AnyArray, types.AnyRange, types.AnyMultirange:
			if in.element != nil && in.element != t {
				return in, false
			}
			in.element = t
		case types.AnyCompatible, types.AnyCompatibleArray, types.AnyCompatibleNonArray, types.AnyCompatibleRange, types.AnyCompatibleMultirange:
			compatible = append(compatible, t)
		}
	}
	if in.element != nil && in.element.Underlying().Elem != nil && slices.Contains(declared, types.AnyNonArray) {
		return in, false
	}
	if slices.Contains(declared, types.AnyEnum) && (in.element == nil || in.element.Form != types.Enum) {
		return in, false
	}
	in.compatible = c.compatible(compatible)
	if in.compatibleRanges != nil && in.compatibleRanges.Subtype != in.compatible {
		return in, false
	}
	return in, in.compatible != nil && (in.compatible.Underlying().Elem == nil || !slices.Contains(declared, types.AnyCompatibleNonArray))
}

// subtypeOf notes the family of a range or multirange type. It returns nil if t is not that, or not of the family noted before.
func subtypeOf(t *types.Type, multirange bool, family **types.RangeFamily) *types.Type {
	if t.Ranges == nil || t.IsMultirange() != multirange || *family != nil && *family != t.Ranges {
		return nil
	}
	*family = t.Ranges
	return t.Ranges.Subtype
}

func resolveRange(declared *types.Type, family *types.RangeFamily) (*types.Type, error) {
	switch {
	case family == nil:
		return nil, pgerr.New(pgerr.DatatypeMismatch, "could not determine polymorphic type %s because input has type unknown", declared)
	case declared == types.AnyRange || declared == types.AnyCompatibleRange:
		return family.Range, nil
	}
	return family.Multirange, nil
}

// resolve returns the type that a declared one stands for.
func (in instance) resolve(declared *types.Type) (*types.Type, error) {
	switch declared {
	case types.AnyCompatible, types.AnyCompatibleNonArray:
		return in.compatible, nil
	case types.AnyCompatibleArray:
		return ArrayOf(in.compatible, -1)
	case types.AnyCompatibleRange, types.AnyCompatibleMultirange:
		return resolveRange(declared, in.compatibleRanges)
	case types.AnyElement, types.AnyNonArray, types.AnyEnum, types.AnyArray, types.AnyRange, types.AnyMultirange:
		switch {
		case in.element == nil:
			return nil, pgerr.New(pgerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
		case declared.IsPseudoRange():
			return resolveRange(declared, in.ranges)
		case declared != types.AnyArray:
			return in.element, nil
		case in.array != nil:
			return in.array, nil
		}
		return ArrayOf(in.element, -1)
	}
	return declared, nil
}

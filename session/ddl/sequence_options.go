package ddl

import (
	"cmp"
	"math"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// sequenceLimits has the greatest value of each type that a sequence may have.
var sequenceLimits = map[types.OID]int64{types.Int2.OID: math.MaxInt16, types.Int4.OID: math.MaxInt32, types.Int8.OID: math.MaxInt64}

// sequenceOptions are the options of CREATE or ALTER SEQUENCE.
type sequenceOptions struct {
	as    *types.Type
	cycle *bool
	owner []string
	// numbers has the other options that were given, by the parser's names. NO MINVALUE, NO
	// MAXVALUE and a bare RESTART are nil.
	numbers map[string]*int64
}

func (c *command) readSequenceOptions(list []*pg_query.Node) (o sequenceOptions, err error) {
	o.numbers = map[string]*int64{}
	given := map[string]bool{}
	for _, node := range list {
		element := node.GetDefElem()
		if given[element.Defname] {
			return o, pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(element.Location)
		}
		given[element.Defname] = true
		if err := c.readSequenceOption(&o, element); err != nil {
			return o, err
		}
	}
	return o, nil
}

func (c *command) readSequenceOption(o *sequenceOptions, element *pg_query.DefElem) error {
	switch name := element.Defname; {
	case name == "sequence_name":
		return pgerr.New(pgerr.SyntaxError, "invalid sequence option SEQUENCE NAME").At(element.Location)
	case name == "as":
		t, err := binder.BindType(c.Binder, element.Arg.GetTypeName())
		if o.as = t.Typ; err == nil && sequenceLimits[o.as.OID] == 0 {
			return errSequenceOption("sequence type must be smallint, integer, or bigint")
		}
		return err
	case name == "cycle":
		o.cycle = new(element.Arg.GetBoolean().GetBoolval())
	case name == "owned_by":
		o.owner = words(element.Arg.GetList().Items)
	case element.Arg == nil:
		o.numbers[name] = nil
	default:
		number, err := types.Int8.IO.Parse(nil, optionOf(element).Value, types.NoTypmod)
		o.numbers[name] = &number.Int
		return err
	}
	return nil
}

func errSequenceOption(format string, args ...any) error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

// number returns the value of an option: unchanged if it was not given, and bare if it has none.
func (o sequenceOptions) number(name string, unchanged, bare int64) int64 {
	switch value, given := o.numbers[name]; {
	case !given:
		return unchanged
	case value == nil:
		return bare
	default:
		return *value
	}
}

// apply returns the definition that the options make of old, which is nil for a new sequence, and
// changes state to go with it.
func (o sequenceOptions) apply(old *catalog.Sequence, state *storage.SequenceState) (*catalog.Sequence, error) {
	s := *cmp.Or(old, &catalog.Sequence{Type: types.Int8.OID, Increment: 1, Cache: 1})
	s.Increment, s.Cache = o.number("increment", s.Increment, 0), o.number("cache", s.Cache, 0)
	if o.cycle != nil {
		s.Cycle = *o.cycle
	}
	o.applyBounds(&s, old == nil)
	if old == nil {
		if s.Start = s.Min; s.Increment < 0 {
			s.Start = s.Max
		}
	}
	s.Start = o.number("start", s.Start, 0)
	if _, restart := o.numbers["restart"]; restart || old == nil {
		*state = storage.SequenceState{Last: o.number("restart", s.Start, s.Start)}
	}
	return &s, checkSequence(&s, state.Last)
}

// applyBounds sets the type and the bounds. A bound that was the old type's becomes the new type's.
func (o sequenceOptions) applyBounds(s *catalog.Sequence, isNew bool) {
	oldLimit := sequenceLimits[s.Type]
	if o.as != nil {
		s.Type = o.as.OID
	}
	limit := sequenceLimits[s.Type]
	least, most := int64(1), limit
	if s.Increment < 0 {
		least, most = -limit-1, -1
	}
	if isNew {
		s.Min, s.Max = least, most
	} else if o.as != nil {
		if s.Min == -oldLimit-1 {
			s.Min, least = -limit-1, -limit-1
		}
		if s.Max == oldLimit {
			s.Max, most = limit, limit
		}
	}
	s.Min, s.Max = o.number("minvalue", s.Min, least), o.number("maxvalue", s.Max, most)
}

func checkSequence(s *catalog.Sequence, last int64) error {
	fits := func(name string, bound int64) error {
		if limit := sequenceLimits[s.Type]; bound > limit || bound < -limit-1 {
			return errSequenceOption("%s (%d) is out of range for sequence data type %s", name, bound, types.ByOID(s.Type))
		}
		return nil
	}
	within := func(name string, value int64) error {
		if value < s.Min {
			return errSequenceOption("%s value (%d) cannot be less than MINVALUE (%d)", name, value, s.Min)
		} else if value > s.Max {
			return errSequenceOption("%s value (%d) cannot be greater than MAXVALUE (%d)", name, value, s.Max)
		}
		return nil
	}
	if s.Increment == 0 {
		return errSequenceOption("INCREMENT must not be zero")
	}
	if err := cmp.Or(fits("MAXVALUE", s.Max), fits("MINVALUE", s.Min)); err != nil {
		return err
	}
	if s.Min >= s.Max {
		return errSequenceOption("MINVALUE (%d) must be less than MAXVALUE (%d)", s.Min, s.Max)
	}
	if err := cmp.Or(within("START", s.Start), within("RESTART", last)); err != nil || s.Cache > 0 {
		return err
	}
	return errSequenceOption("CACHE (%d) must be greater than zero", s.Cache)
}

package ddl

import (
	"bytes"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/types"
)

// A boundReader reads the FOR VALUES of a table that is to be a partition, and checks it against the others.
type boundReader struct {
	*command
	parent *catalog.Relation
	name   string
	keys   []expr.Expr
	set    catalog.Partitions
	spec   *pg_query.PartitionBoundSpec
}

func (c *command) readBound(parent *catalog.Relation, name string, spec *pg_query.PartitionBoundSpec) (p *catalog.Partition, err error) {
	r := boundReader{command: c, parent: parent, name: name, set: c.snapshot().Partitions(parent.OID), spec: spec}
	if r.keys, err = binder.PartitionKeys(c.Binder, parent, parent); err != nil {
		return nil, err
	}
	p = &catalog.Partition{Parent: parent.OID, Default: spec.IsDefault}
	switch strategy := parent.Partitioning.Strategy; {
	case p.Default && strategy == catalog.ByHash:
		err = pgerr.New(pgerr.InvalidTableDefinition, "a hash-partitioned table may not have a default partition")
	case p.Default && r.set.Default().OID != 0:
		err = r.invalid(`partition "%s" conflicts with existing default partition "%s"`, name, r.nameOf(r.set.Default()))
	case p.Default:
	case spec.Strategy != string(rune(strategy)):
		err = pgerr.New(pgerr.InvalidTableDefinition, "invalid bound specification for a %s partition", strategy).At(spec.Location)
	case strategy == catalog.ByHash:
		err = r.readHash(p)
	case strategy == catalog.ByList:
		err = r.readList(p)
	default:
		err = r.readRange(p)
	}
	return p, err
}

func (r *boundReader) invalid(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidObjectDefinition, format, args...).At(r.spec.Location)
}

func (r *boundReader) nameOf(slot catalog.Slot) string { return r.snapshot().Relation(slot.OID).Name }

// checkFree fails unless other is no partition.
func (r *boundReader) checkFree(other catalog.Slot) error {
	if other.OID == 0 {
		return nil
	}
	return r.invalid(`partition "%s" would overlap partition "%s"`, r.name, r.nameOf(other))
}

func (r *boundReader) readHash(p *catalog.Partition) error {
	p.Modulus, p.Remainder = int(r.spec.Modulus), int(r.spec.Remainder)
	switch {
	case p.Modulus <= 0:
		return pgerr.New(pgerr.InvalidTableDefinition, "modulus for hash partition must be an integer value greater than zero")
	case p.Remainder >= p.Modulus:
		return pgerr.New(pgerr.InvalidTableDefinition, "remainder for hash partition must be less than modulus")
	}
	overlapping := catalog.Slot{}
	for modulus := r.set.NextModulus(0); modulus > 0; modulus = r.set.NextModulus(modulus) {
		for other := range r.set.WithModulus(modulus) {
			if max(modulus, p.Modulus)%min(modulus, p.Modulus) != 0 {
				return r.errNoFactor(p.Modulus, other)
			}
			if modulus <= p.Modulus {
				break
			}
			if other.Remainder%p.Modulus == p.Remainder && (overlapping.OID == 0 || other.Remainder < overlapping.Remainder) {
				overlapping = other
			}
		}
	}
	if holder := r.set.Hashing(uint64(p.Remainder)); holder.OID != 0 {
		overlapping = holder
	}
	return r.checkFree(overlapping)
}

func (r *boundReader) errNoFactor(modulus int, other catalog.Slot) error {
	relation := "a factor of"
	if modulus > other.Modulus {
		relation = "divisible by"
	}
	return pgerr.New(pgerr.InvalidObjectDefinition, "every hash partition modulus must be a factor of the next larger modulus").
		WithDetail(`The new modulus %d is not %s %d, the modulus of existing partition "%s".`, modulus, relation, other.Modulus, r.nameOf(other))
}

func (r *boundReader) readList(p *catalog.Partition) error {
	seen := map[string]bool{}
	for _, node := range r.spec.Listdatums {
		var bound catalog.Bound
		if err := r.appendValue(&bound, node); err != nil {
			return err
		}
		if !seen[string(bound.Key)] {
			p.List, seen[string(bound.Key)] = append(p.List, bound), true
		}
	}
	for _, bound := range p.List {
		if err := r.checkFree(r.set.Listing(bound.Key)); err != nil {
			return err
		}
	}
	return nil
}

// appendValue evaluates the value of a bound for its next key.
func (r *boundReader) appendValue(bound *catalog.Bound, node *pg_query.Node) error {
	i := len(bound.Datums)
	e, err := binder.BindPartitionBound(r.Binder, node, expr.TypeOf(r.keys[i]), partition.KeyName(r.parent, i))
	if err != nil {
		return err
	}
	value, err := expr.Evaluate(r.Env, e)
	if err == nil {
		bound.Datums = append(bound.Datums, catalog.DatumOf(value))
		bound.Key = types.AppendValueKey(bound.Key, r.keys[i].Type(), value, r.parent.Partitioning.Keys[i].Order())
	}
	return err
}

func (r *boundReader) readRange(p *catalog.Partition) (err error) {
	const wrongCount = "%s must specify exactly one value per partitioning column"
	switch {
	case len(r.spec.Lowerdatums) != len(r.keys):
		return pgerr.New(pgerr.InvalidTableDefinition, wrongCount, "FROM")
	case len(r.spec.Upperdatums) != len(r.keys):
		return pgerr.New(pgerr.InvalidTableDefinition, wrongCount, "TO")
	}
	if p.Lower, err = r.readRangeBound(r.spec.Lowerdatums); err != nil {
		return err
	}
	if p.Upper, err = r.readRangeBound(r.spec.Upperdatums); err != nil {
		return err
	}
	if bytes.Compare(p.Lower.Key, p.Upper.Key) >= 0 {
		return r.invalid(`empty range bound specified for partition "%s"`, r.name).
			WithDetail("Specified lower bound %s is greater than or equal to upper bound %s.",
				partition.FormatBound(r.Env.Style, r.keys, p.Lower), partition.FormatBound(r.Env.Style, r.keys, p.Upper))
	}
	if err := r.checkFree(r.set.Spanning(p.Lower.Key)); err != nil {
		return err
	}
	for lower, next := range r.set.From(string(p.Lower.Key)) {
		if lower < string(p.Upper.Key) {
			return r.checkFree(next)
		}
		break
	}
	return nil
}

var infinities = map[string]int8{"minvalue": -1, "maxvalue": 1}

func (r *boundReader) readRangeBound(nodes []*pg_query.Node) (bound catalog.Bound, err error) {
	var reached int8
	for _, node := range nodes {
		var infinite int8
		if fields := node.GetColumnRef().GetFields(); len(fields) == 1 {
			infinite = infinities[words(fields)[0]]
		}
		switch {
		case reached != 0 && infinite != reached:
			return bound, pgerr.New(pgerr.DatatypeMismatch, "every bound following %[1]s must also be %[1]s", partition.InfinityName(reached))
		case infinite == 0:
			if err := r.appendValue(&bound, node); err != nil {
				return bound, err
			}
			continue
		case infinite > 0 && reached == 0:
			bound.Key = append(bound.Key, catalog.NullKey...)
		}
		bound.Datums, reached = append(bound.Datums, catalog.Datum{Infinite: infinite}), infinite
	}
	if slices.ContainsFunc(bound.Datums, func(d catalog.Datum) bool { return d.Null }) {
		return bound, pgerr.New(pgerr.InvalidObjectDefinition, "cannot specify NULL in range bound")
	}
	return bound, nil
}

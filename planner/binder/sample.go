package binder

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// tableSample binds a table with a TABLESAMPLE clause.
func (b *binder) tableSample(n *pg.RangeTableSample) (fromItem, error) {
	name := n.Relation.GetRangeVar()
	item, err := b.namedItem(name)
	if err != nil {
		return item, err
	}
	table, ok := item.node.(*query.Table)
	if !ok || table.Relation.Kind == catalog.KindSequence {
		return item, pgerr.New(pgerr.FeatureNotSupported, "TABLESAMPLE clause can only be applied to tables and materialized views").At(name.Location)
	}
	table.Sample, err = b.sample(n)
	return item, err
}

func (b *binder) sample(n *pg.RangeTableSample) (_ *query.Sample, err error) {
	written := strings.Join(identifiers(n.Method), ".")
	sample := &query.Sample{Method: query.SampleMethod(strings.TrimPrefix(written, "pg_catalog."))}
	switch {
	case !slices.Contains([]query.SampleMethod{query.Bernoulli, query.System}, sample.Method):
		return nil, pgerr.New(pgerr.UndefinedObject, "tablesample method %s does not exist", written).At(n.Location)
	case len(n.Args) != 1:
		return nil, pgerr.New(pgerr.InvalidTablesampleArgument, "tablesample method %s requires 1 argument, not %d", written, len(n.Args)).At(n.Location)
	}
	defer swap(&b.scope.clause, inFromFunction)()
	if sample.Percent, err = b.typed("TABLESAMPLE", n.Args[0], types.Float4); err == nil && n.Repeatable != nil {
		sample.Seed, err = b.typed("REPEATABLE", n.Repeatable, types.Float8)
	}
	return sample, err
}

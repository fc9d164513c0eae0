package logical

import "github.com/pgcalf/pgcalf/planner/query"

// SampleScan reads some of a table's rows.
type SampleScan struct {
	cached
	Table  *query.Table
	Sample *query.Sample
}

// scan reads a table that stores its own rows: all of them if sample is nil.
func (b *builder) scan(table *query.Table, sample *query.Sample) Node {
	if sample == nil {
		return &Scan{Table: table}
	}
	b.Restricted = b.Restricted || sample.Seed == nil
	return &SampleScan{Table: table, Sample: &query.Sample{Method: sample.Method, Percent: b.expr(sample.Percent), Seed: b.expr(sample.Seed)}}
}

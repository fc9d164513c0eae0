package vacuum

import (
	"context"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/planner/stats"
)

// Analyze takes the statistics of some columns of a table afresh. With none given it does that for
// the columns that plans have used; any other gets its statistics when one first does.
func (j *Job) Analyze(ctx context.Context, objects *catalog.Snapshot, statistics *stats.Cache, table *catalog.Relation, columns []int) error {
	j.report(`analyzing "%s"`, Target{Table: table}.Name(objects))
	everyColumn := len(columns) == 0
	if everyColumn {
		columns = j.worthAnalyzing(statistics, table)
	}
	var read stats.Reading
	for _, column := range columns {
		err := j.check(ctx)
		if err == nil {
			read, err = statistics.Analyze(table, column)
		}
		if err != nil {
			return err
		}
	}
	j.Activity.Relation(table.OID).Analyzed(j.Automatic, everyColumn)
	size := statistics.Table(table)
	pages := Pages(size.Bytes)
	j.report(`"%s": scanned %d of %d pages, containing %d live rows and %d dead rows; %d rows in sample, %.0f estimated total rows`,
		table.Name, pages*int64(read.Blocks)/int64(max(size.Blocks, 1)), pages, read.Rows, j.Database.Table(table.Storage).DeadRows(), read.Sampled, size.Rows)
	return nil
}

// worthAnalyzing lists the columns that have statistics, or all if there must be figures to report.
func (j *Job) worthAnalyzing(statistics *stats.Cache, table *catalog.Relation) (columns []int) {
	for i, column := range table.Columns {
		if !column.Dropped && (j.Report != nil && !j.Automatic || statistics.Has(table, i)) {
			columns = append(columns, i)
		}
	}
	return columns
}

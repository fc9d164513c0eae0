package session

import (
	"cmp"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/session/bulk"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A copier runs one COPY.
type copier struct {
	*Session
	frame   *frame
	binder  *binder.Context
	options bulk.Options
	table   *catalog.Relation // nil for COPY (query)
	columns []int
}

func (s *Session) copy(f *frame, stmt *pg_query.CopyStmt) (rows int64, err error) {
	c := copier{Session: s, frame: f, binder: s.binderContext(&resolver{session: s})}
	if c.options, err = bulk.ParseOptions(stmt); err != nil {
		return 0, err
	}
	if stmt.Query != nil {
		return c.to(stmt.Query)
	}
	if err := c.openTable(stmt); err != nil {
		return 0, err
	}
	if stmt.IsFrom {
		return c.from()
	}
	f.readSequentially()
	return c.to(c.selectColumns(stmt.Relation))
}

func (c *copier) openTable(stmt *pg_query.CopyStmt) (err error) {
	mode := storage.AccessShare
	if stmt.IsFrom {
		mode = storage.RowExclusive
	}
	if c.table, err = binder.OpenRelation(c.binder, stmt.Relation, mode); err != nil {
		unplaced := *pgerr.From(err)
		unplaced.Position = 0
		return &unplaced
	}
	switch {
	case c.table.Kind == catalog.KindView && !stmt.IsFrom:
		return pgerr.New(pgerr.WrongObjectType, `cannot copy from view "%s"`, c.table.Name).WithHint("Try the COPY (SELECT ...) TO variant.")
	case c.table.Kind == catalog.KindView:
		return pgerr.New(pgerr.WrongObjectType, `cannot copy to view "%s"`, c.table.Name)
	case c.table.Kind == catalog.KindSequence && stmt.IsFrom:
		return pgerr.New(pgerr.WrongObjectType, `cannot copy to sequence "%s"`, c.table.Name)
	case c.table.Kind == catalog.KindSequence:
		return pgerr.New(pgerr.WrongObjectType, `cannot copy from sequence "%s"`, c.table.Name)
	case c.table.Computed && stmt.IsFrom:
		return pgerr.Unsupported("writing to a system catalog")
	}
	c.columns, err = bulk.Columns(c.table, stmt.Attlist)
	return err
}

func (c *copier) selectColumns(table *pg_query.RangeVar) *pg_query.Node {
	stmt := &pg_query.SelectStmt{
		FromClause: []*pg_query.Node{{Node: &pg_query.Node_RangeVar{RangeVar: table}}},
		Op:         pg_query.SetOperation_SETOP_NONE, LimitOption: pg_query.LimitOption_LIMIT_OPTION_DEFAULT,
	}
	for _, column := range c.columns {
		name := []*pg_query.Node{pg_query.MakeStrNode(c.table.Columns[column].Name)}
		stmt.TargetList = append(stmt.TargetList, pg_query.MakeResTargetNodeWithVal(pg_query.MakeColumnRefNode(name, -1), -1))
	}
	return &pg_query.Node{Node: &pg_query.Node_SelectStmt{SelectStmt: stmt}}
}

func (c *copier) from() (rows int64, err error) {
	if err := c.checkWritableRelation("COPY FROM", c.table); err != nil {
		return 0, err
	}
	destination, defaults, err := binder.BindDestination(c.binder, c.table)
	if err != nil {
		return 0, err
	}
	c.takeSnapshot(c.frame)
	input := c.client.CopyIn(len(c.columns))
	defer func() { err = cmp.Or(err, input.Close()) }()
	defer c.frame.Events.Clear()
	if rows, err = bulk.From(&c.frame.Context.Context, destination, c.columns, defaults, c.options, input); err != nil {
		return rows, err
	}
	return rows, c.frame.FireEvents()
}

func (c *copier) to(source *pg_query.Node) (rows int64, err error) {
	bound, err := binder.Bind(c.binder, source)
	if err != nil {
		return 0, err
	}
	if len(bound.Result) == 0 && source.GetSelectStmt() == nil {
		return 0, pgerr.New(pgerr.FeatureNotSupported, "COPY query must have a RETURNING clause")
	}
	encoder, err := bulk.NewEncoder(c.options, &c.frame.style, c.table, bound.Result)
	if err = cmp.Or(err, c.checkQuery(bound)); err != nil {
		return 0, err
	}
	c.client.CopyOut(len(bound.Result))
	line := encoder.AppendHeader(nil)
	if len(line) > 0 {
		if err := c.client.CopyLine(line); err != nil {
			return 0, err
		}
	}
	_, err = c.runQuery(c.frame, bound, func(batch *types.Batch) error {
		for _, row := range batch.Sel {
			line = encoder.AppendRow(line[:0], batch.Columns, row)
			if err := c.client.CopyLine(line); err != nil {
				return err
			}
		}
		rows += int64(len(batch.Sel))
		return nil
	})
	if err == nil {
		c.client.CopyDone()
	}
	return rows, err
}

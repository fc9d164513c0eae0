package session

import (
	"cmp"
	"io"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/session/bulk"
	"github.com/pgcalf/pgcalf/session/ddl"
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
	file    string // "" for the client
}

func (s *Session) copy(f *frame, stmt *pg_query.CopyStmt) (rows int64, err error) {
	c := copier{Session: s, frame: f, file: stmt.Filename, binder: s.binderContext(&resolver{session: s})}
	if c.options, err = bulk.ParseOptions(stmt, bulk.Client{Encoding: s.ClientEncoding(), ConvertsBinary: Binary.Converts}); err != nil {
		return 0, err
	}
	if stmt.Query != nil {
		return c.to(stmt.Query)
	}
	if err := c.openTable(stmt); err != nil {
		return 0, err
	}
	if stmt.IsFrom {
		return c.from(stmt.WhereClause)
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
	case c.table.Kind == catalog.KindView && !c.table.HasInsteadOf(catalog.OnInsert):
		return pgerr.New(pgerr.WrongObjectType, `cannot copy to view "%s"`, c.table.Name).
			WithHint("To enable copying to a view, provide an INSTEAD OF INSERT trigger.")
	case c.table.Kind == catalog.KindMaterialized && stmt.IsFrom:
		return pgerr.New(pgerr.WrongObjectType, `cannot copy to materialized view "%s"`, c.table.Name)
	case c.table.Kind == catalog.KindMaterialized:
		return pgerr.New(pgerr.WrongObjectType, `cannot copy from materialized view "%s"`, c.table.Name).WithHint("Try the COPY (SELECT ...) TO variant.")
	case c.table.Kind == catalog.KindSequence && stmt.IsFrom:
		return pgerr.New(pgerr.WrongObjectType, `cannot copy to sequence "%s"`, c.table.Name)
	case c.table.Kind == catalog.KindSequence:
		return pgerr.New(pgerr.WrongObjectType, `cannot copy from sequence "%s"`, c.table.Name)
	case c.table.Partitioning != nil && !stmt.IsFrom:
		return pgerr.New(pgerr.WrongObjectType, `cannot copy from partitioned table "%s"`, c.table.Name).WithHint("Try the COPY (SELECT ...) TO variant.")
	case c.table.Computed && stmt.IsFrom:
		return pgerr.Unsupported("writing to a system catalog")
	}
	c.columns, err = bulk.Columns(c.table, stmt.Attlist)
	if err == nil && stmt.IsFrom {
		need := query.Need{Relation: c.table, Privileges: acl.Insert, Inserted: catalog.Attnums(c.columns...)}
		return need.Check(c.Authority(), c.Catalog())
	}
	return err
}

func (c *copier) selectColumns(table *pg_query.RangeVar) *pg_query.Node {
	only := &pg_query.RangeVar{Catalogname: table.Catalogname, Schemaname: table.Schemaname, Relname: table.Relname, Location: table.Location}
	stmt := &pg_query.SelectStmt{
		FromClause: []*pg_query.Node{{Node: &pg_query.Node_RangeVar{RangeVar: only}}},
		Op:         pg_query.SetOperation_SETOP_NONE, LimitOption: pg_query.LimitOption_LIMIT_OPTION_DEFAULT,
	}
	for _, column := range c.columns {
		name := []*pg_query.Node{pg_query.MakeStrNode(c.table.Columns[column].Name)}
		stmt.TargetList = append(stmt.TargetList, pg_query.MakeResTargetNodeWithVal(pg_query.MakeColumnRefNode(name, -1), -1))
	}
	return &pg_query.Node{Node: &pg_query.Node_SelectStmt{SelectStmt: stmt}}
}

func (c *copier) format() Format {
	if c.options.Binary {
		return Binary
	}
	return Text
}

func (c *copier) from(where *pg_query.Node) (rows int64, err error) {
	load, err := binder.BindCopy(c.binder, c.table, where)
	if err = cmp.Or(err, c.checkWritableRelation("COPY FROM", c.table), c.checkFreeze(), c.checkUnbound()); err != nil {
		return 0, err
	}
	c.takeSnapshot(c.frame)
	loader, err := bulk.NewLoader(&c.frame.Context.Context, load, c.columns, c.options)
	if err != nil {
		return 0, err
	}
	defer c.showProgress(true)()
	var input io.ReadCloser
	if c.file == "" {
		input = c.client.CopyIn(len(c.columns), c.format())
	} else if input, err = bulk.OpenFile(c.file); err != nil {
		return 0, err
	}
	defer func() { err = cmp.Or(err, input.Close()) }()
	defer c.frame.ClearEvents()
	if rows, err = loader.Load(meteredInput{input, c.presence.process}); err != nil {
		return rows, err
	}
	return rows, c.frame.FireEvents()
}

// checkFreeze has FREEZE fail where it would in PostgreSQL, though rows never need freezing.
func (c *copier) checkFreeze() error {
	if !c.options.Freeze {
		return nil
	}
	if c.table.Partitioning != nil {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot perform COPY FREEZE on a partitioned table")
	}
	var since catalog.Savepoint
	if n := len(c.tx.savepoints); n > 0 {
		since = c.tx.savepoints[n-1].catalog
	}
	if before := c.tx.catalog.RelationAt(since, c.table.OID); before != nil && before.Storage == c.table.Storage {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot perform COPY FREEZE because the table was not created or truncated in the current subtransaction")
	}
	return nil
}

func (c *copier) to(source *pg_query.Node) (rows int64, err error) {
	switch {
	case source.GetMergeStmt() != nil:
		return 0, pgerr.New(pgerr.FeatureNotSupported, "MERGE not supported in COPY")
	case ddl.IsSelectInto(source):
		return 0, pgerr.New(pgerr.FeatureNotSupported, "COPY (SELECT INTO) is not supported")
	}
	bound, err := binder.Bind(c.binder, source)
	if err != nil {
		return 0, err
	}
	if len(bound.Result) == 0 && source.GetSelectStmt() == nil {
		return 0, pgerr.New(pgerr.FeatureNotSupported, "COPY query must have a RETURNING clause")
	}
	encoder, err := bulk.NewEncoder(c.options, &c.frame.style, c.table, bound.Result)
	if err = cmp.Or(err, bound.Needs.Check(c.Authority(), c.Catalog()), c.checkQuery(bound)); err != nil {
		return 0, err
	}
	if c.file != "" {
		return c.toFile(bound, encoder)
	}
	c.client.CopyOut(len(bound.Result), c.format())
	if rows, err = c.send(bound, encoder, c.client.CopyLine); err == nil {
		c.client.CopyDone()
	}
	return rows, err
}

func (c *copier) toFile(bound *query.Statement, encoder *bulk.Encoder) (rows int64, err error) {
	file, err := bulk.CreateFile(c.file)
	if err != nil {
		return 0, err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	return c.send(bound, encoder, file.WriteLine)
}

func (c *copier) send(bound *query.Statement, encoder *bulk.Encoder, write func([]byte) error) (rows int64, err error) {
	defer c.showProgress(false)()
	var bytes int64
	sender, err := encoder.Begin(func(line []byte) error {
		bytes += int64(len(line))
		return write(line)
	})
	if err != nil {
		return 0, err
	}
	if _, err := c.runQuery(c.frame, bound, func(batch *types.Batch) error {
		rows += int64(len(batch.Sel))
		defer c.presence.process.Advance(activity.Copying, func(t *activity.Task) { t.Rows.Done, t.Bytes.Done = rows, bytes })
		return sender.Send(batch)
	}); err != nil {
		return 0, err
	}
	return rows, sender.End()
}

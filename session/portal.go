package session

import (
	"cmp"
	"context"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// A portal is one run of a statement. Unless it is a cursor WITH HOLD, it lasts no longer than its transaction.
type portal struct {
	frame
	statement *statement // nil once it is closed
	binding   *binding
	prepared  prepared // what it was bound from, if anything
	result    Result
	depth     int // the savepoints that were open when it was

	stage   stage
	run     *executor.Run // of a query that is started
	rows    *textRows     // of a utility statement that has some
	stride  *stride       // of a FETCH
	outputs *types.Batch  // of a CALL, until they are taken
	tag     Tag
	used    usage // by the Execute messages that have suspended it

	cursor *cursor // nil if it has no name

	// A named portal runs its query in its own context, so that its workers outlive the cancelling of
	// other statements while it is suspended.
	own  context.Context
	stop context.CancelCauseFunc
}

type stage uint8

const (
	opened stage = iota
	started
	finished
)

func (s *Session) newPortal() *portal {
	p := &portal{}
	s.initFrame(&p.frame)
	p.caller.portal = p
	return p
}

// claimPortal returns the portal in which to open a statement under that name.
func (s *Session) claimPortal(name string, st *statement) (*portal, error) {
	if name == "" {
		return s.unnamed, nil
	}
	if s.namedPortal(name) != nil {
		return nil, pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already exists`, name)
	}
	p := s.newPortal()
	s.portals[name], p.cursor = p, &cursor{Cursor: expr.Cursor{Name: name, Text: st.source, Made: s.received}}
	return p, nil
}

func (s *Session) namedPortal(name string) *portal { return cmp.Or(s.portals[name], s.held[name]) }

func (s *Session) findPortal(name string) (*portal, error) {
	p := s.unnamed
	if name != "" {
		p = s.namedPortal(name)
	}
	if p == nil || p.statement == nil {
		return nil, pgerr.New(pgerr.InvalidCursorName, `portal "%s" does not exist`, name)
	}
	return p, nil
}

// ClosePortal closes a portal, if there is one.
func (s *Session) ClosePortal(name string) {
	if p, err := s.findPortal(name); err == nil {
		p.close()
		delete(s.portals, name)
		delete(s.held, name)
	}
}

// closePortals closes those opened under at least depth savepoints.
func (s *Session) closePortals(depth int) {
	s.unnamed.close()
	s.closeNamedPortals(depth)
}

func (s *Session) closeNamedPortals(depth int) {
	for name, p := range s.portals {
		if p.depth >= depth {
			p.close()
			delete(s.portals, name)
		}
	}
}

// attend lets the interrupts of the current message reach a named portal, until detach is called.
func (s *Session) attend(p *portal) (detach func() bool) {
	if p.stop == nil {
		p.own, p.stop = context.WithCancelCause(s.interrupter.parent)
	}
	p.env.Context = p.own
	message, stop := s.interrupter.ctx, p.stop
	return context.AfterFunc(message, func() { stop(context.Cause(message)) })
}

// checkUnread refuses a command that has changed a table which one of the session's portals is
// still reading. The caller's rollback undoes the change.
func (s *Session) checkUnread(command string, before *catalog.Snapshot) error {
	for _, p := range s.portals {
		if p.run == nil && p.cursor.plan == nil {
			continue
		}
		for _, l := range p.binding.lookups {
			if l.relation == nil || !l.relation.Kind.HoldsRows() {
				continue
			}
			for _, table := range before.Hierarchy(l.relation) {
				switch now := s.Catalog().Relation(table.OID); {
				case now == before.Relation(table.OID):
					continue
				case now == nil:
					command = "DROP TABLE"
				case now.HasHeirs != table.HasHeirs && now.Storage == table.Storage && now.RowType() == table.RowType():
					continue // It has only gained its first heir, or lost its last.
				case command == "TRUNCATE TABLE":
					command = "TRUNCATE"
				}
				return errInUse(command, table)
			}
		}
	}
	return nil
}

func errInUse(command string, table *catalog.Relation) error {
	return pgerr.New(pgerr.ObjectInUse, `cannot %s "%s" because it is being used by active queries in this session`, command, table.Name)
}

func (p *portal) holdsSnapshot() bool { return p.run != nil }

func (p *portal) finish() {
	run := p.run
	if p.stage, p.run, p.rows, p.stride, p.outputs = finished, nil, nil, nil, nil; run != nil {
		run.Close()
	}
	p.caller.closeResults()
}

func (p *portal) close() {
	if p.statement == nil {
		return
	}
	if p.finish(); p.stop != nil {
		p.stop(nil)
	}
	if p.cursor != nil && p.cursor.backlog != nil {
		p.cursor.backlog.Close()
	}
	clear(p.env.Params)
	p.statement, p.binding, p.prepared, p.used = nil, nil, prepared{}, usage{}
}

// admit comes before a statement is bound or run.
func (s *Session) admit(st *statement) error {
	if err := s.checkNotFailed(st); err != nil {
		return err
	}
	return s.takeFirstSnapshot(st.Node)
}

// checkNotFailed refuses a statement that a failed transaction cannot run.
func (s *Session) checkNotFailed(st *statement) error {
	if s.tx.phase == failed && st.Node != nil && !endsFailure(st.Node) {
		return errFailedTransaction()
	}
	return nil
}

// open puts a statement in a portal. The caller then appends its parameters.
func (s *Session) open(p *portal, st *statement, b *binding) error {
	p.close()
	result, err := s.describe(st, b)
	result.Formats = p.result.Formats[:0]
	p.statement, p.binding, p.result, p.depth, p.stage = st, b, result, len(s.tx.savepoints), opened
	p.env.Params, p.Suspends = p.env.Params[:0], p.cursor != nil
	s.refreshFrame(&p.frame)
	return err
}

func (s *Session) describe(st *statement, b *binding) (Result, error) {
	if b != nil && st.query == st.Node {
		return Result{HasRows: len(b.Result) > 0 || st.Node.GetSelectStmt() != nil, Columns: b.Result}, nil
	}
	if show := st.Node.GetVariableShowStmt(); show != nil {
		return describeShow(show)
	}
	if explain := st.Node.GetExplainStmt(); explain != nil {
		return describeExplain(explain)
	}
	result, _ := s.borrowedResult(st.Node)
	return result, nil
}

// start plans and starts a query, or runs a utility statement, which may close the portal.
func (s *Session) start(p *portal) (err error) {
	p.stage = started
	if p.statement.isUtility() {
		p.tag, err = s.runUtility(p)
		return err
	}
	p.tag = Tag{Command: commandOf(p.binding.Statement), Counted: true}
	if err := s.checkQuery(p.binding.Statement); err != nil {
		return err
	}
	s.takeSnapshot(&p.frame)
	ready, err := s.planFor(p.binding, &p.frame)
	if err == nil {
		p.prepared.countPlan(p.binding, ready)
		p.run, err = ready.Start(&p.Context)
	}
	return err
}

const selectTag, insertTag = "SELECT", "INSERT 0"

func commandOf(bound *query.Statement) string {
	switch bound.Command.(type) {
	case *query.Insert:
		return insertTag
	case *query.Update:
		return "UPDATE"
	case *query.Merge:
		return "MERGE"
	case *query.Delete:
		return "DELETE"
	}
	return selectTag
}

// checkQuery refuses to write in a read-only transaction.
func (s *Session) checkQuery(bound *query.Statement) error {
	if !s.isWorker() && (!s.readOnly || s.writesOnlyTemporary(bound)) {
		return nil
	}
	switch command := commandOf(bound); command {
	case selectTag:
		if bound.RowLock.Mode != 0 {
			return s.checkWritable(selectTag + " " + bound.RowLock.String())
		}
		if len(bound.Writes) > 0 {
			return s.checkWritable(selectTag)
		}
		return nil
	case insertTag:
		return s.checkWritable("INSERT")
	default:
		return s.checkWritable(command)
	}
}

// fetch sends a started portal's rows to the client: all of them, unless limit is positive.
func (s *Session) fetch(p *portal, limit int64) (tag Tag, suspended bool, err error) {
	var sent int64
	for p.statement != nil {
		wanted := int64(types.BatchSize)
		if limit > 0 {
			wanted = min(wanted, limit-sent)
		}
		if wanted == 0 {
			return tag, true, nil
		}
		batch, err := p.next(int(wanted))
		if err == nil && batch == nil {
			break
		}
		if err == nil {
			err = s.client.Rows(&p.result, &p.style, batch)
		}
		if err != nil {
			return tag, false, err
		}
		sent += int64(len(batch.Sel))
	}
	if tag = p.tag; p.result.HasRows {
		tag.Rows = sent
	} else if p.run != nil {
		tag.Rows = p.run.RowsAffected()
	}
	p.finish()
	s.releaseSnapshots()
	return tag, false, nil
}

func (p *portal) next(limit int) (*types.Batch, error) {
	if p.cursor != nil {
		return p.forward(limit)
	}
	return p.pull(limit)
}

// pull takes rows from the portal's statement.
func (p *portal) pull(limit int) (*types.Batch, error) {
	switch {
	case p.run != nil:
		return p.run.Next(limit)
	case p.stride != nil:
		return p.stride.next(limit)
	case p.rows != nil:
		return p.rows.next(limit), nil
	}
	outputs := p.outputs
	p.outputs = nil
	return outputs, nil
}

// textRows is the rest of a utility statement's result, column by column.
type textRows [][]string

func (r textRows) next(limit int) *types.Batch {
	n := min(limit, len(r[0]))
	if n == 0 {
		return nil
	}
	batch := &types.Batch{Columns: types.NewVectors(len(r)), Sel: types.All(n)}
	for i, vector := range batch.Columns {
		vector.Reset(types.KindBytes, n)
		r[i] = r[i][copy(types.Values[string](vector), r[i][:n]):]
	}
	return batch
}

func textResult(names ...string) Result {
	result := Result{HasRows: true}
	for _, name := range names {
		result.Columns = append(result.Columns, query.ResultColumn{Typed: expr.Of(types.Text), Name: name})
	}
	return result
}

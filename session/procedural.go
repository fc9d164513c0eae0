package session

import (
	"cmp"
	"strings"
	"time"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/trigger"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/session/ddl"
	"github.com/pgcalf/pgcalf/session/plpgsql"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// procedural is what a session keeps for PL/pgSQL.
type procedural struct {
	runtime plpgsql.Runtime
	hosts   stack[*host]
	running stack[*nestedRows]
	cursors int // that it has named
}

// A stack keeps some of the items that were popped, to be used again.
type stack[T any] struct {
	items []T
	depth int
}

func (s *stack[T]) push(newItem func() T) T {
	if s.depth == len(s.items) {
		s.items = append(s.items, newItem())
	}
	s.depth++
	return s.items[s.depth-1]
}

func (s *stack[T]) pop() {
	const kept = 16
	if s.depth--; s.depth == 0 && len(s.items) > kept {
		s.items = append([]T(nil), s.items[:kept]...)
	}
}

func (s *stack[T]) live() []T { return s.items[:s.depth] }

// A host is the plpgsql.Host of one call. Its portal has no statement: expressions that need no plan are
// evaluated in its frame, which has a snapshot only if the function is not volatile.
type host struct {
	*portal
	session  *Session
	outer    *expr.Env
	volatile bool
	kept     *keptRows

	firing      binder.Firing // if the call is of a trigger
	transitions *trigger.Transitions
}

// enterHost begins a call from the caller's statement. The caller defers leave.
func (c *caller) enterHost(env *expr.Env, volatile bool) *host {
	s := c.session
	h := s.procedural.hosts.push(func() *host { return &host{portal: s.newPortal(), session: s} })
	h.caller.parent, h.caller.depth, h.caller.interprets, h.caller.mayCommit = c, c.depth+1, true, false
	h.outer, h.volatile = env, volatile
	if s.refreshFrame(&h.frame); !volatile && c.frame.hasSnapshot() {
		h.shareSnapshot(c.frame)
	}
	return h
}

func (h *host) leave() {
	h.finish()
	h.kept.Close()
	h.caller.parent, h.outer, h.kept, h.Catalog = nil, nil, nil, nil
	h.firing, h.transitions = binder.Firing{}, nil
	h.session.procedural.hosts.pop()
}

// interpret is Call for a function in PL/pgSQL.
func (c *caller) interpret(env *expr.Env, f *expr.Func, args []types.Value, out []*types.Vector) (earlier expr.RowReader, err error) {
	h := c.enterHost(env, f.Volatility == expr.Volatile)
	defer h.leave()
	h.caller.mayCommit = c.lendsTransaction(f.Routine)
	err = c.session.inFunction(f.Routine.Function, func() error { return c.session.procedural.runtime.Call(h, f, args, out) })
	if err == nil && h.kept != nil {
		c.own(h.kept)
		earlier, h.kept = h.kept, nil
	}
	return earlier, err
}

// do is DO.
func (s *Session) do(p *portal, stmt *pg_query.DoStmt) error {
	body, err := ddl.InlineCode(stmt)
	if err == nil {
		err = cmp.Or(ddl.CheckLanguage(s.Authority(), s.Catalog(), catalog.PLpgSQL), p.caller.checkDepth())
	}
	if err != nil {
		return err
	}
	h := p.caller.enterHost(&p.env, true)
	defer h.leave()
	h.caller.mayCommit = s.mayCommitIn(p)
	p.caller.interprets = true
	defer func() { p.caller.interprets = false }()
	if p.caller.parent == nil {
		s.takeSnapshot(&p.frame) // It counts as the transaction's first query.
	}
	block, err := plpgsql.CompileBlock(h, body)
	if err != nil {
		return placeInBody(err, p.statement.source, body)
	}
	return s.procedural.runtime.Do(h, block)
}

// mayCommitIn reports whether a DO or a CALL has its transaction to itself.
func (s *Session) mayCommitIn(p *portal) bool {
	if p.caller.parent != nil {
		return p.caller.mayCommit
	}
	return !s.sharesTransaction() && !s.tx.pipelined
}

// placeInBody moves the position of an error from a body to the statement that has it, if it can.
func placeInBody(err error, source, body string) *pgerr.Error {
	e := *pgerr.From(err)
	if start := strings.Index(source, body); e.Position > 0 && start >= 0 && start == strings.LastIndex(source, body) {
		e.Position += start
	} else if e.Position > 0 {
		e.InternalQuery, e.InternalPosition, e.Position = body, e.Position, 0
	}
	return &e
}

func (s *Session) checkProcedural(f *catalog.Function) error {
	h := s.unnamed.caller.enterHost(nil, true)
	defer h.leave()
	return plpgsql.Check(h, f)
}

func (h *host) Env() *expr.Env { return &h.env }

func (h *host) Refresh() (*catalog.Snapshot, *settings.Values) {
	s := h.session
	if h.Settings != s.settings || h.style.Now != s.tx.started {
		h.Settings, h.style = s.settings, s.style()
	}
	h.Catalog = s.Catalog()
	return h.Catalog, s.settings
}

func (h *host) Binder() *binder.Context {
	return h.session.binderContext(&resolver{session: h.session})
}

func (h *host) Notice(level string, notice *pgerr.Error) { h.session.tell(level, notice) }

func (h *host) Protect(do func() error) (err error) {
	s := h.session
	if s.isWorker() {
		return s.protectInWorker(do)
	}
	index := len(s.tx.savepoints)
	s.pushSavepoint("")
	defer s.popSavepoints(index)
	if err = do(); err != nil {
		if failure := s.undoTo(index); failure != nil {
			return failure
		}
	}
	return err
}

// Recover gives every call in progress a new context, if the statement was cancelled.
func (h *host) Recover(e *pgerr.Error) bool {
	s := h.session
	cancelled := s.interrupter.ctx
	if cancelled.Err() == nil {
		return true
	} else if e.Code != pgerr.QueryCanceled || s.isWorker() || s.Context().Err() != nil {
		return false
	}
	s.interrupter.begin()
	renew := func(env *expr.Env) {
		if env != nil && env.Context == cancelled {
			env.Context = s.interrupter.ctx
		}
	}
	for _, call := range s.procedural.hosts.live() {
		renew(call.outer)
	}
	for _, rows := range s.procedural.running.live() {
		renew(&rows.env)
	}
	for c := &h.caller; c != nil; c = c.parent {
		renew(&c.frame.env)
	}
	return true
}

func (h *host) EndTransaction(commit, chain bool) (err error) {
	s := h.session
	switch {
	case !h.caller.mayCommit:
		return pgerr.New(pgerr.InvalidTransactionTermination, "invalid transaction termination")
	case len(s.tx.savepoints) > 0 && commit:
		return pgerr.New(pgerr.InvalidTransactionTermination, "cannot commit while a subtransaction is active")
	case len(s.tx.savepoints) > 0:
		return pgerr.New(pgerr.InvalidTransactionTermination, "cannot roll back while a subtransaction is active")
	}
	for _, rows := range s.procedural.running.live() {
		if err := rows.outlast(); err != nil {
			return err
		}
	}
	modes := s.modes
	if commit {
		err = s.commit()
	} else {
		s.rollback()
	}
	s.begin()
	if s.tx.started = time.Now(); chain {
		s.modes = modes
	}
	return err
}

func (h *host) Keep(batch *types.Batch) error {
	if h.kept == nil {
		h.kept = h.newKeptRows(len(batch.Columns))
	}
	return h.kept.add(batch)
}

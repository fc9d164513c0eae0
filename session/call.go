package session

import (
	"cmp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/session/ddl"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// The bounds of recursion. A level may itself be a deep expression, so the Go stack is measured too.
const (
	maxCallDepth       = 2000
	maxStackFrames     = 200_000
	stackCheckInterval = 32
)

// A caller runs the functions that a frame's statement calls. It is that statement's expr.Caller.
type caller struct {
	session *Session
	frame   *frame
	portal  *portal // that has the frame, if any
	parent  *caller // of the statement that called the function which this one is part of
	depth   int

	// interprets is set if it runs PL/pgSQL, and mayCommit if that may end the transaction.
	interprets, mayCommit bool
	results               []*keptRows
}

// BoundBody lets a binding be the body of a function.
func (*binding) BoundBody() {}

// Call runs a function's statements, each in a portal of its own.
func (c *caller) Call(env *expr.Env, f *expr.Func, args []types.Value, out []*types.Vector) (expr.RowReader, error) {
	if err := cmp.Or(c.checkDepth(), c.checkExecute(f)); err != nil {
		return nil, err
	}
	if f.Routine.Language == catalog.PLpgSQL {
		return c.interpret(env, f, args, out)
	}
	s := c.session
	p, ok := s.callees.Get().(*portal)
	if !ok {
		p = s.newPortal()
	}
	p.caller.parent, p.caller.depth = c, c.depth+1
	defer s.callees.Put(p)
	defer p.leaveCall()
	call := call{portal: p, session: s, outer: env, function: f, args: args, out: out}
	if ahead, ok := f.Routine.Ahead.(*binding); ok && c.frame.hasSnapshot() && c.frame.Settings.Users == s.settings.Users {
		return call.earlier(c, call.runAhead(ahead))
	}
	return call.earlier(c, s.inFunction(f.Routine.Function, call.run))
}

func (c *caller) checkDepth() error {
	var deepest [1]uintptr
	if c.depth >= maxCallDepth || c.depth%stackCheckInterval == stackCheckInterval-1 && runtime.Callers(maxStackFrames, deepest[:]) > 0 {
		return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded")
	}
	return nil
}

// hasSnapshot is false in DDL, which takes snapshots of its own.
func (f *frame) hasSnapshot() bool { return f.Snapshot != storage.Snapshot{} }

func (p *portal) leaveCall() {
	p.finish()
	p.close()
	p.caller.parent, p.binding, p.env.Params = nil, nil, nil
}

// withSettings runs do with a function's SET clauses in force.
func (s *Session) withSettings(options []catalog.Option, do func() error) error {
	if len(options) == 0 {
		return do()
	}
	before, lasting := s.settings, s.lasting
	for _, option := range options {
		if err := s.set(option.Name, option.Value, true); err != nil {
			return err
		}
	}
	during := s.settings
	err := do()
	if s.settings == during || err != nil {
		s.settings = before
		return err
	}
	for _, option := range options {
		value, _ := before.Show(option.Name) // A custom setting that was not defined becomes empty.
		was, _ := lasting.Show(option.Name)
		if now, _ := s.lasting.Show(option.Name); now != was { // A plain SET outlasts the clause.
			value = now
		}
		if err := s.set(option.Name, value, true); err != nil {
			return err
		}
	}
	return nil
}

// A call is one run of a function.
type call struct {
	*portal
	session  *Session
	outer    *expr.Env
	function *expr.Func
	args     []types.Value
	out      []*types.Vector
	kept     *keptRows // the rows before those in out
}

// runAhead runs a body that was bound with the calling statement.
func (c *call) runAhead(body *binding) error {
	from := c.caller.parent.frame
	c.style, c.Settings = *c.outer.Style, from.Settings
	c.env.Context, c.env.StatementTime = c.outer.Context, c.outer.StatementTime
	c.Catalog, c.binding = from.Catalog, body
	c.shareSnapshot(from)
	return c.within(c.runQuery(true), "statement 1")
}

// shareSnapshot gives a statement that only reads the snapshot of its caller, which like one of
// REPEATABLE READ may be older than an index.
func (f *frame) shareSnapshot(from *frame) { f.Snapshot, f.RepeatableRead = from.Snapshot, true }

func (c *call) run() error {
	s := c.session
	st, err := s.functionBody(c.function)
	if err != nil {
		return c.within(err, "during startup")
	}
	for number := 1; st != nil; st, number = st.next, number+1 {
		b, err := c.bind(st)
		if err != nil {
			return c.within(err, "during startup")
		}
		if err := c.runStatement(st, b); err != nil {
			return c.within(err, "statement "+strconv.Itoa(number))
		}
	}
	return nil
}

// within adds a line of context to an error, whose position is not in the client's text.
func (c *call) within(err error, where string) error {
	if err == nil {
		return nil
	}
	e := *pgerr.From(err)
	e.Position = 0
	return e.WithContext(`SQL function "%s" %s`, c.function.Name, where)
}

// bind binds a statement of the body, and refuses what the function may not do.
func (c *call) bind(st *statement) (b *binding, err error) {
	if st.query != nil {
		if b, err = c.session.bind(st); err != nil {
			return nil, err
		}
	}
	switch n := st.Node.GetNode().(type) {
	case nil:
		return nil, nil
	case *pg_query.Node_TransactionStmt:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed in an SQL function", strings.TrimPrefix(n.TransactionStmt.Kind.String(), "TRANS_STMT_"))
	case *pg_query.Node_CopyStmt:
		if st.Node.GetCopyStmt().Filename == "" {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot COPY to/from client in an SQL function")
		}
	case *pg_query.Node_FetchStmt, *pg_query.Node_ClosePortalStmt:
		return nil, pgerr.Unsupported("%s in an SQL function", ddl.CommandWords(st.Node))
	}
	if c.function.Volatility != expr.Volatile {
		return b, checkReadsOnly(st, b)
	}
	return b, nil
}

func checkReadsOnly(st *statement, b *binding) error {
	if command := writingCommand(st, b); command != "" {
		return pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed in a non-volatile function", command)
	}
	return nil
}

// writingCommand names a statement, unless it is a query that only reads.
func writingCommand(st *statement, b *binding) string {
	switch {
	case st.isUtility():
		return ddl.CommandWords(st.Node)
	case b.writes():
		return strings.Fields(commandOf(b.Statement))[0]
	case b.RowLock.Mode != 0:
		return selectTag + " " + b.RowLock.String()
	}
	return ""
}

func (b *binding) writes() bool {
	return slices.ContainsFunc(b.lookups, func(l lookup) bool { return l.mode == storage.RowExclusive })
}

func (c *call) runStatement(st *statement, b *binding) error {
	s, from := c.session, c.caller.parent.frame
	c.env.Params = nil // They are the caller's, and open would clear them.
	if err := s.open(c.portal, st, b); err != nil {
		return err
	}
	c.env.Context = c.outer.Context
	if st.isUtility() {
		c.env.Params = slices.Clone(c.args)
		err := s.runNestedUtility(c.portal)
		for more := c.portal.run != nil; more && err == nil; { // EXECUTE has only started its query.
			var batch *types.Batch
			batch, err = c.pull(types.BatchSize)
			more = batch != nil
		}
		return err
	}
	if err := s.checkQuery(b.Statement); err != nil {
		return err
	}
	if c.function.Volatility == expr.Volatile || !from.hasSnapshot() {
		s.takeSnapshot(&c.frame)
	} else {
		c.Catalog = s.Catalog()
		c.shareSnapshot(from)
	}
	return c.runQuery(st.returns)
}

// runQuery runs the portal's query with a plan for any arguments.
func (c *call) runQuery(returns bool) error {
	if err := c.env.Interrupted(); err != nil {
		return err
	}
	ready, err := c.session.planFor(c.binding, &c.frame)
	if err != nil {
		return err
	}
	c.env.Params = c.args
	defer func() { c.env.Params = nil }()
	run, err := ready.Start(&c.Context)
	if err != nil {
		return err
	}
	defer run.Close()
	single, wanted := returns && !c.function.Routine.ReturnsSet, types.BatchSize
	if single {
		wanted = 1
	}
	for {
		batch, err := run.Next(wanted)
		if err != nil || batch == nil {
			return err
		}
		if !returns {
			continue
		}
		if err := c.makeRoom(len(batch.Sel)); err != nil {
			return err
		}
		for i, column := range c.out {
			column.Append(batch.Columns[i], batch.Sel)
		}
		if single && !c.binding.writes() {
			return nil
		}
		returns, wanted = !single, types.BatchSize // What writes runs to its end.
	}
}

// runNestedUtility runs a function's statement that is no query. It may not change a table that a caller is using.
func (s *Session) runNestedUtility(p *portal) error {
	before, changes := s.Catalog(), s.tx.catalog.Savepoint()
	defer func(shared bool, source string) { s.tx.shared, s.source = shared, source }(s.tx.shared, s.source)
	s.tx.shared, s.source = true, p.statement.source
	if err := s.start(p); err != nil || p.caller.mayCommit { // Its own statements have been checked.
		return err
	}
	for _, oid := range s.tx.catalog.ChangedSince(changes) {
		var parent *catalog.Relation // that it has joined
		changed := before.Relation(oid)
		if now := s.Catalog().Relation(oid); now != nil && now.Index != nil {
			changed = before.Relation(now.Index.Table)
		} else if now != nil && now.Partition != nil && (changed == nil || changed.Partition == nil) {
			parent = before.Relation(now.Partition.Parent)
		}
		for _, table := range [...]*catalog.Relation{parent, changed} {
			if table != nil && table.Kind.HoldsRows() && p.caller.parent.uses(table) {
				return errInUse(strings.Replace(p.tag.Command, "TRUNCATE TABLE", "TRUNCATE", 1), table)
			}
		}
	}
	return nil
}

// uses reports whether a table may be in use by the caller's statement or by those that called it.
func (c *caller) uses(table *catalog.Relation) bool {
	reads := func(p *portal) bool {
		return slices.ContainsFunc(p.binding.lookups, func(l lookup) bool { return l.relation != nil && c.session.Catalog().Within(table, l.relation.OID) })
	}
	if slices.ContainsFunc(c.session.procedural.running.live(), func(r *nestedRows) bool { return r.run != nil && reads(r.portal) }) {
		return true
	}
	for ; c != nil; c = c.parent {
		if c.frame.triggers.Uses(table) || !c.interprets && !c.onlyFires() && (c.portal == nil || c.portal.binding == nil || reads(c.portal)) {
			return true
		}
	}
	return false
}

// functionBody returns the first statement of a function's body, from the cache if it can.
func (s *Session) functionBody(f *expr.Func) (*statement, error) {
	var buffer [256]byte
	key := append(append(buffer[:0], s.settings.PlanKey()...), 0, byte(fromCall))
	key = strconv.AppendUint(key, uint64(f.OID), 10)
	for _, t := range f.Args {
		key = append(append(key, ' '), t.Name...)
	}
	key = strconv.AppendUint(append(key, 0), uint64(f.Collation.OID), 10)
	st := s.database.statements.get(key)
	if st != nil && st.routine.Routine.Function == f.Routine.Function && slices.Equal(st.routine.Columns, f.Columns) && st.routine.Expected.Equal(f.Expected) {
		return st, nil
	}
	st, err := s.parseBody(f)
	if err == nil {
		s.database.statements.put(key, st)
	}
	return st, err
}

func (s *Session) parseBody(f *expr.Func) (first *statement, err error) {
	parsed, err := parser.Parse(f.Routine.Body)
	if err != nil {
		return nil, err
	}
	if len(parsed) == 0 {
		parsed = make([]parser.Statement, 1)
	}
	for _, one := range slices.Backward(parsed) {
		st := s.newStatement(one, f.Routine.Body, fromCall)
		st.routine, st.returns, st.next = f, first == nil && f.Result != types.Void, first
		if first = st; st.returns && st.isUtility() {
			return nil, binder.ErrNoResult(f)
		}
	}
	return first, nil
}

// functionCommands is the session as CREATE FUNCTION sees it.
type functionCommands struct{ *Session }

func (s functionCommands) SettingValue(stmt *pg_query.VariableSetStmt) (string, error) {
	return s.valueOf(stmt)
}

func (s functionCommands) CheckBody(f *catalog.Function) error {
	err := s.withSettings(f.Settings, func() error { return s.checkBody(f) })
	if err == nil {
		return nil
	}
	e := placeInBody(err, s.source, f.Body)
	if e.Position == 0 && f.Language == catalog.SQL {
		return e.WithContext(`SQL function "%s"`, f.Name)
	}
	return e
}

func (s functionCommands) checkBody(f *catalog.Function) error {
	if f.Language == catalog.PLpgSQL {
		return s.checkProcedural(f)
	}
	if f.IsPolymorphic() {
		_, err := parser.Parse(f.Body)
		return err
	}
	declared, err := binder.Declare(s.binderContext(&resolver{session: s.Session}), f)
	if err != nil {
		return err
	}
	st, err := s.parseBody(declared)
	for ; err == nil && st != nil; st = st.next {
		if st.query != nil {
			_, err = s.bind(st)
		}
	}
	return err
}

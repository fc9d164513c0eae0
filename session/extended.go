package session

import (
	"encoding/binary"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/charset"
)

// A prepared statement keeps the types that the client was told, whatever later happens to the catalog.
type prepared struct {
	*statement
	params  []*types.Type
	result  Result
	checked *binding // the last that was found to have those types

	listing *expr.PreparedStatement // nil if it has no name
}

// Parse prepares a statement. A parameter whose OID is 0 or missing has its type inferred.
func (s *Session) Parse(name, sql string, oids []types.OID) (err error) {
	defer s.leave(&err)
	if sql, err = s.enterText(sql); err != nil {
		return err
	}
	p := s.prepared[name]
	if name == "" {
		delete(s.prepared, name)
	} else if p != nil {
		return errPreparedExists(name)
	}
	if p == nil {
		p = &prepared{}
	}
	if err := s.prepare(p, sql, oids); err != nil {
		return err
	}
	if s.prepared[name] = p; name != "" {
		p.listing = &expr.PreparedStatement{Name: name, Text: sql, Made: s.received}
	}
	return nil
}

func (s *Session) prepare(p *prepared, sql string, oids []types.OID) (err error) {
	st, err := s.findStatement(sql, oids)
	if err != nil {
		return err
	}
	s.noticeLongNames(st.Statement)
	return s.prepareStatement(p, st)
}

func (s *Session) prepareStatement(p *prepared, st *statement) (err error) {
	if err := s.admit(st); err != nil {
		return err
	}
	*p = prepared{statement: st, params: st.declared}
	if st.query != nil {
		if p.checked, err = s.bind(st); err != nil {
			return err
		}
		p.params = p.checked.Params
	}
	if i := slices.Index(p.params, nil); i >= 0 {
		return pgerr.New(pgerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
	}
	p.result, err = s.describe(st, p.checked)
	return err
}

// findStatement returns the cached statement with this text and these parameter types, or parses it.
func (s *Session) findStatement(sql string, oids []types.OID) (*statement, error) {
	if len(sql) > maxCachedText {
		return s.parseStatement(sql, oids)
	}
	s.startKey(fromClient)
	s.key = append(append(s.key, sql...), 0)
	for _, oid := range oids {
		s.key = binary.BigEndian.AppendUint32(s.key, uint32(oid))
	}
	if st := s.database.statements.get(s.key); st != nil {
		return st, nil
	}
	st, err := s.parseStatement(sql, oids)
	if err == nil && st.worthCaching() {
		s.database.statements.put(s.key, st)
	}
	return st, err
}

func (s *Session) parseStatement(sql string, oids []types.OID) (*statement, error) {
	statements, err := parser.Parse(sql)
	if err != nil {
		return nil, err
	}
	if len(statements) > 1 {
		return nil, pgerr.New(pgerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
	}
	st := s.newStatement(append(statements, parser.Statement{})[0], sql, fromClient)
	st.declared = make([]*types.Type, len(oids))
	for i, oid := range oids {
		if oid == 0 || oid == types.Unknown.OID {
			continue
		}
		if st.declared[i] = s.Catalog().Type(oid); st.declared[i] == nil || st.declared[i].IO == nil {
			return nil, pgerr.Unsupported("a parameter of the type with OID %d", oid)
		}
	}
	return st, nil
}

// rebind returns a valid binding of a prepared statement, or nil if it has no query.
func (s *Session) rebind(p *prepared) (*binding, error) {
	if p.query == nil {
		return nil, nil
	}
	if p.planKey != s.settings.PlanKey() {
		if err := s.pinTypes(p); err != nil {
			return nil, err
		}
	}
	b, err := s.bind(p.statement)
	if err == nil && b != p.checked && !slices.EqualFunc(b.Params, p.params, sameType) {
		if err = s.pinTypes(p); err == nil {
			b, err = s.bind(p.statement)
		}
	}
	if err != nil || b == p.checked {
		return b, err
	}
	if p.query == p.Node && !sameColumns(b.Result, p.result.Columns) {
		return nil, errResultChanged()
	}
	p.checked, p.params = b, b.Params
	if p.query == p.Node {
		p.result.Columns = b.Result // with the newest versions of their types
	}
	return b, nil
}

// pinTypes moves p to the statement that has the session's plan key and declares all p's parameters.
func (s *Session) pinTypes(p *prepared) error {
	if p.listing != nil && p.listing.FromSQL { // Its source is not its own text, and it is not shared.
		p.statement = s.newStatement(p.Statement, p.source, fromClient)
		p.declared = p.params
		return nil
	}
	oids := make([]types.OID, len(p.params))
	for i, param := range p.params {
		oids[i] = param.OID
	}
	st, err := s.findStatement(p.source, oids)
	if err == nil {
		p.statement = st
	}
	return err
}

func (s *Session) findPrepared(name string) (*prepared, error) {
	p := s.prepared[name]
	switch {
	case p != nil:
		return p, nil
	case name == "":
		return nil, pgerr.New(pgerr.InvalidSQLStatementName, "unnamed prepared statement does not exist")
	}
	return nil, pgerr.New(pgerr.InvalidSQLStatementName, `prepared statement "%s" does not exist`, name)
}

// Bind is a Bind message. An argument is NULL, or has its text or binary form in Str.
type Bind struct {
	Portal, Statement string
	ArgumentFormats   Formats
	Arguments         []types.Value
	ResultFormats     Formats
}

func (m *Bind) check(p *prepared) error {
	switch {
	case len(m.ArgumentFormats) > 1 && len(m.ArgumentFormats) != len(m.Arguments):
		return pgerr.New(pgerr.ProtocolViolation, "bind message has %d parameter formats but %d parameters", len(m.ArgumentFormats), len(m.Arguments))
	case len(m.Arguments) != len(p.params):
		return pgerr.New(pgerr.ProtocolViolation, `bind message supplies %d parameters, but prepared statement "%s" requires %d`,
			len(m.Arguments), m.Statement, len(p.params))
	case len(m.ResultFormats) > 1 && p.result.HasRows && len(m.ResultFormats) != len(p.result.Columns):
		return pgerr.New(pgerr.ProtocolViolation, "bind message has %d result formats but query has %d columns", len(m.ResultFormats), len(p.result.Columns))
	}
	if err := m.ArgumentFormats.check(); err != nil {
		return err
	}
	return m.ResultFormats.check()
}

// Bind opens a portal. A SELECT takes its snapshot now, and anything else when it is executed.
func (s *Session) Bind(m *Bind) (err error) {
	stmt, err := s.findPrepared(m.Statement)
	if err != nil {
		return err
	}
	defer s.leave(&err)
	s.enter(stmt.source)
	s.redescribe(stmt)
	if err := m.check(stmt); err != nil {
		return err
	}
	if err := s.admit(stmt.statement); err != nil {
		return err
	}
	b, err := s.rebind(stmt)
	if err != nil {
		return err
	}
	p, err := s.claimPortal(m.Portal, stmt.statement)
	if err != nil {
		return err
	}
	if err := s.open(p, stmt.statement, b); err != nil {
		return err
	}
	p.prepared, p.result.Formats = *stmt, append(p.result.Formats, m.ResultFormats...)
	if err := m.readArguments(p, stmt.params, s.ClientEncoding()); err != nil || stmt.Node.GetSelectStmt() == nil || stmt.isUtility() {
		return err
	}
	return s.start(p)
}

func (m *Bind) readArguments(p *portal, params []*types.Type, encoding *charset.Charset) (err error) {
	for i, value := range m.Arguments {
		if value.Null {
			err = types.CheckNull(&p.style, params[i])
		} else {
			value, err = readArgument(&p.style, params[i], m.ArgumentFormats.Of(i), encoding, value.Str)
		}
		if err != nil && m.Portal == "" {
			return pgerr.From(err).WithContext("unnamed portal parameter $%d", i+1)
		} else if err != nil {
			return pgerr.From(err).WithContext(`portal "%s" parameter $%d`, m.Portal, i+1)
		}
		p.env.Params = append(p.env.Params, value)
	}
	return nil
}

// DescribeStatement returns the types of a prepared statement's parameters, and its result.
func (s *Session) DescribeStatement(name string) (params []*types.Type, result Result, err error) {
	p, err := s.findPrepared(name)
	if err != nil {
		return nil, result, err
	}
	if s.redescribe(p); !p.result.HasRows {
		return p.params, p.result, nil
	}
	defer s.leave(&err)
	s.enter(p.source)
	if err = s.checkNotFailed(p.statement); err == nil {
		_, err = s.rebind(p)
	}
	return p.params, p.result, err
}

// DescribePortal returns a portal's result.
func (s *Session) DescribePortal(name string) (Result, error) {
	p, err := s.findPortal(name)
	if err != nil {
		return Result{}, err
	}
	return p.result, nil
}

// Execute runs a portal. With a positive limit, it is suspended after that many rows.
func (s *Session) Execute(name string, limit int64) (suspended bool, err error) {
	p, err := s.findPortal(name)
	if err != nil {
		return false, err
	}
	defer s.leave(&err)
	st, earlier := p.statement, p.used
	s.enter(st.source)
	if earlier == (usage{}) {
		s.announce(st, st.source)
	}
	if err := s.resume(p, name); err != nil {
		return false, err
	}
	if name != "" && (p.run != nil || p.cursor.backlog != nil) {
		defer s.attend(p)()
	}
	p.Suspends = limit > 0
	tag, suspended, err := s.fetch(p, limit)
	s.tx.pipelined = s.tx.phase == implicit
	switch {
	case err != nil:
		s.ClosePortal(name)
	case suspended:
		p.used = earlier.with(s.received, limit)
	default:
		if s.watching() {
			s.account(st, st.source, earlier.with(s.received, tag.Rows))
		}
		s.client.Complete(tag)
	}
	return suspended, err
}

// resume readies a portal for Execute, after whatever the session has done since its last step.
func (s *Session) resume(p *portal, name string) (err error) {
	if err := s.admit(p.statement); err != nil {
		return err
	}
	switch {
	case p.stage == finished && !p.result.HasRows && p.statement.Node != nil, p.cursor != nil && p.cursor.failed:
		return errCannotRun(name)
	case p.stage != opened:
		p.env.Context = s.interrupter.ctx
		return nil
	case p.binding != nil && (p.statement.planKey != s.settings.PlanKey() || !s.isCurrent(p.binding)):
		if p.binding, err = s.rebind(&p.prepared); err != nil {
			return err
		}
	}
	s.refreshFrame(&p.frame)
	return s.start(p)
}

// CloseStatement forgets a prepared statement, if there is one.
func (s *Session) CloseStatement(name string) { delete(s.prepared, name) }

// Sync commits the implicit transaction.
func (s *Session) Sync() (err error) {
	if s.tx.phase != implicit {
		return nil
	}
	defer s.leave(&err)
	s.interrupter.begin() // Deferred checks may wait.
	return s.commit()
}

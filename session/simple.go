package session

import (
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// Query runs the statements of a simple Query message. Those outside a block share a transaction.
func (s *Session) Query(sql string) (err error) {
	defer s.leave(&err)
	if sql, err = s.enterText(sql); err != nil {
		return err
	}
	s.unnamed.close()
	delete(s.prepared, "")
	if len(sql) <= maxCachedText {
		if err := types.ValidateText(sql); err != nil {
			return err
		}
		if found, err := s.openCached(sql); err != nil {
			return err
		} else if found {
			s.noticeLongNames(s.unnamed.statement.Statement)
			s.announce(s.unnamed.statement, sql)
			return s.runSimple(sql, s.received, true)
		}
	}
	statements, err := parser.Parse(sql)
	if err != nil {
		return err
	}
	if len(statements) == 0 {
		statements = make([]parser.Statement, 1)
	}
	for i, parsed := range statements {
		s.beginStatement()
		s.noticeLongNames(parsed)
		s.tx.shared = s.tx.shared || len(statements) > 1
		st, began := s.newStatement(parsed, sql, noParameters), s.received
		if i > 0 {
			began = time.Now()
		}
		s.announce(st, st.Text)
		if err := s.openParsed(st, len(statements) == 1); err != nil {
			return err
		}
		if err := s.runSimple(st.Text, began, i == len(statements)-1); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) noticeLongNames(st parser.Statement) {
	for _, name := range st.LongNames {
		s.notice(pgerr.New(pgerr.NameTooLong, `identifier "%s" will be truncated to "%s"`, name, types.ClipName(name)))
	}
}

// runSimple runs the unnamed portal. The last statement commits before it is reported complete.
func (s *Session) runSimple(text string, began time.Time, last bool) error {
	p, st := s.unnamed, s.unnamed.statement
	if err := s.start(p); err != nil {
		return err
	}
	if p.stride != nil && p.stride.from.cursor.Binary {
		p.result.Formats = append(p.result.Formats, Binary)
	}
	if p.result.HasRows {
		s.client.Describe(&p.result)
	}
	tag, _, err := s.fetch(p, 0)
	if p.close(); err == nil && last && s.tx.phase == implicit {
		err = s.commit()
	}
	if err != nil {
		return err
	}
	if s.watching() {
		s.account(st, text, usage{time.Since(began), tag.Rows})
	}
	s.client.Complete(tag)
	return nil
}

// openCached opens the unnamed portal on a statement that differs from sql only in its plain values.
func (s *Session) openCached(sql string) (found bool, err error) {
	s.shape.Scan(sql)
	s.startKey(fromLiterals)
	s.key = append(s.key, s.shape.Key...)
	st := s.database.statements.get(s.key)
	if st != nil && !st.literals.matches(s.shape.Literals) {
		s.key = st.literals.appendFixed(s.key, s.shape.Literals)
		st = s.database.statements.get(s.key)
	}
	if st == nil || !st.literals.matches(s.shape.Literals) {
		return false, nil
	}
	if err := s.admit(st); err != nil {
		return false, err
	}
	var b *binding
	if st.query != nil {
		if b, err = s.revalidate(st); b == nil {
			return false, err
		}
	}
	p := s.unnamed
	if err := s.open(p, st, b); err != nil {
		return false, err
	}
	return b == nil || st.literals.fill(&p.env, b, s.shape.Literals), nil
}

// openParsed opens the unnamed portal on a new statement. One that is alone in its message is cached,
// under the key that openCached did not find.
func (s *Session) openParsed(st *statement, alone bool) (err error) {
	if err := s.admit(st); err != nil {
		return err
	}
	cache := alone && st.worthCaching()
	var b *binding
	if st.query != nil {
		if cache {
			st.style = fromLiterals
		}
		if b, err = s.bind(st); err != nil {
			return err
		}
	}
	p := s.unnamed
	if err := s.open(p, st, b); err != nil || !cache {
		return err
	}
	st.literals = literalMap{fixed: slices.Clone(s.shape.Literals)}
	if b != nil {
		for _, lifted := range b.Literals {
			p.env.Params = append(p.env.Params, lifted.Value)
		}
		st.literals.link(&p.style, b)
	}
	if b == nil || !b.Transient {
		s.database.statements.put(s.key, st)
	}
	return nil
}

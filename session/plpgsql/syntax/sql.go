package syntax

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
)

// SQL is a statement or an expression in a body.
type SQL struct {
	Text  string
	Names Names
	// Assignment is the whole statement, if this is the value of one.
	Assignment string
	Expression bool

	offset int // in the body
	parsed parser.Statement
}

const selectWord = "SELECT "

// Parse returns the statement, which for an expression is a SELECT of it.
func (s *SQL) Parse() (parser.Statement, error) {
	if s.parsed.Node != nil {
		return s.parsed, nil
	}
	statements, err := parser.Parse(s.Source())
	if err != nil {
		return s.parsed, err
	}
	if len(statements) != 1 {
		return s.parsed, pgerr.New(pgerr.SyntaxError, `syntax error at or near ";"`)
	}
	if sel := statements[0].Node.GetSelectStmt(); s.Expression && sel.GetIntoClause() != nil {
		return s.parsed, pgerr.New(pgerr.SyntaxError, `syntax error at or near "into"`)
	} else if s.Expression && sel.GetOp() != pg.SetOperation_SETOP_NONE {
		return s.parsed, pgerr.New(pgerr.SyntaxError, `syntax error at or near "%s"`, strings.ToLower(strings.TrimPrefix(sel.GetOp().String(), "SETOP_")))
	}
	s.parsed = statements[0]
	return s.parsed, nil
}

// Source is the text that the locations of the parsed statement point into.
func (s *SQL) Source() string {
	if s.Expression {
		return selectWord + s.Text
	}
	return s.Text
}

// Position turns the position of an error in Source into one in Text.
func (s *SQL) Position(inSource int) int {
	if s.Expression {
		return max(inSource-len(selectWord), 1)
	}
	return inSource
}

// check parses s if the body is being validated.
func (p *reader) check(s *SQL) *SQL {
	if !p.Validate || p.err != nil {
		return s
	}
	if _, err := s.Parse(); err != nil {
		e := pgerr.From(err)
		if e.Position > 0 {
			e.Position = s.offset + s.Position(e.Position)
		}
		p.fail(e)
	}
	return s
}

func (p *reader) expression(ends ...string) *SQL { return p.check(p.until(true, ends...)) }

// until reads up to one of some tokens, outside any brackets.
func (p *reader) until(expression bool, ends ...string) *SQL {
	what, start := "SQL statement", p.token.Start()
	if expression {
		what = "expression"
	}
	for depth := 0; p.err == nil && (depth > 0 || !p.at(ends...)); p.advance() {
		switch {
		case p.at("(", "["):
			depth++
		case p.at(")", "]"):
			if depth--; depth < 0 {
				p.failNear("mismatched parentheses")
			}
		case !p.atEnd() && !p.at(";"):
		case depth > 0:
			p.failNear("mismatched parentheses")
		default:
			p.failAt(p.token, pgerr.SyntaxError, `missing "%s" at end of SQL %s`, strings.ToUpper(ends[0]), strings.TrimPrefix(what, "SQL "))
		}
	}
	if p.token.Start() == start {
		p.failNear("missing " + what)
	}
	return &SQL{Text: p.since(start), Names: p.names, Expression: expression, offset: start}
}

// since returns the text from an offset to the last token that was read.
func (p *reader) since(start int) string {
	if p.err != nil {
		return ""
	}
	return p.source[start:p.previous.End()]
}

// query reads a statement, or EXECUTE with its USING.
func (p *reader) query(end string) Query {
	if !p.accept("execute") {
		return Query{SQL: p.check(p.until(false, end))}
	}
	q := Query{SQL: p.expression(end, "using"), Dynamic: true}
	if p.accept("using") {
		q.Using = p.expressions(end)
	}
	return q
}

func (p *reader) expressions(ends ...string) (list []*SQL) {
	for more := true; more; more = p.accept(",") {
		list = append(list, p.expression(append(ends, ",")...))
	}
	return list
}

// sqlStatement reads a statement that is not PL/pgSQL's own, and takes its INTO out.
func (p *reader) sqlStatement() Stmt {
	stmt := &Execute{Place: p.place("SQL statement")}
	first := p.token
	var intoStart, intoEnd, parentheses, blocks int
	for count, routine := 0, false; p.err == nil && (!p.at(";") || parentheses > 0 || blocks > 0); count++ {
		switch {
		case p.atEnd():
			p.failNear("unexpected end of function definition")
		case p.at("("):
			parentheses++
		case p.at(")"):
			parentheses = max(parentheses-1, 0)
		case first.Is("create") && count <= 3 && p.at("function", "procedure"):
			routine = true
		case routine && parentheses == 0 && (p.at("begin") || p.at("case") && blocks > 0):
			blocks++
		case routine && parentheses == 0 && p.at("end"):
			blocks = max(blocks-1, 0)
		case !p.at("into") || p.previous.Is("insert") || p.previous.Is("merge") || first.Is("import"):
		case stmt.Into != nil:
			p.failNear("INTO specified more than once")
		default:
			intoStart = p.advance().Start() - first.Start()
			stmt.Into = p.into(true)
			intoEnd = p.previous.End() - first.Start()
			continue
		}
		p.advance()
	}
	if text := p.since(first.Start()); p.err == nil {
		text = strings.TrimRight(text[:intoStart]+strings.Repeat(" ", intoEnd-intoStart)+text[intoEnd:], " \t\r\n")
		stmt.Query.SQL = p.check(&SQL{Text: text, Names: p.names, offset: first.Start()})
	}
	return stmt
}

func (p *reader) perform() Stmt {
	stmt := &Execute{Place: p.place("PERFORM"), Perform: true}
	s := p.until(false, ";")
	if p.err == nil {
		s.Text, s.offset = "SELECT"+s.Text[len("perform"):], s.offset+1
	}
	stmt.Query.SQL = p.check(s)
	return stmt
}

func (p *reader) execute() Stmt {
	stmt := &Execute{Place: p.place("EXECUTE")}
	p.advance()
	stmt.Query = Query{SQL: p.expression(";", "into", "using"), Dynamic: true}
	for {
		switch {
		case stmt.Into == nil && p.accept("into"):
			stmt.Into = p.into(true)
		case stmt.Query.Using == nil && p.accept("using"):
			stmt.Query.Using = p.expressions(";", "into")
		default:
			return stmt
		}
	}
}

const maxIntoTargets = 1024

// into reads what follows INTO.
func (p *reader) into(mayBeStrict bool) *Into {
	into := &Into{Strict: mayBeStrict && p.accept("strict")}
	for more := true; more && p.err == nil; more = p.accept(",") {
		start := p.token
		t := p.target()
		switch whole := t.IsRow() && t.Field == ""; {
		case len(into.Targets) == maxIntoTargets:
			p.failAt(start, pgerr.ProgramLimitExceeded, "too many INTO variables specified")
		case whole && into.Targets != nil:
			p.failAt(start, pgerr.SyntaxError, `"%s" is not a scalar variable`, t.Name)
		case whole && p.at(","):
			p.failAt(start, pgerr.SyntaxError, "record variable cannot be part of multiple-item INTO list")
		default:
			into.Targets, into.Whole = append(into.Targets, t), whole
		}
	}
	return into
}

// target reads the name of a variable that may be assigned, or of a field of one.
func (p *reader) target() Target {
	start := p.token
	v, fields := p.assignable()
	if len(fields) > 1 {
		p.failAt(start, pgerr.SyntaxError, `"%s" is not a known variable`, p.since(start.Start()))
	}
	return Target{v, strings.Join(fields, ".")}
}

func (p *reader) assignable() (*Variable, []string) {
	start := p.token
	v, fields := p.variable()
	if v.Constant {
		p.failAt(start, pgerr.ErrorInAssignment, `variable "%s" is declared CONSTANT`, v.Name)
	}
	return v, fields
}

// variable reads the name of a variable, and of the fields after it.
func (p *reader) variable() (*Variable, []string) {
	start := p.token
	parts := p.dottedName()
	v, fields := p.names.Find(parts)
	if v == nil {
		p.failAt(start, pgerr.SyntaxError, `"%s" is not a known variable`, strings.Join(parts, "."))
		return &Variable{}, nil
	}
	return v, fields
}

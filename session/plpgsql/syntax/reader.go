package syntax

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// The bounds of a body.
const (
	maxDepth     = 1000
	maxNameParts = 1000
)

// Header is what a body's meaning depends on, besides its text.
type Header struct {
	Name string
	// Params are $1 and on, and Specials the other variables that the body starts with. They get the
	// first slots, in that order.
	Params, Specials []*Variable

	ReturnsSet, ReturnsVoid, HasOutputs, Procedure bool

	Catalog Catalog
	// Validate has the embedded SQL parsed too.
	Validate bool
	// Shadowed, unless nil, is told of each variable that hides another. It may make that an error.
	Shadowed func(*pgerr.Error) error
}

// Catalog resolves the types of declarations.
type Catalog interface {
	Type(*pg.TypeName) (expr.Typed, error)
	// ColumnType is %TYPE of a relation's column. Its Typ is nil if there is no such column.
	ColumnType(relation []string, column string) (expr.Typed, error)
	// RowType is %ROWTYPE. It gives a Variable.Shape too.
	RowType(relation []string) (expr.Typed, *types.RecordShape, error)
	Collation(t *types.Type, name []string) (types.Collation, error)
}

// A reader keeps its first error, and from then on is at the end of the text.
type reader struct {
	*Header
	source  string
	program *Program
	names   Names
	depth   int
	err     error

	token    parser.Token
	previous parser.Token
	rest     parser.Tokens

	line, lineOffset int // the line that an offset is in
}

// Parse parses a body, which is valid UTF-8.
func Parse(source string, h *Header) (*Program, error) {
	p := &reader{Header: h, source: source, program: &Program{}, rest: parser.Tokenize(source), line: 1}
	p.enterScope(h.Name, blockScope)
	for i, v := range h.Params {
		number := "$" + strconv.Itoa(i+1)
		if v.Name == "" {
			v.Name = number
		} else if _, used := p.names.scope.names[v.Name]; used {
			return nil, pgerr.New(pgerr.InvalidFunctionDefinition, `parameter name "%s" used more than once`, v.Name)
		}
		p.alias(number, p.add(v))
	}
	for _, v := range h.Specials {
		p.add(v)
	}
	p.advance()
	p.options()
	p.program.Body = p.block(p.label())
	if p.accept(";"); !p.atEnd() {
		p.unexpected()
	}
	if p.err == nil {
		return p.program, nil
	}
	e := *pgerr.From(p.err)
	if p.Validate && e.Position > 0 {
		return nil, &e
	}
	return nil, e.WithContext(`compilation of PL/pgSQL function "%s" near line %d`, h.Name, p.line)
}

func (p *reader) options() {
	for p.accept("#") {
		switch {
		case p.accept("option"):
			p.expect("dump") // It asks for output that is not the client's.
		case p.accept("variable_conflict"):
			p.program.VariableConflict = p.oneOf("error", "use_variable", "use_column")
		default:
			p.expect("print_strict_params")
			p.program.PrintStrictParams = p.oneOf("on", "off")
		}
	}
}

func (p *reader) advance() parser.Token {
	if p.previous = p.token; p.err == nil {
		p.token = p.rest.Next()
	}
	return p.previous
}

func (p *reader) peek() parser.Token {
	ahead := p.rest
	return ahead.Next()
}

func (p *reader) atEnd() bool { return p.token.Text() == "" }

func (p *reader) at(words ...string) bool { return slices.ContainsFunc(words, p.token.Is) }

func (p *reader) accept(words ...string) bool {
	found := p.at(words...)
	if found {
		p.advance()
	}
	return found
}

func (p *reader) expect(words ...string) {
	for _, word := range words {
		p.oneOf(word)
	}
}

// oneOf reads one of some words, and returns it in lower case.
func (p *reader) oneOf(words ...string) string {
	if !p.accept(words...) {
		p.unexpected()
	}
	return strings.ToLower(p.previous.Text())
}

func (p *reader) fail(err error) {
	if p.err == nil && err != nil {
		p.place("")
		p.err, p.token, p.rest = err, parser.Token{}, parser.Tokenize("")
	}
}

func (p *reader) failAt(t parser.Token, code pgerr.Code, format string, args ...any) {
	p.fail(pgerr.New(code, format, args...).At(int32(t.Start())))
}

// failNear reports a syntax error at the current token.
func (p *reader) failNear(problem string) {
	if p.atEnd() {
		p.failAt(p.token, pgerr.SyntaxError, "%s at end of input", problem)
	} else {
		p.failAt(p.token, pgerr.SyntaxError, `%s at or near "%s"`, problem, p.token.Text())
	}
}

func (p *reader) unexpected() { p.failNear("syntax error") }

func isReserved(t parser.Token) bool {
	return slices.ContainsFunc([]string{
		"all", "begin", "by", "case", "declare", "else", "end", "execute", "for", "foreach", "from", "if", "in", "into",
		"loop", "not", "null", "or", "strict", "then", "to", "using", "when", "while",
	}, t.Is)
}

func (p *reader) atName() bool { return p.token.IsName() && !isReserved(p.token) }

func (p *reader) name() string {
	if !p.atName() {
		p.unexpected()
		return ""
	}
	return p.advance().Name()
}

func (p *reader) dottedName() []string {
	parts := []string{p.name()}
	for len(parts) < maxNameParts && p.at(".") && p.peek().IsName() {
		p.advance()
		parts = append(parts, p.advance().Name())
	}
	return parts
}

// peekVariable returns the variable whose name comes next, or nil.
func (p *reader) peekVariable() *Variable {
	if !p.atName() {
		return nil
	}
	ahead := *p
	v, _ := p.names.Find(ahead.dottedName())
	return v
}

// stringConstant reads a string constant and returns its value.
func (p *reader) stringConstant() string {
	if !p.token.IsString() {
		p.unexpected()
		return ""
	}
	t := p.advance()
	node, err := parser.ParseExpr(t.Text())
	if err != nil {
		p.failAt(t, pgerr.From(err).Code, "%s", pgerr.From(err).Message)
	}
	return node.GetAConst().GetSval().GetSval()
}

// place describes the statement that begins at the current token.
func (p *reader) place(kind string) Place {
	if start := p.token.Start(); start > p.lineOffset {
		p.line, p.lineOffset = p.line+strings.Count(p.source[p.lineOffset:start], "\n"), start
	}
	return Place{Line: p.line, Kind: kind}
}

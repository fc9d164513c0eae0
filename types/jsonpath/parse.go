package jsonpath

import (
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/json"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// Parse reads a path. Its patterns are not compiled until they are used.
func Parse(text string) (*Path, error) { return parse(text, false) }

// Canonical checks a path, with its patterns, and returns the text that is stored and shown for it.
func Canonical(text string) (string, error) {
	path, err := parse(text, true)
	if err != nil {
		return "", err
	}
	var w writer
	if path.strict {
		w.write("strict ")
	}
	if w.chain(path.root, true); len(w.buf) > maxLength {
		return "", errTooLong()
	}
	return string(w.buf), nil
}

// After its first error a parser sees only the end of the text.
type parser struct {
	lexer
	checksPatterns bool
	depth          int
	numbersSize    int // a short literal may stand for many digits
	builder        json.Builder
	err            error
}

func parse(text string, checksPatterns bool) (*Path, error) {
	if len(text) > maxLength {
		return nil, errTooLong()
	}
	p := parser{lexer: lexer{rest: text}, checksPatterns: checksPatterns}
	if p.skip(); p.kind == endToken && p.err == nil {
		return nil, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type jsonpath: "%s"`, text)
	}
	path := &Path{strict: p.accept("strict")}
	if !path.strict {
		p.accept("lax")
	}
	path.root = p.disjunction()
	if p.require(p.kind == endToken); p.err != nil {
		return nil, p.err
	}
	return path, place{}.check(path.root)
}

func (p *parser) fail(err error) {
	if p.err == nil && err != nil {
		p.err, p.lexer = err, lexer{}
	}
}

func (p *parser) require(ok bool) {
	if !ok && p.err == nil {
		p.fail(errSyntax("syntax error", p.near))
	}
}

// skip passes a token, and returns its text.
func (p *parser) skip() string {
	text := p.text
	p.fail(p.advance())
	return text
}

// at reports whether the token is that symbol or key word.
func (p *parser) at(text string) bool {
	if p.kind == wordToken {
		return hasAt(text, 0, "abcdefghijklmnopqrstuvwxyz") && isKeyWord(p.text, text)
	}
	return p.kind == symbolToken && p.text == text
}

func isKeyWord(word, keyWord string) bool {
	return len(word) == len(keyWord) && strings.EqualFold(word, keyWord)
}

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.skip()
	}
	return found
}

func (p *parser) expect(text string) { p.require(p.accept(text)) }

// operator finds the token among a range of operations.
func (p *parser) operator(from, to operation) (op operation, found bool) {
	for op = from; op <= to; op++ {
		if p.at(op.String()) {
			return op, true
		}
	}
	return 0, false
}

func (p *parser) predicate(n *node) *node {
	p.require(n.isPredicate())
	return n
}

func (p *parser) sequence(n *node) *node {
	p.require(!n.isPredicate())
	return n
}

func (p *parser) disjunction() *node { return p.connected(or, p.conjunction) }
func (p *parser) conjunction() *node { return p.connected(and, p.comparison) }

func (p *parser) connected(op operation, operand func() *node) *node {
	n := operand()
	for n.isPredicate() && p.accept(op.String()) {
		n = &node{op: op, left: n, right: p.predicate(operand())}
	}
	return n
}

func (p *parser) comparison() *node {
	if p.accept("!") {
		if p.accept("exists") {
			return &node{op: not, left: p.exists()}
		}
		return &node{op: not, left: p.condition()}
	}
	if p.accept("exists") {
		return p.exists()
	}
	n := p.sum()
	switch op, compares := p.operator(equal, greaterOrEqual); {
	case n.isPredicate():
	case compares:
		p.skip()
		return &node{op: op, left: n, right: p.sequence(p.sum())}
	case p.accept("starts"):
		p.expect("with")
		p.require(p.kind == stringToken || p.kind == variableToken)
		return &node{op: startsWith, left: n, right: p.primary()}
	case p.accept("like_regex"):
		return p.likeRegex(n)
	}
	return n
}

// condition reads a predicate in parentheses.
func (p *parser) condition() *node {
	defer p.descend()()
	if p.expect("("); p.err != nil {
		return &node{op: root}
	}
	n := p.predicate(p.disjunction())
	p.expect(")")
	return n
}

func (p *parser) exists() *node {
	p.expect("(")
	n := &node{op: exists, left: p.sequence(p.sum())}
	p.expect(")")
	return n
}

func (p *parser) quotedString() string {
	p.require(p.kind == stringToken)
	return p.skip()
}

func (p *parser) likeRegex(subject *node) *node {
	n := &node{op: likeRegex, left: subject, text: p.quotedString()}
	if p.accept("flag") {
		flags, err := canonicalFlags(p.quotedString())
		n.flags = flags
		p.fail(err)
	}
	if p.checksPatterns && p.err == nil {
		_, err := n.compilePattern()
		p.fail(err)
	}
	return n
}

func (p *parser) sum() *node     { return p.arithmetic(add, subtract, p.product) }
func (p *parser) product() *node { return p.arithmetic(multiply, modulo, p.signed) }

func (p *parser) arithmetic(from, to operation, operand func() *node) *node {
	for n := operand(); ; {
		op, found := p.operator(from, to)
		if !found || n.isPredicate() {
			return n
		}
		p.skip()
		n = &node{op: op, left: n, right: p.sequence(operand())}
	}
}

func (p *parser) signed() *node {
	defer p.descend()()
	op, found := p.operator(plus, minus)
	if !found {
		return p.accessors(p.primary())
	}
	p.skip()
	n := p.sequence(p.signed())
	if !n.isNumber() || n.next != nil {
		return &node{op: op, left: n}
	}
	if op == minus {
		return p.numberLiteral(n.value.Number().Neg())
	}
	return n
}

// descend counts a level of recursion. Canonical text may take several for a level of the tree.
func (p *parser) descend() (ascend func()) {
	if p.depth++; p.depth > 3*maxDepth {
		p.fail(errTooDeep())
	}
	return func() { p.depth-- }
}

func (p *parser) primary() *node {
	if op, found := p.operator(root, last); found {
		p.skip()
		return &node{op: op}
	}
	switch {
	case p.kind == stringToken:
		p.builder.AddString(p.skip())
		return p.builtLiteral()
	case p.kind == variableToken:
		return &node{op: variable, text: p.skip()}
	case p.kind == integerToken || p.kind == decimalToken:
		return p.numberLiteral(p.numeral())
	case p.accept("("):
		n := p.disjunction()
		if p.expect(")"); n.isPredicate() && p.accept("is") {
			p.expect("unknown")
			p.require(!p.atAccessor())
			return &node{op: isUnknown, left: n}
		}
		return n
	}
	p.require(p.kind == wordToken && (p.text == "null" || p.text == "true" || p.text == "false"))
	switch p.skip() {
	case "true":
		return &node{op: literal, value: json.True}
	case "false":
		return &node{op: literal, value: json.False}
	}
	return &node{op: literal, value: json.NullValue}
}

func (p *parser) numeral() numeric.Number {
	n, err := numeric.Parse(p.skip(), numeric.Bounds{})
	if p.fail(err); p.err != nil {
		return numeric.Number{}
	}
	// This is never more than the digits that are printed.
	if p.numbersSize += max(n.Size()-2*numeric.MaxScaledSize, n.Scale()); p.numbersSize > maxLength {
		p.fail(errTooLong())
	}
	return n
}

func (p *parser) numberLiteral(n numeric.Number) *node {
	p.builder.AddNumber(n)
	return p.builtLiteral()
}

func (p *parser) builtLiteral() *node {
	defer p.builder.Reset()
	built, err := p.builder.Finish()
	p.fail(err)
	return &node{op: literal, value: json.Binary(built)}
}

package tsearch

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
)

const operatorCharacters = "!&|()<"

// A term is a part of a query without its stop words, and the places that those took at each end.
// If nothing is left, both ends have the whole width.
type term struct {
	node          *Node
	before, after int
}

func joinTerms(op Op, distance int, left, right term) term {
	switch gap := left.after + distance + right.before; {
	case left.node == nil && right.node == nil:
		if op != Phrase {
			gap = max(left.before, right.before)
		}
		return term{nil, gap, gap}
	case op != Phrase && left.node == nil:
		return right
	case op != Phrase && right.node == nil:
		return left
	case op != Phrase:
		return term{node: Join(op, 0, left.node, right.node)}
	case left.node == nil:
		return term{right.node, gap, right.after}
	case right.node == nil:
		return term{left.node, left.before, gap}
	default:
		return term{Join(op, gap, left.node, right.node), left.before, right.after}
	}
}

// A queryParser reads the syntax of tsquery.
type queryParser struct {
	lexer
	expand func(operand Node) (*Node, error) // gives nil for a stop word
}

// ParseQuery reads the text form.
func ParseQuery(text string) (Query, error) {
	n, err := parseQuery(text, func(operand Node) (*Node, error) {
		if len(operand.Lexeme) > MaxLexeme {
			return nil, pgerr.New(pgerr.ProgramLimitExceeded, `word is too long in tsquery: "%s"`, text)
		}
		return &operand, nil
	})
	if err != nil {
		return "", err
	}
	return n.Query()
}

func parseQuery(text string, expand func(Node) (*Node, error)) (*Node, error) {
	p := queryParser{lexer{"tsquery", text, text}, expand}
	if !p.more() {
		return nil, nil
	}
	t, err := p.expression(0, 0)
	if err == nil && p.more() {
		err = p.errSyntax()
	}
	return t.node, err
}

// expression reads the operators whose priority is above a bound.
func (p *queryParser) expression(above, depth int) (term, error) {
	left, err := p.primary(depth)
	for err == nil && p.more() {
		before := p.rest
		op, distance := p.operator()
		if op.priority() <= above {
			p.rest = before
			break
		}
		if err = CheckDistance(distance); err == nil {
			var right term
			right, err = p.expression(op.priority(), depth+1)
			left = joinTerms(op, distance, left, right)
		}
	}
	return left, err
}

// operator returns Operand if there is none.
func (p *queryParser) operator() (_ Op, distance int) {
	switch {
	case p.take("&"):
		return And, 0
	case p.take("|"):
		return Or, 0
	case p.take("<->") && p.rest != "":
		return Phrase, 1
	case p.take("<"):
		if distance, found := p.number(); found && p.take(">") && p.rest != "" {
			return Phrase, distance
		}
	}
	return Operand, 0
}

func (p *queryParser) primary(depth int) (t term, err error) {
	switch {
	case depth > maxDepth:
		return t, errTooDeep()
	case !p.more():
		return t, pgerr.New(pgerr.SyntaxError, `no operand in tsquery: "%s"`, p.whole)
	case p.take("!"):
		t, err = p.primary(depth + 1)
		t.node = Negate(t.node)
		return t, err
	case p.take("("):
		if t, err = p.expression(0, depth+1); err == nil && !p.take(")") {
			err = p.errSyntax()
		}
		return t, err
	case strings.Contains(operatorCharacters+":", p.rest[:1]):
		return t, p.errSyntax()
	}
	var operand Node
	if operand.Lexeme, err = p.lexeme(operatorCharacters + ":"); err != nil {
		return t, err
	}
	for labelled := p.take(":"); labelled && p.rest != ""; p.rest = p.rest[1:] {
		if w, ok := WeightOf(p.rest[0]); ok {
			operand.Weights |= 1 << w
		} else if p.rest[0] == '*' {
			operand.Prefix = true
		} else {
			break
		}
	}
	t.node, err = p.expand(operand)
	return t, err
}

// ToQuery is to_tsquery.
func (a *Analyzer) ToQuery(text string) (*Node, error) {
	return parseQuery(text, func(operand Node) (*Node, error) { return a.chain(Phrase, operand) })
}

// PlainQuery is plainto_tsquery.
func (a *Analyzer) PlainQuery(text string) (*Node, error) { return a.chain(And, Node{Lexeme: text}) }

// PhraseQuery is phraseto_tsquery.
func (a *Analyzer) PhraseQuery(text string) (*Node, error) {
	return a.chain(Phrase, Node{Lexeme: text})
}

// chain joins the lexemes of an operand's text, each with its labels.
func (a *Analyzer) chain(op Op, operand Node) (chain *Node, _ error) {
	last := 0
	err := a.scan(operand.Lexeme, func(w word) {
		if w.lexeme != "" {
			leaf, distance := operand, 0
			if leaf.Lexeme = w.lexeme; op == Phrase {
				distance = w.place - last
			}
			chain, last = Join(op, distance, chain, &leaf), w.place
		}
	})
	return chain, err
}

// WebQuery is websearch_to_tsquery, whose syntax allows any text.
func (a *Analyzer) WebQuery(text string) (*Node, error) {
	var either, all *Node
	l := lexer{rest: text}
	more := func() bool {
		l.rest = strings.TrimLeftFunc(l.rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(operatorCharacters, r) })
		return l.rest != ""
	}
	for more() {
		negations := 0
		for ; more() && l.take("-"); negations++ {
		}
		n, err := a.PhraseQuery(l.webOperand())
		if err != nil {
			return nil, err
		}
		for range min(negations, maxDepth) {
			n = Negate(n)
		}
		if all = Join(And, 0, all, n); more() && l.takeOr() {
			either, all = Join(Or, 0, either, all), nil
		}
	}
	return Join(Or, 0, either, all), nil
}

func (l *lexer) webOperand() (operand string) {
	if l.take(`"`) {
		operand, l.rest, _ = strings.Cut(l.rest, `"`)
		return operand
	}
	end := len(l.rest)
	for i, r := range l.rest {
		if i > 0 && (unicode.IsSpace(r) || strings.ContainsRune(operatorCharacters+`:"`, r)) {
			end = i
			break
		}
	}
	operand, l.rest = l.rest[:end], l.rest[end:]
	return operand
}

// takeOr takes the word "or", unless it is the last.
func (l *lexer) takeOr() bool {
	if len(l.rest) < 3 || !strings.EqualFold(l.rest[:2], "or") {
		return false
	}
	next, size := utf8.DecodeRuneInString(l.rest[2:])
	if next == '-' || next == '_' || unicode.IsLetter(next) || unicode.IsDigit(next) || strings.TrimLeftFunc(l.rest[2+size:], unicode.IsSpace) == "" {
		return false
	}
	l.rest = l.rest[2:]
	return true
}

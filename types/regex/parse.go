package regex

import (
	"strings"
	"unicode/utf8"
)

// The limits of a pattern. Nesting and pieces bound the depth of every recursion.
const (
	maxPatternSize = 1 << 18
	maxNesting     = 1000
	maxPieces      = 1 << 16
	maxCount       = 255
)

type parser struct {
	Options
	rest   string
	fault  fault   // the first; rest is then empty
	groups []*node // by number from 1, and nil until closed
	looks  []*node // the inner before the outer
	depth  int
	pieces int
	inLook bool
}

func (p *parser) fail(f fault) {
	if p.rest = ""; p.fault == "" {
		p.fault = f
	}
}

func (p *parser) sees(token string) bool { return strings.HasPrefix(p.rest, token) }

func (p *parser) accept(token string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, token)
	return ok
}

func (p *parser) next() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) seesDigit() bool { return p.rest != "" && isDigit(rune(p.rest[0])) }

// spelled returns a bracket or a brace as the syntax writes it.
func (p *parser) spelled(token string) string {
	if p.syntax == basic {
		return `\` + token
	}
	return token
}

// skipBlanks passes over what the expanded syntax ignores.
func (p *parser) skipBlanks() {
	for p.expanded {
		if p.rest = strings.TrimLeftFunc(p.rest, isSpace); !p.accept("#") {
			return
		}
		_, p.rest, _ = strings.Cut(p.rest, "\n")
	}
}

func (p *parser) skipComments() {
	for p.skipBlanks(); p.syntax == advanced && p.accept("(?#"); p.skipBlanks() {
		_, p.rest, _ = strings.Cut(p.rest, ")")
	}
}

func (p *parser) pattern() *node {
	if p.syntax == literal {
		whole := &node{kind: sequence}
		for _, r := range p.rest {
			whole.add(p.character(r))
		}
		return whole
	}
	whole := p.alternatives()
	if p.rest != "" {
		p.fail(badParens)
	}
	return whole
}

func (p *parser) seesBar() bool { return p.syntax != basic && p.sees("|") }

func (p *parser) alternatives() *node {
	first := p.branch()
	if !p.seesBar() {
		return first
	}
	whole := &node{kind: alternation, traits: traits{prefer: longest}}
	for whole.add(first); p.accept("|"); {
		whole.add(p.branch())
	}
	return whole
}

func (p *parser) branch() *node {
	var b branch
	// In the basic syntax, ^ is special only at the start, and * is plain there and after that ^.
	for first := true; ; first = false {
		p.skipComments()
		if p.rest == "" || p.seesBar() || p.sees(p.spelled(")")) && (p.syntax != extended || p.depth > 0) {
			break
		}
		caret := first && p.sees("^")
		atom := p.constraint(first)
		if atom == nil {
			atom = p.quantified()
		}
		if p.skipComments(); p.syntax == basic && !caret && p.sees("*") {
			p.fail(badQuantifier)
		}
		if atom != nil {
			b.add(atom)
		}
	}
	if len(b.pieces) > 1 {
		if p.pieces += len(b.pieces); p.pieces > maxPieces {
			p.fail(tooComplex)
		}
	}
	return b.node()
}

// constraint reads an atom that matches no text, if one comes next.
func (p *parser) constraint(first bool) *node {
	var holds func(before, after side) bool
	switch {
	case (p.syntax != basic || first) && p.accept("^"):
		if holds = atStart; p.anchorAtNewline {
			holds = atLineStart
		}
	case p.seesEndAnchor() && p.accept("$"):
		if holds = atEnd; p.anchorAtNewline {
			holds = atLineEnd
		}
	case p.accept("[[:<:]]") || p.syntax == basic && p.accept(`\<`) || p.syntax == advanced && p.accept(`\m`):
		holds = atWordStart
	case p.accept("[[:>:]]") || p.syntax == basic && p.accept(`\>`) || p.syntax == advanced && p.accept(`\M`):
		holds = atWordEnd
	case p.syntax != advanced:
		return nil
	case p.accept(`\A`):
		holds = atStart
	case p.accept(`\Z`):
		holds = atEnd
	case p.accept(`\y`):
		holds = atWordEdge
	case p.accept(`\Y`):
		holds = offWordEdge
	default:
		return p.lookAround()
	}
	return &node{kind: constraint, holds: holds}
}

func (p *parser) seesEndAnchor() bool {
	if p.syntax != basic || !p.sees("$") {
		return p.sees("$")
	}
	ahead := parser{Options: p.Options, rest: p.rest[1:]}
	ahead.skipBlanks()
	return ahead.rest == "" || ahead.sees(`\)`)
}

func (p *parser) lookAround() *node {
	for _, opening := range []string{"(?=", "(?!", "(?<=", "(?<!"} {
		if !p.accept(opening) {
			continue
		}
		look, outer := &node{kind: lookAround, behind: opening[2] == '<', negated: strings.HasSuffix(opening, "!")}, p.inLook
		p.inLook = true
		look.subs, p.inLook = []*node{p.enclosed()}, outer
		look.number, p.looks = len(p.looks), append(p.looks, look)
		return look
	}
	return nil
}

// enclosed reads what follows an opening bracket.
func (p *parser) enclosed() *node {
	if p.depth++; p.depth > maxNesting {
		p.fail(tooComplex)
	}
	inner := p.alternatives()
	if p.depth--; !p.accept(p.spelled(")")) {
		p.fail(badParens)
	}
	return inner
}

// quantified reads an atom and any quantifier. It returns nil for one that is repeated no times.
func (p *parser) quantified() *node {
	bare := !p.sees(p.spelled("("))
	atom := p.atom()
	p.skipComments()
	least, most, prefer, ok := p.quantifier()
	switch {
	case !ok:
		return atom
	case most == 0:
		return nil
	case atom.kind == reference && bare:
		atom.min, atom.max, atom.prefer = least, most, prefer
		return atom
	}
	return repeat(atom, least, most, prefer)
}

func (p *parser) atom() *node {
	switch {
	case p.acceptBound() || p.syntax != basic && strings.IndexByte("*+?", p.rest[0]) >= 0:
		p.fail(badQuantifier)
	case p.syntax == advanced && p.accept("(?:"):
		return p.enclosed()
	case p.accept(p.spelled("(")):
		return p.group()
	case p.accept("["):
		return &node{set: p.brackets()}
	case p.accept("."):
		return &node{set: p.complement(&charSet{})}
	case p.accept(`\`):
		return p.escape()
	}
	return p.character(p.next())
}

func (p *parser) character(r rune) *node {
	return &node{set: &charSet{ranges: []charRange{{r, r}}, foldCase: p.foldCase, ctype: p.Ctype}}
}

func (p *parser) group() *node {
	if p.inLook {
		return p.enclosed()
	}
	p.groups = append(p.groups, nil)
	number := len(p.groups)
	group := &node{kind: capture, number: number, traits: traits{firstGroup: number, lastGroup: number}}
	group.add(p.enclosed())
	p.groups[number-1] = group
	return group
}

func (p *parser) reference(number int) *node {
	if p.inLook || number > len(p.groups) || p.groups[number-1] == nil {
		p.fail(badReference)
		return &node{kind: sequence}
	}
	return &node{kind: reference, number: number, subs: p.groups[number-1].subs, min: 1, max: 1, traits: traits{references: true}}
}

func (p *parser) quantifier() (least, most int, prefer preference, ok bool) {
	most, prefer = unbounded, longest
	switch {
	case p.accept("*"):
	case p.syntax != basic && p.accept("+"):
		least = 1
	case p.syntax != basic && p.accept("?"):
		most = 1
	case p.acceptBound():
		least, most, prefer = p.bound()
	default:
		return 0, 0, 0, false
	}
	if p.syntax == advanced && p.accept("?") && prefer == longest {
		prefer = shortest
	}
	return least, most, prefer, true
}

// acceptBound reads the opening of a bound. A bare brace is one only before a digit.
func (p *parser) acceptBound() bool {
	start := p.rest
	if !p.accept(p.spelled("{")) {
		return false
	}
	if p.skipBlanks(); p.syntax == basic || p.seesDigit() {
		return true
	}
	p.rest = start
	return false
}

func (p *parser) bound() (least, most int, prefer preference) {
	least = p.count()
	if most = least; p.accept(",") {
		most, prefer = unbounded, longest
		if p.skipBlanks(); p.seesDigit() {
			most = p.count()
		}
	}
	switch {
	case p.rest == "":
		p.fail(badBraces)
	case least > most || !p.accept(p.spelled("}")):
		p.fail(badCount)
	}
	return least, most, prefer
}

func (p *parser) count() (n int) {
	for p.seesDigit() {
		n = 10*n + int(p.next()-'0')
		if p.skipBlanks(); n > maxCount && p.rest != "" {
			p.fail(badCount)
		}
	}
	return n
}

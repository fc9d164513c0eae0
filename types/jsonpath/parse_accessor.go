package jsonpath

import (
	"math"

	"github.com/pgcalf/pgcalf/pgerr"
)

func (p *parser) atAccessor() bool { return p.at(".") || p.at("[") || p.at("?") }

// accessors adds those that follow to head, which may have some from inside parentheses.
func (p *parser) accessors(head *node) *node {
	for tail, length := head, 0; p.atAccessor(); tail, length = tail.next, length+1 {
		if length > maxDepth {
			p.fail(errTooDeep())
		} else if tail.next == nil {
			tail.next = p.accessor()
		}
	}
	return head
}

func (p *parser) accessor() *node {
	switch {
	case p.accept("?"):
		return &node{op: filter, left: p.condition()}
	case p.accept("["):
		return p.subscripts()
	}
	switch p.expect("."); {
	case p.accept("*"):
		return &node{op: anyMember}
	case p.accept("**"):
		return p.levels()
	}
	p.require(p.kind == wordToken || p.kind == stringToken)
	method, isMethod := p.operator(typeMethod, datetimeMethod)
	if key := p.skip(); !isMethod || !p.accept("(") {
		return &node{op: member, text: key}
	}
	n := &node{op: method}
	if method == datetimeMethod && p.kind == stringToken {
		n.left = p.primary()
	}
	p.expect(")")
	return n
}

func (p *parser) subscripts() *node {
	n := &node{op: anyElement}
	for more := !p.accept("*"); more; more = p.accept(",") {
		s := subscript{from: p.sequence(p.sum())}
		if p.accept("to") {
			s.to = p.sequence(p.sum())
		}
		n.op, n.subscripts = elements, append(n.subscripts, s)
	}
	p.expect("]")
	return n
}

func (p *parser) levels() *node {
	n := &node{op: descendants, to: lastLevel}
	if p.accept("{") {
		n.from = p.level()
		if n.to = n.from; p.accept("to") {
			n.to = p.level()
		}
		p.expect("}")
	}
	return n
}

func (p *parser) level() int {
	if p.accept("last") {
		return lastLevel
	}
	p.require(p.kind == integerToken)
	text := p.text
	level, fits := p.numeral().Int64()
	if !fits || level > math.MaxInt32 {
		p.fail(pgerr.New(pgerr.NumericValueOutOfRange, `value "%s" is out of range for type integer`, text))
	}
	return int(level)
}

// place is where a node is in its tree.
type place struct {
	depth                 int
	inFilter, inSubscript bool
}

// check sees that a tree is not too deep, and has @ and LAST only where they mean something.
func (at place) check(n *node) error {
	switch at.depth++; {
	case n == nil:
		return nil
	case at.depth > maxDepth:
		return errTooDeep()
	case n.op == current && !at.inFilter:
		return pgerr.New(pgerr.SyntaxError, "@ is not allowed in root expressions")
	case n.op == last && !at.inSubscript:
		return pgerr.New(pgerr.SyntaxError, "LAST is allowed only in array subscripts")
	}
	inside := place{at.depth, at.inFilter || n.op == filter, at.inSubscript || n.op == elements}
	if err := inside.checkBoth(n.left, n.right); err != nil {
		return err
	}
	for _, s := range n.subscripts {
		if err := inside.checkBoth(s.from, s.to); err != nil {
			return err
		}
	}
	return at.check(n.next)
}

func (at place) checkBoth(a, b *node) error {
	if err := at.check(a); err != nil {
		return err
	}
	return at.check(b)
}

package jsonpath

import (
	"errors"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/json"
	"github.com/pgcalf/pgcalf/types/regex"
)

// Truth is the result of a predicate. Truths are in the order that makes AND the least of two, and OR the greatest.
type Truth uint8

// The truths.
const (
	False Truth = iota
	Unknown
	True
)

func truthOf(b bool) Truth {
	if b {
		return True
	}
	return False
}

func (t Truth) value() json.Binary { return [...]json.Binary{json.False, json.NullValue, json.True}[t] }

// test evaluates a predicate, without the accessors that follow it. It never gives a fault.
func (p *Path) test(n *node, it Item) (result Truth, err error) {
	switch err = p.enter(); {
	case err != nil:
	case n.op == exists:
		result, err = p.probe(n.left, it)
	case equal <= n.op && n.op <= likeRegex:
		result, err = p.testPairs(n, it)
	default:
		result, err = p.connect(n, it)
	}
	if p.depth--; errors.Is(err, errFault) {
		return Unknown, nil
	}
	return result, err
}

func (p *Path) connect(n *node, it Item) (Truth, error) {
	left, err := p.test(n.left, it)
	switch {
	case err != nil, n.op == and && left == False, n.op == or && left == True:
		return left, err
	case n.op == not:
		return True - left, nil
	case n.op == isUnknown:
		return truthOf(left == Unknown), nil
	}
	right, err := p.test(n.right, it)
	if n.op == and {
		return min(left, right), err
	}
	return max(left, right), err
}

// testPairs tries each item of one operand with each of the other. In lax mode a true pair settles
// the result, and in strict mode an unknown one.
func (p *Path) testPairs(n *node, it Item) (Truth, error) {
	defer p.release(p.mark())
	lefts, err := p.collect(n.left, it, true)
	rights := []Item{{}}
	if err == nil && n.right != nil {
		rights, err = p.collect(n.right, it, n.op != startsWith)
	}
	if err != nil {
		return Unknown, err
	}
	result, decisive := False, True
	if p.strict {
		decisive = Unknown
	}
	for _, left := range lefts {
		for _, right := range rights {
			pair, err := p.testPair(n, left, right)
			if err != nil || pair == decisive {
				return pair, err
			}
			result = max(result, pair)
		}
	}
	return result, nil
}

func (p *Path) testPair(n *node, left, right Item) (Truth, error) {
	if err := p.spend(min(len(left.Value), len(right.Value))); err != nil {
		return Unknown, err
	}
	switch {
	case n.op < startsWith:
		return p.compare(n.op, left, right)
	case n.op == likeRegex && left.is(json.String):
		return p.matches(n, left.Value.Str())
	case left.is(json.String) && right.is(json.String):
		return truthOf(strings.HasPrefix(left.Value.Str(), right.Value.Str())), nil
	}
	return Unknown, nil
}

func (p *Path) compare(op operation, a, b Item) (_ Truth, err error) {
	order := 0
	switch kind := a.Value.Kind(); {
	case a.is(json.Null) != b.is(json.Null):
		return truthOf(op == notEqual), nil
	case a.form.family() != b.form.family() || kind != b.Value.Kind() || !kind.IsScalar():
		return Unknown, nil
	case a.form != noMoment:
		order, err = p.compareMoments(a, b)
	default:
		order = json.Compare(a.Value, b.Value)
	}
	switch {
	case order < 0:
		return truthOf(op == notEqual || op == less || op == lessOrEqual), err
	case order > 0:
		return truthOf(op == notEqual || op == greater || op == greaterOrEqual), err
	}
	return truthOf(op == equal || op == lessOrEqual || op == greaterOrEqual), err
}

func (p *Path) matches(n *node, subject string) (_ Truth, err error) {
	const maxKeptRegexps = 32
	re := n.regexp
	if re == nil {
		if re, err = n.compilePattern(); err == nil {
			err = p.Interrupter.Interrupted()
		}
		if err != nil {
			return Unknown, err
		}
		if p.keptRegexps == 0 || p.keptRegexps < maxKeptRegexps && !re.Large() {
			n.regexp = re
			p.keptRegexps++
		}
	}
	found, err := re.Test(p.Interrupter, subject)
	return truthOf(found), err
}

func canonicalFlags(written string) (flags string, err error) {
	const known = "ismxq"
	if unknown := strings.TrimLeft(written, known); unknown != "" {
		return "", pgerr.New(pgerr.SyntaxError, "invalid input syntax for type jsonpath").
			WithDetail(`Unrecognized flag character "%c" in LIKE_REGEX predicate.`, []rune(unknown)[0])
	}
	for _, flag := range known {
		if strings.ContainsRune(written, flag) {
			flags += string(flag)
		}
	}
	return flags, nil
}

// compilePattern puts XQuery's flags in PostgreSQL's terms.
func (n *node) compilePattern() (*regex.Regexp, error) {
	var options regex.Options
	has := func(flag string) bool { return strings.Contains(n.flags, flag) }
	if has("i") {
		options.Set('i')
	}
	switch {
	case has("q"):
		options.Set('q')
	case has("x"):
		return nil, pgerr.New(pgerr.FeatureNotSupported, `XQuery "x" flag (expanded regular expressions) is not implemented`)
	case has("s") && has("m"):
		options.Set('w')
	case has("m"):
		options.Set('n')
	case !has("s"):
		options.Set('p')
	}
	return regex.Compile(n.text, options)
}

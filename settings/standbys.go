package settings

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Standbys is synchronous_standby_names.
type Standbys struct {
	Count  int
	Quorum bool // any Count of them will do, not only the first
	Names  []string
}

// Priority is the place from 1 of the first name that matches a standby's, or 0. In a quorum all have the first.
func (s *Standbys) Priority(application string) int {
	if s == nil {
		return 0
	}
	place := 1 + slices.IndexFunc(s.Names, func(name string) bool { return name == "*" || strings.EqualFold(name, application) })
	if s.Quorum {
		return min(place, 1)
	}
	return place
}

func assignStandbys(v *Values, value string) (string, error) {
	if v.Replication.SynchronousStandbys = nil; value == "" {
		return value, nil
	}
	p := standbyParser{rest: value}
	p.advance()
	list, ok := p.standbys()
	switch invalid := errInvalidValue("synchronous_standby_names", value); {
	case !ok && p.token == "":
		invalid.Code = pgerr.SyntaxError
		return "", invalid.WithDetail("syntax error at end of input")
	case !ok:
		invalid.Code = pgerr.SyntaxError
		return "", invalid.WithDetail(`syntax error at or near "%s"`, p.token)
	case list.Count <= 0:
		return "", pgerr.New(pgerr.InvalidParameterValue, "number of synchronous standbys (%d) must be greater than zero", list.Count)
	}
	v.Replication.SynchronousStandbys = list
	return value, nil
}

// A standbyParser reads "[[FIRST | ANY] count] (name, ...)", or only the names.
type standbyParser struct {
	token, rest string // the token is as it was written, and "" at the end
}

func (p *standbyParser) advance() {
	s := strings.TrimSpace(p.rest)
	n := min(len(s), 1)
	switch {
	case s == "":
	case s[0] == '"':
		if _, rest, ok := cutIdentifier(s); ok {
			n = len(s) - len(rest)
		}
	case isDigit(s[0]):
		for n < len(s) && isDigit(s[n]) {
			n++
		}
	case isSimpleIdentifier(s[:1]):
		for n < len(s) && (isDigit(s[n]) || s[n] == '$' || isSimpleIdentifier(s[n:n+1])) {
			n++
		}
	}
	p.token, p.rest = s[:n], s[n:]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (p *standbyParser) accept(token string) bool {
	found := strings.EqualFold(p.token, token)
	if found {
		p.advance()
	}
	return found
}

func (p *standbyParser) standbys() (_ *Standbys, ok bool) {
	list := &Standbys{Count: 1, Quorum: p.accept("any")}
	counted := list.Quorum || p.accept("first") || p.token != "" && isDigit(p.token[0]) && strings.HasPrefix(strings.TrimSpace(p.rest), "(")
	if counted {
		count, err := strconv.ParseInt(p.token, 10, 32)
		if err != nil {
			return nil, false
		}
		list.Count = int(count)
		if p.advance(); !p.accept("(") {
			return nil, false
		}
	}
	for more := true; more; more = p.accept(",") {
		name, ok := p.name()
		if !ok {
			return nil, false
		}
		list.Names = append(list.Names, name)
	}
	return list, (!counted || p.accept(")")) && p.token == ""
}

func (p *standbyParser) name() (name string, ok bool) {
	switch name = p.token; {
	case name == "" || strings.EqualFold(name, "any") || strings.EqualFold(name, "first"):
		return "", false
	case name[0] == '"':
		name, _, ok = cutIdentifier(name)
	default:
		ok = name == "*" || isDigit(name[0]) || isSimpleIdentifier(name)
	}
	if ok {
		p.advance()
	}
	return name, ok
}

package parser

import "github.com/pgcalf/pgcalf/pgerr"

const (
	// maxDepth bounds the nesting of a statement, where each operator, join and set operation is a
	// level. The C parser walks its tree by recursion; this much fits in a thread's stack of 1 MB.
	maxDepth = 2000
	// groupDepth is the levels that a bracket or a CASE counts for: a subquery is several nodes deep.
	groupDepth = 4
	// maxTokens bounds the memory of parsing, which takes a few hundred bytes for each token.
	maxTokens = 8_000_000
)

func errTooDeep() *pgerr.Error {
	return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").
		WithDetail("A statement may chain at most %d operators, joins and set operations, or nest %d brackets.", maxDepth, maxDepth/groupDepth)
}

// A group is the text between two brackets, or CASE and END: a flat list of items, each of which is
// a chain of operators over smaller groups.
type group struct {
	isCase  bool
	joins   int // joins and set operations, which chain across items
	deepest int // of the finished items

	operators int // of the current item
	inner     int // its deepest group
	betweens  int // its BETWEENs that still wait for their AND
}

func (g *group) depth() int { return g.joins + max(g.deepest, g.operators+g.inner) }

func (g *group) endItem() {
	*g = group{isCase: g.isCase, joins: g.joins, deepest: max(g.deepest, g.operators+g.inner)}
}

// A gauge estimates the depth of a statement's tree from its tokens. The tree is never deeper than
// a small multiple of the estimate.
type gauge struct {
	group
	outer []group
}

func checkDepth(sql string) error {
	var g gauge
	var previous token
	s, tokens := scanner{sql: sql}, 0
	for t := s.next(); t.kind != endOfText; previous, t = t, s.next() {
		if tokens++; tokens > maxTokens {
			return pgerr.New(pgerr.ProgramLimitExceeded, "query has more than %d tokens", maxTokens).
				WithHint("Send the statements separately, or load the rows with COPY.")
		}
		switch {
		case t.kind == number:
			if err := s.checkJunk(previous, t); err != nil {
				return err
			}
		case t.kind == operator:
			g.operators++
		case t.kind == punctuation:
			g.punctuation(t.text[0])
		case t.kind == word && !previous.is("."): // after a dot, any keyword is a name
			g.keyword(t.text)
		}
		if len(g.outer)*groupDepth+g.depth() > maxDepth {
			return errTooDeep()
		}
	}
	return nil
}

func (g *gauge) punctuation(c byte) {
	switch c {
	case '(', '[':
		g.open(false)
	case ')', ']':
		g.closeCases()
		g.close()
	case ',':
		g.endItem()
	case ';':
		if g.closeCases(); len(g.outer) == 0 {
			g.group = group{}
		}
	}
}

func (g *gauge) keyword(text string) {
	var folded [len("intersect")]byte
	if len(text) > len(folded) {
		return
	}
	for i := range len(text) {
		folded[i] = text[i] | 0x20
	}
	switch string(folded[:len(text)]) {
	case "join", "union", "intersect", "except":
		g.joins++
	case "between":
		g.betweens++
		g.operators++
	case "not", "is", "isnull", "notnull", "in", "like", "ilike", "similar", "collate", "at", "operator":
		g.operators++
	case "and":
		if g.betweens == 0 {
			g.endItem()
		} else {
			g.betweens--
		}
	case "or", "when":
		g.endItem()
	case "case":
		g.open(true)
	case "end":
		if g.isCase {
			g.close()
		}
	}
}

func (g *gauge) open(isCase bool) {
	g.outer = append(g.outer, g.group)
	g.group = group{isCase: isCase}
}

func (g *gauge) close() {
	if last := len(g.outer) - 1; last >= 0 {
		closed := g.group
		g.group, g.outer = g.outer[last], g.outer[:last]
		if closed.isCase { // If it has joins, CASE was a column's label and they chain on outside.
			g.joins, closed.joins = g.joins+closed.joins, 0
		}
		g.inner = max(g.inner, closed.depth()+groupDepth)
	}
}

// closeCases ends the groups of a CASE that was only a column's label.
func (g *gauge) closeCases() {
	for g.isCase {
		g.close()
	}
}

package gin

import (
	"github.com/pgcalf/pgcalf/types/tsearch"
)

// lexemes is tsvector_ops. An item is a lexeme.
type lexemes struct{ item []byte }

func (c *lexemes) Items(value string, add func([]byte)) {
	for lexeme := range tsearch.Vector(value).All {
		c.item = append(c.item[:0], lexeme...)
		add(c.item)
	}
}

func (*lexemes) Answers(operator string) bool { return operator == "@@" || operator == "@@@" }

func (*lexemes) Search(_, operand string) Query {
	root := tsearch.Query(operand).Tree()
	if root == nil {
		return anyOf(nil)
	} else if root = root.Positive(); root == nil {
		return Query{Kind: Everything}
	}
	return lexemeQuery(root, 0)
}

// lexemeQuery gives up on a deep query, since a scan tries each level of intersections several times.
func lexemeQuery(n *tsearch.Node, depth int) Query {
	const deepest = 6
	switch {
	case n.Op == tsearch.Operand && n.Prefix:
		return Query{Kind: Prefixed, Item: n.Lexeme}
	case n.Op == tsearch.Operand:
		return Query{Kind: Having, Item: n.Lexeme}
	case depth == deepest:
		return Query{Kind: Everything}
	case n.Op == tsearch.Or:
		return anyOf(appendAlike(nil, n, depth))
	}
	return allOf(appendAlike(nil, n, depth))
}

// appendAlike appends the parts of a chain of operators that are all Or, or of which none is.
func appendAlike(parts []Query, n *tsearch.Node, depth int) []Query {
	for _, arg := range n.Args {
		if arg.Op != tsearch.Operand && (arg.Op == tsearch.Or) == (n.Op == tsearch.Or) {
			parts = appendAlike(parts, arg, depth)
		} else {
			parts = append(parts, lexemeQuery(arg, depth+1))
		}
	}
	return parts
}

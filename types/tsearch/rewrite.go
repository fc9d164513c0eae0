package tsearch

import (
	"cmp"
	"slices"
	"strings"
)

func compareNodes(a, b *Node) int {
	switch {
	case a.Op != b.Op || len(a.Args) != len(b.Args):
		return cmp.Or(cmp.Compare(b.Op, a.Op), len(b.Args)-len(a.Args))
	case a.Op == Operand:
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), strings.Compare(a.Lexeme, b.Lexeme))
	}
	return cmp.Or(slices.CompareFunc(a.Args, b.Args, compareNodes), b.Distance-a.Distance)
}

func (n *Node) commutes() bool { return n.Op == And || n.Op == Or }

// flattened returns a copy in which each chain of And or of Or is one node, with sorted arguments.
func (n *Node) flattened() *Node {
	flat := *n
	flat.Args = n.appendFlattened(nil)
	if flat.commutes() {
		slices.SortStableFunc(flat.Args, compareNodes)
	}
	return &flat
}

func (n *Node) appendFlattened(args []*Node) []*Node {
	for _, arg := range n.Args {
		if arg.Op == n.Op && n.commutes() {
			args = arg.appendFlattened(args)
		} else {
			args = append(args, arg.flattened())
		}
	}
	return args
}

// sorted returns a copy in which the arguments of And and Or are in order.
func (n *Node) sorted() *Node {
	copied := *n
	copied.Args = nil
	for _, arg := range n.Args {
		copied.Args = append(copied.Args, arg.sorted())
	}
	if n.commutes() {
		slices.SortStableFunc(copied.Args, compareNodes)
	}
	return &copied
}

// paired returns a copy whose operators are binary again.
func (n *Node) paired() *Node {
	pair := *n
	pair.Args = make([]*Node, len(n.Args))
	for i, arg := range n.Args {
		pair.Args[i] = arg.paired()
	}
	for args := pair.Args; len(args) > 2; pair.Args = args {
		args[0], args[1] = Join(n.Op, 0, args[1], args[0]), args[len(args)-1]
		args = args[:len(args)-1]
	}
	return &pair
}

// Rewrite is ts_rewrite, for each pair of a target and its substitute in turn.
func Rewrite(q Query, rules [][2]Query, interrupted func() error) (Query, error) {
	root := q.Tree()
	if root != nil {
		root = root.flattened()
	}
	for i, rule := range rules {
		target := rule[0].Tree()
		if root == nil || target == nil {
			continue
		}
		if i > 0 {
			root = root.flattened()
		}
		root = root.replace(target.flattened(), rule[1].Tree())
		if _, err := root.Query(); err != nil { // Each rule may multiply the size.
			return "", err
		}
		if err := interrupted(); err != nil {
			return "", err
		}
	}
	if root != nil {
		root = root.paired()
	}
	return root.Query()
}

// replace changes a flattened tree in place. It does not look inside a substitute.
func (n *Node) replace(target, substitute *Node) *Node {
	if compareNodes(n, target) == 0 {
		return substitute
	}
	if n.Op == Operand {
		return n
	}
	var added *Node
	if others, ok := n.without(target); ok {
		if n.Args = others; substitute != nil {
			added = substitute.sorted()
			n.Args = append(n.Args, added)
			slices.SortStableFunc(n.Args, compareNodes)
		}
	}
	for i, arg := range n.Args {
		if arg != added {
			n.Args[i] = arg.replace(target, substitute)
		}
	}
	switch n.Args = slices.DeleteFunc(n.Args, func(arg *Node) bool { return arg == nil }); {
	case len(n.Args) == 0:
		return nil
	case len(n.Args) == 1 && n.Op != Not:
		return n.Args[0]
	}
	return n
}

// without returns the other arguments of an operator that has all those of part.
func (n *Node) without(part *Node) (others []*Node, ok bool) {
	if n.Op != part.Op || !n.commutes() {
		return nil, false
	}
	wanted := part.Args
	for _, arg := range n.Args {
		if len(wanted) > 0 && compareNodes(arg, wanted[0]) == 0 {
			wanted = wanted[1:]
		} else {
			others = append(others, arg)
		}
	}
	return others, len(wanted) == 0
}

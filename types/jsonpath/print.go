package jsonpath

import (
	"strconv"

	"github.com/pgcalf/pgcalf/types/json"
)

type writer struct{ buf []byte }

func (w *writer) write(texts ...string) {
	for _, text := range texts {
		w.buf = append(w.buf, text...)
	}
}

func (w *writer) quote(before, text string) {
	w.buf = json.AppendQuoted(append(w.buf, before...), text)
}

// priority is higher for what binds more tightly.
func (op operation) priority() int {
	switch {
	case op <= and:
		return int(op)
	case op <= startsWith:
		return 2
	case op == add, op == subtract:
		return 3
	case multiply <= op && op <= modulo:
		return 4
	case op == plus, op == minus:
		return 5
	}
	return 6
}

// chain writes a node and its accessors. An operator is put in parentheses if asked.
// PostgreSQL omits those of !, IS UNKNOWN and EXISTS before an accessor, and cannot read the result.
func (w *writer) chain(n *node, enclose bool) {
	isOperator := n.op <= likeRegex || add <= n.op && n.op <= minus
	if enclose && isOperator || n.next != nil && (n.op <= minus || n.isNumber()) {
		w.write("(")
		w.node(n)
		w.write(")")
	} else {
		w.node(n)
	}
	for n = n.next; n != nil; n = n.next {
		w.node(n)
	}
}

func (w *writer) operand(of, n *node) { w.chain(n, n.op.priority() <= of.op.priority()) }

func (w *writer) between(before string, n *node, after string) {
	if w.write(before); n != nil {
		w.chain(n, false)
	}
	w.write(after)
}

func (w *writer) node(n *node) {
	switch n.op {
	case literal:
		w.buf = n.value.AppendText(w.buf)
	case variable:
		w.quote("$", n.text)
	case member:
		w.quote(".", n.text)
	case root, current, last, anyMember, anyElement:
		w.write(n.op.String())
	case plus, minus:
		w.write(n.op.String())
		w.operand(n, n.left)
	case not:
		w.between("!(", n.left, ")")
	case isUnknown:
		w.between("(", n.left, ") is unknown")
	case exists:
		w.between("exists (", n.left, ")")
	case filter:
		w.between("?(", n.left, ")")
	case likeRegex:
		w.operand(n, n.left)
		if w.quote(" like_regex ", n.text); n.flags != "" {
			w.quote(" flag ", n.flags)
		}
	case elements:
		w.subscripts(n.subscripts)
	case descendants:
		w.levels(n.from, n.to)
	default:
		if n.op >= typeMethod {
			w.between("."+n.op.String()+"(", n.left, ")")
			return
		}
		w.operand(n, n.left)
		w.write(" ", n.op.String(), " ")
		w.operand(n, n.right)
	}
}

func (w *writer) subscripts(list []subscript) {
	before := "["
	for _, s := range list {
		if w.between(before, s.from, ""); s.to != nil {
			w.between(" to ", s.to, "")
		}
		before = ","
	}
	w.write("]")
}

func (w *writer) levels(from, to int) {
	spell := func(level int) string {
		if level == lastLevel {
			return last.String()
		}
		return strconv.Itoa(level)
	}
	if w.write(".**"); from == to {
		w.write("{", spell(from), "}")
	} else if from != 0 || to != lastLevel {
		w.write("{", spell(from), " to ", spell(to), "}")
	}
}

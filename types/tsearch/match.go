package tsearch

import "slices"

// A document says where the operands of a query are.
type document interface {
	has(operand *Node) bool
	// appendPlaces appends them in order. They are unknown if a lexeme has no positions.
	appendPlaces(dst []int, operand *Node) (_ []int, known bool)
}

// A Matcher tests documents. It serves one goroutine, and the zero Matcher is ready for use.
type Matcher struct {
	document document
	vector   Vector
	places   []int // holds those of every spans
}

// Matches is the operator @@.
func (m *Matcher) Matches(v Vector, query *Node) bool {
	m.vector = v
	return query != nil && m.test(&m.vector, query)
}

func (m *Matcher) test(d document, query *Node) bool {
	m.document, m.places = d, m.places[:0]
	return m.holds(query)
}

func (v *Vector) has(operand *Node) bool {
	for entry, end := v.find(operand); entry < end; entry++ {
		_, positions := v.Entry(entry)
		for i := range positions.Len() {
			if operand.Weights.Allows(positions.At(i).Weight()) {
				return true
			}
		}
		if positions == "" {
			return true
		}
	}
	return false
}

func (v *Vector) appendPlaces(dst []int, operand *Node) (_ []int, known bool) {
	start := len(dst)
	for entry, end := v.find(operand); entry < end; entry++ {
		_, positions := v.Entry(entry)
		if positions == "" {
			return dst[:start], false
		}
		for i := range positions.Len() {
			if at := positions.At(i); operand.Weights.Allows(at.Weight()) {
				dst = append(dst, at.Place())
			}
		}
	}
	slices.Sort(dst[start:])
	return dst[:start+len(slices.Compact(dst[start:]))], true
}

func (m *Matcher) holds(n *Node) bool {
	switch n.Op {
	case Operand:
		return m.document.has(n)
	case Not:
		return !m.holds(n.Args[0])
	case And:
		return m.holds(n.Args[1]) && m.holds(n.Args[0])
	case Or:
		return m.holds(n.Args[1]) || m.holds(n.Args[0])
	}
	return m.locate(n).found()
}

// spans is the set of places at which matches end, each of which begins width places earlier.
type spans struct {
	ends     []int
	width    int
	inverted bool // the set is of all the other places
	unknown  bool
}

func (s spans) found() bool { return !s.unknown && (s.inverted || len(s.ends) > 0) }
func (s spans) empty() bool { return !s.unknown && !s.found() }

func (m *Matcher) locate(n *Node) (s spans) {
	switch n.Op {
	case Operand:
		start, known := len(m.places), false
		m.places, known = m.document.appendPlaces(m.places, n)
		return spans{ends: m.places[start:], unknown: !known}
	case Not:
		s = m.locate(n.Args[0])
		s.inverted = !s.inverted
		return s
	}
	start := len(m.places)
	left, right := m.locate(n.Args[1]), m.locate(n.Args[0])
	switch {
	case n.Op != Or && (left.empty() || right.empty()), left.empty() && right.empty():
		m.places = m.places[:start]
		return spans{}
	case left.unknown || right.unknown:
		m.places = m.places[:start]
		return spans{unknown: true}
	case n.Op == Phrase:
		s = m.merge(And, left, right, n.Distance+right.width, 0)
		s.width = left.width + n.Distance + right.width
	default:
		if left.empty() {
			left.width = 0
		} else if right.empty() {
			right.width = 0
		}
		width := max(left.width, right.width)
		s = m.merge(n.Op, left, right, width-left.width, width-right.width)
		s.width = width
	}
	m.places = append(m.places[:start], s.ends...) // The operands' places are no longer needed.
	s.ends = m.places[start:]
	return s
}

// merge intersects or unites two sets, each moved on by some places.
func (m *Matcher) merge(op Op, left, right spans, leftShift, rightShift int) spans {
	member := func(listedLeft, listedRight bool) bool {
		if op == And {
			return listedLeft != left.inverted && listedRight != right.inverted
		}
		return listedLeft != left.inverted || listedRight != right.inverted
	}
	start, inverted := len(m.places), member(false, false)
	for l, r := left.ends, right.ends; len(l)+len(r) > 0; {
		inLeft := len(r) == 0 || len(l) > 0 && l[0]+leftShift <= r[0]+rightShift
		inRight := len(l) == 0 || len(r) > 0 && r[0]+rightShift <= l[0]+leftShift
		var place int
		if inLeft {
			place, l = l[0]+leftShift, l[1:]
		}
		if inRight {
			place, r = r[0]+rightShift, r[1:]
		}
		if member(inLeft, inRight) != inverted {
			m.places = append(m.places, place)
		}
	}
	return spans{ends: m.places[start:], inverted: inverted}
}

// maxHits bounds the memory that ranking or quoting one document takes.
const maxHits = 1 << 22

// A hit is a place at which an operand is found.
type hit struct {
	operand *Node
	at      Position
	entry   int // of the vector, if there is one
}

// An excerpt is a document of some hits, which are added in order from either end.
type excerpt map[*Node][]int

func (e excerpt) add(h hit)              { e[h.operand] = append(e[h.operand], h.at.Place()) }
func (e excerpt) has(operand *Node) bool { return len(e[operand]) > 0 }

func (e excerpt) reset() {
	for operand, places := range e {
		e[operand] = places[:0]
	}
}

func (e excerpt) appendPlaces(dst []int, operand *Node) (_ []int, known bool) {
	start := len(dst)
	dst = append(dst, e[operand]...)
	slices.Sort(dst[start:])
	return dst[:start+len(slices.Compact(dst[start:]))], true
}

package regex

// maxArcs bounds an automaton, in which bounds multiply what they repeat.
const maxArcs = 1 << 19

// direction is that of a scan.
type direction uint8

const forward, backward direction = 0, 1

// automaton is a nondeterministic one that can be run in either direction.
type automaton struct {
	arcs  []arc      // the first is unused, so that 0 ends a list
	first [][2]int32 // for each state and direction, the first arc that leaves it
}

type arc struct {
	label *node    // a character, a constraint or a look-around; nil if the arc is free
	to    [2]int32 // by direction
	next  [2]int32 // by direction, the next arc that leaves the same state
}

func (a *automaton) full() bool { return len(a.arcs) > maxArcs }

func (a *automaton) newState() int32 {
	a.first = append(a.first, [2]int32{})
	return int32(len(a.first) - 1)
}

func (a *automaton) connect(from, to int32, label *node) {
	a.arcs = append(a.arcs, arc{label, [2]int32{to, from}, [2]int32{a.first[from][forward], a.first[to][backward]}})
	a.first[from][forward], a.first[to][backward] = int32(len(a.arcs)-1), int32(len(a.arcs)-1)
}

// role is why a node is built, as it may be several times.
type role uint8

const (
	original role = iota // the node keeps the states, to be scanned on its own
	copied
	referenced // for a back-reference, to which the group's constraints do not apply
)

// buildAlone gives n states of its own at both ends.
func (a *automaton) buildAlone(n *node) {
	n.begin, n.end = a.newState(), a.newState()
	if n.divisible() {
		a.buildParts(n, n.begin, n.end, original)
	} else {
		a.buildParts(n, n.begin, n.end, copied)
	}
}

// build adds paths for n between two states. It adds no arc into from, and none out of to.
func (a *automaton) build(n *node, from, to int32, r role) {
	if r != original {
		a.buildParts(n, from, to, r)
		return
	}
	a.buildAlone(n)
	a.connect(from, n.begin, nil)
	a.connect(n.end, to, nil)
}

func (a *automaton) buildParts(n *node, from, to int32, r role) {
	if a.full() {
		return
	}
	switch n.kind {
	case character:
		a.connect(from, to, n)
	case constraint, lookAround:
		if r == referenced {
			n = nil
		}
		a.connect(from, to, n)
	case sequence:
		for _, sub := range n.subs {
			next := a.newState()
			a.build(sub, from, next, r)
			from = next
		}
		a.connect(from, to, nil)
	case alternation, capture:
		for _, sub := range n.subs {
			a.build(sub, from, to, r)
		}
	case repetition:
		a.buildRepeated(n, from, to, r)
	case reference:
		if r == referenced {
			a.buildAnything(from, to) // which keeps chains of references from nesting without end
		} else {
			a.buildRepeated(n, from, to, referenced)
		}
	}
}

func (a *automaton) buildAnything(from, to int32) {
	loop := a.newState()
	a.connect(from, loop, nil)
	a.connect(loop, loop, &node{set: &charSet{negated: true}})
	a.connect(loop, to, nil)
}

func (a *automaton) buildRepeated(n *node, from, to int32, r role) {
	copies := n.max
	if n.max == unbounded {
		copies = max(n.min, 1)
	}
	for i := 0; i < copies && !a.full(); i++ {
		if i >= n.min {
			a.connect(from, to, nil)
		}
		next := a.newState()
		if n.max == unbounded && i == copies-1 {
			loop := a.newState()
			a.connect(from, loop, nil)
			a.connect(next, loop, nil)
			from = loop
		}
		a.build(n.subs[0], from, next, r)
		from, r = next, max(r, copied)
	}
	a.connect(from, to, nil)
}

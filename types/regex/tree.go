package regex

type kind uint8

const (
	character   kind = iota // one of set
	constraint              // holds says where
	lookAround              // of the one sub; number is its place among its like
	sequence                // the subs in turn
	alternation             // any of the subs
	repetition              // the one sub, from min to max times
	capture                 // the one sub, as the group with that number
	reference               // the text of the group with that number, from min to max times
)

// preference is whether a part of a pattern takes as much or as little as it can.
type preference uint8

const (
	indifferent preference = iota
	longest
	shortest
)

const unbounded = 1 << 30

// node is a part of a pattern.
type node struct {
	kind kind
	traits
	subs            []*node
	set             *charSet
	holds           func(before, after side) bool
	min, max        int
	number          int
	behind, negated bool
	// begin and end are its states in the automaton, if matches are divided at its edges.
	begin, end int32
}

// traits is what a node inherits from those within it.
type traits struct {
	prefer     preference // that of the first part that has one
	mixed      bool       // it has parts of either preference
	references bool
	// It captures the groups from firstGroup to lastGroup, unless those are 0.
	firstGroup, lastGroup int
}

// divisible reports whether it matters how a match is divided among the node's parts.
func (t traits) divisible() bool { return t.references || t.lastGroup > 0 }

// followedBy returns the traits of t and next together.
func (t traits) followedBy(next traits) traits {
	if t.prefer == indifferent {
		t.prefer = next.prefer
	}
	t.mixed = t.mixed || next.mixed || next.prefer != indifferent && next.prefer != t.prefer
	t.references = t.references || next.references
	if t.firstGroup == 0 {
		t.firstGroup = next.firstGroup
	}
	t.lastGroup = max(t.lastGroup, next.lastGroup)
	return t
}

func (n *node) add(sub *node) {
	n.subs, n.traits = append(n.subs, sub), n.followedBy(sub.traits)
}

// branch builds a sequence. Neighbours that capture nothing and agree in their preference form one
// piece, which is made as long or as short as it can be as a whole.
type branch struct {
	pieces []*node
	open   bool // the last piece can take more
}

func (b *branch) add(atom *node) {
	plain := !atom.divisible() && !atom.mixed
	switch {
	case plain && !b.open:
		b.pieces, b.open = append(b.pieces, &node{kind: sequence}), true
		fallthrough
	case plain && !b.pieces[len(b.pieces)-1].followedBy(atom.traits).mixed:
		b.pieces[len(b.pieces)-1].add(atom)
	default:
		b.pieces, b.open = append(b.pieces, atom), false
	}
}

func (b *branch) node() *node {
	if len(b.pieces) == 1 {
		return b.pieces[0]
	}
	whole := &node{kind: sequence}
	for _, piece := range b.pieces {
		whole.add(piece)
	}
	return whole
}

// repeat applies a quantifier.
func repeat(atom *node, least, most int, prefer preference) *node {
	whole := &node{kind: repetition, traits: traits{prefer: prefer}, min: least, max: most}
	whole.add(atom)
	if least > 0 && atom.divisible() && !atom.references {
		// Only the last time captures, and those before it are one piece.
		before := &node{kind: repetition, traits: traits{prefer: whole.prefer}, subs: whole.subs, min: least - 1, max: oneLess(most)}
		whole.kind, whole.subs = sequence, []*node{before, atom}
	}
	return whole
}

func oneLess(most int) int {
	if most == unbounded {
		return most
	}
	return most - 1
}

// side is what lies on one side of a position.
type side uint8

const (
	edgeSide side = iota // of the subject
	newlineSide
	wordSide
	otherSide
)

// sideOf takes 0 for the edge.
func (re *Regexp) sideOf(r rune) side {
	switch {
	case r == 0:
		return edgeSide
	case r == '\n':
		return newlineSide
	case isWord(r) && re.ctype.Classifies(r):
		return wordSide
	}
	return otherSide
}

func atStart(before, _ side) bool         { return before == edgeSide }
func atEnd(_, after side) bool            { return after == edgeSide }
func atLineStart(before, _ side) bool     { return before <= newlineSide }
func atLineEnd(_, after side) bool        { return after <= newlineSide }
func atWordStart(before, after side) bool { return before != wordSide && after == wordSide }
func atWordEnd(before, after side) bool   { return before == wordSide && after != wordSide }
func atWordEdge(before, after side) bool  { return (before == wordSide) != (after == wordSide) }
func offWordEdge(before, after side) bool { return !atWordEdge(before, after) }

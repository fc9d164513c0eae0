package regex

import (
	"encoding/binary"
	"iter"
	"slices"
	"unicode/utf8"
	"unsafe"
)

// maxCacheSize is about how many bytes of states a Regexp keeps. Past that it starts afresh.
const maxCacheSize = 2 << 20

// fragment is a part of the automaton and a way to run it.
type fragment struct {
	start, stop int32
	direction   direction
	floating    bool // it starts anew at every position
}

func (n *node) forwards() fragment  { return fragment{n.begin, n.end, forward, false} }
func (n *node) backwards() fragment { return fragment{n.end, n.begin, backward, false} }

func (f fragment) anywhere() fragment {
	f.floating = true
	return f
}

// situation is all that a scan knows, having just read a character.
type situation struct {
	fragment
	reached  string // states of the automaton, in order, in four bytes each; none at the start
	read     side
	accepted bool // before that character
}

// state is a state of the deterministic automaton, which is built as scans need it.
type state struct {
	situation
	next [utf8.RuneSelf]*state // for ASCII, where no look-around has a say
}

// move is a transition that does not fit in a state.
type move struct {
	from  *state
	char  rune
	looks uint64 // which look-arounds hold
}

const maxCachedLooks = 64

type cache struct {
	states map[situation]*state
	moves  map[move]*state
	size   int
	// The rest is scratch space.
	seen           []uint64 // by state of the automaton, the last step that met it
	steps          uint64
	stack, targets []int32
	key            []byte
}

func (c *cache) intern(s situation) *state {
	known := c.states[s]
	if known == nil {
		c.reserve(int(unsafe.Sizeof(state{})) + len(s.reached))
		known = &state{situation: s}
		c.states[s] = known
	}
	return known
}

func (c *cache) reserve(size int) {
	if c.size += size; c.states == nil || c.size > maxCacheSize {
		c.states, c.moves, c.size = map[situation]*state{}, map[move]*state{}, size
	}
}

// charAt returns the character that a scan reads next, and how far that moves it. At the edge it is 0.
func (re *Regexp) charAt(position int, d direction) (r rune, stride int) {
	switch {
	case d == forward && position < len(re.subject):
		return utf8.DecodeRuneInString(re.subject[position:])
	case d == backward && position > 0:
		r, stride = utf8.DecodeLastRuneInString(re.subject[:position])
	}
	return r, -stride
}

// scan yields the positions, between from and limit, at which a fragment that starts at from accepts.
func (re *Regexp) scan(f fragment, from, limit int) iter.Seq[int] {
	return func(yield func(int) bool) {
		behind, _ := re.charAt(from, f.direction^1)
		s := re.cache.intern(situation{fragment: f, read: re.sideOf(behind)})
		for position := from; re.spend(1); {
			s, position = re.skim(s, position, limit)
			r, stride := re.charAt(position, f.direction)
			if s = re.follow(s, r, position); s.accepted && !yield(position) {
				return
			}
			if position == limit || s.dead() {
				return
			}
			position += stride
		}
	}
}

func (s *state) dead() bool { return s.reached == "" && !s.floating }

// skim makes the known moves over ASCII that neither accept nor fail. It is where most time is spent.
func (re *Regexp) skim(s *state, position, limit int) (*state, int) {
	subject, start, stride, offset := re.subject, position, 1, 0
	if limit = max(position-workInterval, min(limit, position+workInterval)); s.direction == backward {
		stride, offset = -1, -1
	}
	for ; position != limit; position += stride {
		c := subject[position+offset]
		if c >= utf8.RuneSelf {
			break
		}
		next := s.next[c]
		if next == nil || next.accepted || next.dead() {
			break
		}
		s = next
	}
	re.work += (position - start) * stride
	return s, position
}

// follow returns the state after reading a character at a position.
func (re *Regexp) follow(s *state, r rune, position int) *state {
	if r < utf8.RuneSelf && s.next[r] != nil {
		return s.next[r]
	}
	m := move{from: s, char: r}
	for i := range min(len(re.looked), maxCachedLooks) {
		if re.looked[i].has(position) {
			m.looks |= 1 << i
		}
	}
	if next := re.cache.moves[m]; next != nil {
		return next
	}
	next, looked := re.step(s, r, position)
	switch {
	case !looked && r < utf8.RuneSelf:
		s.next[r] = next
	case !looked || len(re.looks) <= maxCachedLooks:
		re.cache.reserve(2 * int(unsafe.Sizeof(m)))
		re.cache.moves[m] = next
	}
	return next
}

// step computes a transition, and reports whether it consulted a look-around.
func (re *Regexp) step(s *state, r rune, position int) (_ *state, looked bool) {
	c, next := &re.cache, situation{fragment: s.fragment, read: re.sideOf(r)}
	before, after := s.read, next.read
	if s.direction == backward {
		before, after = after, before
	}
	stack, targets := c.stack[:0], c.targets[:0]
	for rest := s.reached; rest != ""; rest = rest[4:] {
		stack = append(stack, int32(binary.LittleEndian.Uint32([]byte(rest[:4]))))
	}
	if s.reached == "" || s.floating {
		stack = append(stack, s.start)
	}
	for c.steps++; len(stack) > 0; {
		at := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; c.seen[at] == c.steps {
			continue
		}
		if c.seen[at] = c.steps; at == s.stop {
			next.accepted = true
			continue
		}
		for i := re.automaton.first[at][s.direction]; i != 0; i = re.automaton.arcs[i].next[s.direction] {
			label, to := re.automaton.arcs[i].label, re.automaton.arcs[i].to[s.direction]
			switch re.work++; {
			case label == nil || label.kind == constraint && label.holds(before, after):
				stack = append(stack, to)
			case label.kind == lookAround:
				if looked = true; re.looked[label.number].has(position) != label.negated {
					stack = append(stack, to)
				}
			case label.kind == character && re.spend(len(label.set.ranges)) && label.set.has(r):
				targets = append(targets, to)
			}
		}
	}
	slices.Sort(targets)
	c.stack, c.targets, c.key = stack, targets, c.key[:0]
	for _, to := range slices.Compact(targets) {
		c.key = binary.LittleEndian.AppendUint32(c.key, uint32(to))
	}
	next.reached = string(c.key)
	return c.intern(next), looked
}

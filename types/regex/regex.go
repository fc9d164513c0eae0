package regex

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/types/collation"
)

// Interrupter tells why to stop, if there is a reason.
type Interrupter interface{ Interrupted() error }

// workInterval is about how many characters or arcs are visited between two questions to the Interrupter.
const workInterval = 1 << 14

// Regexp is a compiled pattern. It keeps the state of a search, so it serves one goroutine and one search at a time.
type Regexp struct {
	root      *node
	looks     []*node
	automaton automaton
	foldCase  bool
	ctype     collation.Ctype
	anchored  bool   // it can match only at the start of the subject
	required  string // every match holds this
	cache     cache

	subject     string
	interrupter Interrupter
	work        int
	err         error // once set, every scan ends at once
	marks       []uint64
	looked      []marks // where the body of each look-around matches
	groups      Match
}

// Match is the offsets at which a match, and then each group, starts and ends. Those of a group that took no part are -1.
type Match []int

// Compile parses a pattern.
func Compile(pattern string, options Options) (*Regexp, error) {
	if len(pattern) > maxPatternSize {
		return nil, tooComplex.err()
	}
	pattern, err := options.readPrefixes(pattern)
	if err != nil {
		return nil, err
	}
	p := parser{Options: options, rest: pattern}
	root := p.pattern()
	if p.fault != "" {
		return nil, p.fault.err()
	}
	re := &Regexp{root: root, looks: p.looks, foldCase: p.foldCase, ctype: p.Ctype, groups: slices.Repeat(Match{-1}, 2*len(p.groups)+2)}
	re.automaton.arcs = make([]arc, 1, 2*len(pattern)+2)
	re.automaton.buildAlone(root)
	for _, look := range re.looks {
		re.automaton.buildAlone(look.subs[0])
	}
	if re.automaton.full() {
		return nil, tooComplex.err()
	}
	re.cache.seen = make([]uint64, len(re.automaton.first))
	re.anchored, re.required = anchored(root), required(root)
	return re, nil
}

func anchored(n *node) bool {
	if (n.kind == sequence || n.kind == capture) && len(n.subs) > 0 {
		return anchored(n.subs[0])
	}
	if n.kind != constraint {
		return false
	}
	return !n.holds(newlineSide, wordSide) && !n.holds(wordSide, edgeSide) && !n.holds(otherSide, edgeSide)
}

// required returns the longest plain text that n must match.
func required(n *node) (longest string) {
	if n.kind != sequence && n.kind != capture {
		return ""
	}
	var run strings.Builder
	for _, sub := range n.subs {
		text := required(sub)
		if r, ok := sub.set.only(); ok {
			run.WriteRune(r)
			text = run.String()
		} else {
			run.Reset()
		}
		if len(text) > len(longest) {
			longest = text
		}
	}
	return longest
}

// Groups is the number of groups that capture.
func (re *Regexp) Groups() int { return len(re.groups)/2 - 1 }

// Large reports whether the pattern takes too much memory to be kept beside others.
func (re *Regexp) Large() bool { return cap(re.automaton.arcs) > maxArcs/64 }

// spend counts work, and reports whether the search may go on.
func (re *Regexp) spend(work int) bool {
	if re.work += work; re.work >= workInterval && re.err == nil {
		re.work, re.err = 0, re.interrupter.Interrupted()
	}
	return re.err == nil
}

// begin starts a search, and reports whether it can succeed.
func (re *Regexp) begin(interrupter Interrupter, subject string) bool {
	re.interrupter, re.subject, re.err, re.marks, re.looked = interrupter, subject, nil, re.marks[:0], re.looked[:0]
	if !re.anchored && !strings.Contains(subject, re.required[:min(len(re.required), maxRequired)]) {
		return false
	}
	for _, look := range re.looks {
		body, from, limit := look.subs[0].backwards(), len(subject), 0
		if look.behind {
			body, from, limit = look.subs[0].forwards(), limit, from
		}
		re.looked = append(re.looked, re.mark(body.anywhere(), from, limit))
	}
	return re.err == nil
}

// maxRequired keeps the search for required text linear.
const maxRequired = 32

// finish ends a search.
func (re *Regexp) finish() error {
	const keptWords = 1 << 12
	if re.subject = ""; cap(re.marks) > keptWords {
		re.marks, re.looked = nil, nil
	}
	if re.err != nil {
		re.cache.states, re.cache.moves = nil, nil // a step may have been cut short
	}
	return re.err
}

// Test reports whether the subject holds a match.
func (re *Regexp) Test(interrupter Interrupter, subject string) (found bool, err error) {
	switch whole := re.root.forwards(); {
	case !re.begin(interrupter, subject):
	case re.root.references:
		found = re.find(re.starts(0), 0, false)
	default:
		whole.floating = !re.anchored
		for range re.scan(whole, 0, len(subject)) {
			found = true
			break
		}
	}
	return found, re.finish()
}

// Each calls yield with the successive matches that start at or after an offset, until it returns
// false. Unless withGroups is set, only their first two offsets have a meaning. yield must not keep
// its argument past the next match. An empty match may follow another directly.
func (re *Regexp) Each(interrupter Interrupter, subject string, from int, withGroups bool, yield func(Match) bool) error {
	if re.begin(interrupter, subject) && from <= len(subject) {
		starts := re.starts(from)
		for from <= len(subject) && re.find(starts, from, withGroups) && yield(re.groups) {
			if from = re.groups[1]; re.groups[0] == from {
				_, size := utf8.DecodeRuneInString(subject[from:])
				from += max(size, 1)
			}
		}
	}
	return re.finish()
}

// starts marks where matches may start.
func (re *Regexp) starts(from int) marks {
	if re.anchored {
		re.marks = append(re.marks, 1)
		return marks{stride: -1, words: re.marks[len(re.marks)-1:]}
	}
	return re.mark(re.root.backwards().anywhere(), len(re.subject), from)
}

// find sets re.groups to the first match at or after an offset.
func (re *Regexp) find(starts marks, from int, withGroups bool) bool {
	re.unset(re.root)
	for begin := range starts.farthestFirst(starts.origin - from) {
		end := re.firstEnd(re.root, begin, len(re.subject), func(end int) bool {
			return !withGroups && !re.root.references || re.divide(re.root, begin, end)
		})
		if end >= 0 || re.err != nil {
			re.groups[0], re.groups[1] = begin, end
			return re.err == nil
		}
	}
	return false
}

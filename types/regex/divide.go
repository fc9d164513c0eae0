package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// divide shares the text from begin to end, which n's fragment accepts, among n's groups. It fails
// only where a back-reference does, and then leaves them unset.
func (re *Regexp) divide(n *node, begin, end int) (ok bool) {
	if !n.divisible() {
		return true
	}
	switch n.kind {
	case capture:
		re.groups[2*n.number], re.groups[2*n.number+1] = begin, end
		ok = re.divide(n.subs[0], begin, end)
	case sequence:
		ok = re.divideSequence(n.subs, begin, end)
	case alternation:
		ok = re.divideAlternation(n, begin, end)
	case repetition:
		ok = re.divideRepetition(n, begin, end)
	case reference:
		ok = re.repeatsGroup(n, re.subject[begin:end])
	}
	if !ok {
		re.unset(n)
	}
	return ok
}

func (re *Regexp) unset(n *node) {
	re.work += n.lastGroup - n.firstGroup
	for i := 2 * n.firstGroup; n.lastGroup > 0 && i <= 2*n.lastGroup+1; i++ {
		re.groups[i] = -1
	}
}

// divideSequence lets each piece in turn have its preference, as far as the rest can still match.
func (re *Regexp) divideSequence(pieces []*node, begin, end int) bool {
	first, rest := pieces[0], pieces[1:]
	if len(rest) == 0 {
		return re.divide(first, begin, end)
	}
	defer re.release(len(re.marks))
	restStarts := re.mark(fragment{start: rest[len(rest)-1].end, stop: rest[0].begin, direction: backward}, end, begin)
	return re.firstEnd(first, begin, end, func(middle int) bool {
		if !restStarts.has(middle) {
			return false
		}
		ok := re.divide(first, begin, middle) && re.divideSequence(rest, middle, end)
		if !ok {
			re.unset(first)
		}
		return ok
	}) >= 0
}

func (re *Regexp) spans(n *node, begin, end int) bool {
	return re.firstEnd(n, begin, end, func(position int) bool { return position == end }) >= 0
}

func (re *Regexp) divideAlternation(n *node, begin, end int) bool {
	for _, branch := range n.subs {
		if re.spans(branch, begin, end) && re.divide(branch, begin, end) {
			return true
		}
	}
	return false
}

// divideRepetition lets each turn have the preference of what is repeated. A turn is empty only
// where the minimum needs it, or where there is no text. The last turn's groups are kept.
func (re *Regexp) divideRepetition(n *node, begin, end int) bool {
	atom := n.subs[0]
	if begin == end {
		if n.min == 0 && atom.prefer == shortest {
			return true
		}
		// As in PostgreSQL, no text is one turn at most.
		return n.min <= 1 && re.spans(atom, begin, end) && re.divide(atom, begin, end) || n.min == 0
	}
	defer re.release(len(re.marks))
	var restStarts marks
	if n.min == 0 {
		restStarts = re.mark(n.backwards(), end, begin)
	}
	// edges holds where each turn so far starts. After backing up, tried is where that turn had ended.
	edges, tried, dead := []int32{int32(begin)}, -1, deadEnds{}
	for len(edges) > 0 && re.err == nil {
		turn, from := len(edges), int(edges[len(edges)-1])
		to := re.firstEnd(atom, from, end, func(to int) bool {
			switch {
			case tried >= 0 && (to == tried || to < tried == (atom.prefer == shortest)):
				return false
			case to == end && turn < n.min, to < end && turn == n.max:
				return false
			case to == from && (turn >= n.min || n.min-turn < utf8.RuneCountInString(re.subject[from:min(end, from+utf8.UTFMax*n.min)])):
				return false
			case n.min == 0 && !restStarts.has(to), dead[deadEndOf(n, turn, to)]:
				return false
			}
			re.unset(atom)
			return to < end && !atom.references || re.divide(atom, from, to)
		})
		switch {
		case to == end:
			return true
		case to >= 0:
			edges, tried = append(edges, int32(to)), -1
		default:
			if edges, tried = edges[:turn-1], from; len(dead) < maxDeadEnds {
				dead[deadEndOf(n, turn-1, from)] = true
			}
		}
	}
	return false
}

// deadEnds remembers from where a repetition cannot be finished, lest it be tried again and again.
type deadEnds map[deadEnd]bool

type deadEnd struct{ turns, position int }

const maxDeadEnds = 1 << 16

func deadEndOf(n *node, turns, position int) deadEnd {
	if n.max == unbounded {
		turns = min(turns, n.min)
	}
	return deadEnd{turns, position}
}

// repeatsGroup reports whether text is what a back-reference stands for.
func (re *Regexp) repeatsGroup(n *node, text string) bool {
	begin, end := re.groups[2*n.number], re.groups[2*n.number+1]
	if begin < 0 || begin == end {
		return begin >= 0 && text == ""
	}
	group, turns := re.subject[begin:end], 0
	for ok := false; text != ""; turns++ {
		if text, ok = re.cutPrefix(text, group); !ok || !re.spend(1) {
			return false
		}
	}
	return n.min <= turns && turns <= n.max
}

func (re *Regexp) cutPrefix(text, prefix string) (rest string, ok bool) {
	if re.work += len(prefix); !re.foldCase {
		return strings.CutPrefix(text, prefix)
	}
	for _, want := range prefix {
		r, size := utf8.DecodeRuneInString(text)
		if size == 0 || r != want && (!re.ctype.Classifies(max(r, want)) || unicode.ToLower(r) != unicode.ToLower(want)) {
			return "", false
		}
		text = text[size:]
	}
	return text, true
}

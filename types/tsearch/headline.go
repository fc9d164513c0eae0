package tsearch

import (
	"slices"
	"sort"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/tsearch/token"
)

// A piece is a token of a document to be quoted. One that several operands name is repeated for each.
type piece struct {
	token.Token
	operand         *Node
	repeated, shown bool
}

func (p *piece) isHit() bool { return p.operand != nil && !p.repeated }

// isSplit reports whether the token's parts follow it.
func (p *piece) isSplit() bool {
	return p.Type == token.URL || p.Type == token.NumHWord || p.Type == token.ASCIIHWord || p.Type == token.HWord
}

func (p *piece) isWord() bool { return p.Type != token.Blank && p.Type != token.Tag && !p.isSplit() }

type headline struct {
	HeadlineOptions
	pieces  []piece
	hits    []hit // whose entry is the piece
	matcher Matcher
}

// Headline is ts_headline.
func (a *Analyzer) Headline(text string, query *Node, options HeadlineOptions) (string, error) {
	h, operands := &headline{HeadlineOptions: options}, query.AppendOperands(nil)
	err := a.scan(text, func(w word) {
		if len(h.pieces) >= maxHits {
			return
		}
		first := len(h.pieces)
		for _, operand := range operands {
			if w.lexeme != "" && operand.names(w.lexeme) {
				h.hits = append(h.hits, hit{operand, At(w.place, 0), len(h.pieces)})
				h.pieces = append(h.pieces, piece{Token: w.Token, operand: operand, repeated: len(h.pieces) > first})
			}
		}
		if len(h.pieces) == first {
			h.pieces = append(h.pieces, piece{Token: w.Token})
		}
	})
	if err != nil {
		return "", err
	} else if len(h.pieces) >= maxHits {
		return "", errHeadlineTooLarge()
	}
	if h.whole && h.maxFragments == 0 {
		h.show(stretch{last: len(h.pieces) - 1})
		return h.write()
	}
	covers, err := h.covers(query, a.Interrupted)
	switch {
	case err != nil:
	case len(covers) == 0:
		h.show(h.take(0, len(h.pieces)-1, h.minWords))
	case h.maxFragments == 0:
		err = h.showBest(covers, a.Interrupted)
	default:
		err = h.showFragments(covers, a.Interrupted)
	}
	if err != nil {
		return "", err
	}
	return h.write()
}

func errHeadlineTooLarge() error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "document is too long for a headline")
}

func (h *headline) show(s stretch) {
	for i := s.first; i <= s.last; i++ {
		h.pieces[i].shown = !h.pieces[i].repeated
	}
}

func (h *headline) write() (string, error) {
	const longest = 1 << 30
	var out strings.Builder
	begun, broken := false, false
	for _, p := range h.pieces {
		if !p.shown {
			broken = broken || begun && !p.repeated
			continue
		}
		if broken {
			out.WriteString(h.delimiter)
		}
		switch begun, broken = true, false; {
		case out.Len() > longest:
			return "", errHeadlineTooLarge()
		case p.isSplit():
		case p.Type == token.Tag && !h.whole:
			out.WriteByte(' ')
		case p.operand != nil:
			out.WriteString(h.start + p.Text + h.stop)
		default:
			out.WriteString(p.Text)
		}
	}
	return out.String(), nil
}

// requirements lists sets of spans, such that a match has one of each set.
func (h *headline) requirements(n *Node) (all []spans, holds bool) {
	const mostCombinations = 1 << 12
	switch n.Op {
	case Operand, Phrase:
		s := h.matcher.locate(n)
		if !s.found() || s.inverted {
			return nil, s.found()
		}
		return []spans{s}, true
	case Not:
		_, holds = h.requirements(n.Args[0])
		return nil, !holds
	}
	left, leftHolds := h.requirements(n.Args[1])
	right, rightHolds := h.requirements(n.Args[0])
	switch {
	case n.Op == And && (!leftHolds || !rightHolds):
		return nil, false
	case n.Op == And || left == nil || right == nil:
		return append(left, right...), leftHolds || rightHolds
	}
	for _, l := range left {
		for _, r := range right {
			if len(all) < mostCombinations { // Fewer only give more candidates, and each is tested.
				either := h.matcher.merge(Or, l, r, 0, 0)
				either.width = max(l.width, r.width)
				all = append(all, either)
			}
		}
	}
	return all, true
}

// covers lists the shortest stretches that match, of which only the ends are set.
func (h *headline) covers(query *Node, interrupted func() error) (covers []stretch, err error) {
	if query == nil {
		return nil, nil
	}
	part := excerpt{}
	for _, found := range h.hits {
		part.add(found)
	}
	h.matcher.document = part
	required, _ := h.requirements(query)
	var tester Matcher
	for from := 0; len(required) > 0 && err == nil; from, err = from+1, interrupted() {
		to := 0
		for _, s := range required {
			next, _ := slices.BinarySearch(s.ends, from)
			if next == len(s.ends) {
				return covers, nil
			}
			to = max(to, s.ends[next])
		}
		start := to
		for _, s := range required {
			beyond, _ := slices.BinarySearch(s.ends, to+s.width+1)
			start = min(start, s.ends[beyond-1]-s.width)
		}
		from = max(from, start)
		firstAt := func(place int) int {
			return sort.Search(len(h.hits), func(i int) bool { return h.hits[i].at.Place() >= place })
		}
		within := h.hits[firstAt(from):firstAt(to+1)]
		part.reset()
		for _, found := range within {
			part.add(found)
		}
		if len(within) > 0 && tester.test(part, query) {
			covers = append(covers, stretch{first: within[0].entry, last: within[len(within)-1].entry})
		}
	}
	return covers, err
}

package tsearch

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/types/tsearch/token"
)

// A stretch is some pieces in a row, with the number of words and of hits among them.
type stretch struct{ first, last, words, hits int }

// count takes a piece into a stretch's counts, or with -1 out of them.
func (s *stretch) count(p *piece, sign int) {
	if p.isWord() {
		s.words += sign
	}
	if p.isHit() {
		s.hits += sign
	}
}

func (h *headline) growRight(s *stretch) { s.last++; s.count(&h.pieces[s.last], 1) }
func (h *headline) growLeft(s *stretch)  { s.first--; s.count(&h.pieces[s.first], 1) }
func (h *headline) trimRight(s *stretch) { s.count(&h.pieces[s.last], -1); s.last-- }

// take returns the pieces from first to last, or as many as have a number of words.
func (h *headline) take(first, last, words int) stretch {
	s := stretch{first: first, last: first - 1}
	for s.last < last && s.words < words {
		h.growRight(&s)
	}
	return s
}

// goodEnd reports whether a quotation may begin or end with a piece.
func (h *headline) goodEnd(i int) bool {
	switch p := &h.pieces[i]; p.Type {
	case token.Scientific, token.Version, token.Float, token.Int, token.Uint, token.Protocol, token.Entity:
		return p.isHit()
	default:
		return p.isHit() || p.isWord() && len(p.Text) > h.shortWord
	}
}

// around fits a cover between the least and the most words.
func (h *headline) around(cover stretch) stretch {
	s := h.take(cover.first, cover.last, h.maxWords)
	if s.words >= h.maxWords {
		if s.last < cover.last { // PostgreSQL judges the piece that would have come next.
			if h.goodEnd(s.last + 1) {
				return s
			}
			s.count(&h.pieces[s.last+1], -1)
		}
		for s.words > h.minWords && !h.goodEnd(s.last) {
			h.trimRight(&s)
		}
		return s
	}
	enough := func(end int) bool { return s.words >= h.maxWords || s.words >= h.minWords && h.goodEnd(end) }
	for s.last+1 < len(h.pieces) && !enough(s.last) {
		h.growRight(&s)
	}
	for short := s.words < h.minWords; short && s.first > 0; short = !enough(s.first) {
		h.growLeft(&s)
	}
	return s
}

// showBest prefers a stretch that has its whole cover, then the most hits, and then a good end.
func (h *headline) showBest(covers []stretch, interrupted func() error) error {
	var best stretch
	bestScore := -1
	for _, cover := range covers {
		s := h.around(cover)
		score := 2 * s.hits
		if s.last >= cover.last {
			score += 4 * maxHits
		}
		if h.goodEnd(s.last) {
			score++
		}
		if score > bestScore {
			best, bestScore = s, score
		}
		if err := interrupted(); err != nil {
			return err
		}
	}
	h.show(best)
	return nil
}

// appendFragments cuts a cover into stretches that begin and end with hits.
func (h *headline) appendFragments(fragments []stretch, cover stretch) []stretch {
	for first := cover.first; first <= cover.last; first = fragments[len(fragments)-1].last + 1 {
		for first < cover.last && !h.pieces[first].isHit() {
			first++
		}
		s := h.take(first, cover.last, max(1, h.maxWords))
		if s.last++; s.last >= cover.last {
			s.last = cover.last
		} else {
			for s.last > s.first && !h.pieces[s.last].isHit() {
				h.trimRight(&s)
			}
		}
		fragments = append(fragments, s)
	}
	return fragments
}

// showFragments shows those with the most hits, and among them the shortest, that do not overlap.
func (h *headline) showFragments(covers []stretch, interrupted func() error) error {
	var fragments []stretch
	for _, cover := range covers {
		if fragments = h.appendFragments(fragments, cover); len(fragments) > maxHits {
			return errHeadlineTooLarge()
		}
		if err := interrupted(); err != nil {
			return err
		}
	}
	slices.SortStableFunc(fragments, func(a, b stretch) int { return cmp.Or(b.hits-a.hits, a.words-b.words) })
	for shown := 0; shown < h.maxFragments && len(fragments) > 0; shown++ {
		s := h.padded(fragments[0])
		h.show(s)
		fragments = slices.DeleteFunc(fragments, func(other stretch) bool { return other.first <= s.last && other.last >= s.first })
		if err := interrupted(); err != nil {
			return err
		}
	}
	return nil
}

// padded shares the words that a fragment has to spare between its two sides.
func (h *headline) padded(core stretch) stretch {
	s := core
	for s.first > 0 && s.words-core.words < (h.maxWords-core.words)/2 && !h.pieces[s.first-1].shown {
		h.growLeft(&s)
	}
	for ; s.first < core.first && !h.goodEnd(s.first); s.first++ {
		s.count(&h.pieces[s.first], -1)
	}
	for s.last+1 < len(h.pieces) && s.words < h.maxWords && !h.pieces[s.last+1].shown {
		h.growRight(&s)
	}
	for s.last > core.last && !h.goodEnd(s.last) {
		h.trimRight(&s)
	}
	return s
}

package tsearch

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Worths is what a word of each Weight is worth.
type Worths [4]float32

// DefaultWorths returns those of a call that gives none.
func DefaultWorths() Worths { return Worths{0.1, 0.2, 0.4, 1} }

// The bits of a normalization, each of which divides a rank.
const (
	byLogLength = 1 << iota
	byLength
	byCoverDistance
	byLexemes
	byLogLexemes
	byItself
)

// A Ranker ranks documents for one query. It serves one goroutine. Its arithmetic rounds where PostgreSQL's does.
type Ranker struct {
	Worths      Worths
	Interrupted func() error

	query              *Node
	operands, distinct []*Node
	matcher            Matcher
	found              []Positions
	hits               []hit
	excerpt            excerpt
}

// SetQuery comes before the first document.
func (r *Ranker) SetQuery(query *Node) {
	r.query, r.operands, r.excerpt = query, query.AppendOperands(nil), excerpt{}
	r.distinct = slices.SortedStableFunc(slices.Values(r.operands), func(a, b *Node) int { return strings.Compare(a.Lexeme, b.Lexeme) })
	r.distinct = slices.CompactFunc(r.distinct, func(a, b *Node) bool { return a.Lexeme == b.Lexeme })
}

func (v Vector) wordCount() (n int) {
	for _, positions := range v.All {
		n += max(1, positions.Len())
	}
	return n
}

// Rank is ts_rank.
func (r *Ranker) Rank(v Vector, normalization int) (rank float32, err error) {
	switch {
	case r.query == nil || v.Len() == 0:
		return 0, nil
	case (r.query.Op == And || r.query.Op == Phrase) && len(r.distinct) > 1:
		rank, err = r.byNearness(v)
	default:
		rank = r.byFrequency(v)
	}
	if normalization&byLogLength != 0 {
		rank = float32(float64(rank) / (math.Log(float64(v.wordCount()+1)) / math.Ln2))
	}
	return normalize(rank, v, normalization), err
}

// normalize applies the divisors that both kinds of rank have alike.
func normalize[F float32 | float64](rank F, v Vector, normalization int) F {
	if normalization&byLength != 0 {
		rank /= F(v.wordCount())
	}
	if normalization&byLexemes != 0 {
		rank /= F(v.Len())
	}
	if normalization&byLogLexemes != 0 {
		rank = F(float64(rank) / (math.Log(float64(v.Len()+1)) / math.Ln2))
	}
	if normalization&byItself != 0 {
		rank /= rank + 1
	}
	return rank
}

// nowhere stands for the positions of a lexeme that has none.
const nowhere Positions = "\x3f\xff"

// byFrequency divides the worth of a lexeme's nth occurrence by n², but not that of its best.
func (r *Ranker) byFrequency(v Vector) (rank float32) {
	const sumOfInverseSquares = 1.64493406685
	for _, operand := range r.distinct {
		for entry, end := v.find(operand); entry < end; entry++ {
			_, positions := v.Entry(entry)
			positions = cmp.Or(positions, nowhere)
			var sum, best, bestShare float32
			for i := range positions.Len() {
				worth := r.Worths[positions.At(i).Weight()]
				share := worth / float32((i+1)*(i+1))
				if sum += share; worth > best {
					best, bestShare = worth, share
				}
			}
			rank = float32(float64(rank) + float64(best+sum-bestShare)/sumOfInverseSquares)
		}
	}
	return rank / float32(len(r.distinct))
}

// byNearness takes each pair of occurrences of two operands as an independent chance of relevance.
func (r *Ranker) byNearness(v Vector) (float32, error) {
	rank := float32(-1)
	r.found = r.found[:0]
	for _, operand := range r.distinct {
		var own Positions
		for entry, end := v.find(operand); entry < end; entry++ {
			_, own = v.Entry(entry)
			own = cmp.Or(own, nowhere)
			for _, other := range r.found {
				rank = r.addPairs(rank, own, other)
			}
			if err := r.Interrupted(); err != nil {
				return 0, err
			}
		}
		if own != "" {
			r.found = append(r.found, own)
		}
	}
	if rank < 0 {
		return 1e-20, nil
	}
	return rank, nil
}

func (r *Ranker) addPairs(rank float32, these, those Positions) float32 {
	const farthest = 100
	for i := range these.Len() {
		for j := range those.Len() {
			a, b := these.At(i), those.At(j)
			distance, nearness := max(a.Place()-b.Place(), b.Place()-a.Place()), float32(1e-30)
			if distance == 0 && these != nowhere && those != nowhere {
				continue
			} else if distance > 0 && distance <= farthest {
				nearness = float32(1 / (1.005 + 0.05*math.Exp(float64(distance)/1.5-2)))
			}
			chance := float32(math.Sqrt(float64(r.Worths[a.Weight()] * r.Worths[b.Weight()] * nearness)))
			if rank >= 0 {
				chance = float32(1 - (1-float64(rank))*(1-float64(chance)))
			}
			rank = chance
		}
	}
	return rank
}

// CoverDensity is ts_rank_cd. A cover is a shortest stretch of the document that matches.
func (r *Ranker) CoverDensity(v Vector, normalization int) (float32, error) {
	var rank, closeness, lastMiddle float64
	covers := 0
	for hits := r.findHits(v); len(hits) > 0; covers++ {
		first, last, err := r.firstCover(hits)
		if err != nil {
			return 0, err
		} else if first < 0 {
			break
		}
		words, inverses := 0, 0.0
		for i := first; i <= last; i++ {
			if !sameWord(hits, i) {
				words, inverses = words+1, inverses+1/float64(r.Worths[hits[i].at.Weight()])
			}
		}
		from, to := hits[first].at.Place(), hits[last].at.Place()
		noise, middle := to-from-(words-1), float64(from+to)/2
		if noise < 0 {
			noise = (words - 1) / 2
		}
		if rank += float64(words) / inverses / float64(1+noise); covers > 0 && middle > lastMiddle {
			closeness += 1 / (middle - lastMiddle)
		}
		for lastMiddle, first = middle, first+1; sameWord(hits, first); first++ {
		}
		hits = hits[first:]
	}
	if covers == 0 {
		return 0, nil
	}
	if normalization&byLogLength != 0 {
		rank /= math.Log(float64(v.wordCount() + 1))
	}
	if normalization&byCoverDistance != 0 && closeness > 0 {
		rank /= float64(covers) / closeness
	}
	return float32(normalize(rank, v, normalization)), nil
}

// sameWord reports whether a hit is of the same word as the one before it, for another operand.
func sameWord(hits []hit, i int) bool {
	return i > 0 && i < len(hits) && hits[i].at == hits[i-1].at && hits[i].entry == hits[i-1].entry
}

func (r *Ranker) findHits(v Vector) []hit {
	r.hits = r.hits[:0]
	for _, operand := range r.operands {
		for entry, end := v.find(operand); entry < end && len(r.hits) < maxHits; entry++ {
			_, positions := v.Entry(entry)
			for i := range positions.Len() {
				if at := positions.At(i); operand.Weights.Allows(at.Weight()) {
					r.hits = append(r.hits, hit{operand, at, entry})
				}
			}
		}
	}
	slices.SortFunc(r.hits, func(a, b hit) int { return cmp.Or(a.at.Place()-b.at.Place(), int(a.at)-int(b.at), a.entry-b.entry) })
	return r.hits
}

// firstCover takes words until they match, and then as few as it can back from the last. First is -1 if there is none.
func (r *Ranker) firstCover(hits []hit) (first, last int, err error) {
	if len(hits) >= maxHits {
		return 0, 0, errTooLarge()
	}
	for r.excerpt.reset(); last < len(hits) && err == nil; last, err = last+1, r.Interrupted() {
		if r.excerpt.add(hits[last]); sameWord(hits, last+1) || !r.matcher.test(r.excerpt, r.query) {
			continue
		}
		r.excerpt.reset()
		for first = last; first > 0; first-- {
			if r.excerpt.add(hits[first]); !sameWord(hits, first) && r.matcher.test(r.excerpt, r.query) {
				break
			}
		}
		return first, last, nil
	}
	return -1, 0, err
}

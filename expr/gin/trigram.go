package gin

import (
	"math"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types/tsearch/trigram"
)

// Tuned is a Class whose operators depend on settings. Tune comes before each Search.
type Tuned interface{ Tune(*settings.Values) }

// trigrams is gin_trgm_ops. An item is the three bytes of a trigram.
type trigrams struct {
	thresholds settings.TextSearch
	set        []trigram.Trigram
	item       [3]byte
}

func (c *trigrams) Tune(v *settings.Values) { c.thresholds = v.TextSearch }

func (c *trigrams) Items(value string, add func([]byte)) {
	c.set = trigram.Set(c.set, value)
	for _, t := range c.set {
		c.item = t.Bytes()
		add(c.item[:])
	}
}

func (*trigrams) Answers(operator string) bool {
	return slices.Contains([]string{"=", "~~", "~~*", "~", "~*", "%", "%>", "%>>"}, operator)
}

func (c *trigrams) Search(operator, operand string) Query {
	switch operator {
	case "=":
		return allOf(itemsOf(c, operand))
	case "~~", "~~*":
		return needed(trigram.OfLike(operand))
	case "~", "~*":
		return needed(trigram.OfRegexp(operand))
	case "%":
		return sharing(itemsOf(c, operand), c.thresholds.Similarity)
	case "%>":
		return sharing(itemsOf(c, operand), c.thresholds.WordSimilarity)
	}
	return sharing(itemsOf(c, operand), c.thresholds.StrictWordSimilarity)
}

func needed(n trigram.Need) Query { return allOf(appendNeeded(nil, n)) }

func appendNeeded(all []Query, n trigram.Need) []Query {
	for _, t := range n.Trigrams {
		item := t.Bytes()
		all = append(all, having(item[:]))
	}
	for _, choice := range n.Choices {
		if len(choice) == 1 {
			all = appendNeeded(all, choice[0])
			continue
		}
		var options []Query
		for _, option := range choice {
			options = append(options, needed(option))
		}
		if !slices.ContainsFunc(options, func(q Query) bool { return q.Kind == Everything }) {
			all = append(all, anyOf(options))
		}
	}
	return all
}

// sharing finds the rows that may have a share of the items. One that has k of n has one of any
// n-k+1 of them. Two such sets are tried, which leave out the padded trigrams that most rows have.
func sharing(items []Query, share float64) Query {
	const rounding = 1 - 1e-6 // of a similarity to a float4
	if share <= 0 {
		return Query{Kind: Everything}
	} else if len(items) == 0 {
		return anyOf(nil)
	}
	slices.SortStableFunc(items, func(a, b Query) int { return strings.Count(a.Item, " ") - strings.Count(b.Item, " ") })
	enough := len(items) - int(math.Ceil(share*rounding*float64(len(items)))) + 1
	all := []Query{anyOf(items[:enough])}
	if skipped := (len(items) - enough) / 2; skipped > 0 {
		all = append(all, anyOf(items[skipped:skipped+enough]))
	}
	return allOf(all)
}

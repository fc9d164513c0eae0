package settings

import "strings"

// TextSearch is the settings of text search and of pg_trgm.
type TextSearch struct {
	Configuration                                    string // a name that is looked up when it is used
	Similarity, WordSimilarity, StrictWordSimilarity float64
}

func textSearch() []*Setting {
	threshold := func(name string, initial float64, operator string, f field[float64]) *Setting {
		return fractional("pg_trgm."+name+"_threshold", realBounds{initial, 0, 1, ""}, "The least similarity for the operator "+operator+".", f)
	}
	return []*Setting{
		parsed("default_text_search_config", "pg_catalog.english", "The text search configuration of calls that name none.", assignTextSearch),
		threshold("similarity", 0.3, "%", func(v *Values) *float64 { return &v.TextSearch.Similarity }),
		threshold("word_similarity", 0.6, "<%", func(v *Values) *float64 { return &v.TextSearch.WordSimilarity }),
		threshold("strict_word_similarity", 0.5, "<<%", func(v *Values) *float64 { return &v.TextSearch.StrictWordSimilarity }),
	}
}

func assignTextSearch(v *Values, value string) (string, error) {
	if name := strings.ToLower(value); name == "english" || name == "simple" {
		value = "pg_catalog." + name
	}
	v.TextSearch.Configuration = value
	return value, nil
}

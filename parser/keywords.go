package parser

import (
	"maps"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"
)

// Keyword is a word that the grammar knows.
type Keyword struct {
	Word string
	Kind pg_query.KeywordKind
	// BareLabel says that it may name an output column without AS.
	BareLabel bool
}

// Keywords lists the keywords in order. It asks the grammar, whose tokens are named after them.
func Keywords() (keywords []Keyword, _ error) {
	var words []string
	for token := range maps.Keys(pg_query.Token_value) {
		words = append(words, strings.ToLower(strings.TrimSuffix(token, "_P")))
	}
	slices.Sort(words)
	scanned, err := pg_query.Scan(strings.Join(words, " "))
	if err != nil {
		return nil, err
	}
	for i, token := range scanned.Tokens {
		if word := words[i]; token.KeywordKind != pg_query.KeywordKind_NO_KEYWORD {
			tree, err := pg_query.Parse("SELECT 1 " + word)
			bare := err == nil && tree.Stmts[0].Stmt.GetSelectStmt().TargetList[0].GetResTarget().Name == word
			keywords = append(keywords, Keyword{word, token.KeywordKind, bare})
		}
	}
	return keywords, nil
}

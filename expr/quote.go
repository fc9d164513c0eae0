package expr

import "strings"

// QuoteLiteral returns s as a string constant that means the same whatever standard_conforming_strings is.
func QuoteLiteral(s string) string {
	if strings.Contains(s, `\`) {
		return "E" + quoteString(strings.ReplaceAll(s, `\`, `\\`))
	}
	return quoteString(s)
}

func quoteString(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

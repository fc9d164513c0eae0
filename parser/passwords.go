package parser

import (
	"regexp"
	"strings"
	"sync"
)

const (
	hiddenString = "'********'"
	// maxBodyDepth is how many dollar-quoted bodies within each other are shown around their constants.
	maxBodyDepth = 3
)

// passwordClause matches up to the keyword PASSWORD or a connection string, or what follows it, even inside a string or a comment.
var passwordClause = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)(?:create|alter)\s+(?:role|user|group)\b.*?password\b|password(?:\s+(?:e'|u&|['$%])|\s*(?:/\*|--))` +
		`|\bsubscription\b.*?\bconnection\s*(?:[eu]?&?['"$%]|/\*|--)|primary_conninfo\W*(?:=|to\b)|\bpassword=`)
})

func hasPassword(text string) bool {
	return mentionsSecret(strings.ToLower(text)) && passwordClause().MatchString(text)
}

func mentionsSecret(lower string) bool {
	return strings.Contains(lower, "password") || strings.Contains(lower, "subscription") || strings.Contains(lower, "conninfo")
}

// HidePasswords returns SQL, valid or not, as others may see it. If it has a PASSWORD clause anywhere,
// it loses its comments and every string constant, since dynamic SQL may build the clause from any of them.
func HidePasswords(sql string) string {
	if !hasPassword(sql) {
		return sql
	}
	var shown strings.Builder
	hideStrings(&shown, sql, 0)
	return shown.String()
}

// HidePasswordsInMessage is HidePasswords for prose that may quote SQL, where tokens cannot be told apart.
// It keeps what comes before both the clause and the first string.
func HidePasswordsInMessage(text string) string {
	if !hasPassword(text) {
		return text
	}
	text = text[:passwordClause().FindStringIndex(text)[1]]
	if quote := strings.IndexAny(text, "'$"); quote >= 0 {
		text = text[:quote]
	}
	return strings.TrimSpace(text) + " " + hiddenString
}

func hideStrings(shown *strings.Builder, sql string, depth int) {
	var previous token
	aboutRole := false
	s := scanner{sql: sql}
	for t := s.next(); t.kind != endOfText; previous, t = t, s.next() {
		if gap := sql[previous.end():t.start]; strings.TrimSpace(gap) == "" {
			shown.WriteString(gap)
		} else {
			shown.WriteByte(' ')
		}
		isString := t.kind == plainString || t.kind == otherString
		switch {
		case previous.is("password") && (isString || aboutRole && !t.is("null")):
			shown.WriteString(hiddenString)
			if next := s.at(0); !isString || next != 0 && next != ';' && !isSpace(next) || strings.HasSuffix(t.text, `\'`) {
				return // It is quoted wrongly, and might end anywhere.
			}
		case previous.is("connection") && (isString || t.kind == quotedName):
			shown.WriteString(hiddenString)
		case isString || t.kind == quotedName && hasPassword(t.text):
			hideString(shown, t.text, depth)
		default:
			shown.WriteString(t.text)
		}
		aboutRole = aboutRole && t.text != ";" || (previous.is("create") || previous.is("alter")) && (t.is("role") || t.is("user") || t.is("group") || t.is("subscription"))
	}
}

// hideString keeps the code of a dollar-quoted body that has the clause, unless it may be a connection string.
func hideString(shown *strings.Builder, constant string, depth int) {
	if constant[0] != '$' || depth == maxBodyDepth || !hasPassword(constant) || strings.Contains(strings.ToLower(constant), "password=") {
		shown.WriteString(hiddenString)
		return
	}
	tag := constant[:strings.IndexByte(constant[1:], '$')+2]
	shown.WriteString(tag)
	hideStrings(shown, strings.TrimSuffix(constant[len(tag):], tag), depth+1)
	shown.WriteString(" " + tag)
}

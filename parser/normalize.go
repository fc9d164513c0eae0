package parser

import (
	"hash/fnv"
	"strconv"
	"strings"
)

// Normalize returns a query with parameters in place of its numbers and strings. The positions of
// ORDER BY and GROUP BY stay.
func Normalize(sql string) string {
	var text strings.Builder
	var previous token
	copied, parameters := 0, lastParameter(sql)
	depth, listDepth := 0, -1 // of parentheses: here, and around the BY list that is being read
	s := scanner{sql: sql}
	for t := s.next(); t.kind != endOfText; previous, t = t, s.next() {
		switch {
		case t.text == "-" && (expectsOperand(previous) || previous.is("select")):
			t = s.withSign(t)
		case t.text == "(":
			depth++
		case t.text == ")":
			if depth--; depth < listDepth {
				listDepth = -1
			}
		case t.is("by"):
			listDepth = depth
		}
		isPosition := depth == listDepth && (previous.is("by") || previous.text == ",")
		isNumber := t.kind == number && previous.text != "$" && !isPosition
		if isNumber || t.kind == plainString || t.kind == otherString {
			parameters++
			text.WriteString(sql[copied:t.start] + "$" + strconv.Itoa(parameters))
			copied = t.end()
		}
	}
	return text.String() + sql[copied:]
}

func lastParameter(sql string) (last int) {
	var previous token
	s := scanner{sql: sql}
	for t := s.next(); t.kind != endOfText; previous, t = t, s.next() {
		if previous.text == "$" {
			n, _ := strconv.Atoi(t.text) // The grammar has taken it.
			last = max(last, n)
		}
	}
	return last
}

// Fingerprint hashes a text's tokens, so that spacing, comments and the case of words do not count.
func Fingerprint(sql string) int64 {
	hash := fnv.New64a()
	s := scanner{sql: sql}
	for t := s.next(); t.kind != endOfText; t = s.next() {
		if t.kind == word {
			t.text = strings.ToLower(t.text)
		}
		hash.Write(append([]byte(t.text), 0))
	}
	return int64(hash.Sum64())
}

package regress

import (
	"fmt"
	"regexp"
	"strings"
)

// statement is one query of a script.
type statement struct {
	echo      string // as written, with the comments around it and its data
	sql       string
	copyData  string
	unordered bool
}

var (
	// lexeme matches what may hide a semicolon, or else a semicolon that ends a line.
	lexeme = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|\b[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|` +
		`\$(?:[a-zA-Z_]\w*)?\$|;[ \t]*(?:--[^\n]*)?(?:\n|$)`)
	leadingComments = regexp.MustCompile(`^(?:\s*--[^\n]*)*\s*`)
	unorderedMark   = regexp.MustCompile(`(?m)--\s*unordered\s*$`)
	copyFromStdin   = regexp.MustCompile(`(?is)\bcopy\b[^;]*\bfrom\s+stdin\b`)
	endOfData       = regexp.MustCompile(`(?m)^\\\.$\n?`)
)

func parseScript(script string) (statements []statement, err error) {
	for {
		script = strings.TrimLeft(script, "\n")
		start := len(leadingComments.FindString(script))
		if start == len(script) {
			return statements, nil
		}
		semicolon, end, found := findEnd(script)
		if !found {
			return nil, fmt.Errorf("no semicolon ends %.60q", script[start:])
		}
		next := statement{sql: script[start : semicolon+1], unordered: unorderedMark.MatchString(script[:end])}
		if copyFromStdin.MatchString(next.sql) {
			marker := endOfData.FindStringIndex(script[end:])
			if marker == nil {
				return nil, fmt.Errorf(`no \. ends the data of %.60q`, next.sql)
			}
			next.copyData, end = script[end:end+marker[0]], end+marker[1]
		}
		next.echo, script = strings.TrimSuffix(script[:end], "\n"), script[end:]
		statements = append(statements, next)
	}
}

// findEnd locates the semicolon that ends the first statement, and the end of its line.
func findEnd(script string) (semicolon, end int, found bool) {
	for {
		match := lexeme.FindStringIndex(script[end:])
		if match == nil {
			return 0, 0, false
		}
		start := end + match[0]
		end += match[1]
		switch tag := script[start:end]; tag[0] {
		case ';':
			return start, end, true
		case '$':
			if body, _, closed := strings.Cut(script[end:], tag); closed {
				end += len(body) + len(tag)
			}
		}
	}
}

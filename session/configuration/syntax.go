package configuration

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// lineSyntax matches as much of a line as is right: a name, an optional "=", a value and a comment.
// The value is a quoted string, a number with a unit, or a word.
var lineSyntax = sync.OnceValue(func() *regexp.Regexp {
	const letter, space = `A-Za-z_\x{80}-\x{10FFFF}`, `[ \t\r]*`
	const value = `'(?:[^'\\]|\\.|'')*'|[-+]?(?:\d*\.\d*(?:[eE][-+]?\d+)?|(?:0x[\da-fA-F]+|\d+)[a-zA-Z]*)|[` + letter + `][-.:/\d` + letter + `]*`
	return regexp.MustCompile(`^` + space + `(?:([` + letter + `][.$\d` + letter + `]*)` + space + `=?` + space + `(` + value + `)?)?` + space + `(?:#.*)?`)
})

// parseLine returns no name for a line that is blank or a comment.
func parseLine(line string) (name, value string, err error) {
	line = strings.ToValidUTF8(line, "\x00") // A comment may be in any encoding.
	match := lineSyntax().FindStringSubmatch(line)
	name, value = match[1], match[2]
	switch rest := line[len(match[0]):]; {
	case rest != "":
		token, _, _ := strings.Cut(rest, " ")
		return "", "", pgerr.New(pgerr.SyntaxError, "syntax error near token %q", token)
	case name != "" && value == "":
		return "", "", pgerr.New(pgerr.SyntaxError, "syntax error near end of line")
	case strings.HasPrefix(value, "'"):
		value = unquote(value[1 : len(value)-1])
	}
	return name, value, types.ValidateText(value)
}

func unquote(quoted string) string {
	var value []byte
	for i := 0; i < len(quoted); i++ {
		c := quoted[i]
		switch c {
		case '\'':
			i++
		case '\\':
			i++
			digits := min(3, len(quoted[i:])-len(strings.TrimLeft(quoted[i:], "01234567")))
			if code, err := strconv.ParseUint(quoted[i:i+digits], 8, 16); err == nil {
				c, i = byte(code), i+digits-1
			} else if letter := strings.IndexByte("bfnrt", quoted[i]); letter >= 0 {
				c = "\b\f\n\r\t"[letter]
			} else {
				c = quoted[i]
			}
		}
		value = append(value, c)
	}
	return string(value)
}

func formatLine(name, value string) string {
	return name + " = '" + strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(value) + "'\n"
}

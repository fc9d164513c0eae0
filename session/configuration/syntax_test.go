package configuration

import (
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/types"
)

func TestLines(t *testing.T) {
	for line, want := range map[string]string{
		"":                            "=",
		"  # caf\xe9":                 "=",
		"work_mem = 8MB # enough\r":   "work_mem=8MB",
		"work_mem 0x400":              "work_mem=0x400",
		"a.b=-1.5e3":                  "a.b=-1.5e3",
		"timezone = Europe/Amsterdam": "timezone=Europe/Amsterdam",
		`x = 'it''s \'#\' \101\t\\'`:  "x=it's '#' A\t\\",
		"x = ''":                      "x=",
		"x =":                         "end of line",
		"x = 8 MB":                    `token "MB"`,
		"x = a, b":                    `token ","`,
		"x = 'open":                   `token "'open"`,
		"= 1":                         `token "="`,
		`x = '\377'`:                  "invalid byte sequence",
	} {
		name, value, err := parseLine(line)
		if err == nil && name+"="+value != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %q, %v; want %q", line, name, value, err, want)
		}
	}
}

func FuzzLine(f *testing.F) {
	f.Add(`x = 'a\'b''\7' # c`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _, _ = parseLine(text) // It must not panic.
		if types.ValidateText(text) != nil || strings.Contains(text, "\n") {
			return
		}
		if _, value, err := parseLine(strings.TrimSuffix(formatLine("x", text), "\n")); value != text || err != nil {
			t.Errorf("%q reads back as %q, %v", text, value, err)
		}
	})
}

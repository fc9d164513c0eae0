package settings

import (
	"strings"

	"github.com/pgcalf/pgcalf/types/charset"
)

func assignSearchPath(v *Values, value string) (string, error) {
	names, ok := SplitIdentifiers(value)
	if !ok {
		return "", errInvalidValue("search_path", value).WithDetail("List syntax is invalid.")
	}
	for i, name := range names {
		if name == "$user" {
			names[i] = v.Users.CurrentName
		}
	}
	v.SearchPath = names
	return value, nil
}

// SplitIdentifiers reads a comma-separated list of names, folding the unquoted ones to lower case.
func SplitIdentifiers(list string) (names []string, ok bool) {
	for rest := strings.TrimSpace(list); rest != ""; {
		var name string
		if name, rest, ok = cutIdentifier(rest); !ok {
			return nil, false
		}
		names = append(names, name)
		if rest = strings.TrimSpace(rest); rest == "" {
			break
		}
		rest, ok = strings.CutPrefix(rest, ",")
		if rest = strings.TrimSpace(rest); !ok || rest == "" {
			return nil, false
		}
	}
	return names, true
}

func cutIdentifier(s string) (name, rest string, ok bool) {
	if s[0] != '"' {
		end := strings.IndexAny(s, ", \t\r\n")
		if end < 0 {
			end = len(s)
		}
		return strings.ToLower(s[:end]), s[end:], end > 0
	}
	for end := 1; end < len(s); end++ {
		if strings.HasPrefix(s[end:], `""`) {
			end++
		} else if s[end] == '"' {
			return strings.ReplaceAll(s[1:end], `""`, `"`), s[end+1:], true
		}
	}
	return "", "", false
}

// assignCompression takes any name, in any case. Only the catalog knows which methods there are.
func assignCompression(v *Values, value string) (string, error) {
	v.DefaultToastCompression = strings.ToLower(value)
	return v.DefaultToastCompression, nil
}

func assignClientEncoding(v *Values, value string) (string, error) {
	encoding := charset.ByName(value)
	switch {
	case encoding == nil:
		return "", errInvalidValue("client_encoding", value)
	case encoding.Check() != nil:
		return "", errUnsupportedValue("client_encoding", value)
	}
	v.ClientEncoding = encoding
	return encoding.Name, nil
}

package settings

import (
	"strings"

	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/charset"
	"github.com/pgcalf/pgcalf/types/datetime"
)

func assignSearchPath(v *Values, value string) (string, error) {
	names, ok := splitIdentifiers(value)
	if !ok {
		return "", errInvalidValue("search_path", value).WithDetail("List syntax is invalid.")
	}
	for i, name := range names {
		if name == "$user" {
			names[i] = User
		}
	}
	v.SearchPath = names
	return value, nil
}

// splitIdentifiers reads a comma-separated list of names, folding the unquoted ones to lower case.
func splitIdentifiers(list string) (names []string, ok bool) {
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

var dateOrders = map[string]types.DateOrder{
	"mdy": types.MDY, "us": types.MDY, "noneuro": types.MDY, "noneuropean": types.MDY, "default": types.MDY,
	"dmy": types.DMY, "euro": types.DMY, "european": types.DMY,
	"ymd": types.YMD,
}

func assignDateStyle(v *Values, value string) (string, error) {
	words, ok := splitIdentifiers(value)
	if !ok {
		return "", errInvalidValue("DateStyle", value).WithDetail("List syntax is invalid.")
	}
	ordered := false
	for _, word := range words {
		order, isOrder := dateOrders[strings.ToLower(word)]
		switch word = strings.ToLower(word); {
		case isOrder && ordered && order != v.DateOrder:
			return "", errInvalidValue("DateStyle", value).WithDetail(`Conflicting "datestyle" specifications.`)
		case isOrder:
			v.DateOrder, ordered = order, true
		case word == "sql" || word == "postgres" || word == "german":
			return "", errUnsupportedValue("DateStyle", value)
		case word != "iso":
			return "", errInvalidValue("DateStyle", value).WithDetail(`Unrecognized key word: "%s".`, word)
		}
	}
	return "ISO, " + [...]string{types.MDY: "MDY", types.DMY: "DMY", types.YMD: "YMD"}[v.DateOrder], nil
}

func assignTimeZone(v *Values, value string) (string, error) {
	zone, err := datetime.LoadZone(value)
	if err != nil {
		return "", err
	}
	v.Zone = zone
	return zone.String(), nil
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

package upstream

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// ConnInfo is a connection string of libpq, by keyword.
type ConnInfo map[string]string

const (
	spaces = " \t\n\r\v\f"

	// The keywords that pgconn knows, and the rest of libpq's.
	sharedKeywords = "host port dbname user password passfile connect_timeout options application_name sslmode sslcert sslkey " +
		"sslpassword sslcertmode sslrootcert sslsni krbsrvname service target_session_attrs channel_binding require_auth"
	ownKeywords = "hostaddr client_encoding fallback_application_name keepalives keepalives_idle keepalives_interval " +
		"keepalives_count tcp_user_timeout replication gssencmode gsslib gssdelegation sslcompression sslcrl sslcrldir " +
		"requirepeer ssl_min_protocol_version ssl_max_protocol_version load_balance_hosts"
)

func listed(keywords, word string) bool { return slices.Contains(strings.Fields(keywords), word) }

// ParseConnInfo reads either form of connection string. Its errors may be logged: once it has met a
// password, which may have ended sooner than was meant, they quote nothing.
func ParseConnInfo(text string) (ConnInfo, error) {
	info := ConnInfo{}
	for _, scheme := range []string{"postgresql://", "postgres://"} {
		if rest, ok := strings.CutPrefix(text, scheme); ok {
			return info, info.readURI(rest)
		}
	}
	return info, info.readPairs(text)
}

func syntaxError(format string, args ...any) error {
	return pgerr.New(pgerr.SyntaxError, "invalid connection string syntax: "+format, args...)
}

func (info ConnInfo) quotable(word string) string {
	if info["password"] != "" || info["sslpassword"] != "" {
		return hidden
	}
	return word
}

const hidden = "********"

func (info ConnInfo) set(keyword, value string) error {
	if !listed(sharedKeywords, keyword) && !listed(ownKeywords, keyword) {
		return syntaxError(`invalid connection option "%s"`, info.quotable(keyword))
	}
	info[keyword] = value
	return nil
}

func (info ConnInfo) readPairs(text string) error {
	for text = strings.TrimLeft(text, spaces); text != ""; text = strings.TrimLeft(text, spaces) {
		end := strings.IndexAny(text+"=", "="+spaces)
		keyword := text[:end]
		rest, ok := strings.CutPrefix(strings.TrimLeft(text[end:], spaces), "=")
		if !ok {
			if strings.Contains(keyword, "@") { // a mistyped URI
				keyword = hidden
			}
			return syntaxError(`missing "=" after "%s" in connection info string`, info.quotable(keyword))
		}
		var value string
		if value, text, ok = cutValue(strings.TrimLeft(rest, spaces)); !ok {
			return syntaxError("unterminated quoted string in connection info string")
		}
		if strings.Contains(keyword, "@") {
			keyword = hidden
		}
		if err := info.set(keyword, value); err != nil {
			return err
		}
	}
	return nil
}

func cutValue(text string) (value, rest string, ok bool) {
	text, quoted := strings.CutPrefix(text, "'")
	ends := spaces
	if quoted {
		ends = "'"
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if strings.IndexByte(ends, text[i]) >= 0 {
			return b.String(), text[i+1:], true
		}
		if text[i] == '\\' {
			if i++; i == len(text) {
				break
			}
		}
		b.WriteByte(text[i])
	}
	return b.String(), "", !quoted
}

// readURI takes what follows the scheme. net/url cannot: it refuses a list of hosts, and a directory for one.
func (info ConnInfo) readURI(text string) error {
	var parts [][2]string
	if at := strings.IndexAny(text, "@/"); at >= 0 && text[at] == '@' {
		user, password, _ := strings.Cut(text[:at], ":")
		parts, text = append(parts, [2]string{"user", user}, [2]string{"password", password}), text[at+1:]
	}
	text, query, _ := strings.Cut(text, "?")
	addresses, database, _ := strings.Cut(text, "/")
	var hosts, ports []string
	for address := range strings.SplitSeq(addresses, ",") {
		host, port := address, ""
		if colon := strings.LastIndexByte(address, ':'); colon > strings.LastIndexByte(address, ']') {
			host, port = address[:colon], address[colon+1:]
		}
		hosts, ports = append(hosts, strings.Trim(host, "[]")), append(ports, port)
	}
	parts = append(parts, [2]string{"host", strings.Join(hosts, ",")}, [2]string{"port", strings.Join(ports, ",")}, [2]string{"dbname", database})
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		keyword, value, ok := strings.Cut(pair, "=")
		if !ok {
			return syntaxError(`missing key/value separator "=" in URI query parameter`)
		}
		if keyword == "ssl" && value == "true" {
			keyword, value = "sslmode", "require"
		}
		parts = append(parts, [2]string{keyword, value})
	}
	for _, part := range parts {
		value, err := url.PathUnescape(part[1])
		if err != nil || strings.ContainsRune(value, 0) {
			return syntaxError("invalid percent-encoded token")
		}
		if value != "" {
			if err := info.set(part[0], value); err != nil {
				return err
			}
		}
	}
	return nil
}

// Redacted prints the connection string without its passwords.
func (info ConnInfo) Redacted() string {
	shown := maps.Clone(info)
	for _, secret := range []string{"password", "sslpassword"} {
		if shown[secret] != "" {
			shown[secret] = hidden
		}
	}
	return shown.text()
}

func (info ConnInfo) text() string {
	var pairs []string
	for _, keyword := range slices.Sorted(maps.Keys(info)) {
		value := info[keyword]
		if value == "" || strings.ContainsAny(value, spaces+`'\`) {
			value = "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value) + "'"
		}
		pairs = append(pairs, keyword+"="+value)
	}
	return strings.Join(pairs, " ")
}

// CheckUntrusted refuses a connection string that would connect with anything but its own password.
func (info ConnInfo) CheckUntrusted() error {
	if info["password"] == "" {
		return errPasswordRequired().WithDetail("Non-superusers must provide a password in the connection string.")
	}
	for _, keyword := range strings.Fields("passfile service sslcert sslkey sslrootcert sslcrl sslcrldir") {
		if value := info[keyword]; value != "" && keyword+"="+value != "sslrootcert=system" {
			return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to use connection option "%s"`, keyword).
				WithDetail("Non-superusers cannot name files of the server in a connection string.")
		}
	}
	return nil
}

func errPasswordRequired() *pgerr.Error {
	return pgerr.New(pgerr.SREProhibitedSQLStatementAttempted, "password is required")
}

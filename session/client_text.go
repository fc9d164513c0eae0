package session

import (
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/charset"
)

// ClientEncoding is the encoding of the text that the client sends and expects. SQL and names reach
// the session as UTF-8, but the arguments of Bind as the client sent them.
func (s *Session) ClientEncoding() *charset.Charset { return s.settings.ClientEncoding }

// enterText is enter for a text from the client. It returns that text with standard string constants,
// so that neither the plan cache nor the parser need know how the session writes them.
func (s *Session) enterText(sql string) (string, error) {
	s.enter(sql)
	v := s.settings
	escapes := parser.Escapes{
		Everywhere: !v.StandardConformingStrings, Warn: v.EscapeStringWarning,
		RefuseQuoted: v.BackslashQuote == "off" || v.BackslashQuote == "safe_encoding" && !v.ClientEncoding.ForServers(),
	}
	standard, err := escapes.Standardize(sql, s.warn)
	if err == nil {
		s.source = standard
	}
	return standard, err
}

// Converts reports whether values of a type are text in this format, and so are in the client's encoding.
func (f Format) Converts(t *types.Type, encoding *charset.Charset) (bool, error) {
	if f == Text || !encoding.Converts() {
		return encoding.Converts(), nil
	}
	switch base := t.Underlying(); {
	case base.Elem != nil:
		if converts, err := f.Converts(base.Elem, encoding); !converts && err == nil {
			return false, nil
		}
	case base.Carrier() != types.Record:
		return base.Category == types.CategoryString || base.Category == types.CategoryEnum || base == types.JSON || base == types.JSONB || base == types.JSONPath, nil
	}
	return false, pgerr.Unsupported("the binary form of type %s in client encoding %s", t, encoding.Name)
}

// readArgument reads an argument of Bind that is not NULL.
func readArgument(style *types.Style, t *types.Type, f Format, encoding *charset.Charset, data string) (types.Value, error) {
	converts, err := f.Converts(t, encoding)
	if converts || f == Text {
		data, err = encoding.Decode(data)
	}
	switch {
	case err != nil:
		return types.Value{}, err
	case f == Binary:
		return t.IO.Receive(style, data, types.NoTypmod)
	}
	return t.IO.Parse(style, data, types.NoTypmod)
}

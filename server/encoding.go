package server

import (
	"strings"

	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/charset"
)

func (c *conn) encoding() *charset.Charset {
	if c.session == nil {
		return charset.UTF8
	}
	return c.session.ClientEncoding()
}

// encoded returns text for a message that must be sent. A character that the client lacks becomes a question mark.
func (c *conn) encoded(text string) string {
	encoding := c.encoding()
	if !encoding.Converts() {
		return text
	}
	var out []byte
	for char := range strings.SplitSeq(text, "") {
		if longer, err := encoding.AppendEncoded(out, char); err == nil {
			out = longer
		} else {
			out = append(out, '?')
		}
	}
	return string(out)
}

// encodeValue converts the value that starts at an offset of out and runs to its end.
func encodeValue(out []byte, start int, t *types.Type, f session.Format, encoding *charset.Charset) ([]byte, error) {
	if converts, err := f.Converts(t, encoding); !converts {
		return out, err
	}
	return encoding.AppendEncoded(out[:start], string(out[start:]))
}

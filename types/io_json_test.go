package types

import (
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
)

func TestJSONBinaryForms(t *testing.T) {
	for _, c := range []struct {
		t          *Type
		data, sent string
		code       pgerr.Code
	}{
		{t: JSON, data: `{"b":1, "a":2}`, sent: `{"b":1, "a":2}`},
		{t: JSONB, data: "\x01" + `{"b":1, "a":2}`, sent: "\x01" + `{"a": 2, "b": 1}`},
		{t: JSONPath, data: "\x01lax $.a", sent: "\x01$.\"a\""},
		{t: JSONPath, data: "\x02$", code: pgerr.InternalError},
		{t: JSON, data: `{`, code: pgerr.InvalidTextRepresentation},
		{t: JSONB, data: "\x01\"\xff\"", code: pgerr.CharacterNotInRepertoire},
		{t: JSONB, data: "\x021", code: pgerr.InternalError},
		{t: JSONB, data: "", code: pgerr.ProtocolViolation},
	} {
		v, err := c.t.IO.Receive(nil, c.data, NoTypmod)
		if err != nil || c.code != "" {
			if !pgerr.Is(err, c.code) {
				t.Errorf("%s %q: got %v, want SQLSTATE %s", c.t, c.data, err, c.code)
			}
		} else if sent := string(c.t.IO.Send(nil, v)); sent != c.sent {
			t.Errorf("%s %q is sent as %q", c.t, c.data, sent)
		}
	}
}

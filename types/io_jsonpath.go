package types

import "github.com/pgcalf/pgcalf/types/jsonpath"

// JSONPath is jsonpath. A value is the path's canonical text.
var JSONPath = scalar(4072, 4073, "jsonpath", "jsonpath", KindBytes, -1, CategoryUser, ordinary, jsonpathIO{})

type jsonpathIO struct{ verbatim }

func (jsonpathIO) Parse(_ *Style, text string, _ int32) (Value, error) {
	canonical, err := jsonpath.Canonical(text)
	return StringValue(canonical), err
}

func (io jsonpathIO) Receive(style *Style, data string, typmod int32) (Value, error) {
	return receiveVersioned(io, "unsupported jsonpath version number: %d", style, data, typmod)
}

func (jsonpathIO) Send(dst []byte, v Value) []byte {
	return append(append(dst, jsonbVersion), v.Str...)
}

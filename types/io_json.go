package types

import (
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/json"
)

// A value of JSON is a json.Text, and one of JSONB a json.Binary.
var (
	JSON  = scalar(114, 199, "json", "json", KindBytes, -1, CategoryUser, ordinary, jsonIO{})
	JSONB = scalar(3802, 3807, "jsonb", "jsonb", KindBytes, -1, CategoryUser, ordinary, jsonbIO{})
)

type jsonIO struct{ verbatim }

func (jsonIO) Parse(_ *Style, text string, _ int32) (Value, error) {
	return StringValue(text), json.Validate(text)
}

func (io jsonIO) Receive(style *Style, data string, typmod int32) (Value, error) {
	return receiveText(io, style, data, typmod)
}

// jsonbVersion precedes the text in the binary forms of jsonb and jsonpath.
const jsonbVersion = 1

type jsonbIO struct{}

func (jsonbIO) Parse(_ *Style, text string, _ int32) (Value, error) {
	v, err := json.Parse(text)
	return StringValue(string(v)), err
}

func (jsonbIO) Format(_ *Style, dst []byte, v Value) []byte {
	return json.Binary(v.Str).AppendText(dst)
}

func (io jsonbIO) Receive(style *Style, data string, typmod int32) (Value, error) {
	return receiveVersioned(io, "unsupported jsonb version number %d", style, data, typmod)
}

func receiveVersioned(io IO, refusal string, style *Style, data string, typmod int32) (Value, error) {
	version, err := receiveBits(data[:min(len(data), 1)], 1)
	if err != nil {
		return Value{}, err
	}
	if version != jsonbVersion {
		return Value{}, pgerr.New(pgerr.InternalError, refusal, version)
	}
	return receiveText(io, style, data[1:], typmod)
}

func (jsonbIO) Send(dst []byte, v Value) []byte {
	return json.Binary(v.Str).AppendText(append(dst, jsonbVersion))
}

func (jsonbIO) Compare(a, b string) int { return json.Compare(json.Binary(a), json.Binary(b)) }

func (jsonbIO) AppendSortForm(dst []byte, s string) []byte {
	return json.Binary(s).AppendSortForm(dst)
}
